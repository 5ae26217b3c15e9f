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
	"ortbuild/internal/observe"
)

const (
	heldFileMode = 0o644
	heldDirMode  = fs.ModeDir | 0o755
)

// change runs edit on the path that a write to name lands on, and records that path as configuring's own.
func (f *Files) change(name string, follow bool, how extent, edit func(name string) error) error {
	return f.mayChange(name, follow, how, func(name string) error {
		f.revision++
		return edit(name)
	})
}

// mayChange is change for an edit that moves the revision on by itself.
func (f *Files) mayChange(name string, follow bool, how extent, edit func(name string) error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if name == "" {
		return &fs.PathError{Op: "write", Path: name, Err: fs.ErrNotExist}
	}
	name = f.clean(name)
	target := f.layers.locate(name, follow).name
	for range maxLinks {
		next, err := f.layers.readlink(target)
		if !follow || err != nil || paths.Within(target, "/dev") {
			break
		}
		target = f.layers.locate(lexical(linkTarget(target, next)), true).name
	}
	if how == attributes && f.layers.IsFolder(target) { // which makes none of its content configuring's own
		f.inputs.made[target] = true
		return edit(target)
	}
	if how == inPart || how == wholly && f.inputs.read[target] {
		f.noteEdit(target, f.layers.locate(target, true).file)
	}
	if !f.layers.holds(target) {
		f.claims.noteAlteration(target, how)
	}
	f.inputs.adopt(name)
	f.inputs.adopt(target)
	return edit(target)
}

// WriteFile replaces a file in one step, or leaves it alone if it has that
// content. Mode 0 keeps its permissions, or gives the default ones.
func (f *Files) WriteFile(name string, data []byte, mode fs.FileMode) error {
	return f.mayChange(name, true, wholly, func(name string) error {
		before := observe.Stat(name)
		err := f.write(name, data, mode)
		if f.layers.holds(name) || observe.Stat(name) != before {
			f.revision++
		}
		return err
	})
}

func (f *Files) write(name string, data []byte, mode fs.FileMode) error {
	f.inputs.note(observe.Content, name)
	if err := f.makeFolders(parent(name)); err != nil {
		return err
	}
	if !f.layers.holds(name) {
		if f.BuildDir != "" && !paths.Within(name, f.scratch) {
			f.authored[name] = slices.Clone(data)
		}
		if err := f.claims.beforeChanging(name, func() bool { return hasContent(name, data) }); err != nil {
			return err
		}
		return replaceFile(name, data, mode)
	}
	old, exists := f.layers.mode(name, true)
	switch {
	case exists && old.IsDir():
		return &fs.PathError{Op: "open", Path: name, Err: errIsFolder}
	case mode != 0:
	case exists:
		mode = old & permissionBits
	default:
		mode = heldFileMode
	}
	f.layers.held.put(name, &node{mode: mode, data: slices.Clone(data), modTime: time.Now()})
	return nil
}

// StreamFile is WriteFile, outside dry runs and mounts, for content too large to be worth
// holding or hashing. The record says only that the file is there.
func (f *Files) StreamFile(name string, write func(io.Writer) error) error {
	return f.change(name, true, wholly, func(name string) error {
		f.inputs.note(observe.Mode, name)
		if f.claims.altered[name] != nil && f.claims.isUnguarded(name) { // every configure writes it, so it is never a leftover
			delete(f.claims.altered, name)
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
			return f.claims.beforeChanging(name, nil)
		})
		return renamed(err, name)
	})
}

// AppendFile adds to the end of a file, which it makes if need be.
func (f *Files) AppendFile(name string, data []byte) error {
	return f.change(name, true, inPart, func(name string) error {
		f.inputs.note(observe.Content, name)
		if n := f.layers.held.nodes[name]; n != nil && !n.removed && n.mode.IsRegular() {
			n.data, n.modTime = append(n.data, data...), time.Now()
			return nil
		}
		if f.layers.holds(name) {
			old, _ := f.layers.content(name, wholeFile) // a file that cannot be read is a new one, or write reports it
			return f.write(name, append(old, data...), 0)
		}
		if len(data) > 0 { // appending loses nothing
			f.claims.notifyOf(name)
		}
		if own, ok := f.authored[name]; ok {
			f.authored[name] = append(own, data...)
			return replaceFile(name, f.authored[name], 0)
		}
		if err := f.makeFolders(parent(name)); err != nil {
			return err
		}
		return appendToFile(name, data)
	})
}

func (f *Files) forgetAuthored(root string) {
	maps.DeleteFunc(f.authored, func(name string, _ []byte) bool { return paths.Within(name, root) })
}

// anyMayHaveChanged is called after a process.
func (f *Files) anyMayHaveChanged() {
	clear(f.authored)
	f.inputs.changes++
}

// Protect saves a file that is about to be overwritten behind the host's back, if it holds somebody's work.
func (f *Files) Protect(name string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	name = f.clean(name)
	if mode, exists := diskMode(name, false); !exists || mode.IsDir() {
		return nil
	}
	f.claims.noteAlteration(name, wholly)
	return f.claims.beforeChanging(name, nil)
}

// Adopt says that configuring changed paths, and anything below them, behind the host's back.
func (f *Files) Adopt(names ...string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.revision++
	for _, name := range names {
		name = f.clean(name)
		f.inputs.adopt(name)
		f.claims.claim(name)
		f.forgetAuthored(name)
		f.inputs.note(observe.Content, name)
		if n := f.layers.held.nodes[name]; n != nil && !n.mode.IsDir() && f.mounts.pending(name) == nil {
			f.layers.held.drop(name)
		}
	}
}

// CopyFile is WriteFile with another file's content.
func (f *Files) CopyFile(from, to string, mode fs.FileMode) error {
	return f.change(to, true, wholly, func(to string) error {
		from = f.clean(from)
		f.inputs.noteRead(from)
		f.inputs.copies[to] = from
		f.inputs.note(observe.Content, to)
		if source := f.layers.locate(from, true); source.node == nil && !f.layers.holds(to) {
			if err := f.makeFolders(parent(to)); err != nil {
				return err
			}
			delete(f.authored, to)
			if err := f.claims.beforeChanging(to, func() bool { return filetree.SameContent(source.file, to) }); err != nil {
				return err
			}
			return replaceWithCopy(source.file, to, mode)
		}
		data, err := f.layers.content(from, wholeFile)
		if err != nil {
			return err
		}
		return f.write(to, data, mode)
	})
}

// MkdirAll makes a folder and those above it.
func (f *Files) MkdirAll(name string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	name = f.clean(name)
	f.inputs.ensure(name)
	f.inputs.note(observe.Mode, name)
	return f.makeFolders(f.layers.locate(name, true).name)
}

func (f *Files) makeFolders(name string) error {
	f.inputs.ensure(name)
	if mode, ok := f.layers.mode(name, true); ok {
		if !mode.IsDir() {
			return &fs.PathError{Op: "mkdir", Path: name, Err: errNotFolder}
		}
		return nil
	}
	if parent(name) != name {
		if err := f.makeFolders(parent(name)); err != nil {
			return err
		}
	}
	f.inputs.made[name] = true
	f.revision++
	if !f.layers.holds(name) {
		return os.MkdirAll(name, 0o777)
	}
	old := f.layers.held.nodes[name]
	f.layers.held.put(name, &node{mode: heldDirMode, modTime: time.Now(), fresh: old != nil && old.removed})
	return nil
}

// RemoveAll removes a file, a link, or a folder with all that it holds.
func (f *Files) RemoveAll(name string) error {
	return f.change(name, false, wholly, func(name string) error {
		f.inputs.note(observe.Presence, name)
		return f.remove(name)
	})
}

func (f *Files) remove(name string) error {
	if _, ok := f.layers.mode(name, false); !ok {
		return nil
	}
	if err := f.beforeRemovingFolder(name); err != nil {
		return err
	}
	f.forgetAuthored(name)
	f.mounts.dropBelow(name)
	f.layers.held.dropBelow(name)
	if !f.layers.holds(name) {
		if err := f.claims.beforeChanging(name, nil); err != nil {
			return err
		}
		return filetree.Remove(name)
	}
	f.layers.held.put(name, &node{removed: true})
	return nil
}

// Rename moves a file or a folder.
func (f *Files) Rename(from, to string) error {
	return f.change(to, false, wholly, func(to string) error {
		from = f.layers.locate(f.clean(from), false).name
		f.noteEdit(from, f.layers.locate(from, true).file)
		f.inputs.adopt(from)
		f.inputs.note(observe.Content, to)
		if f.Dry {
			return f.moveHeld(from, to)
		}
		if err := f.layers.expose(from, to); err != nil {
			return err
		}
		f.forgetAuthored(from)
		f.forgetAuthored(to)
		f.claims.notifyOf(from)
		if err := f.claims.beforeChanging(to, nil); err != nil {
			return err
		}
		if err := f.beforeMoving(from, to); err != nil {
			return err
		}
		return filetree.Rename(from, to)
	})
}

// moveHeld renames in memory.
func (f *Files) moveHeld(from, to string) error {
	mode, ok := f.layers.mode(from, false)
	if folder, _ := f.layers.mode(parent(to), true); !ok || !folder.IsDir() {
		return &os.LinkError{Op: "rename", Old: from, New: to, Err: fs.ErrNotExist}
	}
	if from == to {
		return nil
	}
	if occupants, _ := f.layers.List(to); len(occupants) > 0 || paths.Within(to, from) {
		return &os.LinkError{Op: "rename", Old: from, New: to, Err: fs.ErrExist}
	}
	if err := f.remove(to); err != nil {
		return err
	}
	if err := f.holdCopy(from, to, mode); err != nil {
		return err
	}
	return f.remove(from)
}

func (f *Files) holdCopy(from, to string, mode fs.FileMode) error {
	n := &node{mode: mode, modTime: time.Now(), fresh: mode.IsDir()}
	var entries []interp.DirEntry
	var err error
	switch {
	case mode.IsDir():
		entries, err = f.layers.List(from)
	case mode&fs.ModeSymlink != 0:
		var target string
		target, err = f.layers.readlink(from)
		n.data = []byte(target)
	default:
		n.data, err = f.layers.content(from, wholeFile)
	}
	f.layers.held.put(to, n)
	for _, entry := range entries {
		if child, ok := f.layers.mode(join(from, entry.Name), false); ok && err == nil {
			err = f.holdCopy(join(from, entry.Name), join(to, entry.Name), child)
		}
	}
	return err
}

// Symlink makes a symbolic link, in place of any file or link of that name.
func (f *Files) Symlink(target, name string) error {
	return f.change(name, false, wholly, func(name string) error {
		f.inputs.note(observe.Presence, name)
		if err := f.makeFolders(parent(name)); err != nil {
			return err
		}
		if mode, ok := f.layers.mode(name, false); ok && mode.IsDir() {
			return &fs.PathError{Op: "symlink", Path: name, Err: errIsFolder}
		}
		if !f.layers.holds(name) {
			if err := f.claims.beforeChanging(name, func() bool { old, _ := f.layers.readlink(name); return old == target }); err != nil {
				return err
			}
			return replaceLink(target, name)
		}
		f.layers.held.put(name, &node{mode: fs.ModeSymlink | 0o777, data: []byte(target), modTime: time.Now()})
		return nil
	})
}

// HardLink gives a file a second name. A dry run copies it instead.
func (f *Files) HardLink(existing, name string) error {
	if f.Dry {
		return f.CopyFile(existing, name, 0)
	}
	return f.change(name, false, inPart, func(name string) error {
		existing = f.clean(existing)
		f.inputs.noteRead(existing)
		if err := f.layers.expose(existing, name); err != nil {
			return err
		}
		return os.Link(existing, name)
	})
}

// Chmod sets a file's permissions.
func (f *Files) Chmod(name string, mode fs.FileMode) error {
	return f.changeAttribute(name,
		func(n *node) { n.mode = n.mode.Type() | mode&permissionBits },
		func(name string) error { return setMode(name, mode) })
}

// SetModTime sets when a file was last modified.
func (f *Files) SetModTime(name string, when time.Time) error {
	return f.changeAttribute(name,
		func(n *node) { n.modTime = when },
		func(name string) error { return os.Chtimes(name, time.Time{}, when) })
}

// CopyModTime gives to the time of from, without making that time an input.
func (f *Files) CopyModTime(from, to string) error {
	f.mu.Lock()
	_, want, err := f.measure(f.clean(from))
	_, have, _ := f.measure(f.clean(to))
	f.mu.Unlock()
	if err != nil || have.Equal(want) {
		return err
	}
	return f.SetModTime(to, want)
}

func (f *Files) changeAttribute(name string, inMemory func(*node), onDisk func(name string) error) error {
	return f.change(name, true, attributes, func(name string) error {
		if !f.layers.holds(name) {
			return onDisk(name)
		}
		mode, ok := f.layers.mode(name, true)
		if !ok {
			return &fs.PathError{Op: "stat", Path: name, Err: fs.ErrNotExist}
		}
		if f.layers.held.nodes[name] == nil {
			n := &node{mode: mode, modTime: time.Now()}
			if !mode.IsDir() {
				var err error
				if n.data, err = f.layers.content(name, wholeFile); err != nil {
					return err
				}
			}
			f.layers.held.put(name, n)
		}
		inMemory(f.layers.held.nodes[name])
		return nil
	})
}
