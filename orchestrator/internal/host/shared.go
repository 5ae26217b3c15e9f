package host

import (
	"io/fs"
	"os"
	"sync"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/syntax"
	"ortbuild/internal/digest"
)

// Shared holds what all configurations of one process may share: syntax trees,
// by content, and the listings of store trees, which never change.
type Shared struct {
	parsed   sync.Map // parseKey to func() (*syntax.File, error)
	listings sync.Map // folder to []interp.DirEntry
}

type parseKey struct {
	path    string
	content digest.Digest
}

// NewShared returns an empty cache.
func NewShared() *Shared { return &Shared{} }

func (s *Shared) parse(path string, source []byte) (*syntax.File, error) {
	parse, _ := s.parsed.LoadOrStore(parseKey{path, digest.Bytes(source)},
		sync.OnceValues(func() (*syntax.File, error) { return syntax.Parse(path, source) }))
	return parse.(func() (*syntax.File, error))()
}

// storeListing returns the entries of a store folder. The caller must not change them.
func (s *Shared) storeListing(dir string) ([]interp.DirEntry, error) {
	if known, ok := s.listings.Load(dir); ok {
		return known.([]interp.DirEntry), nil
	}
	entries, err := diskListing(dir)
	if err == nil {
		s.listings.Store(dir, entries)
	}
	return entries, err
}

func diskListing(dir string) ([]interp.DirEntry, error) {
	found, err := os.ReadDir(dir)
	entries := make([]interp.DirEntry, len(found))
	for i, entry := range found {
		entries[i] = interp.DirEntry{Name: entry.Name(), Type: entry.Type() & fs.ModeType}
	}
	return entries, err
}
