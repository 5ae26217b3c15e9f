package filetree

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestReplaceLeavesOneWholeFile(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	name := filepath.Join(dir, strings.Repeat("n", 255)) // the longest that file systems take
	if err := Replace(name, []byte("old")); err != nil {
		t.Fatal(err)
	}
	full := errors.New("the disk is full")
	err := Place(name, func(temporary string) error { return errors.Join(os.WriteFile(temporary, []byte("ne"), 0o666), full) })
	data, _ := os.ReadFile(name)
	if entries, _ := os.ReadDir(dir); !errors.Is(err, full) || string(data) != "old" || len(entries) != 1 {
		t.Errorf("a failed write gave %v, and left %q among %v", err, data, entries)
	}
}
