//go:build unix

package quickio

import (
	"io/fs"

	"golang.org/x/sys/unix"
)

// Stat describes a file, following symbolic links.
func Stat(path string) (Info, error) { return Folder{}.Stat(path) }

// Info describes the file.
func (f File) Info() (Info, error) {
	var raw unix.Stat_t
	err := unix.Fstat(f.fd, &raw)
	return infoOf(&raw), failure("stat", f.path, err)
}

// Folder spares the system walking one folder's path for each of its files. The zero value spares nothing.
type Folder struct {
	fd     int
	prefix int // the length of its path, with the slash
}

// OpenFolder returns the zero Folder if dir cannot be opened.
func OpenFolder(dir string) Folder {
	if len(dir) > 1 {
		if fd, err := unix.Open(dir, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0); err == nil {
			return Folder{fd, len(dir) + 1}
		}
	}
	return Folder{}
}

// Stat describes a file whose path starts with the folder's.
func (f Folder) Stat(path string) (Info, error) {
	if f.prefix == 0 {
		f.fd = unix.AT_FDCWD
	}
	var raw unix.Stat_t
	for {
		if err := unix.Fstatat(f.fd, path[f.prefix:], &raw, 0); err != unix.EINTR {
			return infoOf(&raw), failure("stat", path, err)
		}
	}
}

// Close must be called once.
func (f Folder) Close() {
	if f.prefix > 0 {
		_ = unix.Close(f.fd) // nothing was written
	}
}

func infoOf(raw *unix.Stat_t) Info {
	mode := fs.FileMode(raw.Mode) & fs.ModePerm
	switch raw.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFDIR:
		mode |= fs.ModeDir
	default:
		mode |= fs.ModeIrregular
	}
	if raw.Mode&unix.S_ISUID != 0 {
		mode |= fs.ModeSetuid
	}
	if raw.Mode&unix.S_ISGID != 0 {
		mode |= fs.ModeSetgid
	}
	if raw.Mode&unix.S_ISVTX != 0 {
		mode |= fs.ModeSticky
	}
	return Info{Stamp{raw.Size, raw.Mtim.Nano(), raw.Ctim.Nano(), raw.Ino}, mode}
}
