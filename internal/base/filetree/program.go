package filetree

import (
	"io/fs"
	"syscall"
)

// HoldForks must enclose the writing of a file, from opening it to closing it. If the mode is a program's,
// no process is started meanwhile. One that was would have the file open for writing until its exec,
// however late that came, and until then the system would refuse to run the file: "Text file busy".
// Calls must not be nested.
func HoldForks(mode fs.FileMode) (release func()) {
	if mode&0o111 == 0 {
		return func() {}
	}
	syscall.ForkLock.RLock()
	return syscall.ForkLock.RUnlock
}
