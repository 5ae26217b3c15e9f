//go:build linux && (amd64 || arm64)

package trace

import (
	"maps"
	"sync"

	"golang.org/x/sys/unix"
)

// newestCall is the highest number that was considered for the table below. A call
// above it may do anything, so it makes a gap; x32's numbers are all above it.
const newestCall = unix.SYS_RSEQ_SLICE_YIELD

// A rule says when to hold a system call, and what it means.
type rule struct {
	record func(call)
	// If one of the lists is set, the call is held only if, or unless, argument arg is in it.
	arg          uint32
	only, unless []uint32
}

// calls returns the rules by the number of their call. Calls on an open file, such as
// read and write, need none: opening the file counted as doing those.
var calls = sync.OnceValue(func() map[uint32]rule {
	meanings := map[uint32]func(call){
		unix.SYS_OPENAT:     func(c call) { c.rec.open(c.pathAt(0), c.args[2]) },
		unix.SYS_OPENAT2:    openat2,
		unix.SYS_GETDENTS64: func(c call) { c.rec.use(c.open(0), noFollow, Listed) },
		unix.SYS_READLINKAT: func(c call) { c.rec.use(c.pathAtOrOpen(0), noFollow, ReadLink) },
		unix.SYS_EXECVE:     func(c call) { c.rec.execute(c.path(0), c.workingFolder()) },
		unix.SYS_EXECVEAT:   func(c call) { c.rec.execute(c.pathAtOrOpen(0), c.workingFolder()) },

		unix.SYS_NEWFSTATAT:   func(c call) { c.rec.use(c.pathAt(0), c.links(3), Looked) },
		unix.SYS_STATX:        func(c call) { c.rec.use(c.pathAt(0), c.links(2), Looked) },
		unix.SYS_FACCESSAT:    func(c call) { c.rec.use(c.pathAt(0), follow, Looked) },
		unix.SYS_FACCESSAT2:   func(c call) { c.rec.use(c.pathAt(0), c.links(3), Looked) },
		unix.SYS_GETXATTRAT:   func(c call) { c.rec.use(c.pathAt(0), c.links(2), Looked) },
		unix.SYS_LISTXATTRAT:  func(c call) { c.rec.use(c.pathAt(0), c.links(2), Looked) },
		unix.SYS_FILE_GETATTR: func(c call) { c.rec.use(c.pathAt(0), c.links(4), Looked) },
		unix.SYS_CHDIR:        lookAt(follow),
		unix.SYS_STATFS:       lookAt(follow),
		unix.SYS_GETXATTR:     lookAt(follow),
		unix.SYS_LISTXATTR:    lookAt(follow),
		unix.SYS_LGETXATTR:    lookAt(noFollow),
		unix.SYS_LLISTXATTR:   lookAt(noFollow),

		unix.SYS_TRUNCATE:  truncate,
		unix.SYS_MKDIRAT:   func(c call) { c.rec.create(c.pathAt(0)) },
		unix.SYS_MKNODAT:   func(c call) { c.rec.create(c.pathAt(0)) },
		unix.SYS_SYMLINKAT: func(c call) { c.rec.create(c.pathAt(1)) },
		unix.SYS_LINKAT:    func(c call) { c.rec.link(c.pathAtOrOpen(0), c.args[4]&unix.AT_SYMLINK_FOLLOW != 0, c.pathAt(2)) },
		unix.SYS_UNLINKAT:  func(c call) { c.rec.remove(c.pathAt(0), c.args[2]&unix.AT_REMOVEDIR != 0) },
		unix.SYS_RENAMEAT:  func(c call) { c.rec.rename(c.pathAt(0), c.pathAt(2), 0) },
		unix.SYS_RENAMEAT2: func(c call) { c.rec.rename(c.pathAt(0), c.pathAt(2), c.args[4]) },

		unix.SYS_FCHMOD:        touchOpen,
		unix.SYS_FCHOWN:        touchOpen,
		unix.SYS_FSETXATTR:     touchOpen,
		unix.SYS_FREMOVEXATTR:  touchOpen,
		unix.SYS_FCHMODAT:      func(c call) { c.rec.touch(c.pathAt(0), follow) },
		unix.SYS_FCHMODAT2:     touchAt(3),
		unix.SYS_FCHOWNAT:      touchAt(4),
		unix.SYS_UTIMENSAT:     touchAt(3),
		unix.SYS_SETXATTRAT:    touchAt(2),
		unix.SYS_REMOVEXATTRAT: touchAt(2),
		unix.SYS_FILE_SETATTR:  touchAt(4),
		unix.SYS_SETXATTR:      touch(follow),
		unix.SYS_REMOVEXATTR:   touch(follow),
		unix.SYS_LSETXATTR:     touch(noFollow),
		unix.SYS_LREMOVEXATTR:  touch(noFollow),

		unix.SYS_BIND:     bind,
		unix.SYS_CONNECT:  func(c call) { contact(c, c.args[1], c.args[2]) },
		unix.SYS_SENDMSG:  func(c call) { sendMessages(c, 1) },
		unix.SYS_SENDMMSG: func(c call) { sendMessages(c, c.args[2]) },

		// A new mount namespace shows the same files until one of these is called in it.
		unix.SYS_MOUNT:             gap(OtherView),
		unix.SYS_UMOUNT2:           gap(OtherView),
		unix.SYS_MOVE_MOUNT:        gap(OtherView),
		unix.SYS_FSMOUNT:           gap(OtherView),
		unix.SYS_OPEN_TREE:         gap(OtherView),
		unix.SYS_OPEN_TREE_ATTR:    gap(OtherView),
		unix.SYS_PIVOT_ROOT:        gap(OtherView),
		unix.SYS_CHROOT:            gap(OtherView),
		unix.SYS_SETNS:             gap(OtherView),
		unix.SYS_OPEN_BY_HANDLE_AT: gap(OtherView),
		unix.SYS_IO_URING_SETUP:    gap(IOUring),
	}
	maps.Copy(meanings, olderCalls())
	rules := signalRules()
	rules[unix.SYS_SENDTO] = rule{record: func(c call) { contact(c, c.args[4], c.args[5]) }, arg: 5, unless: []uint32{0}}
	for number, meaning := range meanings {
		rules[number] = rule{record: meaning}
	}
	return rules
})

func lookAt(links linkMode) func(call) {
	return func(c call) { c.rec.use(c.path(0), links, Looked) }
}

func touch(links linkMode) func(call) {
	return func(c call) { c.rec.touch(c.path(0), links) }
}

func touchAt(flagsArg int) func(call) {
	return func(c call) { c.rec.touch(c.pathAtOrOpen(0), c.links(flagsArg)) }
}

func touchOpen(c call) { c.rec.touch(c.open(0), noFollow) }

func gap(kind GapKind) func(call) {
	return func(c call) { c.gap(kind) }
}

func truncate(c call) {
	flags := uint64(unix.O_WRONLY)
	if c.args[1] == 0 {
		flags |= unix.O_TRUNC
	}
	c.rec.open(c.path(0), flags)
}

// openat2 has its flags in a struct of three words: flags, mode and resolve.
func openat2(c call) {
	if c.word(c.args[2]+16)&unix.RESOLVE_IN_ROOT != 0 {
		c.gap(OtherView)
	}
	c.rec.open(c.pathAt(0), c.word(c.args[2]))
}
