//go:build linux && (amd64 || arm64)

package trace

import (
	"errors"
	"os"
	"os/signal"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"
)

// The keeper is a second process, of the same program, that holds every listener too.
// A held call waits for an answer, and fails if nobody has the listener; the keeper
// answers, without recording, at the two times when the observing process cannot:
//
//   - While a command starts. Go's thread cannot be paused between fork and execve, so
//     a garbage collection would wait for it, having paused the goroutine that should answer.
//   - After the command has ended, or the observing process has, even by SIGKILL.
//     A daemon that the command left behind has the filter for life.
//
// It cannot do the recording too, since many systems let only an ancestor read a process's
// memory. It ends when the observing process and the last filtered process have.

// keeperName is the whole command line of the keeper.
const keeperName = "ortbuild: keeper of observed processes"

// Being here and not in main, this serves every program that has the package, tests too.
func init() {
	if len(os.Args) == 1 && os.Args[0] == keeperName {
		runKeeper(unix.Stdin)
		unix.Exit(0)
	}
}

func runKeeper(socket int) {
	// Whoever ends everything at once needs the daemons to be able to clean up.
	signal.Ignore(unix.SIGINT, unix.SIGTERM, unix.SIGHUP)
	closeInherited()
	var kept sync.WaitGroup
	for {
		session, fds, err := receiveDescriptors(socket, 2)
		if errors.Is(err, errClosed) {
			break
		}
		if err == nil {
			kept.Go(func() { keep(listener(fds[0]), fds[1], int(session)) })
		}
	}
	kept.Wait()
}

// closeInherited lets go of descriptors such as make's jobserver, whose end others may wait for.
func closeInherited() {
	entries, _ := os.ReadDir("/proc/self/fd")
	for _, entry := range entries {
		fd, _ := strconv.Atoi(entry.Name())
		flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)
		if fd > unix.Stderr && err == nil && flags&unix.FD_CLOEXEC == 0 {
			unix.Close(fd)
		}
	}
}

// keep looks after one listener for as long as any process has its filter.
func keep(l listener, leaseSocket, session int) {
	defer unix.Close(int(l))
	defer unix.Close(leaseSocket)
	resume := func(n notification) { l.resume(n.id) }
	start, started := l.answerUntil(resume, func(n notification) bool { return n.number == unix.SYS_EXECVE })
	if !started {
		return
	}
	_ = sendDescriptors(leaseSocket, start.id, int(l)) // if that fails, the lease ends
	_, _, err := receiveDescriptors(leaseSocket, 0)
	if errors.Is(err, errClosed) {
		endOrphans(l, start, session)
		return
	}
	l.answerReceived(start, l.resume)
	l.answerUntil(resume, never)
}

// answerReceived answers the calls that the observer received and left, as when it panicked or died.
// Their numbers cannot be asked for, but they are among those that follow the number of start.
func (l listener) answerReceived(start notification, answer func(id uint64)) {
	for id := start.id + 1; l.poll(unix.POLLOUT, 0)&unix.POLLOUT != 0; id++ {
		answer(id)
	}
}

// answerUntil answers calls up to and including one that isLast, and returns that.
// It returns false if all the filtered processes end before that.
func (l listener) answerUntil(answer func(notification), isLast func(notification) bool) (last notification, found bool) {
	for l.poll(unix.POLLIN, -1)&unix.POLLIN != 0 {
		n, err := l.receive()
		if err != nil {
			continue
		}
		answer(n)
		if isLast(n) {
			return n, true
		}
	}
	return notification{}, false
}

func never(notification) bool { return false }
