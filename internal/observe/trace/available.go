//go:build linux && (amd64 || arm64)

package trace

import (
	"errors"
	"fmt"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// checkSystem tries what observing needs: a filter, and a look into a child process.
func checkSystem() error {
	installed := make(chan error)
	goOnDisposableThread(func() {
		listener, _, err := installFilter()
		if err == nil {
			unix.Close(int(listener))
		}
		installed <- err
	})
	switch err := <-installed; {
	case errors.Is(err, unix.EBUSY):
		return ErrNested
	case errors.Is(err, unix.EINVAL):
		return errors.New("observing commands needs Linux 5.19 or later, with seccomp filters")
	case err != nil:
		return fmt.Errorf("the system refuses a seccomp filter: %w", err)
	}
	keeper, err := sharedKeeper()
	if err != nil {
		return fmt.Errorf("the helper process does not start: %w", err)
	}
	// Nothing is at address 0, but the kernel checks the permission first.
	_, err = process(keeper.pid).read(0, make([]byte, 1))
	if !errors.Is(err, unix.EFAULT) {
		return fmt.Errorf("the system does not let a process read its children's memory: %w", err)
	}
	self, _ := os.Readlink("/proc/self")
	if self != strconv.Itoa(os.Getpid()) {
		return errors.New("/proc shows the processes of another namespace")
	}
	return nil
}
