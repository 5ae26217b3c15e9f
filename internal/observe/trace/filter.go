//go:build linux && (amd64 || arm64)

package trace

import (
	"errors"
	"maps"
	"slices"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// installFilter gives the filter to the calling thread, for good.
//
// Without CAP_SYS_ADMIN the kernel first wants no_new_privs, under which setuid
// programs gain nothing. dropsPrivilege reports that it had to be set.
func installFilter() (l listener, dropsPrivilege bool, err error) {
	l, err = seccomp(filter())
	if !errors.Is(err, unix.EACCES) {
		return l, false, err
	}
	err = unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
	if err != nil {
		return l, false, err
	}
	l, err = seccomp(filter())
	return l, true, err
}

func seccomp(code []unix.SockFilter) (listener, error) {
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	program := unix.SockFprog{Len: uint16(len(code)), Filter: &code[0]}
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return -1, errno
	}
	return listener(fd), nil
}

// Offsets in the kernel's struct seccomp_data, which is all that a filter can read.
const (
	numberOffset = 0
	archOffset   = 4
	argsOffset   = 16
)

// filter returns the BPF program that picks the calls to hold.
var filter = sync.OnceValue(func() []unix.SockFilter {
	// A 32-bit program's calls are held only to notice them. These are too frequent or too
	// delicate for that: read, write, sigreturn, rt_sigreturn and futex, on x86 and Arm alike.
	foreign := decide(numberOffset, []uint32{3, 4, 119, 173, 240}, allow, hold)
	return slices.Concat(
		[]unix.SockFilter{load(archOffset), jump(unix.BPF_JEQ, nativeArch, len(foreign), 0)},
		foreign,
		[]unix.SockFilter{load(numberOffset), jump(unix.BPF_JGT, newestCall, 0, 1), hold},
		search(slices.Sorted(maps.Keys(calls()))),
	)
})

// search returns code that finds the loaded number among those given, by halving. The kernel
// runs each new filter for every number to learn which are never held, so this pays.
func search(numbers []uint32) (code []unix.SockFilter) {
	if len(numbers) > 8 {
		middle := len(numbers) / 2
		lower := search(numbers[:middle])
		return slices.Concat([]unix.SockFilter{jump(unix.BPF_JGE, numbers[middle], len(lower), 0)}, lower, search(numbers[middle:]))
	}
	var always []uint32
	for _, number := range numbers {
		var test []unix.SockFilter
		switch c := calls()[number]; {
		case c.only != nil:
			test = decide(argsOffset+8*c.arg, c.only, hold, allow)
		case c.unless != nil:
			test = decide(argsOffset+8*c.arg, c.unless, allow, hold)
		default:
			always = append(always, number)
			continue
		}
		code = append(append(code, jump(unix.BPF_JEQ, number, 0, len(test))), test...)
	}
	return append(code, decide(numberOffset, always, hold, allow)...)
}

// decide returns code that ends in match if the word at offset is one of values, and else in otherwise.
func decide(offset uint32, values []uint32, match, otherwise unix.SockFilter) []unix.SockFilter {
	code := []unix.SockFilter{load(offset)}
	for i, value := range values {
		code = append(code, jump(unix.BPF_JEQ, value, len(values)-i, 0))
	}
	return append(code, otherwise, match)
}

var (
	allow = unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW}
	hold  = unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_USER_NOTIF}
)

func load(offset uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
}

// jump compares the loaded word with value, and skips one or the other number of instructions.
func jump(comparison uint16, value uint32, ifTrue, ifFalse int) unix.SockFilter {
	if max(ifTrue, ifFalse) > 255 {
		panic("the seccomp filter has outgrown its jumps")
	}
	return unix.SockFilter{Code: unix.BPF_JMP | comparison | unix.BPF_K, K: value, Jt: uint8(ifTrue), Jf: uint8(ifFalse)}
}
