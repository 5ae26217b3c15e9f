//go:build unix

package orchestrator

import (
	"io/fs"
	"os"
	"path"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// borrowed is a user's folder in which root is working, as under `sudo ortbuild install`.
// What root makes there would lock that user out, so it is handed over when the run ends.
type borrowed struct {
	dir      string
	uid, gid int
	since    time.Time
}

// borrow returns nil unless this is root and dir is another user's, or would be if that user had typed the command without sudo.
func borrow(dir string) *borrowed {
	if os.Geteuid() != 0 {
		return nil
	}
	top, info := dir, unix.Stat_t{}
	for at := dir; unix.Stat(at, &info) != nil && at != path.Dir(at); at = path.Dir(at) {
		top = at
	}
	_, missing := os.Stat(dir)
	if info.Uid == 0 || missing != nil && strconv.Itoa(int(info.Uid)) != os.Getenv("SUDO_UID") {
		return nil
	}
	const clockTick = 2 * time.Second
	return &borrowed{dir: top, uid: int(info.Uid), gid: int(info.Gid), since: time.Now().Add(-clockTick)}
}

// giveBack hands over what root has written in the folder, and the other files that are named.
func (b *borrowed) giveBack(others ...string) {
	// A Root keeps the folder's owner from turning a link towards root's own files.
	if root, err := os.OpenRoot(b.dir); err == nil {
		defer root.Close()
		_ = fs.WalkDir(root.FS(), ".", func(name string, _ fs.DirEntry, _ error) error {
			b.handOver(root, name)
			return nil
		})
	}
	for _, file := range others {
		b.handOverBeside(file)
	}
}

// handOverBeside hands over a file outside the folder, if the folder that holds it is the user's too.
func (b *borrowed) handOverBeside(file string) {
	root, err := os.OpenRoot(path.Dir(file))
	if err != nil {
		return
	}
	defer root.Close()
	if info, err := root.Stat("."); err == nil && int(info.Sys().(*syscall.Stat_t).Uid) == b.uid {
		b.handOver(root, path.Base(file))
	}
}

func (b *borrowed) handOver(root *os.Root, name string) {
	info, err := root.Lstat(name)
	if err != nil {
		return
	}
	raw := info.Sys().(*syscall.Stat_t)
	var times unix.Stat_t // which spells the change time alike on all systems
	if raw.Uid != 0 || !info.IsDir() && raw.Nlink > 1 || unix.Lstat(path.Join(root.Name(), name), &times) != nil {
		return
	}
	if times.Ctim.Nano() >= b.since.UnixNano() {
		_ = root.Lchown(name, b.uid, b.gid) // a file system without owners locks nobody out
	}
}

func isOwnedByUser(info fs.FileInfo) bool {
	return int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid()
}
