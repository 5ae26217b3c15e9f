package filetree

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
)

// Replace writes a file so that a reader, or a kill, sees the old content or
// the new, never a part. It makes the folders above it.
func Replace(path string, data []byte) error { return ReplaceAs(path, data, 0o666) }

// ReplaceAs is Replace with other permissions, to which the umask applies.
func ReplaceAs(path string, data []byte, mode os.FileMode) error {
	defer HoldForks(mode)()
	return ReplaceWith(path, func(temporary string) error { return os.WriteFile(temporary, data, mode) })
}

// ReplaceWith is Replace for a file or link that create makes at the path it is given.
func ReplaceWith(path string, create func(temporary string) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return Place(path, create)
}

// ErrKeep is what create returns to leave the old file in place, without an error.
var ErrKeep = errors.New("keep the old file")

// Place is ReplaceWith in a folder that must exist.
func Place(path string, create func(temporary string) error) error {
	temporary := temporaryName(path)
	defer os.Remove(temporary) // after a success too: renaming one hard link to another of the same file leaves both
	if err := create(temporary); errors.Is(err, ErrKeep) {
		return nil
	} else if err != nil {
		return err
	}
	return Rename(temporary, path)
}

// temporaryName returns a new name beside path. It is short however long path's
// is, and has an ending that no glob for sources matches.
func temporaryName(path string) string {
	dir, _ := filepath.Split(path)
	return dir + "." + strconv.FormatUint(rand.Uint64(), 36) + ".ortbuild-tmp"
}
