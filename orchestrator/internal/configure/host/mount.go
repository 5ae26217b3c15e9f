package host

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/base/filetree"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/observe"
)

// mount is a store tree and the place where the build has its own copy of it.
type mount struct {
	dest, tree, identity string
	// real says that the copy is on disk, and answers for itself.
	real bool
	// manifest is that of the real copy, once it has been needed.
	manifest manifest
}

// mounts is a configuration's mounts. An inner one always comes later.
type mounts struct{ list []*mount }

// at returns the innermost mount that holds name, or nil.
func (ms *mounts) at(name string) *mount {
	for _, m := range slices.Backward(ms.list) {
		if paths.Within(name, m.dest) {
			return m
		}
	}
	return nil
}

// pending is at for mounts that are not yet copied.
func (ms *mounts) pending(name string) *mount {
	if m := ms.at(name); m != nil && !m.real {
		return m
	}
	return nil
}

// dropBelow forgets the mounts at and below a path.
func (ms *mounts) dropBelow(root string) {
	ms.list = slices.DeleteFunc(ms.list, func(m *mount) bool { return paths.Within(m.dest, root) })
}

// CopyIdentity returns the identity of the whole copy that is on disk at dest, or "".
func CopyIdentity(dest string) string {
	text, _ := os.ReadFile((&mount{dest: dest}).statePath(identityFile))
	if identity, ok := strings.CutPrefix(string(text), identityHeader); ok && isFolder(dest) {
		return identity
	}
	return ""
}

// EditedFiles lists the files of the copy at dest that hold changes which ortbuild did not make.
func EditedFiles(dest string) []string {
	edits, _ := loadManifest(&mount{dest: dest}).edits(dest) // one that cannot be read is of no use either
	return edits
}

// IsCopyOf reports whether the copy at dest, but for the edits in it, is like a tree. Of an edited file only the former size is known.
func IsCopyOf(dest, tree string) bool {
	listed, present := loadManifest(&mount{dest: dest}), filetree.List(dest)
	for name, state := range filetree.List(tree) {
		isUnedited := present[name] == listed[name]
		if _, isListed := listed[name]; !strings.HasPrefix(name, ".git/") && (!isListed || listed[name].Size != state.Size || isUnedited && !filetree.SameContent(join(tree, name), join(dest, name))) {
			return false
		}
	}
	return true
}

// Mount makes the read-only folder tree appear at dest. identity names its
// content: a copy of that identity which is already at dest is used as it is.
func (f *Files) Mount(dest, tree, identity string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	m := &mount{dest: f.clean(dest), tree: filepath.ToSlash(filepath.Clean(tree)), identity: identity}
	if old := f.mounts.at(m.dest); old != nil && old.dest == m.dest && old.identity == identity {
		return nil
	}
	if paths.Within(f.SourceDir, m.dest) || paths.Within(f.BuildDir, m.dest) {
		return errors.New("a dependency cannot be placed at " + m.dest + ", which holds the project or its build")
	}
	if err := f.makeFolders(parent(m.dest)); err != nil {
		return err
	}
	f.mounts.dropBelow(m.dest)
	f.layers.held.dropBelow(m.dest)
	m.real = f.layers.locate(m.dest, false).file == m.dest && m.isCopied()
	f.mounts.list = append(f.mounts.list, m)
	if !m.real {
		f.inputs.adopt(m.dest)
		f.inputs.adopt(m.statePath(identityFile))
	}
	f.inputs.ensured[m.statePath(identityFile)] = true
	f.inputs.note(observe.Content, m.statePath(identityFile))
	f.inputs.note(observe.Mode, m.dest)
	return nil
}

// Materialize puts every mount on disk, with the writes and removals that were kept aside.
func (f *Files) Materialize() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.layers.materialize(); err != nil {
		return err
	}
	return f.claims.updateManifests()
}

// Expose puts on disk what is still only in memory or in the store, at and below names.
func (f *Files) Expose(names ...string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	cleaned := make([]string, len(names))
	for i, name := range names {
		cleaned[i] = f.clean(name)
	}
	return f.layers.expose(cleaned...)
}
