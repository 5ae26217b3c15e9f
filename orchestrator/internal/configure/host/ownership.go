package host

import (
	"errors"
	"maps"
	"os"
	"slices"

	"ortbuild/internal/api/event"
	"ortbuild/internal/base/filetree"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/observe/owned"
)

// alteration is a file on disk that configuring changes.
type alteration struct {
	// guard is nil where nobody's work is at stake, or until the file's bytes are about to change.
	guard *owned.Guard
	// read says that the project had read the file before, so that what it held is among its inputs.
	read bool
	// mine says that all of the file's content is ortbuild's.
	mine bool
}

// extent says how much of a file a change determines.
type extent bool

const (
	inPart extent = false
	wholly extent = true
)

// noteAlteration is called before each change to a file on disk.
func (h *Host) noteAlteration(name string, how extent) {
	if h.options.Owned == nil && h.mountAt(name) == nil {
		return
	}
	a, known := h.altered[name]
	if !known {
		a = &alteration{read: h.ledger.facts[factKey{contentFact, name}] != nil}
		h.altered[name] = a
	}
	a.mine = a.mine || how == wholly && !a.read && h.isUnguarded(name) || !known && h.holdsNoWork(name)
}

// isUnguarded reports whether the project may overwrite whatever is at a path.
func (h *Host) isUnguarded(name string) bool {
	return h.options.Owned == nil || h.options.Owned.Exclusive(name) && h.mountAt(name) == nil
}

// holdsNoWork reports whether a path is free, or holds a file just as ortbuild left it.
func (h *Host) holdsNoWork(name string) bool {
	info, err := os.Lstat(name)
	if m := h.mountAt(name); err == nil && m != nil {
		return name != m.dest && m.files()[name[len(m.dest)+1:]] == filetree.StateOf(info)
	}
	return err != nil || h.options.Owned.Removable(name)
}

// beforeChanging is called before a file's bytes change. unchanged, which may
// be nil, says that the write at hand will leave them as they are.
func (h *Host) beforeChanging(name string, unchanged func() bool) error {
	a := h.altered[name]
	unguarded := a == nil || a.mine || a.guard != nil || h.isUnguarded(name)
	if unguarded && !h.notifiesOf(name) || unchanged != nil && unchanged() {
		return nil
	}
	h.notifyOf(name)
	if unguarded {
		return nil
	}
	guard := h.options.Owned.Guard
	if h.mountAt(name) != nil {
		guard = h.options.Owned.GuardEdit
	}
	g, err := guard(name)
	if err == nil {
		a.guard = g
	}
	return err
}

func (h *Host) notifiesOf(name string) bool {
	return h.options.BeforeSourceChange != nil && !h.options.Dry && paths.Within(name, h.options.SourceDir) && !paths.Within(name, h.scratch)
}

// notifyOf calls BeforeSourceChange if name is the project's own.
func (h *Host) notifyOf(name string) {
	if h.notifiesOf(name) {
		h.options.BeforeSourceChange()
	}
}

// Settle claims the files that configuring has written, and warns of any work
// that it overwrote. With keepEdits, an edit among the sources is put back if the
// file was only generated as before. A dry run puts back all that it overwrote.
func (h *Host) Settle(keepEdits bool) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.options.Owned == nil {
		return nil
	}
	var failures []error
	for _, name := range slices.Sorted(maps.Keys(h.altered)) {
		failures = append(failures, h.settle(name, h.altered[name], keepEdits))
	}
	if h.options.Dry {
		return errors.Join(failures...)
	}
	return errors.Join(append(failures, h.updateManifests(), h.options.Owned.Save())...)
}

func (h *Host) settle(name string, a *alteration, keepEdits bool) error {
	_, exists := diskMode(name, false)
	switch {
	case a.guard == nil:
		if a.mine && !h.options.Dry {
			h.options.Owned.AddPresent(name, owned.Configure)
		}
		return nil
	case h.options.Dry:
		return a.guard.Restore()
	case !exists: // the project asked for its removal
		a.guard.Release()
		return nil
	case keepEdits && !a.read && a.guard.Regenerated() && (h.options.Owned.AmongSources(name) || h.mountAt(name) != nil):
		h.options.Events(event.Message{Level: event.Info, Text: owned.KeptEdit(name)})
		return a.guard.Restore()
	}
	mine, warning, err := a.guard.Settle(owned.Configure)
	if a.mine = mine; warning != nil {
		h.options.Events(event.Diagnostic{Diagnostic: warning})
	}
	return err
}
