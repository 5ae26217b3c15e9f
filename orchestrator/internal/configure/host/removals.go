package host

import (
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/api/event"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/observe"
	"ortbuild/internal/observe/owned"
)

// isRecent reports whether a file may be the work of a process of this configure that was not observed.
func (c *claims) isRecent(name string) bool {
	return c.inputs.unobserved && observe.Stat(name).ChangedSince(c.start)
}

// isSource reports whether a path is one where the user edits: in the project, or in a dependency's copy.
func (f *Files) isSource(name string) bool {
	return f.Owned != nil && f.isProjects(name) && !strings.Contains(name, "/.git/") && (f.Owned.AmongSources(name) || f.mounts.at(name) != nil)
}

// isInCheckout reports whether a path is in the work tree of a git repository, as the sources beside or above a project are.
func isInCheckout(name string) bool {
	for dir := parent(name); dir != parent(dir); dir = parent(dir) {
		if isPresent(dir + "/.git") {
			return !strings.Contains(name[len(dir):], "/.")
		}
	}
	return false
}

// beforeRemovingFolder saves the work that a folder of sources holds.
func (f *Files) beforeRemovingFolder(dir string) error {
	if m := f.mounts.at(dir); !f.isSource(dir) || f.layers.holds(dir) || m != nil && !m.real {
		return nil
	}
	return filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		name = filepath.ToSlash(name)
		if err != nil || entry.IsDir() || name == dir || !f.isSource(name) || observe.IsCache(name) {
			return nil //nolint:nilerr // the removal reports what cannot be listed
		}
		f.claims.noteAlteration(name, wholly)
		return f.claims.beforeChanging(name, nil)
	})
}

// settleRemoval keeps a copy of somebody's work that the project has removed.
func (c *claims) settleRemoval(name string, a *alteration) {
	switch {
	case a.recent || !c.Owned.AmongSources(name) && !a.inCopy:
		a.guard.Release()
	case a.moved:
		c.moves = append(c.moves, move{name, a.guard})
	default:
		c.keepRemoved(name, a.guard)
	}
}

func (c *claims) keepRemoved(name string, guard *owned.Guard) {
	if saved := guard.Keep(); saved != "" {
		c.removed = append(c.removed, [2]string{name, saved})
	}
}

// move is a source that has left its path.
type move struct {
	name  string
	guard *owned.Guard
}

// beforeMoving saves the work that a file or a folder of sources holds, since the project may go on to remove it under its new name.
func (f *Files) beforeMoving(from, to string) error {
	c := f.claims
	c.destinations = append(c.destinations, to)
	if !f.isSource(from) {
		return nil
	}
	for _, name := range filesAt(from) {
		if !f.isSource(name) || observe.IsCache(name) || c.altered[name] != nil || c.isRecent(name) || c.holdsNoWork(name) {
			continue
		}
		guard, err := f.Owned.GuardEdit(name)
		if err != nil {
			return err
		}
		c.moves = append(c.moves, move{name, guard})
	}
	return nil
}

// filesAt lists a file, or those below a folder.
func filesAt(root string) (files []string) {
	_ = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() { // what cannot be listed is left out
			files = append(files, filepath.ToSlash(name))
		}
		return nil
	})
	return files
}

// settleMoves keeps the copy of each moved source whose content is no longer in any file that configuring wrote.
func (c *claims) settleMoves() {
	if len(c.moves) == 0 {
		return
	}
	written := slices.Collect(maps.Keys(c.altered))
	for _, destination := range c.destinations {
		written = append(written, filesAt(destination)...)
	}
	present := map[digest.Digest]bool{}
	for _, name := range written {
		if content, exists := owned.Content(name); exists {
			present[content] = true
		}
	}
	for _, m := range c.moves {
		if present[m.guard.Before()] {
			m.guard.Release()
		} else {
			c.keepRemoved(m.name, m.guard)
		}
	}
	c.moves = nil
}

// warnOfRemovals tells once of all such copies, since a folder may have held thousands of files.
func (c *claims) warnOfRemovals() {
	if len(c.removed) == 0 {
		return
	}
	text := fmt.Sprintf("the project removed %s, which ortbuild had not written; what it held is saved as %s", c.removed[0][0], c.removed[0][1])
	if len(c.removed) > 1 {
		text += fmt.Sprintf("; %d more are under %s/.ortbuild/saved", len(c.removed)-1, c.BuildDir)
	}
	c.Events(event.Diagnostic{Diagnostic: diag.Warningf(nil, "%s", text)})
	c.removed = nil
}
