//go:build linux && (amd64 || arm64)

package trace

import "golang.org/x/sys/unix"

// When an observer is killed, the kernel ends only the first process of its command. The others
// would write on unseen, into the next build. So the keeper tells the command's group to end, and
// lets it clean up, but kills a process that is about to write. A daemon has a session of its own, and stays.

// endOrphans answers the calls of such a command until it has none. start is its first execve, and session the observer's.
func endOrphans(l listener, start notification, session int) {
	_ = unix.Kill(-int(start.pid), unix.SIGTERM)
	l.answerReceived(start, l.interrupt) // a process that goes on makes the call again
	l.answerUntil(func(n notification) {
		own, _ := unix.Getsid(int(n.pid)) // one that has gone needs no answer
		if own == session && mayCreate(n) {
			_ = unix.Kill(int(n.pid), unix.SIGKILL)
			l.interrupt(n.id) // a call that is resumed takes effect before the signal does
		} else {
			l.resume(n.id)
		}
	}, never)
}

// mayCreate reports whether a call may give a file a name or new content.
func mayCreate(n notification) bool {
	switch n.number {
	case unix.SYS_OPENAT:
		return opensToWrite(n.args[2])
	case unix.SYS_OPENAT2, unix.SYS_MKDIRAT, unix.SYS_SYMLINKAT, unix.SYS_LINKAT, unix.SYS_RENAMEAT, unix.SYS_RENAMEAT2:
		return true
	}
	return olderCallMayCreate(n)
}

func opensToWrite(flags uint64) bool { return flags&(unix.O_ACCMODE|unix.O_CREAT) != 0 }
