//go:build unix

package engine

import "golang.org/x/sys/unix"

// stat follows symbolic links. What cannot be reached is absent.
func stat(path string) signature { return statAt(unix.AT_FDCWD, path) }

func statAt(dir int, path string) signature {
	var info unix.Stat_t
	err := unix.Fstatat(dir, path, &info, 0)
	for err == unix.EINTR {
		err = unix.Fstatat(dir, path, &info, 0)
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

// statSiblings is stat for nodes of one folder. It spares the system walking the folder's path for each.
func statSiblings(dir string, nodes []*node, found func(*node, signature)) {
	const worthOpening = 4
	fd, skip := unix.AT_FDCWD, 0
	if len(nodes) >= worthOpening && len(dir) > 1 {
		if opened, err := unix.Open(dir, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0); err == nil {
			fd, skip = opened, len(dir)+1
			defer unix.Close(opened)
		}
	}
	for _, n := range nodes {
		found(n, statAt(fd, n.path[skip:]))
	}
}
