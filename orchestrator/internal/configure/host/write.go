package host

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"

	"ortbuild/internal/base/filetree"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/base/quickio"
	"ortbuild/internal/cmake/interp"
)

const (
	heldFileMode = 0o644
	heldDirMode  = fs.ModeDir | 0o755
)

// change runs edit on the path that a write to name lands on, and records that path as configuring's own.
func (h *Host) change(name string, follow bool, how extent, edit func(name string) error) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if name == "" {
		return &fs.PathError{Op: "write", Path: name, Err: fs.ErrNotExist}
	}
	name = h.clean(name)
	target := h.locate(name, follow).name
	for range maxLinks {
		next, err := h.readlink(target)
		if !follow || err != nil || paths.Within(target, "/dev") {
			break
		}
		target = h.locate(lexical(linkTarget(target, next)), true).name
	}
	if !h.holds(target) {
		h.noteAlteration(target, how)
	}
	h.adopt(name)
	h.adopt(target)
	return edit(target)
}

// WriteFile replaces a file in one step, or leaves it alone if it has that
// content. Mode 0 keeps its permissions, or gives the default ones.
func (h *Host) WriteFile(name string, data []byte, mode fs.FileMode) error {
	return h.change(name, true, wholly, func(name string) error { return h.write(name, data, mode) })
}

func (h *Host) write(name string, data []byte, mode fs.FileMode) error {
	h.note(contentFact, name)
	if err := h.makeFolders(parent(name)); err != nil {
		return err
	}
	if !h.holds(name) {
		if h.options.BuildDir != "" && !paths.Within(name, h.scratch) {
			h.authored[name] = slices.Clone(data)
		}
		if err := h.beforeChanging(name, func() bool { return hasContent(name, data) }); err != nil {
			return err
		}
		return replaceFile(name, data, mode)
	}
	old, exists := h.mode(name, true)
	switch {
	case exists && old.IsDir():
		return &fs.PathError{Op: "open", Path: name, Err: errIsFolder}
	case mode != 0:
	case exists:
		mode = old & permissionBits
	default:
		mode = heldFileMode
	}
	h.held.put(name, &node{mode: mode, data: slices.Clone(data), modTime: time.Now()})
	return nil
}

// StreamFile is WriteFile, outside dry runs and mounts, for content too large to be worth
// holding or hashing. The record says only that the file is there.
func (h *Host) StreamFile(name string, write func(io.Writer) error) error {
	return h.change(name, true, wholly, func(name string) error {
		h.note(modeFact, name)
		if h.altered[name] != nil && h.isUnguarded(name) { // every configure writes it, so it is never a leftover
			delete(h.altered, name)
		}
		err := filetree.Place(name, func(temporary string) error {
			file, err := quickio.Create(temporary, 0o666)
			if err != nil {
				return err
			}
			if err := errors.Join(write(file), file.Close()); err != nil {
				return err
			}
			if filetree.SameContent(temporary, name) {
				return filetree.ErrKeep
			}
			return h.beforeChanging(name, nil)
		})
		return renamed(err, name)
	})
}

// AppendFile adds to the end of a file, which it makes if need be.
func (h *Host) AppendFile(name string, data []byte) error {
	return h.change(name, true, inPart, func(name string) error {
		h.note(contentFact, name)
		if n := h.held.nodes[name]; n != nil && !n.removed && n.mode.IsRegular() {
			n.data, n.modTime = append(n.data, data...), time.Now()
			return nil
		}
		if h.holds(name) {
			old, _ := h.content(name, wholeFile) // a file that cannot be read is a new one, or write reports it
			return h.write(name, append(old, data...), 0)
		}
		if len(data) > 0 { // appending loses nothing
			h.notifyOf(name)
		}
		if own, ok := h.authored[name]; ok {
			h.authored[name] = append(own, data...)
			return replaceFile(name, h.authored[name], 0)
		}
		if err := h.makeFolders(parent(name)); err != nil {
			return err
		}
		return appendToFile(name, data)
	})
}

func (h *Host) forgetAuthored(root string) {
	maps.DeleteFunc(h.authored, func(name string, _ []byte) bool { return paths.Within(name, root) })
}

// CopyFile is WriteFile with another file's content.
func (h *Host) CopyFile(from, to string, mode fs.FileMode) error {
	return h.change(to, true, wholly, func(to string) error {
		from = h.clean(from)
		h.note(contentFact, from)
		h.note(contentFact, to)
		if source := h.locate(from, true); source.node == nil && !h.holds(to) {
			if err := h.makeFolders(parent(to)); err != nil {
				return err
			}
			delete(h.authored, to)
			if err := h.beforeChanging(to, func() bool { return filetree.SameContent(source.file, to) }); err != nil {
				return err
			}
			return replaceWithCopy(source.file, to, mode)
		}
		data, err := h.content(from, wholeFile)
		if err != nil {
			return err
		}
		return h.write(to, data, mode)
	})
}

// MkdirAll makes a folder and those above it.
func (h *Host) MkdirAll(name string) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	name = h.clean(name)
	if h.ledger.facts[factKey{modeFact, name}] == nil {
		h.ledger.ensured[name] = true
	}
	h.note(modeFact, name)
	return h.makeFolders(h.locate(name, true).name)
}

func (h *Host) makeFolders(name string) error {
	if mode, ok := h.mode(name, true); ok {
		if !mode.IsDir() {
			return &fs.PathError{Op: "mkdir", Path: name, Err: errNotFolder}
		}
		return nil
	}
	if parent(name) != name {
		if err := h.makeFolders(parent(name)); err != nil {
			return err
		}
	}
	h.ledger.made[name] = true
	if !h.holds(name) {
		return os.MkdirAll(name, 0o777)
	}
	old := h.held.nodes[name]
	h.held.put(name, &node{mode: heldDirMode, modTime: time.Now(), fresh: old != nil && old.removed})
	return nil
}

// RemoveAll removes a file, a link, or a folder with all that it holds.
func (h *Host) RemoveAll(name string) error {
	return h.change(name, false, wholly, func(name string) error {
		h.note(ownModeFact, name)
		return h.remove(name)
	})
}

func (h *Host) remove(name string) error {
	if _, ok := h.mode(name, false); !ok {
		return nil
	}
	h.forgetAuthored(name)
	h.mounts = slices.DeleteFunc(h.mounts, func(m *mount) bool { return paths.Within(m.dest, name) })
	for _, held := range h.held.below(name) {
		h.held.drop(held)
	}
	if !h.holds(name) {
		if err := h.beforeChanging(name, nil); err != nil {
			return err
		}
		return filetree.Remove(name)
	}
	h.held.put(name, &node{removed: true})
	return nil
}

// Rename moves a file or a folder.
func (h *Host) Rename(from, to string) error {
	return h.change(to, false, wholly, func(to string) error {
		from = h.locate(h.clean(from), false).name
		h.adopt(from)
		h.note(contentFact, to)
		if h.options.Dry {
			return h.moveHeld(from, to)
		}
		if err := h.expose(from, to); err != nil {
			return err
		}
		h.forgetAuthored(from)
		h.forgetAuthored(to)
		h.notifyOf(from)
		if err := h.beforeChanging(to, nil); err != nil {
			return err
		}
		return filetree.Rename(from, to)
	})
}

// moveHeld renames in memory.
func (h *Host) moveHeld(from, to string) error {
	mode, ok := h.mode(from, false)
	if folder, _ := h.mode(parent(to), true); !ok || !folder.IsDir() {
		return &os.LinkError{Op: "rename", Old: from, New: to, Err: fs.ErrNotExist}
	}
	if from == to {
		return nil
	}
	if occupants, _ := h.listing(to); len(occupants) > 0 || paths.Within(to, from) {
		return &os.LinkError{Op: "rename", Old: from, New: to, Err: fs.ErrExist}
	}
	if err := h.remove(to); err != nil {
		return err
	}
	if err := h.holdCopy(from, to, mode); err != nil {
		return err
	}
	return h.remove(from)
}

func (h *Host) holdCopy(from, to string, mode fs.FileMode) error {
	n := &node{mode: mode, modTime: time.Now(), fresh: mode.IsDir()}
	var entries []interp.DirEntry
	var err error
	switch {
	case mode.IsDir():
		entries, err = h.listing(from)
	case mode&fs.ModeSymlink != 0:
		var target string
		target, err = h.readlink(from)
		n.data = []byte(target)
	default:
		n.data, err = h.content(from, wholeFile)
	}
	h.held.put(to, n)
	for _, entry := range entries {
		if child, ok := h.mode(join(from, entry.Name), false); ok && err == nil {
			err = h.holdCopy(join(from, entry.Name), join(to, entry.Name), child)
		}
	}
	return err
}

// Symlink makes a symbolic link, in place of any file or link of that name.
func (h *Host) Symlink(target, name string) error {
	return h.change(name, false, wholly, func(name string) error {
		h.note(linkFact, name)
		if err := h.makeFolders(parent(name)); err != nil {
			return err
		}
		if mode, ok := h.mode(name, false); ok && mode.IsDir() {
			return &fs.PathError{Op: "symlink", Path: name, Err: errIsFolder}
		}
		if !h.holds(name) {
			if err := h.beforeChanging(name, func() bool { old, _ := h.readlink(name); return old == target }); err != nil {
				return err
			}
			return replaceLink(target, name)
		}
		h.held.put(name, &node{mode: fs.ModeSymlink | 0o777, data: []byte(target), modTime: time.Now()})
		return nil
	})
}

// HardLink gives a file a second name. A dry run copies it instead.
func (h *Host) HardLink(existing, name string) error {
	if h.options.Dry {
		return h.CopyFile(existing, name, 0)
	}
	return h.change(name, false, inPart, func(name string) error {
		existing = h.clean(existing)
		h.note(contentFact, existing)
		if err := h.expose(existing, name); err != nil {
			return err
		}
		return os.Link(existing, name)
	})
}

// Chmod sets a file's permissions.
func (h *Host) Chmod(name string, mode fs.FileMode) error {
	return h.changeAttribute(name,
		func(n *node) { n.mode = n.mode.Type() | mode&permissionBits },
		func(name string) error { return setMode(name, mode) })
}

// SetModTime sets when a file was last modified.
func (h *Host) SetModTime(name string, when time.Time) error {
	return h.changeAttribute(name,
		func(n *node) { n.modTime = when },
		func(name string) error { return os.Chtimes(name, time.Time{}, when) })
}

// CopyModTime gives to the time of from, without making that time an input.
func (h *Host) CopyModTime(from, to string) error {
	h.mu.Lock()
	_, want, err := h.measure(h.clean(from))
	_, have, _ := h.measure(h.clean(to))
	h.mu.Unlock()
	if err != nil || have.Equal(want) {
		return err
	}
	return h.SetModTime(to, want)
}

func (h *Host) changeAttribute(name string, inMemory func(*node), onDisk func(name string) error) error {
	return h.change(name, true, inPart, func(name string) error {
		if !h.holds(name) {
			return onDisk(name)
		}
		mode, ok := h.mode(name, true)
		if !ok {
			return &fs.PathError{Op: "stat", Path: name, Err: fs.ErrNotExist}
		}
		if h.held.nodes[name] == nil {
			n := &node{mode: mode, modTime: time.Now()}
			if !mode.IsDir() {
				var err error
				if n.data, err = h.content(name, wholeFile); err != nil {
					return err
				}
			}
			h.held.put(name, n)
		}
		inMemory(h.held.nodes[name])
		return nil
	})
}
