package host

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/base/filetree"
	"ortbuild/internal/base/wire"
	"ortbuild/internal/observe"
)

const manifestFormat = "ortbuild copy manifest 1"

// manifest lists the files of a copy as ortbuild left them, by relative path.
// It serves only to tell whether a copy that must go holds someone's work.
type manifest filetree.Listing

func (files manifest) encode() []byte {
	e, previous := wire.NewFrame(manifestFormat), ""
	e.Len(len(files))
	for _, name := range slices.Sorted(maps.Keys(files)) {
		e.StringAfter(previous, name)
		previous = name
		e.Int(files[name].Size)
		e.Int(files[name].Modified)
	}
	return e.Seal()
}

// loadManifest returns an empty manifest for one that is missing or damaged, so that every file counts as an edit.
func loadManifest(m *mount) manifest {
	data, _ := os.ReadFile(m.statePath(manifestFile))
	d, name := wire.OpenFrame(manifestFormat, data), ""
	files := manifest{}
	for range d.Len() {
		name = d.StringAfter(name)
		files[name] = filetree.State{Size: d.Int(), Modified: d.Int()}
	}
	return files
}

// edits returns the files below root that were changed or added.
func (files manifest) edits(root string) ([]string, error) {
	var edits []string
	err := filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		relative := strings.TrimPrefix(filepath.ToSlash(name[len(root):]), "/")
		if observe.IsCache("/" + relative) { // merely looking rewrites these
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if known, listed := files[relative]; !listed || known != filetree.StateOf(info) {
			edits = append(edits, relative)
		}
		return nil
	})
	return edits, err
}

func (m *mount) files() manifest {
	if m.manifest == nil {
		m.manifest = loadManifest(m)
	}
	return m.manifest
}

func (c *claims) updateManifests() error {
	for _, m := range c.mounts.list {
		if err := c.updateManifest(m); err != nil {
			return err
		}
	}
	return nil
}

// updateManifest enters the files that configuring wrote into a copy, lest they be taken for the
// user's. A file that held an edit before, of which no copy was saved, goes on counting as one.
func (c *claims) updateManifest(m *mount) error {
	changed := false
	for name, a := range c.altered {
		if !a.mine || name == m.dest || c.mounts.at(name) != m {
			continue
		}
		if info, err := os.Lstat(name); err == nil && !info.IsDir() {
			m.files()[name[len(m.dest)+1:]], changed = filetree.StateOf(info), true
		}
	}
	if !changed {
		return nil
	}
	return replaceFile(m.statePath(manifestFile), m.manifest.encode(), 0)
}

// AdoptInCopy says that some files of the copy at dest, given by relative path, are as ortbuild wants them from now on.
func (f *Files) AdoptInCopy(dest string, files []string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	m := f.mounts.at(f.clean(dest))
	for _, relative := range files {
		if info, err := os.Lstat(join(m.dest, relative)); err == nil {
			m.files()[relative] = filetree.StateOf(info)
		}
	}
	return replaceFile(m.statePath(manifestFile), m.files().encode(), 0)
}
