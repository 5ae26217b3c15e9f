package host

import (
	"errors"
	"path/filepath"
	"slices"

	"ortbuild/internal/base/paths"
)

// mount is a store tree and the place where the build has its own copy of it.
type mount struct {
	dest, tree, identity string
	// real says that the copy is on disk, and answers for itself.
	real bool
	// manifest is that of the real copy, once it has been needed.
	manifest manifest
}

// Mount makes the read-only folder tree appear at dest. identity names its
// content: a copy of that identity which is already at dest is used as it is.
func (h *Host) Mount(dest, tree, identity string) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	m := &mount{dest: h.clean(dest), tree: filepath.ToSlash(filepath.Clean(tree)), identity: identity}
	if old := h.mountAt(m.dest); old != nil && old.dest == m.dest && old.identity == identity {
		return nil
	}
	if paths.Within(h.options.SourceDir, m.dest) || paths.Within(h.options.BuildDir, m.dest) {
		return errors.New("a dependency cannot be placed at " + m.dest + ", which holds the project or its build")
	}
	if err := h.makeFolders(parent(m.dest)); err != nil {
		return err
	}
	h.mounts = slices.DeleteFunc(h.mounts, func(old *mount) bool { return paths.Within(old.dest, m.dest) })
	for _, name := range h.held.below(m.dest) {
		h.held.drop(name)
	}
	m.real = h.locate(m.dest, false).file == m.dest && m.isCopied()
	h.mounts = append(h.mounts, m)
	if !m.real {
		h.adopt(m.dest)
		h.adopt(m.statePath(identityFile))
	}
	h.note(contentFact, m.statePath(identityFile))
	h.note(modeFact, m.dest)
	return nil
}

// mountAt returns the innermost mount that holds name, or nil.
func (h *Host) mountAt(name string) *mount {
	for _, m := range slices.Backward(h.mounts) { // an inner mount always comes later
		if paths.Within(name, m.dest) {
			return m
		}
	}
	return nil
}

// pendingMount is mountAt for mounts that are not yet copied.
func (h *Host) pendingMount(name string) *mount {
	if m := h.mountAt(name); m != nil && !m.real {
		return m
	}
	return nil
}

// Materialize puts every mount on disk, with the writes and removals that were kept aside.
func (h *Host) Materialize() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if err := h.materialize(); err != nil {
		return err
	}
	return h.updateManifests()
}

func (h *Host) materialize() error {
	for _, m := range h.mounts {
		if err := h.copyMount(m); err != nil {
			return err
		}
	}
	return nil
}

// Expose puts on disk what is still only in memory or in the store, at and below names.
func (h *Host) Expose(names ...string) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	cleaned := make([]string, len(names))
	for i, name := range names {
		cleaned[i] = h.clean(name)
	}
	return h.expose(cleaned...)
}

func (h *Host) expose(names ...string) error {
	for _, name := range names {
		if at := h.locate(name, true).name; at != name {
			if err := h.expose(at); err != nil {
				return err
			}
		}
		for _, m := range h.mounts {
			if paths.Within(name, m.dest) || paths.Within(m.dest, name) {
				if err := h.copyMount(m); err != nil {
					return err
				}
			}
		}
		if err := h.flush(name); err != nil {
			return err
		}
	}
	return nil
}
