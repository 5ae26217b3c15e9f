package store

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"ortbuild/internal/base/digest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func age(t *testing.T, path string, by time.Duration) {
	t.Helper()
	must(t, os.Chtimes(path, time.Time{}, time.Now().Add(-by)))
}

func TestDamagedBlobIsAMissAndLeavesNoFile(t *testing.T) {
	s, out := Open(t.TempDir()), filepath.Join(t.TempDir(), "new", "file")
	blob, err := s.Put([]byte("content"))
	must(t, err)
	_, err = s.CopyOut(blob, out, 0o666)
	must(t, err)
	must(t, os.WriteFile(out, []byte("altered"), 0o666))
	if data, err := s.Get(blob.Digest); string(data) != "content" {
		t.Fatalf("writing to the copy gave %q, %v", data, err)
	}
	must(t, os.WriteFile(s.path(blobArea, blob.Digest), []byte("damaged"), 0o666))
	if _, err := s.CopyOut(blob, out, 0o666); !errors.Is(err, ErrMiss) {
		t.Fatal(err)
	}
	if _, err := os.Stat(out); err == nil || s.Has(blob) {
		t.Fatal("the damaged content is still about")
	}
}

func TestResultsAndRecords(t *testing.T) {
	s, key, other := Open(t.TempDir()), digest.Strings("key"), digest.Strings("other")
	want := &Result{Files: []File{{"a.o", Blob{other, 3}, true}}, Output: "warning"}
	must(t, s.PutResult(key, want))
	must(t, s.PutResult(other, &Result{}))
	must(t, s.PutRecord("probe 1", key, []byte("yes")))
	if got, _ := s.GetResult(key); !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v", got)
	}
	if got, _ := s.GetRecord("probe 1", key); string(got) != "yes" {
		t.Fatalf("got %q", got)
	}
	if _, ok := s.GetRecord("probe 2", key); ok {
		t.Fatal("another kind has the record")
	}
	must(t, os.Rename(s.path(resultArea, key), s.path(resultArea, other)))
	if _, ok := s.GetResult(other); ok {
		t.Fatal("believed an entry under the wrong name")
	}
	if checked, damaged, err := s.Verify(t.Context()); checked != 2 || len(damaged) != 1 || err != nil {
		t.Fatalf("checked %d, damaged %v: %v", checked, damaged, err)
	}
}

func TestGCRemovesTheLeastRecentlyUsed(t *testing.T) {
	s := Open(t.TempDir())
	var blobs [3]Blob
	for i := range blobs {
		blobs[i], _ = s.Put(bytes.Repeat([]byte{byte(i)}, 100))
		age(t, s.path(blobArea, blobs[i].Digest), time.Duration(10-i)*time.Hour)
	}
	old, recent := strings.Repeat("0", 32), strings.Repeat("1", 32)
	for name, unused := range map[string]time.Duration{old: 48 * time.Hour, recent: 20 * time.Hour, "a user's": 48 * time.Hour} {
		tree := filepath.Join(s.dir, sourceArea, "trees", name)
		must(t, os.MkdirAll(tree, 0o777))
		must(t, os.WriteFile(filepath.Join(tree, "file"), make([]byte, 100), 0o666))
		age(t, tree, unused)
	}
	_, err := s.Get(blobs[0].Digest)
	must(t, err)
	removed, kept, err := s.GC(t.Context(), 300)
	must(t, err)
	if removed != (Usage{2, 200}) || kept != (Usage{3, 300}) || !s.Has(blobs[0]) || s.Has(blobs[1]) {
		t.Fatalf("removed %v, kept %v", removed, kept)
	}
	if _, err := os.Stat(filepath.Join(s.dir, sourceArea, "trees", recent, "file")); err != nil {
		t.Fatal("sources that may be in use were removed")
	}
	if _, err := os.Stat(filepath.Join(s.dir, sourceArea, "trees", "a user's", "file")); err != nil {
		t.Fatal("a folder that is no entry was removed")
	}
}

func TestReadersNeverSeeWrongBytesDuringGC(t *testing.T) {
	dir := t.TempDir()
	var users sync.WaitGroup
	for user := range 4 {
		users.Go(func() {
			s := Open(dir)
			for i := range 50 {
				want := bytes.Repeat(fmt.Append(nil, i%5), 5000)
				blob, err := s.Put(want)
				if user == 0 && err == nil {
					_, _, err = s.GC(t.Context(), 0)
				}
				if got, miss := s.Get(blob.Digest); err != nil || miss == nil && !bytes.Equal(got, want) {
					t.Errorf("wrong bytes, or %v", err)
				}
			}
		})
	}
	users.Wait()
}

func FuzzResult(f *testing.F) {
	f.Add([]byte{0, 1, 'x'})
	f.Fuzz(func(t *testing.T, data []byte) {
		if result, ok := decodeResult(data); ok && len(result.Files)*32 > len(data) {
			t.Fatalf("%d files from %d bytes", len(result.Files), len(data))
		}
	})
}
