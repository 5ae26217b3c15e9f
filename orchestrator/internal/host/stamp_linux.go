package host

import (
	"io/fs"
	"syscall"
)

func stampOf(info fs.FileInfo) stamp {
	raw := info.Sys().(*syscall.Stat_t)
	return stamp{size: info.Size(), modified: info.ModTime().UnixNano(), changed: raw.Ctim.Nano(), inode: raw.Ino}
}
