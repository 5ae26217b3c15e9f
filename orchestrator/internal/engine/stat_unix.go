//go:build unix

package engine

import (
	"io"

	"golang.org/x/sys/unix"
)

// stat follows symbolic links. What cannot be reached is absent.
func stat(path string) signature {
	var info unix.Stat_t
	err := unix.Stat(path, &info)
	for err == unix.EINTR {
		err = unix.Stat(path, &info)
	}
	if err != nil {
		return signature{}
	}
	s := signature{size: info.Size, modified: info.Mtim.Nano(), changed: info.Ctim.Nano(), inode: info.Ino, kind: regular}
	switch {
	case info.Mode&unix.S_IFMT == unix.S_IFDIR:
		s.kind = folder
	case info.Mode&unix.S_IFMT != unix.S_IFREG:
		return signature{kind: device}
	case info.Size == 0:
		s.kind = empty
	case info.Mode&0o100 != 0:
		s.kind = executable
	}
	return s
}

// descriptor reads a file without the four further system calls that os.Open spends on the poller.
type descriptor int

func openFile(path string) (io.ReadCloser, error) {
	for {
		fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
		if err != unix.EINTR {
			return descriptor(fd), err
		}
	}
}

func (fd descriptor) Read(buffer []byte) (int, error) {
	for {
		switch n, err := unix.Read(int(fd), buffer); {
		case err == unix.EINTR:
		case err == nil && n == 0 && len(buffer) > 0:
			return 0, io.EOF
		default:
			return max(n, 0), err
		}
	}
}

func (fd descriptor) Close() error { return unix.Close(int(fd)) }
