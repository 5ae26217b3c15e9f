package proc

import (
	"os"

	"golang.org/x/sys/unix"
)

// awaitExit returns once the process has ended, or at once on a kernel that cannot
// tell; it leaves the process to be waited for. It waits in the runtime's poller,
// because a thread that blocks in the system keeps the runtime's monitor waking
// every 20 µs, which was a sixth of ortbuild's own work in a build of small sources.
func awaitExit(pid int) {
	fd, err := unix.PidfdOpen(pid, unix.PIDFD_NONBLOCK)
	if err != nil {
		return
	}
	file := os.NewFile(uintptr(fd), "process")
	defer file.Close()
	if raw, err := file.SyscallConn(); err == nil {
		_ = raw.Read(func(fd uintptr) (ended bool) { // after an error, the caller's own wait blocks
			ready, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0)
			return ready > 0 || err != nil
		})
	}
}
