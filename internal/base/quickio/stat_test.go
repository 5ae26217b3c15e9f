package quickio

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

// Records mix modes from here with modes from package os, so the two must agree.
func TestEveryWayToDescribeAFileAgreesWithPackageOS(t *testing.T) {
	dir := t.TempDir()
	folder := OpenFolder(dir)
	defer folder.Close()
	for _, mode := range []fs.FileMode{0o644, 0o444, 0o755 | fs.ModeSetuid, 0o750 | fs.ModeSetgid, 0o777 | fs.ModeDir | fs.ModeSticky} {
		path := filepath.Join(dir, mode.String())
		create := func() error { return os.WriteFile(path, []byte("text"), 0o600) }
		if mode.IsDir() {
			create = func() error { return os.Mkdir(path, 0o700) }
		}
		if err := errors.Join(create(), os.Chmod(path, mode)); err != nil {
			t.Fatal(err)
		}
		want, wantErr := os.Stat(path)
		byPath, pathErr := Stat(path)
		inFolder, folderErr := folder.Stat(path)
		file, openErr := Open(path)
		opened, infoErr := file.Info()
		if err := errors.Join(wantErr, pathErr, folderErr, openErr, infoErr, file.Close()); err != nil {
			t.Fatal(err)
		}
		if byPath.Mode != want.Mode() || byPath.Size != want.Size() || byPath.Modified != want.ModTime().UnixNano() || inFolder != byPath || opened != byPath {
			t.Errorf("%v: by path %v, in its folder %v, open %v", want.Mode(), byPath, inFolder, opened)
		}
	}
	if _, err := folder.Stat(filepath.Join(dir, "absent")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an absent file gave %v", err)
	}
}
