//go:build unix

package engine

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// jobserver is a pipe that holds one byte for each free job slot.
type jobserver struct {
	flags       string // MAKEFLAGS for children
	read, write int
	opened      []int

	mu    sync.Mutex
	taken []byte // make expects its own bytes back
}

// joinJobserver returns nil if the flags name none, or one that did not reach this process.
func joinJobserver(flags string) *jobserver {
	address := jobserverAddress(flags)
	s := &jobserver{flags: jobserverFlags(jobsInFlags(flags), address)}
	if path, named := strings.CutPrefix(address, "fifo:"); named {
		fd, err := unix.Open(path, unix.O_RDWR|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
		if err != nil {
			return nil
		}
		s.read, s.write, s.opened = fd, fd, []int{fd}
	} else if _, err := fmt.Sscanf(address, "%d,%d", &s.read, &s.write); err != nil || !inherited(s.read) || !inherited(s.write) {
		return nil
	}
	if !isPipe(s.read) || !isPipe(s.write) {
		s.close()
		return nil
	}
	if !strings.HasPrefix(address, "fifo:") {
		s.offerPath()
	}
	s.readWithoutBlocking()
	return s
}

// inherited tells a descriptor of the parent's from one of ours that has the same number.
func inherited(fd int) bool {
	flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)
	return err == nil && flags&unix.FD_CLOEXEC == 0
}

func isPipe(fd int) bool {
	var info unix.Stat_t
	return unix.Fstat(fd, &info) == nil && info.Mode&unix.S_IFMT == unix.S_IFIFO
}

// startJobserver serves through a pipe that children inherit, since make before 4.4 refuses a named one.
func startJobserver(jobs, free int) *jobserver {
	var ends [2]int
	if unix.Pipe(ends[:]) != nil {
		return nil
	}
	s := &jobserver{flags: jobserverFlags(jobs, fmt.Sprintf("%d,%d", ends[0], ends[1])), read: ends[0], write: ends[1], opened: ends[:]}
	const pipeCapacity = 4096
	_, _ = unix.Write(s.write, bytes.Repeat([]byte("+"), min(free, pipeCapacity)))
	s.offerPath()
	s.readWithoutBlocking()
	return s
}

// readWithoutBlocking opens the pipe anew where that is possible. The inherited
// end's mode is shared with other processes and must stay as it is.
func (s *jobserver) readWithoutBlocking() {
	if fd, err := unix.Open("/proc/self/fd/"+strconv.Itoa(s.read), unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0); err == nil {
		s.read, s.opened = fd, append(s.opened, fd)
	}
}

// offerPath names the pipe a second time, for Ninja, which joins only by a path and takes the last
// address. After "--", make reads the word as a variable. Without Linux's /proc there is no such path.
func (s *jobserver) offerPath() {
	path := fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), s.write)
	if unix.Access(path, unix.R_OK|unix.W_OK) == nil {
		s.flags += " -- --jobserver-auth=fifo:" + path
	}
}

func (s *jobserver) take(patience time.Duration) bool {
	ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(s.read), Events: unix.POLLIN}}, int(patience.Milliseconds()))
	if ready <= 0 {
		return false
	}
	var token [1]byte
	n, err := unix.Read(s.read, token[:])
	if n != 1 {
		if err != unix.EAGAIN {
			time.Sleep(patience) // the server is gone; go on with the one slot that needs no token
		}
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.taken = append(s.taken, token[0])
	return true
}

func (s *jobserver) give() {
	s.mu.Lock()
	defer s.mu.Unlock()
	token := byte('+')
	if last := len(s.taken) - 1; last >= 0 {
		token, s.taken = s.taken[last], s.taken[:last]
	}
	_, _ = unix.Write(s.write, []byte{token})
}

func (s *jobserver) close() {
	for _, fd := range s.opened {
		unix.Close(fd)
	}
}
