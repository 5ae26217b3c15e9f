package host

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ortbuild/internal/base/filetree"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/observe"
)

// layers is the files as the project sees them. Uppermost are the writes that are kept in memory: all of
// them in a dry run, else only those below a mount. Then come the mounts, read-only store trees that stand in
// for copies not yet made. The disk is beneath both. Nothing that is asked here is recorded.
type layers struct {
	*common
	mounts *mounts
	claims *claims
	held   overlay
}

// IsFolder reports whether a path leads to a folder.
func (l *layers) IsFolder(name string) bool {
	mode, _ := l.mode(name, true)
	return mode.IsDir()
}

// maxLinks ends the following of symbolic links that form a cycle.
const maxLinks = 40

// node is a file, folder or link held in memory, or the removal of one.
type node struct {
	mode    fs.FileMode
	data    []byte // a file's content or a link's target
	modTime time.Time
	removed bool
	// fresh marks a folder through which nothing of the lower layers shows.
	fresh bool
}

// overlay holds the writes that have not reached the disk.
type overlay struct {
	nodes    map[string]*node
	children map[string]map[string]*node // by folder, then by name
}

func newOverlay() overlay {
	return overlay{nodes: map[string]*node{}, children: map[string]map[string]*node{}}
}

func (o *overlay) put(name string, n *node) {
	dir := parent(name)
	if o.children[dir] == nil {
		o.children[dir] = map[string]*node{}
	}
	o.nodes[name], o.children[dir][path.Base(name)] = n, n
}

func (o *overlay) drop(name string) {
	delete(o.nodes, name)
	delete(o.children[parent(name)], path.Base(name))
}

func (o *overlay) dropBelow(root string) {
	for _, name := range o.below(root) {
		o.drop(name)
	}
}

// below returns the held paths at and below root, parents first.
func (o *overlay) below(root string) []string {
	var names []string
	for name := range o.nodes {
		if paths.Within(name, root) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// place says which layer answers for a path.
type place struct {
	name string // the path after the held links on its way
	node *node  // when it is held
	file string // else what to open; "" when a removal hides it
	// stored says that file lies in a store tree.
	stored bool
}

// locate finds the layer of a clean path. follow says whether a held link in
// the last component is followed; the system follows the others.
func (l *layers) locate(name string, follow bool) place {
	hidden := false
	for links := 0; len(l.held.nodes) > 0; links++ {
		var next string
		next, hidden = l.throughHeld(name, follow)
		if next == "" {
			break
		}
		if links == maxLinks {
			return place{name: name}
		}
		name = next
	}
	if n := l.held.nodes[name]; n != nil && !n.removed {
		return place{name: name, node: n}
	}
	if hidden {
		return place{name: name}
	}
	if m := l.mounts.pending(name); m != nil {
		return place{name: name, file: m.tree + name[len(m.dest):], stored: true}
	}
	return place{name: name, file: name}
}

// throughHeld returns where a held link on the way to name leads, or else
// whether something held hides the lower layers at name.
func (l *layers) throughHeld(name string, follow bool) (next string, hidden bool) {
	stop := ""
	if m := l.mounts.pending(name); m != nil {
		stop = m.dest
	}
	for at := name; ; at = parent(at) {
		if n := l.held.nodes[at]; n != nil {
			if n.mode&fs.ModeSymlink != 0 && (follow || at != name) {
				return lexical(linkTarget(at, string(n.data)) + name[len(at):]), false
			}
			hidden = hidden || n.removed || n.fresh || !n.mode.IsDir()
		}
		if at == stop || parent(at) == at {
			return "", hidden
		}
	}
}

func linkTarget(link, target string) string {
	target = filepath.ToSlash(target)
	if paths.IsAbs(target) {
		return target
	}
	return join(parent(link), target)
}

// holds reports whether a write to name stays in memory.
func (l *layers) holds(name string) bool { return l.Dry || l.mounts.pending(name) != nil }

// mode is Stat or Lstat.
func (l *layers) mode(name string, follow bool) (fs.FileMode, bool) {
	at := l.locate(name, follow)
	if at.node != nil {
		return at.node.mode, true
	}
	mode, ok := diskMode(at.file, follow)
	if ok && at.stored {
		mode = copyMode(mode)
	}
	return mode, ok
}

func diskMode(file string, follow bool) (fs.FileMode, bool) {
	stat := os.Lstat
	if follow {
		stat = os.Stat
	}
	info, err := stat(file)
	if err != nil {
		return 0, false
	}
	return info.Mode(), true
}

func isFolder(file string) bool {
	mode, _ := diskMode(file, true)
	return mode.IsDir()
}

// content returns up to limit bytes of a file.
func (l *layers) content(name string, limit int64) ([]byte, error) {
	at := l.locate(name, true)
	switch {
	case at.node == nil:
		data, _, err := readWithInfo(at.file, limit)
		return data, renamed(err, name)
	case at.node.mode.IsDir():
		return nil, &fs.PathError{Op: "read", Path: name, Err: errIsFolder}
	}
	return slices.Clone(at.node.data), nil
}

// List returns the entries of a folder. The caller must not change the result.
func (l *layers) List(dir string) ([]observe.Entry, error) {
	at := l.locate(dir, true)
	if at.node != nil && !at.node.mode.IsDir() {
		return nil, &fs.PathError{Op: "open", Path: dir, Err: errNotFolder}
	}
	lower, err := l.lowerListing(at.name)
	if err != nil && at.node == nil {
		return nil, renamed(err, dir)
	}
	changes := maps.Clone(l.held.children[at.name])
	for _, m := range l.mounts.list {
		if !m.real && parent(m.dest) == at.name && changes[path.Base(m.dest)] == nil {
			if changes == nil {
				changes = map[string]*node{}
			}
			changes[path.Base(m.dest)] = &node{mode: fs.ModeDir}
		}
	}
	if len(changes) == 0 {
		return lower, nil
	}
	entries := slices.DeleteFunc(slices.Clone(lower), func(e observe.Entry) bool { return changes[e.Name] != nil })
	for name, n := range changes {
		if !n.removed {
			entries = append(entries, observe.Entry{Name: name, Type: n.mode.Type()})
		}
	}
	slices.SortFunc(entries, func(a, b observe.Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries, nil
}

// lowerListing lists a folder of the store or the disk, unless something held hides it.
func (l *layers) lowerListing(dir string) ([]observe.Entry, error) {
	if _, hidden := l.throughHeld(dir, true); hidden {
		return nil, &fs.PathError{Op: "open", Path: dir, Err: fs.ErrNotExist}
	}
	if m := l.mounts.pending(dir); m != nil {
		return l.Shared.storeListing(m.tree + dir[len(m.dest):])
	}
	return l.Shared.folders.Read(dir)
}

func (l *layers) readlink(name string) (string, error) {
	at := l.locate(name, false)
	switch {
	case at.node == nil:
		target, err := os.Readlink(at.file)
		return filepath.ToSlash(target), renamed(err, name)
	case at.node.mode&fs.ModeSymlink == 0:
		return "", &fs.PathError{Op: "readlink", Path: name, Err: fs.ErrInvalid}
	}
	return string(at.node.data), nil
}

// RealPath resolves symbolic links.
func (l *layers) RealPath(name string) string {
	if len(l.held.nodes) == 0 && l.mounts.pending(name) == nil {
		return observe.ResolveLinks(name)
	}
	if _, ok := l.mode(name, true); !ok {
		return name
	}
	return l.resolve(name, maxLinks)
}

func (l *layers) resolve(name string, linksLeft int) string {
	if parent(name) == name {
		return name
	}
	name = join(l.resolve(parent(name), linksLeft), path.Base(name))
	if target, err := l.readlink(name); err == nil && linksLeft > 0 {
		return l.resolve(lexical(linkTarget(name, target)), linksLeft-1)
	}
	return name
}

// flush writes to the disk what is held at and below root, mounts not yet copied apart.
func (l *layers) flush(root string) error {
	if err := l.flushPath(parent(root)); err != nil {
		return err
	}
	for _, name := range l.held.below(root) {
		if l.mounts.pending(name) != nil {
			continue
		}
		if err := l.store(name, l.held.nodes[name]); err != nil {
			return err
		}
		l.held.drop(name)
	}
	return nil
}

// store makes the disk agree with n.
func (l *layers) store(name string, n *node) error {
	l.revision++
	l.claims.noteAlteration(name, wholly)
	if err := l.claims.beforeChanging(name, nil); err != nil {
		return err
	}
	if n.removed || n.fresh {
		if err := filetree.Remove(name); err != nil || n.removed {
			return err
		}
	}
	if mode, ok := diskMode(name, false); ok && mode.Type() != n.mode.Type() {
		if err := filetree.Remove(name); err != nil {
			return err
		}
	}
	switch {
	case n.mode.IsDir():
		return os.MkdirAll(name, n.mode.Perm()|0o700)
	case n.mode&fs.ModeSymlink != 0:
		return replaceLink(string(n.data), name)
	}
	if err := replaceFile(name, n.data, n.mode); err != nil {
		return err
	}
	return os.Chtimes(name, time.Time{}, n.modTime)
}

// flushPath writes to the disk what is held for name and the folders above it, but not their content.
func (l *layers) flushPath(name string) error {
	if parent(name) != name {
		if err := l.flushPath(parent(name)); err != nil {
			return err
		}
	}
	n := l.held.nodes[name]
	if n == nil || l.mounts.pending(name) != nil {
		return nil
	}
	l.held.drop(name)
	return l.store(name, n)
}
