package host

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ortbuild/internal/base/paths"
	"ortbuild/internal/base/quickio"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/syntax"
	"ortbuild/internal/observe"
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

// Files reads and writes a configuration's files.
type Files struct {
	*common
	mounts *mounts
	layers *layers
	claims *claims
	inputs *inputs
	// authored is the content given to files outside the build folder, which
	// other configurations may be writing too. Appending starts from it.
	authored map[string][]byte
	// mayBeEdits holds the files that a running process has changed, until it is known whether it read them.
	edits, mayBeEdits []Edit
}

// clean gives a path the one spelling under which it is held and recorded. As
// for the system, ".." after a symbolic link leaves the link's target.
func (f *Files) clean(name string) string {
	if name == "" {
		return ""
	}
	name = filepath.ToSlash(name)
	if !paths.IsAbs(name) {
		name = join(f.WorkDir, name)
	}
	for from := 0; ; {
		at := strings.Index(name[from:], "/..")
		if at < 0 {
			return lexical(name)
		}
		at += from
		from = at + len("/..")
		if from < len(name) && name[from] != '/' || at == 0 {
			continue
		}
		before := lexical(name[:at])
		if mode, ok := f.layers.mode(before, false); ok && mode&os.ModeSymlink != 0 {
			f.inputs.note(observe.RealPath, before)
			before = f.layers.RealPath(before)
		}
		before = parent(before)
		name, from = before+name[from:], len(before)
	}
}

// ReadFile returns a file's content.
func (f *Files) ReadFile(name string) ([]byte, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.read(f.clean(name), wholeFile)
}

// Parse returns a CMake file's syntax tree, which is shared and immutable.
func (f *Files) Parse(name string) (*syntax.File, error) {
	f.mu.Lock()
	cleaned := f.clean(name)
	source, err := f.read(cleaned, syntax.MaxFileSize+1) // enough for the parser to refuse it
	if err == nil {
		f.inputs.listfiles[cleaned] = source
	}
	f.mu.Unlock()
	if err != nil {
		return nil, err
	}
	return f.Shared.parse(name, source)
}

// Open returns a file of any size, or a device, for reading.
func (f *Files) Open(name string) (io.ReadSeekCloser, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	name = f.clean(name)
	if err := f.layers.expose(name); err != nil {
		return nil, err
	}
	f.inputs.noteRead(name)
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	return file, nil
}

// wholeFile is the limit of a read that has none.
const wholeFile = math.MaxInt64

func (f *Files) read(name string, limit int64) ([]byte, error) {
	f.inputs.read[name] = true
	if !isKernelFile(name) && !f.inputs.wants(observe.Content, name) {
		return f.layers.content(name, limit)
	}
	// The record must describe the very bytes that the caller gets.
	data, info, err := readWithInfo(name, limit)
	if err != nil || !info.Mode.IsRegular() || isKernelFile(name) {
		f.inputs.note(observe.Content, name)
		return data, err
	}
	f.inputs.add(observe.KnownContent(name, info, data))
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
func (f *Files) Stat(name string) (interp.FileInfo, bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.stat(f.clean(name))
}

func (f *Files) stat(name string) (interp.FileInfo, bool) {
	mode, ok := f.layers.mode(name, true)
	if f.inputs.wants(observe.Mode, name) {
		f.inputs.add(observe.KnownMode(name, mode, ok))
	}
	return interp.FileInfo{Mode: mode}, ok
}

// Lstat tells of a file or of a link itself.
func (f *Files) Lstat(name string) (interp.FileInfo, bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	name = f.clean(name)
	f.inputs.note(observe.Presence, name)
	if mode, ok := f.layers.mode(name, false); !ok || mode&fs.ModeSymlink != 0 {
		return interp.FileInfo{Mode: mode}, ok
	}
	return f.stat(name)
}

// Peek is Stat, or without follow Lstat, for a path that the caller is about to write. It records nothing.
func (f *Files) Peek(name string, follow bool) (interp.FileInfo, bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	mode, ok := f.layers.mode(f.clean(name), follow)
	return interp.FileInfo{Mode: mode}, ok
}

// Observe adds files, present or absent, to the inputs of the configuration.
func (f *Files) Observe(names ...string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, name := range names {
		f.inputs.noteRead(f.clean(name))
	}
}

// DependOn adds a file to those whose touch would have Ninja configure again. With
// byTime, a touch always counts; else it does only where not all inputs are known.
func (f *Files) DependOn(name string, byTime bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	name = f.clean(name)
	if _, known := f.inputs.listfiles[name]; !known {
		f.inputs.listfiles[name] = nil
	}
	if byTime {
		f.inputs.noteRead(name)
		f.inputs.note(observe.Time, name)
	}
}

// Invalidate says that the next build must configure again, whatever changes, and why.
func (f *Files) Invalidate(reason string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.inputs.void = reason
}

// Glob returns the paths that match, sorted. They begin as the pattern does, even if that is not clean.
func (f *Files) Glob(glob interp.Glob) []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	literal := glob.Pattern
	if wild := strings.IndexAny(literal, "*?["); wild >= 0 {
		literal = literal[:wild]
	}
	prefix := literal[:strings.LastIndexByte(literal, '/')+1]
	g := observe.Glob{
		Base:    f.clean(prefix),
		Parts:   strings.FieldsFunc(glob.Pattern[len(prefix):], func(r rune) bool { return r == '/' }),
		Recurse: glob.Recurse, Follow: glob.FollowSymlinks, Folders: glob.Directories,
	}
	if g.Base == "" || len(g.Parts) == 0 {
		return nil
	}
	found := g.Find(f.layers)
	f.inputs.noteGlob(g, found)
	spelled := make([]string, len(found))
	for i, name := range found {
		spelled[i] = prefix + strings.TrimPrefix(name[len(g.Base):], "/")
	}
	return spelled
}

// ModTime returns when a file was last modified.
func (f *Files) ModTime(name string) (time.Time, error) {
	_, when, err := f.noteMeasure(name, observe.Time)
	return when, err
}

// FileSize returns the length of a file.
func (f *Files) FileSize(name string) (int64, error) {
	size, _, err := f.noteMeasure(name, observe.Size)
	return size, err
}

func (f *Files) noteMeasure(name string, kind observe.Aspect) (int64, time.Time, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	name = f.clean(name)
	f.inputs.note(kind, name)
	return f.measure(name)
}

func (f *Files) measure(name string) (int64, time.Time, error) {
	at := f.layers.locate(name, true)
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
func (f *Files) ReadDir(name string) ([]interp.DirEntry, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	name = f.clean(name)
	entries, err := f.layers.List(name)
	if err != nil {
		f.inputs.note(observe.Mode, name)
		return nil, err
	}
	paths := make([]string, len(entries))
	for i, entry := range entries {
		paths[i] = join(name, entry.Name)
	}
	f.inputs.noteGlob(observe.Listing(name), paths)
	return slices.Clone(entries), nil
}

// Readlink returns the target of a symbolic link.
func (f *Files) Readlink(name string) (string, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	name = f.clean(name)
	f.inputs.note(observe.Presence, name)
	return f.layers.readlink(name)
}

// RealPath resolves symbolic links; a path that does not exist comes back as it is.
func (f *Files) RealPath(name string) string {
	f.mu.Lock()
	defer f.mu.Unlock()
	cleaned := f.clean(name)
	resolved := cleaned
	if _, ok := f.layers.mode(cleaned, true); ok {
		resolved = f.layers.RealPath(cleaned)
		name = resolved
	}
	if f.inputs.wants(observe.RealPath, cleaned) {
		f.inputs.add(observe.KnownRealPath(cleaned, resolved))
	}
	return name
}
