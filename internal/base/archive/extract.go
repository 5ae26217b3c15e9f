package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"
)

// The default limits on one archive. Large source archives have about 10,000
// entries, and a prebuilt GPU library unpacks to about 2 GiB.
const (
	MaxBytes   = 64 << 30
	MaxEntries = 2_000_000
)

// Options adjust Extract. The zero value unpacks everything with its stored times.
type Options struct {
	// Select, when not nil, sees every entry and says whether to unpack it.
	Select func(Entry) bool
	// Touch dates the files now.
	Touch bool
	// MaxBytes and MaxEntries replace the default limits when not 0.
	MaxBytes, MaxEntries int64
}

// Extract unpacks an archive into dir, which it makes if need be, replacing
// files of the same names. An entry or a link that leaves dir is an error that
// names it. After an error, dir holds part of the archive.
func Extract(ctx context.Context, file, dir string, options Options) error {
	_, err := extract(ctx, file, dir, options)
	return err
}

// ExtractSource is Extract into an empty folder. It returns the folder that
// holds the content: the archive's one top folder if it has nothing beside it,
// else dir. No link leaves that folder.
func ExtractSource(ctx context.Context, file, dir string, options Options) (string, error) {
	links, err := extract(ctx, file, dir, options)
	if err != nil {
		return "", err
	}
	entries, err := os.ReadDir(dir)
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == ".DS_Store" })
	if err != nil || len(entries) != 1 || !entries[0].IsDir() {
		return dir, err
	}
	top := entries[0].Name()
	root, err := os.OpenRoot(filepath.Join(dir, top))
	if err != nil {
		return "", err
	}
	defer root.Close()
	return filepath.Join(dir, top), checkLinks(root, top, links)
}

type extractor struct {
	Options
	ctx            context.Context
	root           *os.Root
	bytes, entries int64
	made           map[string]bool // folders known to exist
	folders, links []Entry         // with clean names
	buffer         []byte
}

func extract(ctx context.Context, file, dir string, options Options) (links []Entry, err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	options.MaxBytes, options.MaxEntries = cmp.Or(options.MaxBytes, MaxBytes), cmp.Or(options.MaxEntries, MaxEntries)
	x := &extractor{Options: options, ctx: ctx, root: root, made: map[string]bool{".": true}, buffer: make([]byte, 1<<16)}
	if err := errors.Join(Walk(file, x.visit), checkLinks(root, ".", x.links)); err != nil {
		return nil, err
	}
	for _, folder := range x.folders {
		if err := x.date(folder); err != nil {
			return nil, err
		}
	}
	return x.links, nil
}

func (x *extractor) visit(entry Entry, content io.Reader) error {
	if err := x.ctx.Err(); err != nil {
		return err
	}
	if x.Select != nil && !x.Select(entry) {
		return nil
	}
	x.entries++
	if x.entries > x.MaxEntries {
		return fmt.Errorf("the archive has more than %s entries", humanize.Comma(x.MaxEntries))
	}
	stored := entry.Name
	entry.Name = path.Clean(stored)
	if !filepath.IsLocal(entry.Name) {
		return fmt.Errorf("entry %q leaves the folder", stored)
	}
	if err := x.write(entry, content); err != nil {
		return fmt.Errorf("entry %q: %w", stored, err)
	}
	return nil
}

func (x *extractor) write(entry Entry, content io.Reader) error {
	if parent := path.Dir(entry.Name); !x.made[parent] {
		if err := x.root.MkdirAll(parent, 0o777); err != nil {
			return err
		}
		x.made[parent] = true
	}
	switch {
	case entry.Mode.IsDir():
		x.folders, x.made[entry.Name] = append(x.folders, entry), true
		return x.root.MkdirAll(entry.Name, entry.Mode.Perm()|0o700)
	case entry.HardLink:
		if !filepath.IsLocal(entry.Link) {
			return fmt.Errorf("its link to %q leaves the folder", entry.Link)
		}
		// A hard link to a symbolic link is one more symbolic link, read from its own place.
		x.links = append(x.links, entry)
		return x.replacing(entry.Name, func() error { return x.root.Link(entry.Link, entry.Name) })
	case entry.Mode&fs.ModeSymlink != 0:
		if path.IsAbs(entry.Link) || filepath.IsAbs(entry.Link) || !filepath.IsLocal(path.Join(path.Dir(entry.Name), entry.Link)) {
			return fmt.Errorf("its link to %q leaves the folder", entry.Link)
		}
		x.links = append(x.links, entry)
		return x.replacing(entry.Name, func() error { return x.root.Symlink(entry.Link, entry.Name) })
	case !entry.Mode.IsRegular():
		return errors.New("it is a device, a pipe or a socket")
	}
	return x.replacing(entry.Name, func() error { return x.writeFile(entry, content) })
}

// replacing runs create, and again after removing what stood in its way.
func (x *extractor) replacing(name string, create func() error) error {
	if err := create(); !errors.Is(err, fs.ErrExist) {
		return err
	}
	if err := x.root.Remove(name); err != nil {
		return err
	}
	return create()
}

func (x *extractor) writeFile(entry Entry, content io.Reader) error {
	mode := cmp.Or(entry.Mode.Perm(), 0o666) | 0o400
	file, err := x.root.OpenFile(entry.Name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	// Hiding the file's ReadFrom makes the copy use the shared buffer.
	size, err := io.CopyBuffer(struct{ io.Writer }{file}, io.LimitReader(content, x.MaxBytes-x.bytes+1), x.buffer)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	x.bytes += size
	if x.bytes > x.MaxBytes {
		return fmt.Errorf("the archive unpacks to more than %s", humanize.IBytes(uint64(x.MaxBytes)))
	}
	return x.date(entry)
}

func (x *extractor) date(entry Entry) error {
	if x.Touch {
		return nil
	}
	return x.root.Chtimes(entry.Name, time.Time{}, entry.ModTime)
}

// checkLinks removes and reports the links that lead out of root, which is the
// folder top of the archive. Only the finished tree can tell: one link can
// change where another leads.
func checkLinks(root *os.Root, top string, links []Entry) error {
	var problems []error
	for _, link := range links {
		name, err := filepath.Rel(top, link.Name)
		if err != nil || !filepath.IsLocal(name) {
			continue
		}
		_, err = root.Stat(name)
		if err == nil || errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ELOOP) || errors.Is(err, syscall.ENOTDIR) {
			continue
		}
		problems = append(problems, fmt.Errorf("entry %q: its link to %q leaves the folder", link.Name, link.Link), root.Remove(name))
	}
	return errors.Join(problems...)
}
