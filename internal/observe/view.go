package observe

import (
	"io/fs"
	"path"
	"strings"
	"sync"
	"sync/atomic"

	"ortbuild/internal/store"
)

// Options describe the world that a View looks at.
type Options struct {
	Env []string
	// Store, unless nil, keeps the digests of large files such as compilers, so that each is read once per machine.
	Store *store.Store
	// Scratch is a folder whose files change too often for that.
	Scratch string
	// LargeByStamp has a large file known by its stamp, and not read. The facts then serve no key.
	LargeByStamp bool
	// Folders, unless nil, keeps the listings that View.Ask needs.
	Folders *Folders
}

// View answers subjects. It asks about each once in an epoch, and its user ends
// the epoch whenever any file at all may have changed. It is safe for concurrent use.
type View struct {
	options Options

	epoch      atomic.Uint32
	generation atomic.Uint32
	learned    atomic.Bool
	factCount  atomic.Int32

	mu      sync.RWMutex
	all     []*Subject
	byName  [aspects]map[string]*Subject
	indexed int      // how many of all are in byName; a check of stored answers needs none
	folded  sync.Map // a folder with ".." in it, to the same folder without if there is one
	hidden  Memo[pathStamp, map[string]string]
	losses  losses
}

// NewView returns a view that knows nothing yet.
func NewView(options Options) *View {
	v := &View{options: options}
	v.epoch.Store(1)
	return v
}

// Env returns the environment. It must not be changed.
func (v *View) Env() []string { return v.options.Env }

// Reserve makes room for about so many files.
func (v *View) Reserve(count int) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.byName[Content] == nil {
		v.byName[Content] = make(map[string]*Subject, max(count, len(v.all)))
	}
}

// Subject returns the subject of an aspect and a name.
func (v *View) Subject(aspect Aspect, name string) *Subject {
	v.mu.RLock()
	s := v.byName[aspect][name]
	v.mu.RUnlock()
	if s != nil {
		return s
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.index()
	s = v.byName[aspect][name]
	if s == nil {
		s = &Subject{Aspect: aspect, Name: name, id: int32(len(v.all))}
		v.all = append(v.all, s)
		v.index()
	}
	return s
}

func (v *View) index() {
	for _, s := range v.all[v.indexed:] {
		if v.byName[s.Aspect] == nil {
			v.byName[s.Aspect] = map[string]*Subject{}
		}
		v.byName[s.Aspect][s.Name] = s
	}
	v.indexed = len(v.all)
}

// File returns the subject of a clean path's content.
func (v *View) File(name string) *Subject { return v.Subject(Content, name) }

// Resolve is File for a path that may hold "..". Such a path is cleaned only if no symbolic link makes that another folder.
func (v *View) Resolve(file string) *Subject {
	last := strings.LastIndex(file, "/../")
	if strings.HasSuffix(file, "/..") {
		last = len(file) - len("/..")
	}
	if last < 0 {
		return v.File(file)
	}
	dir, rest := file[:last+len("/..")], file[last+len("/.."):]
	if rest == "" {
		return v.File(v.fold(dir))
	}
	return v.File(strings.TrimSuffix(v.fold(dir), "/") + path.Clean(rest))
}

func (v *View) fold(dir string) string {
	if folded, known := v.folded.Load(dir); known {
		return folded.(string)
	}
	actual, folded := Stat(dir), path.Clean(dir)
	if actual.Kind != Folder {
		return dir
	}
	if actual.Inode != Stat(folded).Inode {
		folded = dir
	}
	v.folded.Store(dir, folded)
	return folded
}

// All returns every subject so far, by ID. It must not be changed.
func (v *View) All() []*Subject {
	v.mu.RLock()
	defer v.mu.RUnlock()
	return v.all
}

// Fact returns the fact that a subject has a state, whether or not it has.
func (v *View) Fact(s *Subject, state State) *Fact {
	s.mu.Lock()
	defer s.mu.Unlock()
	return v.fact(s, state)
}

// fact is Fact for a caller that holds the subject's lock, or is alone.
func (v *View) fact(s *Subject, state State) *Fact {
	for f := s.facts; f != nil; f = f.other {
		if f.State == state {
			return f
		}
	}
	f := &s.first
	if s.facts != nil {
		f = new(Fact)
	}
	*f = Fact{Subject: s, State: state, id: v.factCount.Add(1) - 1, other: s.facts}
	s.facts = f
	return f
}

// EndEpoch says that any file may have changed.
func (v *View) EndEpoch() {
	v.epoch.Add(1)
	v.generation.Add(1)
}

// Epoch counts the calls of EndEpoch.
func (v *View) Epoch() uint32 { return v.epoch.Load() }

// Generation moves on whenever a search through the folders given to List might end differently.
func (v *View) Generation() uint32 { return v.generation.Load() }

// Observe returns the answer to a subject in this epoch.
func (v *View) Observe(s *Subject) *Fact {
	if s.epoch.Load() == v.epoch.Load() {
		return s.latest.Load()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.epoch.Load() != v.epoch.Load() {
		v.look(s, detail{})
	}
	return s.latest.Load()
}

// Reobserve returns the answer to a subject now, and the stamp of its file.
func (v *View) Reobserve(s *Subject) (*Fact, Stamp) {
	s.mu.Lock()
	defer s.mu.Unlock()
	v.look(s, detail{})
	return s.latest.Load(), s.stamp
}

// Holds reports whether all the facts hold in this epoch.
func (v *View) Holds(facts []*Fact) bool {
	for _, f := range facts {
		if v.Observe(f.Subject) != f {
			return false
		}
	}
	return true
}

// Parse is Observe for a file's content, and also returns what parse makes of the very
// bytes that the fact is about; nil for a folder. One View must always be given the same parse.
func (v *View) Parse(s *Subject, parse func(text []byte) any) (*Fact, any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.epoch.Load() != v.epoch.Load() || s.parsed == nil {
		v.look(s, detail{parse: parse})
	}
	return s.latest.Load(), s.parsed
}

// List is Observe for a folder's content, and also returns its names, through FoldCase. They must not be changed.
func (v *View) List(s *Subject) (*Fact, map[string]fs.FileMode) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.listed = true
	if s.epoch.Load() != v.epoch.Load() || s.names == nil && s.stamp.Kind == Folder {
		v.look(s, detail{names: true})
	}
	return s.latest.Load(), s.names
}

// Memo remembers values for as long as a counter of a View, its epoch or its generation, stands still.
type Memo[K comparable, V any] struct {
	mu      sync.Mutex
	counter uint32
	values  map[K]func() V
}

// Get returns the value for a key, which compute makes at most once.
func (m *Memo[K, V]) Get(counter uint32, key K, compute func() V) V {
	m.mu.Lock()
	if m.values == nil || counter > m.counter {
		m.counter, m.values = counter, map[K]func() V{}
	}
	value := m.values[key]
	if value == nil {
		value = sync.OnceValue(compute)
		m.values[key] = value
	}
	m.mu.Unlock()
	return value()
}
