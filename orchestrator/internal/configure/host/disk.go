package host

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"ortbuild/internal/base/filetree"
	"ortbuild/internal/base/paths"
)

const permissionBits = fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky

// replaceFile gives a file new content in one step, so that no reader sees a part of it.
func replaceFile(name string, data []byte, mode fs.FileMode) error {
	return replace(name, mode, bytes.NewReader(data), func(size int64) bool {
		return size == int64(len(data)) && hasContent(name, data)
	})
}

func hasContent(name string, data []byte) bool {
	old, err := os.ReadFile(name)
	return err == nil && bytes.Equal(old, data)
}

// replaceWithCopy is replaceFile with the content of another file.
func replaceWithCopy(from, name string, mode fs.FileMode) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	if info.IsDir() {
		return &fs.PathError{Op: "read", Path: from, Err: errIsFolder}
	}
	return replace(name, mode, source, func(size int64) bool { return size == info.Size() && filetree.SameContent(from, name) })
}

func replace(name string, mode fs.FileMode, content io.Reader, unchanged func(size int64) bool) error {
	old, err := os.Stat(name)
	switch {
	case err != nil:
	case !old.Mode().IsRegular() || paths.Within(name, "/dev"):
		return fill(name, os.O_TRUNC, 0, content)
	case unchanged(old.Size()):
		if mode == 0 {
			return nil
		}
		return setMode(name, mode)
	case mode == 0:
		mode = old.Mode() & permissionBits
	}
	err = filetree.Place(name, func(temporary string) error { return fill(temporary, os.O_CREATE|os.O_EXCL, mode, content) })
	if refused, ok := errors.AsType[*fs.PathError](err); ok && errors.Is(refused, fs.ErrPermission) && old != nil {
		return fill(name, os.O_TRUNC, 0, content) // a writable file in a folder that is not
	}
	return renamed(err, name)
}

// fill opens a file with flags and writes content to it. Mode 0 sets no permissions.
func fill(name string, flags int, mode fs.FileMode, content io.Reader) error {
	defer filetree.HoldForks(mode)()
	file, err := os.OpenFile(name, os.O_WRONLY|flags, 0o666)
	if err != nil {
		return err
	}
	if mode != 0 {
		err = file.Chmod(mode)
	}
	if err == nil {
		_, err = io.Copy(file, content)
	}
	if err == nil && mode&^fs.ModePerm != 0 { // writing clears the set-id bits
		err = file.Chmod(mode)
	}
	return errors.Join(err, file.Close())
}

func appendToFile(name string, data []byte) error {
	return fill(name, os.O_CREATE|os.O_APPEND, 0, bytes.NewReader(data))
}

// setMode spares a file that has the mode a new change time.
func setMode(name string, mode fs.FileMode) error {
	if old, ok := diskMode(name, true); ok && old&permissionBits == mode&permissionBits {
		return nil
	}
	return os.Chmod(name, mode)
}

func replaceLink(target, name string) error {
	if old, err := os.Readlink(name); err == nil && old == filepath.FromSlash(target) {
		return nil
	}
	return filetree.Place(name, func(temporary string) error {
		if err := os.Symlink(filepath.FromSlash(target), temporary); err != nil {
			return &fs.PathError{Op: "symlink", Path: name, Err: errors.Unwrap(err)}
		}
		return nil
	})
}
