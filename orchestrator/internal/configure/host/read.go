package host

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"slices"
	"time"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/quickio"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/syntax"
)

var (
	errIsFolder  = errors.New("is a directory")
	errNotFolder = errors.New("not a directory")
)

// renamed makes an error speak of the path that the project knows, not of the store's.
func renamed(err error, name string) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return &fs.PathError{Op: failure.Op, Path: name, Err: failure.Err}
	}
	return err
}

// ReadFile returns a file's content.
func (h *Host) ReadFile(name string) ([]byte, error) { return h.read(name, wholeFile) }

// Parse returns a CMake file's syntax tree, which is shared and immutable.
func (h *Host) Parse(name string) (*syntax.File, error) {
	source, err := h.read(name, syntax.MaxFileSize+1) // enough for the parser to refuse it
	if err != nil {
		return nil, err
	}
	return h.options.Shared.parse(name, source)
}

// wholeFile is the limit of a read that has none.
const wholeFile = math.MaxInt64

func (h *Host) read(name string, limit int64) ([]byte, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	name = h.clean(name)
	key := factKey{contentFact, name}
	if !h.isNews(key) {
		return h.content(name, limit)
	}
	// The record must describe the very bytes that the caller gets.
	data, info, err := readWithInfo(name, limit)
	if err != nil || !info.Mode.IsRegular() || isKernelFile(name) {
		h.note(contentFact, name)
		return data, err
	}
	h.ledger.facts[key] = &fact{factKey: key, value: contentValue(info.Mode, digest.Bytes(data)), stamp: trusted(info.Stamp)}
	return data, nil
}

// readWithInfo returns up to limit bytes of a file, and its state before the reading.
func readWithInfo(name string, limit int64) ([]byte, quickio.Info, error) {
	file, err := quickio.Open(name)
	if err != nil {
		return nil, quickio.Info{}, err
	}
	defer file.Close()
	info, err := file.Info()
	if err != nil {
		return nil, info, err
	}
	content := bytes.NewBuffer(make([]byte, 0, min(info.Size, limit)+bytes.MinRead))
	_, err = content.ReadFrom(io.LimitReader(file, limit))
	return content.Bytes(), info, err
}

// Stat tells of a file, following links.
func (h *Host) Stat(name string) (interp.FileInfo, bool) { return h.stat(name, modeFact) }

// Lstat tells of a file or of a link itself.
func (h *Host) Lstat(name string) (interp.FileInfo, bool) { return h.stat(name, ownModeFact) }

func (h *Host) stat(name string, kind factKind) (interp.FileInfo, bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	key := factKey{kind, h.clean(name)}
	mode, ok := h.mode(key.name, kind == modeFact)
	if h.isNews(key) {
		h.ledger.facts[key] = &fact{factKey: key, value: modeValue(mode, ok)}
	}
	return interp.FileInfo{Mode: mode}, ok
}

// ModTime returns when a file was last modified.
func (h *Host) ModTime(name string) (time.Time, error) {
	_, when, err := h.noteMeasure(name, modTimeFact)
	return when, err
}

// FileSize returns the length of a file.
func (h *Host) FileSize(name string) (int64, error) {
	size, _, err := h.noteMeasure(name, sizeFact)
	return size, err
}

func (h *Host) noteMeasure(name string, kind factKind) (int64, time.Time, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	name = h.clean(name)
	h.note(kind, name)
	return h.measure(name)
}

func (h *Host) measure(name string) (int64, time.Time, error) {
	at := h.locate(name, true)
	if at.node != nil {
		return int64(len(at.node.data)), at.node.modTime, nil
	}
	info, err := os.Stat(at.file)
	if err != nil {
		return 0, time.Time{}, renamed(err, name)
	}
	return info.Size(), info.ModTime(), nil
}

// ReadDir returns a folder's entries, sorted by name. All of them become
// inputs, so Glob is the better way to look for some.
func (h *Host) ReadDir(name string) ([]interp.DirEntry, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	name = h.clean(name)
	entries, err := h.listing(name)
	if err != nil {
		h.note(modeFact, name)
		return nil, err
	}
	paths := make([]string, len(entries))
	for i, entry := range entries {
		paths[i] = join(name, entry.Name)
	}
	h.noteSearch(search{base: name, parts: []string{"*"}, directories: true}, paths)
	return slices.Clone(entries), nil
}

// Readlink returns the target of a symbolic link.
func (h *Host) Readlink(name string) (string, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	name = h.clean(name)
	h.note(linkFact, name)
	return h.readlink(name)
}

// RealPath resolves symbolic links; a path that does not exist comes back as it is.
func (h *Host) RealPath(name string) string {
	h.mu.Lock()
	defer h.mu.Unlock()
	cleaned := h.clean(name)
	resolved := cleaned
	if _, ok := h.mode(cleaned, true); ok {
		resolved = h.realPath(cleaned)
		name = resolved
	}
	if key := (factKey{realPathFact, cleaned}); h.isNews(key) {
		h.ledger.facts[key] = &fact{factKey: key, value: resolved}
	}
	return name
}
