package host

import (
	"io/fs"
	"slices"
	"strings"

	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/cmake/interp"
)

// search is a glob, divided into the folder where it starts and the patterns below that.
type search struct {
	base                         string
	parts                        []string
	recurse, follow, directories bool
}

// tree is what a search needs of a file system.
type tree interface {
	listing(dir string) ([]interp.DirEntry, error)
	mode(name string, follow bool) (fs.FileMode, bool)
	realPath(name string) string
}

// Glob returns the paths that match, sorted. They begin as the pattern does, even if that is not clean.
func (h *Host) Glob(glob interp.Glob) []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	literal := glob.Pattern
	if wild := strings.IndexAny(literal, "*?["); wild >= 0 {
		literal = literal[:wild]
	}
	prefix := literal[:strings.LastIndexByte(literal, '/')+1]
	s := search{
		base:    h.clean(prefix),
		parts:   strings.FieldsFunc(glob.Pattern[len(prefix):], func(r rune) bool { return r == '/' }),
		recurse: glob.Recurse, follow: glob.FollowSymlinks, directories: glob.Directories,
	}
	if s.base == "" || len(s.parts) == 0 {
		return nil
	}
	found := s.run(h)
	h.noteSearch(s, found)
	spelled := make([]string, len(found))
	for i, name := range found {
		spelled[i] = prefix + strings.TrimPrefix(name[len(s.base):], "/")
	}
	return spelled
}

func (s search) String() string { return join(s.base, strings.Join(s.parts, "/")) }

func (s search) run(files tree) []string {
	w := walk{search: s, files: files}
	w.descend(s.base, s.parts)
	slices.Sort(w.found)
	return w.found
}

type walk struct {
	search
	files tree
	found []string
	// entered holds the real paths of the folders from which links were followed on the way here.
	entered []string
}

func (w *walk) isFolder(name string, entry interp.DirEntry) bool {
	if entry.Type&fs.ModeSymlink == 0 {
		return entry.Type.IsDir()
	}
	mode, ok := w.files.mode(name, true)
	return ok && mode.IsDir()
}

func (w *walk) descend(dir string, parts []string) {
	last := len(parts) == 1
	if last && w.recurse {
		w.descendAll(dir, parts[0])
		return
	}
	entries, _ := w.files.listing(dir) // what cannot be listed has no matches
	for _, entry := range entries {
		if !cmpath.Match(parts[0], entry.Name) {
			continue
		}
		name := join(dir, entry.Name)
		switch {
		case !last:
			if w.isFolder(name, entry) {
				w.descend(name, parts[1:])
			}
		case w.directories || !w.isFolder(name, entry):
			w.found = append(w.found, name)
		}
	}
}

func (w *walk) descendAll(dir, pattern string) {
	entries, _ := w.files.listing(dir) // what cannot be listed has no matches
	for _, entry := range entries {
		isLink := entry.Type&fs.ModeSymlink != 0
		if !entry.Type.IsDir() && (!isLink || !w.follow || !w.isFolder(join(dir, entry.Name), entry)) {
			if cmpath.Match(pattern, entry.Name) {
				w.found = append(w.found, join(dir, entry.Name))
			}
			continue
		}
		depth := len(w.entered)
		if isLink {
			here := w.files.realPath(dir)
			if slices.Contains(w.entered, here) {
				continue
			}
			w.entered = append(w.entered, here)
		}
		name := join(dir, entry.Name)
		if w.directories {
			w.found = append(w.found, name)
		}
		w.descendAll(name, pattern)
		w.entered = w.entered[:depth]
	}
}
