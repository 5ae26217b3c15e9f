//go:build linux && (amd64 || arm64)

package trace

import (
	"encoding/binary"
	"errors"

	"golang.org/x/sys/unix"
)

// A call is a system call that is being held. Its methods read its arguments, by position.
type call struct {
	rec     *recorder
	process process
	args    [6]uint64
}

// record notes what a held call is about to do.
func record(rec *recorder, n *notification) {
	c := call{rec, process(n.pid), n.args}
	rec.caller = c.process
	if rule, known := calls()[n.number]; known && n.arch == nativeArch {
		rule.record(c)
		return
	}
	c.gap(ForeignCalls)
}

// gap notes a gap in the log, with the calling program.
func (c call) gap(kind GapKind) {
	if !c.rec.hasGap(kind) {
		program, _ := c.process.link("exe")
		c.rec.gap(kind, program)
	}
}

// check notes a failure to look into the process. A bad address or descriptor
// is none, as the call will fail too; nor is a process that has been killed.
func (c call) check(err error) {
	if err != nil && !errors.Is(err, unix.EFAULT) && !errors.Is(err, unix.ENOENT) && !errors.Is(err, unix.ESRCH) {
		c.gap(Unreadable)
	}
}

// bytes returns size bytes of the process's memory, with zeros for what cannot be read.
func (c call) bytes(address uint64, size int) []byte {
	data := make([]byte, size)
	if address != 0 && size > 0 {
		_, err := c.process.read(address, data)
		c.check(err)
	}
	return data
}

func (c call) word(address uint64) uint64 { return binary.NativeEndian.Uint64(c.bytes(address, 8)) }

func (c call) text(arg int) string {
	if c.args[arg] == 0 {
		return ""
	}
	text, err := c.process.readString(c.args[arg])
	c.check(err)
	return text
}

// The methods below return absolute paths, or "" for none, which the recorder ignores.

func (c call) absolute(fd int32, path string) string {
	if path == "" {
		return ""
	}
	path, err := c.process.absolute(fd, path)
	c.check(err)
	return path
}

// path is for an argument that is relative to the working folder.
func (c call) path(arg int) string { return c.absolute(unix.AT_FDCWD, c.text(arg)) }

// pathAt is for two arguments in a row: a folder's descriptor, and a path relative to that.
func (c call) pathAt(arg int) string { return c.absolute(int32(c.args[arg]), c.text(arg+1)) }

// pathAtOrOpen is pathAt for calls that take an empty path to mean the descriptor's own file.
func (c call) pathAtOrOpen(arg int) string {
	if path := c.text(arg + 1); path != "" {
		return c.absolute(int32(c.args[arg]), path)
	}
	return c.open(arg)
}

// open is for an argument that is a descriptor.
func (c call) open(arg int) string {
	path, err := c.process.descriptor(int32(c.args[arg]))
	c.check(err)
	return path
}

func (c call) workingFolder() string {
	path, err := c.process.descriptor(unix.AT_FDCWD)
	c.check(err)
	return path
}

// links reads an argument that may have AT_SYMLINK_NOFOLLOW.
func (c call) links(arg int) linkMode { return c.args[arg]&unix.AT_SYMLINK_NOFOLLOW == 0 }
