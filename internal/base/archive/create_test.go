package archive

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestReproducibleArchivesRoundTrip(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	pack := func(packing Packing, mode os.FileMode, when time.Time) (string, []byte) {
		dir := t.TempDir()
		check(os.MkdirAll(filepath.Join(dir, "top"), 0o777))
		check(os.WriteFile(filepath.Join(dir, "top", "file"), []byte("content"), mode))
		check(os.Chtimes(filepath.Join(dir, "top", "file"), when, when))
		check(os.Symlink("file", filepath.Join(dir, "top", "link")))
		members, err := Collect(dir, "top")
		check(err)
		file := filepath.Join(dir, "archive")
		check(Create(t.Context(), file, members, packing))
		data, err := os.ReadFile(file)
		check(err)
		return file, data
	}
	for _, packing := range []Packing{{}, {Format: "zip"}, {Compression: "gzip"}, {Compression: "bzip2"}, {Compression: "xz"}, {Compression: "zstd"}} {
		packing.Reproducible = true
		file, first := pack(packing, 0o600, time.Unix(1e9, 0))
		if _, second := pack(packing, 0o644, time.Now()); !bytes.Equal(first, second) {
			t.Errorf("%+v depends on times or permissions", packing)
		}
		out := t.TempDir()
		check(Extract(t.Context(), file, out, Options{}))
		content, _ := os.ReadFile(filepath.Join(out, "top", "link"))
		if target, _ := os.Readlink(filepath.Join(out, "top", "link")); string(content) != "content" || target != "file" {
			t.Errorf("%+v came back as %q through a link to %q", packing, content, target)
		}
	}
}
