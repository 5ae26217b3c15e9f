package host

import (
	"io/fs"
	"os"
	"sync"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/quickio"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/syntax"
)

// Shared holds what all configurations of one process may share: syntax trees,
// by content, the listings of store trees, which never change, and those of
// other folders, by their stamps.
type Shared struct {
	parsed   sync.Map // parseKey to func() (*syntax.File, error)
	listings sync.Map // store folder to []interp.DirEntry
	folders  sync.Map // other folder to stampedListing
}

type stampedListing struct {
	stamp   stamp
	entries []interp.DirEntry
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

// listing returns the entries of a folder, which the caller must not change, and its trusted stamp.
func (s *Shared) listing(dir string) ([]interp.DirEntry, stamp, error) {
	info, err := quickio.Stat(dir)
	if err != nil {
		return nil, missingStamp(), err
	}
	now := trusted(info.Stamp)
	if known, ok := s.folders.Load(dir); ok && known.(stampedListing).stamp == now {
		return known.(stampedListing).entries, now, nil
	}
	entries, err := diskListing(dir)
	if err == nil && now != (stamp{}) {
		s.folders.Store(dir, stampedListing{now, entries})
	}
	return entries, now, err
}

func diskListing(dir string) ([]interp.DirEntry, error) {
	found, err := os.ReadDir(dir)
	entries := make([]interp.DirEntry, len(found))
	for i, entry := range found {
		entries[i] = interp.DirEntry{Name: entry.Name(), Type: entry.Type() & fs.ModeType}
	}
	return entries, err
}
