//go:build linux && (amd64 || arm64)

package trace

import (
	"os"
	"strings"
)

// A place is a path as it was spelt, and the same without links in its folders.
type place struct{ path, real string }

func (p place) child(name string) place { return place{join(p.path, name), join(p.real, name)} }

// linkMode says whether a call follows a symbolic link at the end of its path.
type linkMode bool

const (
	follow   linkMode = true
	noFollow linkMode = false
)

// maxLinks is how many links the kernel follows for one path.
const maxLinks = 40

// resolve finds the place that a path leads to, and notes the links on the way as read.
// It returns false for a place that logs leave out, and for a loop of links.
func (r *recorder) resolve(path string, links linkMode) (place, bool) {
	if path == "" {
		return place{}, false
	}
	w := walk{rec: r, linksLeft: maxLinks}
	at := w.to(path, links || linkMode(strings.HasSuffix(path, "/") || strings.HasSuffix(path, "/.")))
	if _, name, _ := process(0).cutProcLink(at.real); name != "" {
		r.gap(OtherView, path) // a link leads into /proc and out again, to a place that depends on who follows it
	}
	return at, w.linksLeft >= 0 && !isVirtual(at.real)
}

// A walk goes along one path name by name, as the kernel does.
type walk struct {
	rec       *recorder
	linksLeft int
}

func (w *walk) to(path string, links linkMode) place {
	at := place{"/", "/"}
	for name := range strings.SplitSeq(path, "/") {
		switch name {
		case "", ".":
		case "..":
			at = w.up(at)
		default:
			real, _ := w.enter(at)
			at = place{at.path, real}.child(name)
		}
	}
	if links == follow {
		if target, isLink := w.readLink(at); isLink {
			return w.to(target, follow)
		}
	}
	return at
}

// up returns the place that at/.. is. The two names cancel only if at is a folder, and no link to one.
func (w *walk) up(at place) place {
	real, isFolder := w.enter(at)
	switch {
	case !isFolder:
		return place{at.path, real}.child("..")
	case real != at.real || strings.HasSuffix(at.path, "/.."):
		return place{join(at.path, ".."), parent(real)}
	}
	w.rec.useAt(at, Looked) // the cleaned path no longer shows that this has to exist
	return w.to(parent(at.path), noFollow)
}

// enter returns the real path of the folder that is at a place, or that a link there leads to.
func (w *walk) enter(at place) (real string, isFolder bool) {
	if real, known := w.rec.folders[at.real]; known {
		return real, true
	}
	if isVirtual(at.real) {
		return at.real, parent(at.real) == "/" // so that ".." leads out again
	}
	real, info := at.real, lstat(at.real)
	if isLink(info) {
		real = w.to(at.path, follow).real
		info = lstat(real)
	}
	if info == nil || !info.IsDir() {
		return real, false
	}
	w.rec.folders[at.real] = real
	return real, true
}

// readLink returns the absolute target of the link at a place, if there is one.
func (w *walk) readLink(at place) (target string, found bool) {
	if isVirtual(at.real) || !w.rec.owns(at) && !isLink(w.rec.file(at).Before) {
		return "", false
	}
	target, err := os.Readlink(at.real)
	if err != nil {
		return "", false
	}
	w.rec.useAt(at, ReadLink)
	w.linksLeft--
	if !strings.HasPrefix(target, "/") {
		target = join(parent(at.path), target)
	}
	return target, w.linksLeft >= 0
}

// isVirtual reports whether a path shows the state of the system, and not a stored file.
func isVirtual(path string) bool {
	return within(path, "/proc") || within(path, "/sys") || within(path, "/dev") && !within(path, "/dev/shm")
}

func within(path, folder string) bool {
	rest, found := strings.CutPrefix(path, folder)
	return found && (rest == "" || rest[0] == '/')
}

// join and parent do not clean, as those of path/filepath would.

func join(folder, name string) string { return strings.TrimSuffix(folder, "/") + "/" + name }

func parent(path string) string { return path[:max(strings.LastIndexByte(path, '/'), 1)] }
