// Package filetree copies, fingerprints and removes whole folders, in which it
// follows no symbolic link, and replaces files in one step.
package filetree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"ortbuild/internal/base/digest"
)

// Remove is os.RemoveAll that read-only folders do not stop.
func Remove(root string) error {
	if err := os.RemoveAll(root); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	// What this cannot unlock, the second attempt reports.
	_ = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	return os.RemoveAll(root)
}

// Same reports whether two paths lead to one file or folder.
func Same(first, second string) bool {
	a, errA := os.Stat(first)
	b, errB := os.Stat(second)
	return errA == nil && errB == nil && os.SameFile(a, b)
}

// SameContent reports whether two files can be read and hold the same bytes.
func SameContent(first, second string) bool {
	a, errA := os.Stat(first)
	b, errB := os.Stat(second)
	if errA != nil || errB != nil || a.Size() != b.Size() {
		return false
	}
	sumA, _, errA := digest.File(first)
	sumB, _, errB := digest.File(second)
	return errA == nil && errB == nil && sumA == sumB
}

// Content returns a digest of the names, content and execute bits in a folder, git's own files aside.
func Content(dir string) (digest.Digest, error) {
	return fingerprint(dir, func(path string, info fs.FileInfo) (string, error) {
		sum, _, err := digest.File(path)
		return fmt.Sprint(sum, info.Mode()&0o100), err
	})
}

// Shape is Content with sizes and times standing for the content, so it reads no file.
func Shape(dir string) (digest.Digest, error) {
	return fingerprint(dir, func(_ string, info fs.FileInfo) (string, error) {
		return fmt.Sprint(info.Size(), info.ModTime().Unix(), info.Mode()&0o100), nil
	})
}

func fingerprint(dir string, describe func(path string, info fs.FileInfo) (string, error)) (digest.Digest, error) {
	var parts []string
	err := walk(dir, func(name string, info fs.FileInfo) (err error) {
		description := ""
		switch {
		case info.IsDir() && info.Name() == ".git":
			return fs.SkipDir
		case info.Mode()&fs.ModeSymlink != 0:
			description, err = os.Readlink(filepath.Join(dir, name))
		case info.Mode().IsRegular():
			description, err = describe(filepath.Join(dir, name), info)
		}
		parts = append(parts, name, info.Mode().Type().String(), description)
		return err
	})
	return digest.Strings(parts...), err
}

// Listing is the size and time of each file in a folder, by relative name.
type Listing map[string]State

// State is a file's size, and its time in nanoseconds.
type State struct{ Size, Modified int64 }

// StateOf returns the State that stat told of.
func StateOf(info fs.FileInfo) State { return State{info.Size(), info.ModTime().UnixNano()} }

// List returns the Listing of dir. What cannot be read is left out.
func List(dir string) Listing {
	listing := Listing{}
	_ = walk(dir, func(name string, info fs.FileInfo) error {
		if !info.IsDir() {
			listing[name] = StateOf(info)
		}
		return nil
	})
	return listing
}

// Since returns the files that are new or different compared with an earlier Listing.
func (l Listing) Since(earlier Listing) []string {
	var changed []string
	for name, state := range l {
		if earlier[name] != state {
			changed = append(changed, name)
		}
	}
	return changed
}

// walk visits dir and all below it, by names relative to dir and with forward slashes.
func walk(dir string, visit func(name string, info fs.FileInfo) error) error {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return err
	}
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		name, err := filepath.Rel(dir, path)
		if err != nil {
			return err
		}
		return visit(filepath.ToSlash(name), info)
	})
}

// EvenTimes gives files that were just written the time of the first, so that to make none is out of date against another.
func EvenTimes(names []string) error {
	if len(names) < 2 {
		return nil
	}
	first, err := os.Stat(names[0])
	for _, name := range names[1:] {
		if err == nil {
			err = os.Chtimes(name, first.ModTime(), first.ModTime())
		}
	}
	return err
}
