package host

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/base/filetree"
)

const manifestFormat = "ortbuild copy manifest 1"

// manifest lists the files of a copy as ortbuild left them, by relative path.
// It serves only to tell whether a copy that must go holds someone's work.
type manifest filetree.Listing

func (files manifest) encode() []byte {
	e := newEncoder(manifestFormat)
	e.Len(len(files))
	for _, name := range slices.Sorted(maps.Keys(files)) {
		e.path(name)
		e.Int(files[name].Size)
		e.Int(files[name].Modified)
	}
	return e.Seal()
}

// loadManifest returns an empty manifest for one that is missing or damaged, so that every file counts as an edit.
func loadManifest(m *mount) manifest {
	data, _ := os.ReadFile(m.statePath(manifestFile))
	d := newDecoder(manifestFormat, data)
	files := manifest{}
	for range d.Len() {
		name := d.path()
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
		if relative == ".git/index" || strings.Contains(relative, "__pycache__/") { // merely looking rewrites these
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

func (h *Host) updateManifests() error {
	for _, m := range h.mounts {
		if err := h.updateManifest(m); err != nil {
			return err
		}
	}
	return nil
}

// updateManifest enters the files that configuring wrote into a copy, lest they be taken for the
// user's. A file that held an edit before, of which no copy was saved, goes on counting as one.
func (h *Host) updateManifest(m *mount) error {
	changed := false
	for name, a := range h.altered {
		if !a.mine || name == m.dest || h.mountAt(name) != m {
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
