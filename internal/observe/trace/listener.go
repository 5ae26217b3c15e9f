//go:build linux && (amd64 || arm64)

package trace

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// A listener is the descriptor through which a filter reports calls; see seccomp_unotify(2).
// Polled, it gives POLLIN while a call waits to be received, POLLOUT while a received
// one waits to be resumed, and POLLHUP once no thread has the filter.
type listener int

// notification is the kernel's struct seccomp_notif: one call that is being held.
type notification struct {
	id     uint64
	pid    uint32 // of the calling thread
	_      uint32
	number uint32
	arch   uint32
	_      uint64
	args   [6]uint64
}

// response is the kernel's struct seccomp_notif_resp.
type response struct {
	id    uint64
	_     int64
	errno int32 // negative
	flags uint32
}

// receive waits for a call. ENOENT means that a signal took one back.
func (l listener) receive() (n notification, err error) {
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(l), unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&n)))
	if errno != 0 {
		return n, errno
	}
	return n, nil
}

// resume lets a call run as it was made. It does nothing if the caller has been killed.
func (l listener) resume(id uint64) {
	l.send(response{id: id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE})
}

// interrupt fails a call as a signal would.
func (l listener) interrupt(id uint64) { l.send(response{id: id, errno: -int32(unix.EINTR)}) }

func (l listener) send(answer response) {
	for errno := unix.EINTR; errno == unix.EINTR; {
		_, _, errno = unix.Syscall(unix.SYS_IOCTL, uintptr(l), unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&answer)))
	}
}

// preferSameProcessor makes caller and listener take turns on one processor, which is
// much faster than waking another. Kernels before 6.6 refuse, and work without it.
func (l listener) preferSameProcessor() {
	_ = unix.IoctlSetInt(int(l), unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
}

// poll waits for one of the events or POLLHUP, and returns those that hold. A timeout of -1 is none.
func (l listener) poll(events int16, milliseconds int) int16 {
	for {
		fds := []unix.PollFd{{Fd: int32(l), Events: events}}
		_, err := unix.Poll(fds, milliseconds)
		// A listener gives POLLERR when a signal arrives while it waits for its lock.
		if err != unix.EINTR && fds[0].Revents != unix.POLLERR {
			return fds[0].Revents
		}
	}
}
