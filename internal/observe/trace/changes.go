//go:build linux && (amd64 || arm64)

package trace

import (
	"io/fs"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// The methods in this file record calls that change files. Each first works out whether
// its call can succeed: one that cannot changes nothing, and only looks at its path.

// open records opening a path with the flags of open(2).
func (r *recorder) open(path string, flags uint64) {
	r.random = r.random || path == "/dev/urandom" || path == "/dev/random"
	triesTerminal := path == "/dev/tty" && flags&unix.O_NONBLOCK != 0 // as bash does whenever it starts
	r.devices = r.devices || isDevice(path) && !triesTerminal
	exclusive := flags&(unix.O_CREAT|unix.O_EXCL) == unix.O_CREAT|unix.O_EXCL
	links := linkMode(flags&unix.O_NOFOLLOW == 0 && !exclusive)
	switch {
	case flags&(unix.O_PATH|unix.O_DIRECTORY) != 0: // O_TMPFILE includes O_DIRECTORY
		r.use(path, links, Looked)
	case exclusive:
		r.create(path)
	case flags&(unix.O_ACCMODE|unix.O_CREAT|unix.O_TRUNC) == unix.O_RDONLY:
		r.use(path, links, Read)
	default:
		r.openToWrite(path, links, flags)
	}
}

// isDevice reports whether a path is that of a device other than the command's own streams and those with no state.
func isDevice(path string) bool {
	return within(path, "/dev") && isVirtual(path) && !within(path, "/dev/fd") &&
		!slices.Contains([]string{"/dev/null", "/dev/zero", "/dev/stdin", "/dev/stdout", "/dev/stderr"}, path)
}

func (r *recorder) openToWrite(path string, links linkMode, flags uint64) {
	at, found := r.resolve(path, links)
	if !found {
		return
	}
	info, access, keeps := lstat(at.real), flags&unix.O_ACCMODE, flags&unix.O_TRUNC == 0
	switch {
	case info == nil && (flags&unix.O_CREAT == 0 || !canChangeFolder(at)):
		r.useAt(at, Looked)
	case info != nil && access == unix.O_RDONLY && keeps:
		r.useAt(at, Read)
	case info != nil && (!info.Mode().IsRegular() || !mayWrite(at.real)):
		r.useAt(at, Looked)
	default:
		if keeps && access != unix.O_WRONLY {
			r.useAt(at, Read)
		} else if flags&unix.O_CREAT == 0 {
			r.useAt(at, Looked)
		}
		r.change(at, Wrote, keeps)
	}
}

// create records making a file, folder or link by a call that fails if one is there.
func (r *recorder) create(path string) {
	at, found := r.resolve(trimSlashes(path), noFollow)
	if !found {
		return
	}
	r.useAt(at, Looked)
	if lstat(at.real) == nil && canChangeFolder(at) {
		r.change(at, Wrote, false)
	}
}

// link records giving a file a second name.
func (r *recorder) link(from string, links linkMode, to string) {
	if at, found := r.resolve(from, links); found {
		r.useContent(at, lstat(at.real))
	}
	r.create(to)
}

func (r *recorder) useContent(at place, info fs.FileInfo) {
	if isLink(info) {
		r.useAt(at, ReadLink)
	} else {
		r.useAt(at, Read)
	}
}

// remove records removing a file, or an empty folder.
func (r *recorder) remove(path string, folder bool) {
	at, found := r.resolve(trimSlashes(path), noFollow)
	if !found {
		return
	}
	switch info := lstat(at.real); {
	case info == nil || info.IsDir() != folder || !canChangeFolder(at):
		r.useAt(at, Looked)
		delete(r.askers, at.real) // it asked only in order to remove
	case folder && !isEmpty(at.real):
		r.useAt(at, Listed)
	default:
		r.change(at, Removed, false)
	}
}

// rename records a rename with the flags of renameat2(2).
func (r *recorder) rename(fromPath, toPath string, flags uint64) {
	from, foundFrom := r.resolve(trimSlashes(fromPath), noFollow)
	to, foundTo := r.resolve(trimSlashes(toPath), noFollow)
	if !foundFrom || !foundTo {
		return
	}
	if !canRename(from, to, flags) {
		r.useAt(from, Looked)
		r.useAt(to, Looked)
		return
	}
	moves := r.listMoves(from, to)
	if flags&unix.RENAME_EXCHANGE != 0 {
		moves = append(moves, r.listMoves(to, from)...)
	}
	for _, m := range moves {
		r.change(m.from, Removed|Renamed, false)
		r.change(m.to, Wrote|Renamed, false)
	}
}

type move struct{ from, to place }

// listMoves lists a file, or a folder and all in it, with where each goes. It notes their content as used.
func (r *recorder) listMoves(from, to place) []move {
	moves := []move{{from, to}}
	info := lstat(from.real)
	if info == nil || !info.IsDir() {
		r.useContent(from, info)
		return moves
	}
	r.useAt(from, Listed)
	entries, _ := os.ReadDir(from.real)
	for _, entry := range entries {
		moves = append(moves, r.listMoves(from.child(entry.Name()), to.child(entry.Name()))...)
	}
	return moves
}

// touch records a change to a file's mode, owner, times or attributes.
func (r *recorder) touch(path string, links linkMode) {
	at, found := r.use(path, links, Looked)
	if found && lstat(at.real) != nil {
		r.change(at, Touched, true)
	}
}

// change notes a change that is about to be made, and calls the hook for a file's first.
func (r *recorder) change(at place, change Change, inPlace bool) {
	if _, isFolder := r.folders[at.real]; change != Touched && (isFolder || isLink(lstat(at.real))) {
		clear(r.folders) // other paths may have led through it
	}
	f := r.changed[at.real]
	first := f == nil
	if first {
		f = r.file(at)
		r.changed[at.real], f.Probed = f, r.isProbed(at)
		if now := lstat(at.real); (now == nil) != (f.Before == nil) {
			f.Before = now // someone else has made or removed it since the command first looked
		}
	}
	if f.Changes&(Wrote|Removed) == 0 {
		f.InPlace = inPlace
	}
	f.Changes |= change
	if change == Wrote {
		r.noteSignature(at)
	}
	if first && r.beforeChange != nil {
		r.beforeChange(*f)
	}
}

func canRename(from, to place, flags uint64) bool {
	source, target := lstat(from.real), lstat(to.real)
	switch {
	case source == nil || within(to.real, from.real) || !canChangeFolder(from) || !canChangeFolder(to):
		return false
	case mountOf(parent(from.real)) != mountOf(parent(to.real)):
		return false
	case flags&unix.RENAME_EXCHANGE != 0:
		return target != nil
	case target == nil:
		return true
	}
	return flags&unix.RENAME_NOREPLACE == 0 && source.IsDir() == target.IsDir() && (!target.IsDir() || isEmpty(to.real))
}

// mountOf returns the number of the mount that a folder is on. No rename crosses from one to another.
func mountOf(folder string) uint64 {
	var status unix.Statx_t
	_ = unix.Statx(unix.AT_FDCWD, folder, 0, unix.STATX_MNT_ID, &status)
	return status.Mnt_id
}

// canChangeFolder reports whether names can be added to and removed from the folder that a place is in.
func canChangeFolder(at place) bool { return mayWrite(parent(at.real) + "/") }

// mayWrite goes by this process's rights. The command has those too, or has given some up.
func mayWrite(path string) bool {
	return unix.Faccessat(unix.AT_FDCWD, path, unix.W_OK, unix.AT_EACCESS) == nil
}

func isEmpty(folder string) bool {
	file, err := os.Open(folder)
	if err != nil {
		return true
	}
	defer file.Close()
	names, _ := file.Readdirnames(1)
	return len(names) == 0
}

// trimSlashes is for calls that act on a name, and follow no link even if a slash comes after it.
func trimSlashes(path string) string {
	for len(path) > 1 && path[len(path)-1] == '/' {
		path = path[:len(path)-1]
	}
	return path
}
