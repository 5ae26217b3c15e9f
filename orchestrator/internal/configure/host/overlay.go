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
	"ortbuild/internal/cmake/interp"
)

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
func (h *Host) locate(name string, follow bool) place {
	hidden := false
	for links := 0; len(h.held.nodes) > 0; links++ {
		var next string
		if next, hidden = h.throughHeld(name, follow); next == "" {
			break
		}
		if links == maxLinks {
			return place{name: name}
		}
		name = next
	}
	if n := h.held.nodes[name]; n != nil && !n.removed {
		return place{name: name, node: n}
	}
	if hidden {
		return place{name: name}
	}
	if m := h.pendingMount(name); m != nil {
		return place{name: name, file: m.tree + name[len(m.dest):], stored: true}
	}
	return place{name: name, file: name}
}

// throughHeld returns where a held link on the way to name leads, or else
// whether something held hides the lower layers at name.
func (h *Host) throughHeld(name string, follow bool) (next string, hidden bool) {
	stop := ""
	if m := h.pendingMount(name); m != nil {
		stop = m.dest
	}
	for at := name; ; at = parent(at) {
		if n := h.held.nodes[at]; n != nil {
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
	if target = filepath.ToSlash(target); paths.IsAbs(target) {
		return target
	}
	return join(parent(link), target)
}

// holds reports whether a write to name stays in memory.
func (h *Host) holds(name string) bool { return h.options.Dry || h.pendingMount(name) != nil }

// mode is Stat or Lstat with nothing recorded.
func (h *Host) mode(name string, follow bool) (fs.FileMode, bool) {
	at := h.locate(name, follow)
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

// content is read with nothing recorded.
func (h *Host) content(name string, limit int64) ([]byte, error) {
	at := h.locate(name, true)
	switch {
	case at.node == nil:
		data, _, err := readWithInfo(at.file, limit)
		return data, renamed(err, name)
	case at.node.mode.IsDir():
		return nil, &fs.PathError{Op: "read", Path: name, Err: errIsFolder}
	}
	return slices.Clone(at.node.data), nil
}

// listing is ReadDir with nothing recorded. The caller must not change the result.
func (h *Host) listing(dir string) ([]interp.DirEntry, error) {
	at := h.locate(dir, true)
	if at.node != nil && !at.node.mode.IsDir() {
		return nil, &fs.PathError{Op: "open", Path: dir, Err: errNotFolder}
	}
	lower, err := h.lowerListing(at.name)
	if err != nil && at.node == nil {
		return nil, renamed(err, dir)
	}
	changes := maps.Clone(h.held.children[at.name])
	for _, m := range h.mounts {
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
	entries := slices.DeleteFunc(slices.Clone(lower), func(e interp.DirEntry) bool { return changes[e.Name] != nil })
	for name, n := range changes {
		if !n.removed {
			entries = append(entries, interp.DirEntry{Name: name, Type: n.mode.Type()})
		}
	}
	slices.SortFunc(entries, func(a, b interp.DirEntry) int { return strings.Compare(a.Name, b.Name) })
	return entries, nil
}

// lowerListing lists a folder of the store or the disk, unless something held hides it.
func (h *Host) lowerListing(dir string) ([]interp.DirEntry, error) {
	if _, hidden := h.throughHeld(dir, true); hidden {
		return nil, &fs.PathError{Op: "open", Path: dir, Err: fs.ErrNotExist}
	}
	if m := h.pendingMount(dir); m != nil {
		return h.options.Shared.storeListing(m.tree + dir[len(m.dest):])
	}
	entries, _, err := h.options.Shared.listing(dir)
	return entries, err
}

// readlink is Readlink with nothing recorded.
func (h *Host) readlink(name string) (string, error) {
	at := h.locate(name, false)
	switch {
	case at.node == nil:
		target, err := os.Readlink(at.file)
		return filepath.ToSlash(target), renamed(err, name)
	case at.node.mode&fs.ModeSymlink == 0:
		return "", &fs.PathError{Op: "readlink", Path: name, Err: fs.ErrInvalid}
	}
	return string(at.node.data), nil
}

// realPath is RealPath with nothing recorded.
func (h *Host) realPath(name string) string {
	if len(h.held.nodes) == 0 && h.pendingMount(name) == nil {
		return diskRealPath(name)
	}
	if _, ok := h.mode(name, true); !ok {
		return name
	}
	return h.resolve(name, maxLinks)
}

func (h *Host) resolve(name string, linksLeft int) string {
	if parent(name) == name {
		return name
	}
	name = join(h.resolve(parent(name), linksLeft), path.Base(name))
	if target, err := h.readlink(name); err == nil && linksLeft > 0 {
		return h.resolve(lexical(linkTarget(name, target)), linksLeft-1)
	}
	return name
}

func diskRealPath(name string) string {
	if resolved, err := filepath.EvalSymlinks(name); err == nil && name != "" {
		return filepath.ToSlash(resolved)
	}
	return name
}

// flush writes to the disk what is held at and below root, mounts not yet copied apart.
func (h *Host) flush(root string) error {
	if err := h.flushPath(parent(root)); err != nil {
		return err
	}
	for _, name := range h.held.below(root) {
		if h.pendingMount(name) != nil {
			continue
		}
		if err := h.store(name, h.held.nodes[name]); err != nil {
			return err
		}
		h.held.drop(name)
	}
	return nil
}

// store makes the disk agree with n.
func (h *Host) store(name string, n *node) error {
	h.noteAlteration(name, wholly)
	if err := h.beforeChanging(name, nil); err != nil {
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
func (h *Host) flushPath(name string) error {
	if parent(name) != name {
		if err := h.flushPath(parent(name)); err != nil {
			return err
		}
	}
	n := h.held.nodes[name]
	if n == nil || h.pendingMount(name) != nil {
		return nil
	}
	h.held.drop(name)
	return h.store(name, n)
}
