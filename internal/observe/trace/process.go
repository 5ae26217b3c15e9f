//go:build linux && (amd64 || arm64)

package trace

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// A process is an observed thread, by its number, whose call is being held.
type process int

// hasThread reports whether another thread belongs to the same process.
func (p process) hasThread(other process) bool {
	return lstat(fmt.Sprintf("/proc/%d/task/%d", p, other)) != nil
}

// read copies from its memory, as far as that goes.
func (p process) read(address uint64, into []byte) (int, error) {
	local, remote := vectors(address, into)
	return unix.ProcessVMReadv(int(p), local, remote, 0)
}

func (p process) write(address uint64, data []byte) error {
	local, remote := vectors(address, data)
	_, err := unix.ProcessVMWritev(int(p), local, remote, 0)
	return err
}

func vectors(address uint64, data []byte) ([]unix.Iovec, []unix.RemoteIovec) {
	return []unix.Iovec{{Base: &data[0], Len: uint64(len(data))}}, []unix.RemoteIovec{{Base: uintptr(address), Len: len(data)}}
}

// readString returns the C string at address, or "" if it is too long for a path.
func (p process) readString(address uint64) (string, error) {
	for _, size := range []int{256, unix.PathMax} {
		buffer := make([]byte, size)
		n, err := p.read(address, buffer)
		if err != nil {
			return "", err
		}
		if text, _, ended := bytes.Cut(buffer[:n], []byte{0}); ended {
			return string(text), nil
		}
	}
	return "", nil
}

// link returns the path that one of its links in /proc leads to, such as "cwd" or "fd/3".
// That is "" for what has no path: a pipe, a socket, a file that has been removed.
func (p process) link(name string) (string, error) {
	link := "/proc/" + strconv.Itoa(int(p)) + "/" + name
	target, err := os.Readlink(link)
	if !strings.HasPrefix(target, "/") || strings.HasSuffix(target, " (deleted)") && lstat(target) == nil {
		return "", err
	}
	return target, nil
}

// descriptor returns the path of one of its descriptors, or of its working folder for AT_FDCWD.
func (p process) descriptor(fd int32) (string, error) {
	if fd == unix.AT_FDCWD {
		return p.link("cwd")
	}
	return p.link("fd/" + strconv.Itoa(int(fd)))
}

// absolute returns what path means to the process, starting from the folder that is open
// as fd. It does not clean it. The result is "" if there is no such path.
func (p process) absolute(fd int32, path string) (string, error) {
	if !strings.HasPrefix(path, "/") {
		base, err := p.descriptor(fd)
		if base == "" {
			return "", err
		}
		path = base + "/" + path
	}
	owner, name, rest := p.cutProcLink(path)
	if name == "" {
		return path, nil
	}
	base, err := owner.link(name)
	if base == "" {
		return "", err
	}
	return base + rest, nil
}

// cutProcLink takes apart a path that reaches an ordinary file by way of /proc or /dev/fd,
// such as /proc/self/cwd/file. For any other path, name is "".
func (p process) cutProcLink(path string) (owner process, name, rest string) {
	if strings.HasPrefix(path, "/dev/fd/") {
		path = "/proc/self" + path[len("/dev"):]
	}
	if !strings.HasPrefix(path, "/proc/") {
		return p, "", ""
	}
	who, inside, _ := strings.Cut(path[len("/proc/"):], "/")
	pid, err := strconv.Atoi(who)
	if err == nil {
		p = process(pid)
	} else if who != "self" && who != "thread-self" {
		return p, "", ""
	}
	switch parts := strings.Split(inside, "/"); {
	case inside == "fd/0" || inside == "fd/1" || inside == "fd/2":
		// The standard streams are the caller's business, wherever they lead.
	case parts[0] == "cwd" || parts[0] == "root":
		name = parts[0]
	case parts[0] == "fd" && len(parts) > 1:
		name = "fd/" + parts[1]
	}
	return p, name, inside[len(name):]
}
