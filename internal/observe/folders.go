package observe

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/quickio"
)

// Entry is one name in a folder.
type Entry struct {
	Name string
	Type fs.FileMode // of the entry itself, not of what it links to
}

// ReadFolder returns a folder's entries, sorted by name.
func ReadFolder(dir string) ([]Entry, error) {
	found, err := os.ReadDir(dir)
	entries := make([]Entry, len(found))
	for i, entry := range found {
		entries[i] = Entry{entry.Name(), entry.Type() & fs.ModeType}
	}
	return entries, err
}

// HasRegular reports whether sorted entries have a regular file of that name.
func HasRegular(entries []Entry, name string) bool {
	i, found := slices.BinarySearchFunc(entries, name, func(entry Entry, name string) int { return strings.Compare(entry.Name, name) })
	return found && entries[i].Type.IsRegular()
}

// Folders remembers listings for as long as their folders keep their stamps. It is safe for concurrent use.
type Folders struct{ known sync.Map }

type listing struct {
	stamp   Stamp
	entries []Entry
}

// Read is ReadFolder. The caller must not change the result.
func (f *Folders) Read(dir string) ([]Entry, error) {
	info, err := quickio.Stat(dir)
	if err != nil {
		return nil, err
	}
	stamp := stampOf(info, nil)
	if known, ok := f.known.Load(dir); ok && known.(listing).stamp == stamp {
		return known.(listing).entries, nil
	}
	isOld := new(Answer).vouch(dir, stamp)
	entries, err := ReadFolder(dir)
	if err == nil && isOld {
		f.known.Store(dir, listing{stamp, entries})
	}
	return entries, err
}

// Join returns the path of a name in a folder, without cleaning either.
func Join(dir, name string) string { return strings.TrimSuffix(dir, "/") + "/" + name }

// BeforeListing notes the stamp of a folder that the caller is about to list, for KnownMembers.
func BeforeListing(dir string) (a Answer) {
	a.vouch(dir, Stat(dir))
	return a
}

// KnownMembers is the answer that a folder has files of these names, which the caller has found since
// it called BeforeListing. It is one answer, where a large project's sources would be thousands.
func KnownMembers(dir string, before Answer, names []string) Answer {
	return Answer{Aspect: Members, Name: dir + "\x00" + strings.Join(names, "/"), State: State{Kind: Regular}, stamps: before.stamps}
}

// missingMember returns a file that a question of the aspect Members names and that is not there, or "".
func (v *View) missingMember(question string) string {
	dir, names, _ := strings.Cut(question, "\x00")
	entries, _ := v.folders().Read(dir) // what cannot be listed may still be reached
	for name := range strings.SplitSeq(names, "/") {
		if !HasRegular(entries, name) && Stat(Join(dir, name)).Kind == Absent {
			return Join(dir, name)
		}
	}
	return ""
}

func (v *View) folders() *Folders {
	if v.options.Folders != nil {
		return v.options.Folders
	}
	return new(Folders)
}

// The name of a file that is not there need not be a path at all: it may be a token that was passed to
// a program. So a hidden absence spells a name only as far as its folders exist, and has a hash for each further part.

const hiddenPartSize = 8

func hidePart(name string) string {
	sum := digest.Strings(FoldCase(name))
	return string(sum[:hiddenPartSize])
}

// HideAbsence returns the answer that a path is absent, in a form that does not give the path away.
func HideAbsence(name string) Answer {
	parts := ""
	for ; strings.Contains(name[min(1, len(name)):], "/") && Stat(name).Kind != Folder; name = FolderOf(name) {
		parts = hidePart(path.Base(name)) + parts
	}
	if Stat(name).Kind != Folder && strings.HasPrefix(name, "/") {
		name, parts = "/", hidePart(name[1:])+parts
	}
	return Answer{Aspect: HiddenAbsence, Name: name + "\x00" + parts}
}

func (v *View) askHidden(question string) Answer {
	a := Answer{Aspect: HiddenAbsence, Name: question}
	dir, parts, _ := strings.Cut(question, "\x00")
	stamp := Stat(dir)
	if len(parts) >= hiddenPartSize && v.hiddenNames(dir)[parts[:hiddenPartSize]] == "" {
		a.vouch(dir, stamp)
	} else if v.findHidden(question) != "" {
		a.Kind = Regular
	}
	return a
}

// findHidden returns the path that the hashed parts of a question lead to, or "" if there is none.
func (v *View) findHidden(question string) string {
	found, parts, _ := strings.Cut(question, "\x00")
	for ; len(parts) >= hiddenPartSize; parts = parts[hiddenPartSize:] {
		name := v.hiddenNames(found)[parts[:hiddenPartSize]]
		if name == "" {
			return ""
		}
		found = Join(found, name)
	}
	if Stat(found).Kind == Absent {
		return ""
	}
	return found
}

// hiddenNames maps the hashes of a folder's names to those names.
func (v *View) hiddenNames(dir string) map[string]string {
	return v.hidden.Get(v.Epoch(), pathStamp{dir, Stat(dir)}, func() map[string]string {
		entries, _ := v.folders().Read(dir) // what cannot be listed holds nothing
		names := make(map[string]string, len(entries))
		for _, entry := range entries {
			names[hidePart(entry.Name)] = entry.Name
		}
		return names
	})
}

// Path returns the file that a subject is about; for a hidden absence, the one that has come, or else its last folder.
func (v *View) Path(s *Subject) string {
	if s.Aspect != HiddenAbsence {
		return s.Name
	}
	dir, _, _ := strings.Cut(s.Name, "\x00")
	return cmp.Or(v.findHidden(s.Name), dir)
}
