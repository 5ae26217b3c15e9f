package observe

import (
	"io/fs"
	"slices"
	"strings"

	"ortbuild/internal/cmake/cmpath"
)

// Glob is a search for names.
type Glob struct {
	// Base is the folder where it starts, and Parts are the patterns for each level below that.
	Base  string
	Parts []string
	// Recurse looks for the last part at any depth, and Follow then enters links to folders too.
	Recurse, Follow bool
	// Folders lets folders be among the matches.
	Folders bool
	// Skip lists paths, sorted, that View.AskGlob takes for absent, with all below them.
	Skip []string
}

// Listing returns the search for all the names in a folder.
func Listing(dir string) Glob { return Glob{Base: dir, Parts: []string{"*"}, Folders: true} }

// Tree is what a search needs of a file system.
type Tree interface {
	List(dir string) ([]Entry, error)
	IsFolder(link string) bool
	RealPath(name string) string
}

// Find returns the paths that match, sorted.
func (g Glob) Find(files Tree) []string {
	w := walk{Glob: g, files: files}
	w.descend(g.Base, g.Parts)
	slices.Sort(w.found)
	return w.found
}

// Question spells a search as the name of a question of the aspect Matches.
func (g Glob) Question() string {
	flags := ""
	for i, on := range []bool{g.Recurse, g.Follow, g.Folders} {
		if on {
			flags += "rld"[i : i+1]
		}
	}
	return strings.Join(append([]string{g.Base, strings.Join(g.Parts, "/"), flags}, g.Skip...), "\x00")
}

func parseGlob(question string) Glob {
	fields := strings.Split(question, "\x00")
	fields = append(fields, make([]string, max(0, 3-len(fields)))...)
	has := func(flag string) bool { return strings.Contains(fields[2], flag) }
	return Glob{fields[0], strings.Split(fields[1], "/"), has("r"), has("l"), has("d"), fields[3:]}
}

func (g Glob) difference() string {
	return "other files now match " + Join(g.Base, strings.Join(g.Parts, "/"))
}

// AskGlob runs a search on the disk. The stamps of the folders on its way vouch for the answer.
func (v *View) AskGlob(g Glob) (a Answer, found []string) {
	disk := &stampingTree{view: v, skip: g.Skip, answer: Answer{Aspect: Matches, Name: g.Question()}}
	found = g.Find(disk)
	a = disk.answer
	relative := make([]string, len(found)) // so that the answer is the same in another checkout
	for i, name := range found {
		relative[i] = name[len(g.Base):]
	}
	a.State = textState(relative...)
	if disk.tooNew {
		a.stamps = nil
	}
	return a, found
}

// stampingTree is the disk, and notes the stamp of all that it is asked about.
type stampingTree struct {
	view   *View
	skip   []string
	answer Answer
	tooNew bool
}

func (t *stampingTree) stamp(name string) Stamp {
	stamp := Stat(name)
	if !t.answer.vouch(name, stamp) {
		t.tooNew = true
	}
	return stamp
}

func (t *stampingTree) List(dir string) ([]Entry, error) {
	t.stamp(dir)
	entries, err := t.view.folders().Read(dir)
	isSkipped := func(entry Entry) bool {
		if entry.Type.IsDir() && IsCache("/"+entry.Name) {
			return true
		}
		if len(t.skip) == 0 {
			return false
		}
		_, skipped := slices.BinarySearch(t.skip, Join(dir, entry.Name))
		return skipped
	}
	if slices.ContainsFunc(entries, isSkipped) {
		entries = slices.DeleteFunc(slices.Clone(entries), isSkipped)
	}
	return entries, err
}

// IsFolder needs a stamp of its own, since a link's target may come and go without a trace in the link's folder.
func (t *stampingTree) IsFolder(link string) bool { return t.stamp(link).Kind == Folder }

func (t *stampingTree) RealPath(name string) string { return ResolveLinks(name) }

type walk struct {
	Glob
	files Tree
	found []string
	// entered holds the real paths of the folders from which links were followed on the way here.
	entered []string
}

func (w *walk) isFolder(name string, entry Entry) bool {
	if entry.Type&fs.ModeSymlink == 0 {
		return entry.Type.IsDir()
	}
	return w.files.IsFolder(name)
}

func (w *walk) descend(dir string, parts []string) {
	last := len(parts) == 1
	if last && w.Recurse {
		w.descendAll(dir, parts[0])
		return
	}
	entries, _ := w.files.List(dir) // what cannot be listed has no matches
	for _, entry := range entries {
		if !cmpath.Match(parts[0], entry.Name) {
			continue
		}
		name := Join(dir, entry.Name)
		switch {
		case !last:
			if w.isFolder(name, entry) {
				w.descend(name, parts[1:])
			}
		case w.Folders || !w.isFolder(name, entry):
			w.found = append(w.found, name)
		}
	}
}

func (w *walk) descendAll(dir, pattern string) {
	entries, _ := w.files.List(dir) // what cannot be listed has no matches
	for _, entry := range entries {
		isLink := entry.Type&fs.ModeSymlink != 0
		if !entry.Type.IsDir() && (!isLink || !w.Follow || !w.isFolder(Join(dir, entry.Name), entry)) {
			if cmpath.Match(pattern, entry.Name) {
				w.found = append(w.found, Join(dir, entry.Name))
			}
			continue
		}
		depth := len(w.entered)
		if isLink {
			here := w.files.RealPath(dir)
			if slices.Contains(w.entered, here) {
				continue
			}
			w.entered = append(w.entered, here)
		}
		name := Join(dir, entry.Name)
		if w.Folders {
			w.found = append(w.found, name)
		}
		w.descendAll(name, pattern)
		w.entered = w.entered[:depth]
	}
}
