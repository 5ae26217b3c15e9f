// Package store is the per-user cache that all build folders share. It has
// the shape of the Bazel Remote Execution API: blobs named by their SHA-256
// digest, and results named by the digest of an action. Beside them it keeps
// small keyed records.
//
// Any number of processes may use one store while another collects it. No
// lock is needed because every entry appears by a rename, is checked when it is
// read, and may vanish at any time: a missing or damaged entry is a miss.
package store

import (
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"time"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/quickio"
)

// DefaultLimit is the size in bytes above which a store is collected.
const DefaultLimit = 20 << 30

// The folders of a store. Their names carry the version of the layout.
const (
	blobArea   = "v1/cas"
	resultArea = "v1/ac-2"
	recordArea = "v1/records-2"
	tempArea   = "v1/tmp"
	// sourceArea belongs to package fetch. Each sources/KIND/NAME is one
	// entry, whose modification time is its last use.
	sourceArea = "sources"
)

// useResolution is how stale an entry's time of last use may get, which spares most reads a write.
const useResolution = time.Hour

// ErrMiss reports an entry that is absent or damaged.
var ErrMiss = errors.New("not in the store")

// Store is a handle on a store's folder. It is safe for concurrent use.
type Store struct {
	// Limit is the size in bytes that Tidy keeps the store under. Set it before use.
	Limit int64

	dir   string
	added atomic.Int64
}

// Open returns the store in dir. It touches no file; folders are made on the first write.
func Open(dir string) *Store { return &Store{dir: dir, Limit: DefaultLimit} }

// Dir returns the store's folder.
func (s *Store) Dir() string { return s.dir }

// Touch records a use of an entry, so that it is collected last.
func Touch(path string) {
	if info, err := os.Stat(path); err == nil {
		noteUse(path, info.ModTime())
	}
}

func noteUse(path string, last time.Time) {
	if now := time.Now(); now.Sub(last) > useResolution {
		_ = os.Chtimes(path, now, now) // a read-only store still serves hits
	}
}

func (s *Store) path(area string, name digest.Digest) string {
	hex := name.String()
	return s.dir + "/" + area + "/" + hex[:2] + "/" + hex
}

// open opens an entry and counts that as a use.
func open(path string) (quickio.File, int64, error) {
	file, err := quickio.Open(path)
	if err != nil {
		return file, 0, ErrMiss
	}
	info, err := file.Info()
	if err != nil {
		file.Close()
		return file, 0, ErrMiss
	}
	noteUse(path, time.Unix(0, info.Modified))
	return file, info.Size, nil
}

const temporaryEnding = ".ortbuild-tmp"

func (s *Store) temporaryName() string {
	return s.dir + "/" + tempArea + "/" + strconv.FormatUint(rand.Uint64(), 36) + temporaryEnding
}

// publish makes an entry from what fill writes, under the path that fill returns.
func (s *Store) publish(fill func(io.Writer) (path string, size int64, err error)) error {
	temp := s.temporaryName()
	var file quickio.File
	err := inFolder(temp, func() (err error) {
		file, err = quickio.Create(temp, 0o666)
		return err
	})
	if err != nil {
		return err
	}
	path, size, err := fill(file)
	if err = errors.Join(err, file.Close()); err == nil {
		err = inFolder(path, func() error { return quickio.Rename(temp, path) })
	}
	if err != nil {
		os.Remove(temp)
		return err
	}
	s.added.Add(size)
	return nil
}

func (s *Store) write(path string, data []byte) error {
	return s.publish(func(file io.Writer) (string, int64, error) {
		_, err := file.Write(data)
		return path, int64(len(data)), err
	})
}

// inFolder calls create, and once more after making the folder of path if that was missing.
func inFolder(path string, create func() error) error {
	err := create()
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return create()
}
