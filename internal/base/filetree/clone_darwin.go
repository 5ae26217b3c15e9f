package filetree

import (
	"errors"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// Clone makes a new file that shares another's blocks until either is written. It
// fails, and leaves no file, unless both are on one file system that can do that.
func Clone(from, to string, mode fs.FileMode) error {
	// The system's clone has the original's mode and times. An empty file shows what the umask leaves of the wanted mode.
	empty, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	info, err := empty.Stat()
	err = errors.Join(err, empty.Close(), os.Remove(to))
	if err == nil {
		err = unix.Clonefile(from, to, unix.CLONE_NOOWNERCOPY)
	}
	if err != nil {
		return err
	}
	now := time.Now()
	err = errors.Join(os.Chmod(to, info.Mode().Perm()), os.Chtimes(to, now, now))
	if err != nil {
		os.Remove(to)
	}
	return err
}
