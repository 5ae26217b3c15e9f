package filetree

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// Clone makes a new file that shares another's blocks until either is written. It
// fails, and leaves no file, unless both are on one file system that can do that.
func Clone(from, to string, mode fs.FileMode) error {
	original, err := os.Open(from)
	if err != nil {
		return err
	}
	defer original.Close()
	defer HoldForks(mode)()
	clone, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	err = errors.Join(unix.IoctlFileClone(int(clone.Fd()), int(original.Fd())), clone.Close())
	if err != nil {
		os.Remove(to)
	}
	return err
}
