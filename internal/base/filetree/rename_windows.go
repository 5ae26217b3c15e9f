package filetree

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/windows"
)

// Rename is os.Rename that also replaces a read-only file, and waits about
// 2.5 seconds for a virus scanner or an indexer that has either file open.
func Rename(from, to string) error {
	err := os.Rename(from, to)
	for pause := 10 * time.Millisecond; mayBeHeld(err) && pause < 2*time.Second; pause *= 2 {
		target, absent := os.Lstat(to)
		if absent == nil && target.IsDir() {
			break // nothing replaces a folder
		}
		if absent == nil && target.Mode()&0o200 == 0 {
			_ = os.Chmod(to, 0o666)
		}
		time.Sleep(pause)
		err = os.Rename(from, to)
	}
	return err
}

func mayBeHeld(err error) bool {
	return errors.Is(err, windows.ERROR_ACCESS_DENIED) || InUse(err)
}

// InUse reports whether an error means that another process has the file open.
func InUse(err error) bool { return errors.Is(err, windows.ERROR_SHARING_VIOLATION) }
