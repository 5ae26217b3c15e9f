//go:build unix

package quickio

import (
	"io"
	"io/fs"

	"golang.org/x/sys/unix"
)

// File is an open file. Nothing closes it but Close, which must be called once.
type File struct {
	fd   int
	path string
}

// Open opens a file for reading.
func Open(path string) (File, error) { return open(path, unix.O_RDONLY, 0) }

// Create opens a file that must not exist for writing.
func Create(path string, mode fs.FileMode) (File, error) {
	return open(path, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL, mode)
}

func open(path string, flags int, mode fs.FileMode) (File, error) {
	for {
		if fd, err := unix.Open(path, flags|unix.O_CLOEXEC, uint32(mode)); err != unix.EINTR {
			return File{fd, path}, failure("open", path, err)
		}
	}
}

// Rename is os.Rename for a destination that is no folder.
func Rename(from, to string) error { return failure("rename", to, unix.Rename(from, to)) }

func failure(operation, path string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: operation, Path: path, Err: err}
}

func (f File) Read(buffer []byte) (int, error) {
	for {
		switch n, err := unix.Read(f.fd, buffer); {
		case err == unix.EINTR:
		case err == nil && n == 0 && len(buffer) > 0:
			return 0, io.EOF
		default:
			return max(n, 0), failure("read", f.path, err)
		}
	}
}

func (f File) Write(data []byte) (written int, err error) {
	for written < len(data) {
		n, err := unix.Write(f.fd, data[written:min(len(data), written+1<<30)])
		written += max(n, 0)
		if err != nil && err != unix.EINTR {
			return written, failure("write", f.path, err)
		}
	}
	return written, nil
}

// Close closes the file.
func (f File) Close() error { return failure("close", f.path, unix.Close(f.fd)) }
