//go:build linux && (amd64 || arm64)

package trace

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// keeperLink is the observing process's connection to its keeper.
type keeperLink struct {
	pid    int
	socket int // never closed: the end of this process is what tells the keeper to finish
}

// sharedKeeper starts the one keeper of this process.
var sharedKeeper = sync.OnceValues(func() (keeperLink, error) {
	ours, theirs, err := socketPair()
	if err != nil {
		return keeperLink{}, err
	}
	input := os.NewFile(uintptr(theirs), "keeper")
	defer input.Close()
	// It outlives the terminal and the working folder, and has little to do.
	cmd := &exec.Cmd{
		Path: "/proc/self/exe", Args: []string{keeperName}, Dir: "/", Env: []string{"GOMAXPROCS=2"},
		Stdin: input, SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	err = cmd.Start()
	if err != nil {
		unix.Close(ours)
		return keeperLink{}, err
	}
	return keeperLink{pid: cmd.Process.Pid, socket: ours}, nil
})

// A lease is the observer's turn to answer a listener's calls. It is a socket to the
// keeper, which therefore also learns of its end when the observer is killed.
type lease int

// entrust gives the listener to the keeper and closes it here. Should the keeper die
// while a command starts, the start then fails instead of waiting for ever.
func (k keeperLink) entrust(l listener) (lease, error) {
	defer unix.Close(int(l))
	ours, theirs, err := socketPair()
	if err != nil {
		return -1, err
	}
	defer unix.Close(theirs)
	session, _ := unix.Getsid(0) // a process may always ask for its own
	err = sendDescriptors(k.socket, uint64(session), int(l), theirs)
	if err != nil {
		unix.Close(ours)
		return -1, fmt.Errorf("the helper process has gone: %w", err)
	}
	return lease(ours), nil
}

// begin waits until the keeper has resumed the command's execve. It returns the listener and that call's number.
func (s lease) begin() (listener, uint64, error) {
	id, fds, err := receiveDescriptors(int(s), 1)
	if err != nil {
		return -1, 0, fmt.Errorf("the helper process did not see it start: %w", err)
	}
	return listener(fds[0]), id, nil
}

// end says that it is meant, which a lease that ends with its process does not.
func (s lease) end() {
	_ = sendDescriptors(int(s), 0) // a keeper that has gone needs no word
	unix.Close(int(s))
}

func socketPair() (ours, theirs int, err error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	return pair[0], pair[1], err
}

func sendDescriptors(socket int, number uint64, fds ...int) error {
	var rights []byte
	if len(fds) > 0 {
		rights = unix.UnixRights(fds...)
	}
	for {
		err := unix.Sendmsg(socket, binary.NativeEndian.AppendUint64(nil, number), rights, nil, unix.MSG_NOSIGNAL)
		if err != unix.EINTR {
			return err
		}
	}
}

var errClosed = errors.New("the connection is closed")

// receiveDescriptors waits for a message of sendDescriptors with count descriptors.
func receiveDescriptors(socket, count int) (number uint64, fds []int, err error) {
	data, control := make([]byte, 8), make([]byte, unix.CmsgSpace(4*count))
	var size, controlSize int
	for err = unix.EINTR; err == unix.EINTR; {
		size, controlSize, _, _, err = unix.Recvmsg(socket, data, control, unix.MSG_CMSG_CLOEXEC)
	}
	if err != nil || size == 0 {
		return 0, nil, errClosed
	}
	messages, _ := unix.ParseSocketControlMessage(control[:controlSize])
	if len(messages) == 1 {
		fds, _ = unix.ParseUnixRights(&messages[0])
	}
	if len(fds) != count { // the kernel drops those for which there is no room
		for _, fd := range fds {
			unix.Close(fd)
		}
		return 0, nil, unix.EMFILE
	}
	return binary.NativeEndian.Uint64(data), fds, nil
}
