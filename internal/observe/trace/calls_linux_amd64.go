package trace

import "golang.org/x/sys/unix"

const nativeArch = unix.AUDIT_ARCH_X86_64

// olderCalls returns the meanings of the calls that amd64 has beside their newer forms.
func olderCalls() map[uint32]func(call) {
	return map[uint32]func(call){
		unix.SYS_OPEN:      func(c call) { c.rec.open(c.path(0), c.args[1]) },
		unix.SYS_CREAT:     func(c call) { c.rec.open(c.path(0), unix.O_WRONLY|unix.O_CREAT|unix.O_TRUNC) },
		unix.SYS_GETDENTS:  func(c call) { c.rec.use(c.open(0), noFollow, Listed) },
		unix.SYS_READLINK:  func(c call) { c.rec.use(c.path(0), noFollow, ReadLink) },
		unix.SYS_STAT:      lookAt(follow),
		unix.SYS_ACCESS:    lookAt(follow),
		unix.SYS_LSTAT:     lookAt(noFollow),
		unix.SYS_MKDIR:     func(c call) { c.rec.create(c.path(0)) },
		unix.SYS_MKNOD:     func(c call) { c.rec.create(c.path(0)) },
		unix.SYS_SYMLINK:   func(c call) { c.rec.create(c.path(1)) },
		unix.SYS_LINK:      func(c call) { c.rec.link(c.path(0), noFollow, c.path(1)) },
		unix.SYS_UNLINK:    func(c call) { c.rec.remove(c.path(0), false) },
		unix.SYS_RMDIR:     func(c call) { c.rec.remove(c.path(0), true) },
		unix.SYS_RENAME:    func(c call) { c.rec.rename(c.path(0), c.path(1), 0) },
		unix.SYS_CHMOD:     touch(follow),
		unix.SYS_CHOWN:     touch(follow),
		unix.SYS_UTIME:     touch(follow),
		unix.SYS_UTIMES:    touch(follow),
		unix.SYS_LCHOWN:    touch(noFollow),
		unix.SYS_FUTIMESAT: func(c call) { c.rec.touch(c.pathAtOrOpen(0), follow) },
		unix.SYS_ALARM:     func(c call) { c.rec.signals.noteSent(uint64(unix.SIGALRM)) },
	}
}

func olderCallMayCreate(n notification) bool {
	switch n.number {
	case unix.SYS_OPEN:
		return opensToWrite(n.args[1])
	case unix.SYS_CREAT, unix.SYS_MKDIR, unix.SYS_SYMLINK, unix.SYS_LINK, unix.SYS_RENAME:
		return true
	}
	return false
}
