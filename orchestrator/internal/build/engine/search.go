package engine

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"ortbuild/toolchain/inputs"
)

// search answers where the name of a header leads under one search path. It
// works from listings of folders, so that thousands of absences cost a few facts.
type search struct {
	files          *files
	quoted, angled []*node

	mu      sync.Mutex
	names   map[inputs.Include]*lookup
	sources map[*inputs.Source]*directives
}

// lookup is every file that a name may lead to, in the compiler's order, and the facts that say so.
type lookup struct {
	matches []*node
	facts   []*fact
	// precompiled are the files that GCC may take in place of a match. Its depfile then lists neither.
	precompiled []*node
}

// directives is the lookups of one file.
type directives struct {
	includes    [][]*node
	probes      []*node
	precompiled []*node
	facts       []*fact
}

func (b *build) searchFor(s *inputs.Search) *search {
	key := strings.Join(s.Quoted, "\x00") + "\x01" + strings.Join(s.Angled, "\x00")
	return b.searches.get(b.files.generation.Load(), key, func() *search {
		nodes := func(dirs []string) (list []*node) {
			for _, dir := range dirs {
				if n := b.files.resolve(dir); !slices.Contains(list, n) {
					list = append(list, n)
				}
			}
			return list
		}
		return &search{
			files: b.files, quoted: nodes(slices.Concat(s.Quoted, s.Angled)), angled: nodes(s.Angled),
			names: map[inputs.Include]*lookup{}, sources: map[*inputs.Source]*directives{},
		}
	})
}

// directivesOf looks up all that a file names.
func (s *search) directivesOf(file *node, source *inputs.Source) *directives {
	s.mu.Lock()
	d := s.sources[source]
	s.mu.Unlock()
	if d != nil {
		return d
	}
	d = &directives{}
	home, seen := []*node{s.files.node(folderOf(file.path))}, factSet{}
	for i, include := range slices.Concat(source.Includes, source.Probes) {
		l := s.find(include, home)
		d.facts, d.precompiled = seen.appendNew(d.facts, l.facts), append(d.precompiled, l.precompiled...)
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

// find looks up a name as files in the home folders would.
func (s *search) find(include inputs.Include, homes []*node) *lookup {
	s.mu.Lock()
	shared := s.names[include]
	s.mu.Unlock()
	if shared == nil {
		dirs := s.angled
		if include.Quoted {
			dirs = s.quoted
		}
		shared = s.findIn(dirs, include.Name)
		s.mu.Lock()
		s.names[include] = shared
		s.mu.Unlock()
	}
	if !include.Quoted {
		return shared
	}
	l := s.findIn(homes, include.Name)
	l.matches, l.facts = append(l.matches, shared.matches...), append(l.facts, shared.facts...)
	l.precompiled = append(l.precompiled, shared.precompiled...)
	return l
}

func (s *search) findIn(dirs []*node, name string) *lookup {
	l := &lookup{}
	name = filepath.ToSlash(name)
	if filepath.IsAbs(name) {
		dirs, name = []*node{s.files.resolve(folderOf(name))}, path.Base(name)
	}
	for _, dir := range dirs {
		if match := s.descend(dir, name, l); match != nil {
			l.matches = append(l.matches, match)
		}
	}
	return l
}

// descend follows name from dir as far as it leads, and adds the fact that settles the matter to l.
func (s *search) descend(dir *node, name string, l *lookup) *node {
	for {
		first, rest, deeper := strings.Cut(name, "/")
		listing, names := s.files.list(dir)
		mode, listed := names[foldCase(first)]
		if listing.kind == folder && deeper && (first == "" || first == ".") {
			name = rest
			continue
		}
		if _, precompiled := names[foldCase(first)+".gch"]; precompiled && !deeper {
			l.precompiled = append(l.precompiled, s.files.node(dir.path+"/"+first+".gch"))
		}
		if listing.kind != folder || !listed && first != ".." || !deeper && (mode.IsDir() || !listed) {
			l.facts = append(l.facts, listing)
			return nil
		}
		next := s.files.resolve(strings.TrimSuffix(dir.path, "/") + "/" + first)
		if deeper {
			dir, name = next, rest
			continue
		}
		l.facts = append(l.facts, listing)
		if mode&fs.ModeSymlink != 0 {
			target := s.files.observe(next)
			if l.facts = append(l.facts, target); !target.kind.isFile() {
				return nil
			}
		}
		return next
	}
}

// folderOf is path.Dir without the cleaning, which would undo files.resolve.
func folderOf(file string) string {
	return file[:max(strings.LastIndexByte(file, '/'), min(1, len(file)))]
}

type factSet map[*fact]struct{}

func (s factSet) appendNew(list, more []*fact) []*fact {
	for _, f := range more {
		if _, known := s[f]; !known {
			s[f] = struct{}{}
			list = append(list, f)
		}
	}
	return list
}
