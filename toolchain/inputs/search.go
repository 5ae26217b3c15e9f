package inputs

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"ortbuild/internal/observe"
)

// search answers where the name of a header leads under one search path. It
// works from listings of folders, so that thousands of absences cost a few facts.
type search struct {
	view           *observe.View
	quoted, angled []*observe.Subject

	mu      sync.Mutex
	names   map[request]*lookup
	sources map[*Source]*directives
}

// request is a name to look up, on the search path and before that in a home folder, unless that is nil.
type request struct {
	Include
	home *observe.Subject
}

// lookup is every file that a name may lead to, in the compiler's order, and the facts that say so.
type lookup struct {
	matches []*observe.Subject
	folders []*observe.Subject // from which the matches are reached
	facts   []*observe.Fact
	// precompiled are the files that GCC may take in place of a match. Its depfile then lists neither.
	precompiled []*observe.Subject
}

// directives is the lookups of one file.
type directives struct {
	includes    [][]*observe.Subject
	probes      []*observe.Subject
	folders     []*observe.Subject
	precompiled []*observe.Subject
	facts       []*observe.Fact
}

func (t *tools) searchFor(s *Search) *search {
	key := strings.Join(s.Quoted, "\x00") + "\x01" + strings.Join(s.Angled, "\x00")
	return t.searches.Get(t.View.Generation(), key, func() *search {
		folders := func(dirs []string) (list []*observe.Subject) {
			for _, dir := range dirs {
				if n := t.View.Resolve(dir); !slices.Contains(list, n) {
					list = append(list, n)
				}
			}
			return list
		}
		return &search{
			view: t.View, quoted: folders(slices.Concat(s.Quoted, s.Angled)), angled: folders(s.Angled),
			names: map[request]*lookup{}, sources: map[*Source]*directives{},
		}
	})
}

// directivesOf looks up all that a file names.
func (s *search) directivesOf(file *observe.Subject, source *Source) *directives {
	s.mu.Lock()
	d := s.sources[source]
	s.mu.Unlock()
	if d != nil {
		return d
	}
	d = &directives{}
	home, seen := []*observe.Subject{s.view.File(observe.FolderOf(file.Name))}, observe.Set{}
	for i, include := range slices.Concat(source.Includes, source.Probes) {
		l := s.find(include, home)
		d.facts, d.precompiled = seen.AppendNew(d.facts, l.facts), append(d.precompiled, l.precompiled...)
		d.folders = append(d.folders, l.folders...)
		if i >= len(source.Includes) {
			d.probes = append(d.probes, l.matches...)
		} else if len(l.matches) > 0 {
			d.includes = append(d.includes, l.matches)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sources[source] = d
	return d
}

// find looks up a name as files in the home folders would. The result must not be changed.
func (s *search) find(include Include, homes []*observe.Subject) *lookup {
	switch {
	case !include.Quoted:
		return s.remembered(request{include, nil}, func() *lookup { return s.findIn(s.angled, include.Name) })
	case len(homes) == 1:
		return s.remembered(request{include, homes[0]}, func() *lookup { return s.findQuoted(include, homes) })
	}
	return s.findQuoted(include, homes)
}

func (s *search) findQuoted(include Include, homes []*observe.Subject) *lookup {
	shared := s.remembered(request{include, nil}, func() *lookup { return s.findIn(s.quoted, include.Name) })
	l := s.findIn(homes, include.Name)
	l.matches, l.facts = append(l.matches, shared.matches...), append(l.facts, shared.facts...)
	l.precompiled, l.folders = append(l.precompiled, shared.precompiled...), shared.folders
	return l
}

func (s *search) remembered(r request, find func() *lookup) *lookup {
	s.mu.Lock()
	l := s.names[r]
	s.mu.Unlock()
	if l == nil {
		l = find()
		s.mu.Lock()
		s.names[r] = l
		s.mu.Unlock()
	}
	return l
}

func (s *search) findIn(dirs []*observe.Subject, name string) *lookup {
	l := &lookup{}
	name = filepath.ToSlash(name)
	if filepath.IsAbs(name) {
		dirs, name = []*observe.Subject{s.view.Resolve(observe.FolderOf(name))}, path.Base(name)
	}
	for _, dir := range dirs {
		if match := s.descend(dir, name, l); match != nil {
			l.matches, l.folders = append(l.matches, match), append(l.folders, dir)
		}
	}
	return l
}

// descend follows name from dir as far as it leads, and adds the fact that settles the matter to l.
func (s *search) descend(dir *observe.Subject, name string, l *lookup) *observe.Subject {
	for {
		first, rest, deeper := strings.Cut(name, "/")
		listing, names := s.view.List(dir)
		mode, listed := names[observe.FoldCase(first)]
		if listing.Kind == observe.Folder && deeper && (first == "" || first == ".") {
			name = rest
			continue
		}
		if _, precompiled := names[observe.FoldCase(first)+".gch"]; precompiled && !deeper {
			l.precompiled = append(l.precompiled, s.view.File(dir.Name+"/"+first+".gch"))
		}
		if listing.Kind != observe.Folder || !listed && first != ".." || !deeper && (mode.IsDir() || !listed) {
			l.facts = append(l.facts, listing)
			return nil
		}
		next := s.view.Resolve(strings.TrimSuffix(dir.Name, "/") + "/" + first)
		if deeper {
			dir, name = next, rest
			continue
		}
		l.facts = append(l.facts, listing)
		if mode&fs.ModeSymlink != 0 {
			target := s.view.Observe(next)
			l.facts = append(l.facts, target)
			if !target.Kind.IsFile() {
				return nil
			}
		}
		return next
	}
}
