package host

import (
	"os"

	"ortbuild/internal/api/event"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/filetree"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/observe"
	"ortbuild/internal/observe/owned"
)

// claims knows who wrote each file that configuring changes on disk, and saves the work that would be lost.
type claims struct {
	*common
	mounts  *mounts
	inputs  *inputs
	altered map[string]*alteration
	undo    undoLog // of the build folder, in a dry run
	// removed pairs each source that the project has removed with its saved copy.
	removed [][2]string
	// moves guards each source that was given another name, and destinations are the files and folders that file(RENAME) made.
	moves        []move
	destinations []string
}

// alteration is a file on disk that configuring changes.
type alteration struct {
	// guard is nil where nobody's work is at stake, or until the file's bytes are about to change.
	guard *owned.Guard
	// read says that the project had read the file before, so that what it held is among its inputs.
	read bool
	// mine says that all of the file's content is ortbuild's.
	mine bool
	// undone says that the undo log of a dry run puts the file back.
	undone bool
	// moved says that the project gave the file another name, and recent that it came or changed while configuring.
	moved, recent bool
	// inCopy says that it was in a dependency's copy, which may have gone since.
	inCopy bool
}

// extent says how much of a file a change determines.
type extent uint8

const (
	attributes extent = iota
	inPart
	wholly
)

// claim notes that a file which has been written already is ortbuild's.
func (c *claims) claim(name string) {
	if c.altered[name] == nil {
		c.altered[name] = &alteration{mine: true}
	}
}

// noteProcessWrite notes what a process turned out to have done to a file.
func (c *claims) noteProcessWrite(w observe.Write) {
	a := c.altered[w.Path]
	if a != nil {
		a.moved = w.MovedAway
	}
	switch {
	case a == nil && !w.Existed:
		a = &alteration{mine: true}
		c.altered[w.Path] = a
		if c.Dry {
			a.undone = c.noteUndo(w.Path, func() error { return filetree.Remove(w.Path) })
		}
	case a == nil:
	case w.InPlace && !w.Read && a.guard != nil && !c.Dry && a.guard.Appended():
		a.guard.Release()
		a.guard = nil
	case w.Read && a.guard != nil && !a.guard.Regenerated():
		a.read = true
	}
}

func (c *claims) warn(err error) {
	c.Events(event.Diagnostic{Diagnostic: diag.Warningf(nil, "%v", err)})
}

// noteAlteration is called before each change to a file on disk.
func (c *claims) noteAlteration(name string, how extent) {
	if c.Owned == nil && c.mounts.at(name) == nil {
		return
	}
	a, known := c.altered[name]
	if !known {
		a = &alteration{read: c.inputs.read[name], recent: c.isRecent(name), inCopy: c.mounts.at(name) != nil}
		if c.Dry && c.Owned != nil {
			a.undone = c.noteUndo(name, undoOf(name))
		}
		c.altered[name] = a
	}
	a.mine = a.mine || how == wholly && !a.read && c.isUnguarded(name) || !known && c.holdsNoWork(name)
}

// isUnguarded reports whether the project may overwrite whatever is at a path.
func (c *claims) isUnguarded(name string) bool {
	return c.Owned == nil || c.Owned.Exclusive(name) && c.mounts.at(name) == nil
}

// holdsNoWork reports whether a path is free, or holds a file just as ortbuild left it.
func (c *claims) holdsNoWork(name string) bool {
	info, err := os.Lstat(name)
	if m := c.mounts.at(name); err == nil && m != nil {
		return name != m.dest && m.files()[name[len(m.dest)+1:]] == filetree.StateOf(info)
	}
	return err != nil || c.Owned.Removable(name)
}

// beforeChanging is called before a file's bytes change. unchanged, which may
// be nil, says that the write at hand will leave them as they are.
func (c *claims) beforeChanging(name string, unchanged func() bool) error {
	a := c.altered[name]
	unguarded := a == nil || a.mine || a.guard != nil || c.isUnguarded(name)
	if unguarded && !c.notifiesOf(name) || unchanged != nil && unchanged() {
		return nil
	}
	c.notifyOf(name)
	if unguarded {
		return nil
	}
	guard := c.Owned.Guard
	if c.mounts.at(name) != nil {
		guard = c.Owned.GuardEdit
	}
	g, err := guard(name)
	if err == nil {
		a.guard = g
	}
	return err
}

func (c *claims) notifiesOf(name string) bool {
	return c.BeforeSourceChange != nil && !c.Dry && paths.Within(name, c.SourceDir) && !paths.Within(name, c.scratch)
}

// notifyOf calls BeforeSourceChange if name is the project's own.
func (c *claims) notifyOf(name string) {
	if c.notifiesOf(name) {
		c.BeforeSourceChange()
	}
}

func (c *claims) settle(name string, a *alteration, keepEdits bool) error {
	_, exists := diskMode(name, false)
	switch {
	case a.undone && a.guard != nil && c.Shared.undo.isIdle():
		a.guard.Release()
		return nil
	case a.undone:
		return nil
	case a.guard == nil:
		if a.mine && !c.Dry {
			c.Owned.AddPresent(name, owned.Configure)
		}
		return nil
	case c.Dry:
		return a.guard.Restore()
	case !exists:
		c.settleRemoval(name, a)
		return nil
	case keepEdits && !a.read && a.guard.Regenerated() && (c.Owned.AmongSources(name) || c.mounts.at(name) != nil):
		c.Events(event.Message{Level: event.Info, Text: owned.KeptEdit(name)})
		return a.guard.Restore()
	}
	mine, warning, err := a.guard.Settle(owned.Configure)
	a.mine = mine
	if warning != nil {
		c.Events(event.Diagnostic{Diagnostic: warning})
	}
	return err
}
