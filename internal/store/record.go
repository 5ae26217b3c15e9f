package store

import (
	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/wire"
)

const entryFormat = "ortbuild entry 1"

// Result is what a successful action made.
type Result struct {
	Files  []File
	Output string // what its commands printed
}

// File is one output of a Result.
type File struct {
	Name string // as the action's key spells it
	Blob
	Executable bool
}

// PutResult stores the result of the action with the given digest. Store its blobs first.
func (s *Store) PutResult(action digest.Digest, result *Result) error {
	var e wire.Encoder
	e.Len(len(result.Files))
	for _, file := range result.Files {
		e.String(file.Name)
		e.Digest(file.Digest)
		e.Int(file.Size)
		e.Bool(file.Executable)
	}
	e.String(result.Output)
	return s.putEntry(resultArea, action, e.Data)
}

// GetResult returns the result of an action. Its blobs may be gone.
func (s *Store) GetResult(action digest.Digest) (*Result, bool) {
	data, ok := s.getEntry(resultArea, action)
	if !ok {
		return nil, false
	}
	return decodeResult(data)
}

func decodeResult(data []byte) (*Result, bool) {
	d := wire.NewDecoder(data)
	result := &Result{
		Files:  wire.List(d, func() File { return File{d.String(), Blob{d.Digest(), d.Int()}, d.Bool()} }),
		Output: d.String(),
	}
	return result, d.Err() == nil
}

// PutRecord stores a small value, replacing any earlier one. The kind
// separates users and carries the version of their format, as in "probe 1".
func (s *Store) PutRecord(kind string, key digest.Digest, value []byte) error {
	return s.putEntry(recordArea, recordName(kind, key), value)
}

// GetRecord returns what PutRecord stored.
func (s *Store) GetRecord(kind string, key digest.Digest) ([]byte, bool) {
	return s.getEntry(recordArea, recordName(kind, key))
}

func recordName(kind string, key digest.Digest) digest.Digest {
	return digest.Strings(kind, string(key[:]))
}

// An entry repeats its name, so that content which landed in the wrong file is a miss.
func (s *Store) putEntry(area string, name digest.Digest, value []byte) error {
	e := wire.NewFrame(entryFormat)
	e.Digest(name)
	e.Bytes(value)
	return s.write(s.path(area, name), e.Seal())
}

func (s *Store) getEntry(area string, name digest.Digest) ([]byte, bool) {
	data, err := read(s.path(area, name))
	if err != nil {
		return nil, false
	}
	return openEntry(name, data)
}

func openEntry(name digest.Digest, data []byte) ([]byte, bool) {
	d := wire.OpenFrame(entryFormat, data)
	if d.Digest() != name {
		return nil, false
	}
	value := d.Bytes()
	return value, d.Err() == nil
}
