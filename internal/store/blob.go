package store

import (
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"sync"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/filetree"
	"ortbuild/internal/base/parallel"
	"ortbuild/internal/base/quickio"
)

// Blob names content in the store.
type Blob struct {
	Digest digest.Digest
	Size   int64
}

// Put stores data.
func (s *Store) Put(data []byte) (Blob, error) {
	blob := Blob{digest.Bytes(data), int64(len(data))}
	return blob, s.write(s.path(blobArea, blob.Digest), data)
}

// PutReader stores all that content yields.
func (s *Store) PutReader(content io.Reader) (Blob, error) {
	var blob Blob
	err := s.publish(func(file io.Writer) (_ string, _ int64, err error) {
		blob, err = copyHashed(file, content)
		return s.path(blobArea, blob.Digest), blob.Size, err
	})
	return blob, err
}

// Has reports whether a blob seems to be present. Only reading it tells for sure.
func (s *Store) Has(blob Blob) bool {
	info, err := os.Stat(s.path(blobArea, blob.Digest))
	return err == nil && info.Size() == blob.Size
}

// Get returns a blob's content, or ErrMiss.
func (s *Store) Get(sum digest.Digest) ([]byte, error) {
	path := s.path(blobArea, sum)
	data, err := read(path)
	if err == nil && digest.Bytes(data) != sum {
		os.Remove(path)
		return nil, ErrMiss
	}
	return data, err
}

// WriteTo sends a blob to w. ErrMiss may come after some bytes, which are then wrong.
func (s *Store) WriteTo(w io.Writer, sum digest.Digest) error {
	path := s.path(blobArea, sum)
	file, size, err := open(path)
	if err != nil {
		return err
	}
	got, err := copyHashed(w, io.LimitReader(file, size))
	file.Close()
	if err == nil && got.Digest != sum {
		os.Remove(path)
		return ErrMiss
	}
	return err
}

// CopyOut replaces the file at path with a copy of a blob, making its folder
// if need be. After an error, ErrMiss included, no file is left there.
// The Info is what quickio.File.Backdate gave, and may be zero.
func (s *Store) CopyOut(blob Blob, path string, mode fs.FileMode) (quickio.Info, error) {
	if blob.Size >= worthCloning {
		if err := s.cloneOut(blob.Digest, path, mode); !errors.Is(err, errors.ErrUnsupported) {
			return quickio.Info{}, err
		}
	}
	defer filetree.HoldForks(mode)()
	var file quickio.File
	create := func() (err error) {
		file, err = quickio.Create(path, mode)
		return err
	}
	err := inFolder(path, create)
	if errors.Is(err, fs.ErrExist) {
		// A new inode leaves running programs and other links to the old one intact.
		if err = os.Remove(path); err == nil {
			err = create()
		}
	}
	if err != nil {
		return quickio.Info{}, err
	}
	err = s.WriteTo(file, blob.Digest)
	info := file.Backdate()
	if err = errors.Join(err, file.Close()); err != nil {
		os.Remove(path)
	}
	return info, err
}

// worthCloning is the size from which sharing a file's blocks costs less than writing them.
const worthCloning = 256 << 10

// cloneOut is CopyOut by a clone, which is then read through to check it. It fails with errors.ErrUnsupported if none could be made.
func (s *Store) cloneOut(sum digest.Digest, path string, mode fs.FileMode) error {
	stored := s.path(blobArea, sum)
	os.Remove(path)
	if inFolder(path, func() error { return filetree.Clone(stored, path, mode) }) != nil {
		return errors.ErrUnsupported
	}
	Touch(stored)
	got, _, err := digest.File(path)
	if err == nil && got == sum {
		return nil
	}
	os.Remove(path)
	if err == nil {
		os.Remove(stored)
	}
	return ErrMiss
}

// largeChunk is what copyHashed takes at a time of content that has proved large. Two fit a processor's cache.
const largeChunk = 512 << 10

var largeBuffers = sync.Pool{New: func() any { return new([2][largeChunk]byte) }}

// copyHashed hashes one chunk of large content while it writes that and reads the next, since a large output is mostly one that all else waits for.
func copyHashed(to io.Writer, from io.Reader) (Blob, error) {
	hash := sha256.New()
	size, err := digest.Copy(io.MultiWriter(hash, to), io.LimitReader(from, largeChunk))
	if size == largeChunk && err == nil {
		buffers := largeBuffers.Get().(*[2][largeChunk]byte)
		defer largeBuffers.Put(buffers)
		var chunk, next []byte
		chunk, err = fill(buffers[0][:], from)
		for turn := 1; len(chunk) > 0 && err == nil; turn, chunk = 1-turn, next {
			size, next = size+int64(len(chunk)), nil
			parallel.Do(func() { hash.Write(chunk) }, func() {
				if _, err = to.Write(chunk); err == nil && len(chunk) == largeChunk {
					next, err = fill(buffers[turn][:], from)
				}
			})
		}
	}
	return Blob{digest.Digest(hash.Sum(nil)), size}, err
}

// fill reads until the buffer is full or the content ends. Unlike io.ReadFull, it
// keeps an end apart from a reader's own report of an unexpected one.
func fill(buffer []byte, from io.Reader) (filled []byte, err error) {
	length := 0
	for length < len(buffer) && err == nil {
		var n int
		n, err = from.Read(buffer[length:])
		length += n
	}
	if err == io.EOF {
		err = nil
	}
	return buffer[:length], err
}

func read(path string) ([]byte, error) {
	file, size, err := open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, size)
	if _, err := io.ReadFull(file, data); err != nil {
		return nil, ErrMiss
	}
	return data, nil
}
