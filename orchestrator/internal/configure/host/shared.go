package host

import (
	"sync"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/cmake/syntax"
	"ortbuild/internal/observe"
	"ortbuild/internal/store"
)

// Shared holds what all configurations of one process may share: syntax trees,
// by content, the listings of store trees, which never change, and those of
// other folders, by their stamps.
type Shared struct {
	store    *store.Store
	parsed   sync.Map // parseKey to func() (*syntax.File, error)
	listings sync.Map // store folder to []observe.Entry
	folders  observe.Folders
	undo     undoLog // of the sources
}

type parseKey struct {
	path    string
	content digest.Digest
}

// NewShared returns an empty cache. The store, which may be nil, spares hashing large files again.
func NewShared(s *store.Store) *Shared { return &Shared{store: s} }

// NewView returns a view of the disk and of env that draws on the cache.
func (s *Shared) NewView(env []string, buildDir string) *observe.View {
	return observe.NewView(observe.Options{Env: env, Store: s.store, Scratch: buildDir, Folders: &s.folders})
}

func (s *Shared) parse(path string, source []byte) (*syntax.File, error) {
	parse, _ := s.parsed.LoadOrStore(parseKey{path, digest.Bytes(source)},
		sync.OnceValues(func() (*syntax.File, error) { return syntax.Parse(path, source) }))
	return parse.(func() (*syntax.File, error))()
}

// storeListing returns the entries of a store folder. The caller must not change them.
func (s *Shared) storeListing(dir string) ([]observe.Entry, error) {
	if known, ok := s.listings.Load(dir); ok {
		return known.([]observe.Entry), nil
	}
	entries, err := observe.ReadFolder(dir)
	if err == nil {
		s.listings.Store(dir, entries)
	}
	return entries, err
}
