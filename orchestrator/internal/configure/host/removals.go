package host

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"ortbuild/internal/api/event"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/observe"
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
	if a.moved || a.recent || !c.Owned.AmongSources(name) && !a.inCopy {
		a.guard.Release()
	} else if saved := a.guard.Keep(); saved != "" {
		c.removed = append(c.removed, [2]string{name, saved})
	}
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
