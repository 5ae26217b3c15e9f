package store

import (
	"bytes"
	"os"
	"reflect"
	"testing"

	"ortbuild/internal/base/digest"
)

func TestBundleArrivesWholeOrNotAtAll(t *testing.T) {
	from, kept, lost := Open(t.TempDir()), digest.Digest{1}, digest.Digest{2}
	blob, err := from.Put([]byte("an object"))
	result := &Result{Files: []File{{Name: "a.o", Blob: blob}}, Output: "a warning"}
	if err != nil || from.PutResult(kept, result) != nil || from.PutResult(lost, &Result{Files: []File{{Name: "b.o"}}}) != nil {
		t.Fatal("cannot fill the store")
	}
	var bundle bytes.Buffer
	selection := Selection{Results: []digest.Digest{kept, lost}, Records: map[string]map[digest.Digest][]byte{"note 1": {kept: []byte("text")}}}
	if stats, err := from.Export(t.Context(), &bundle, selection); err != nil || stats.Results.Count != 1 {
		t.Fatalf("exported %+v: %v", stats, err)
	}
	to := Open(t.TempDir())
	// arrives reports whether an import succeeds, having checked that it then gives all and otherwise nothing.
	arrives := func(data []byte) bool {
		os.RemoveAll(to.Dir() + "/" + resultArea)
		os.RemoveAll(to.Dir() + "/" + recordArea)
		_, err := to.Import(t.Context(), bytes.NewReader(data), nil)
		got, hasResult := to.GetResult(kept)
		note, hasNote := to.GetRecord("note 1", kept)
		if err == nil && (!reflect.DeepEqual(got, result) || string(note) != "text" || !to.Has(blob)) || err != nil && (hasResult || hasNote) {
			t.Fatalf("after the error %v the store has %v and %q", err, got, note)
		}
		return err == nil
	}
	if !arrives(bundle.Bytes()) || arrives(bundle.Bytes()[:bundle.Len()/2]) {
		t.Fatal("a whole bundle must arrive, and half of one must not")
	}
	for i := range bundle.Len() {
		changed := bytes.Clone(bundle.Bytes())
		changed[i] ^= 0x10
		arrives(changed)
		arrives(bundle.Bytes()[:i])
	}
}
