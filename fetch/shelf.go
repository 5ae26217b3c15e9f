package fetch

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/filetree"
	"ortbuild/internal/store"
)

// format is part of every key, so that entries of another version are never read.
const format = "sources 1"

// The kinds of entry. Each is a folder whose members the store collects one by one.
const (
	files    = "files"    // downloads, named by their SHA-256
	trees    = "trees"    // KEY/src and KEY/label.json
	names    = "names"    // what a hash, a URL or a ref stands for
	partial  = "partial"  // downloads to resume
	rejected = "rejected" // downloads with the wrong hash
	scratch  = "scratch"  // entries being made
	locks    = "locks"
)

// shelf is the layout of the sources folder. Where the store cannot be written,
// what it holds is still used, and new entries go into a spare folder.
type shelf struct {
	dir      string
	writable func() string // dir, or the spare folder
}

func newShelf(storeDir string, spare func() (string, error)) shelf {
	dir := filepath.Join(storeDir, "sources")
	return shelf{dir, sync.OnceValue(func() string {
		// Another user's run may have made some of the folders.
		closed := func(kind string) bool { return !filetree.CanWriteIn(filepath.Join(dir, kind)) }
		if spare == nil || !slices.ContainsFunc([]string{scratch, locks, files, trees, names, partial}, closed) {
			return dir
		}
		if other, err := spare(); err == nil {
			return filepath.Join(other, "sources")
		}
		return dir // where the first write says what is wrong
	})}
}

func key(parts ...string) string { return digest.Strings(append(parts, format)...).String()[:32] }

// path returns where an entry is written.
func (s shelf) path(kind, name string) string { return filepath.Join(s.writable(), kind, name) }

// find returns where an entry is read.
func (s shelf) find(kind, name string) string {
	if s.writable() != s.dir {
		if _, err := os.Lstat(s.path(kind, name)); err == nil {
			return s.path(kind, name)
		}
	}
	return filepath.Join(s.dir, kind, name)
}

// lock waits until no other process or goroutine works on key.
func (s shelf) lock(ctx context.Context, key string) (unlock func(), err error) {
	if err := os.MkdirAll(s.path(locks, ""), 0o777); err != nil {
		return nil, err
	}
	file := flock.New(s.path(locks, key+".lock"), flock.SetPermissions(0o666))
	if _, err := file.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return nil, err
	}
	return func() { _ = file.Unlock() }, nil
}

// workspace returns a new folder for the holder of key's lock, and clears away
// those of killed runs. The name is new because their children may still be writing.
func (s shelf) workspace(key string) (string, error) {
	dir := s.path(scratch, "")
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if suffix, ok := strings.CutPrefix(entry.Name(), key+"-"); ok && strings.Trim(suffix, "0123456789") == "" {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
	return os.MkdirTemp(dir, key+"-")
}

// place moves a finished file or folder into the store.
func (s shelf) place(from, kind, name string) (string, error) {
	return s.path(kind, name), moveInto(from, s.path(kind, name))
}

func moveInto(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	return filetree.Rename(from, to)
}

func (s shelf) recall(key string, meaning any) bool {
	data, err := os.ReadFile(s.find(names, key))
	store.Touch(s.find(names, key))
	return err == nil && json.Unmarshal(data, meaning) == nil
}

func (s shelf) remember(key string, meaning any) error {
	data, err := json.Marshal(meaning)
	if err != nil {
		return err
	}
	return filetree.Replace(s.path(names, key), data)
}

// label is what is known of a stored tree.
type label struct {
	Tree
	Shape string `json:"shape"`
}

// located returns tree with the name and the folder that it has in the store.
func (s shelf) located(tree Tree, id string) Tree {
	tree.ID, tree.Dir = id, filepath.ToSlash(filepath.Join(s.find(trees, id), "src"))
	return tree
}

func (s shelf) readLabel(id string) (found label, ok bool) {
	data, err := os.ReadFile(filepath.Join(s.find(trees, id), "label.json"))
	ok = err == nil && json.Unmarshal(data, &found) == nil
	found.Tree = s.located(found.Tree, id)
	return found, ok
}

func (s shelf) findTree(id string) (Tree, bool) {
	found, ok := s.readLabel(id)
	if _, err := os.Stat(found.Dir); !ok || err != nil {
		return Tree{}, false
	}
	store.Touch(s.find(trees, id))
	return found.Tree, true
}

// ensureTree returns a stored tree, after having fill make it if need be. fill
// gets an empty folder, and returns a tree whose Dir is that folder or one in it.
func (s shelf) ensureTree(ctx context.Context, id string, fill func(dir string) (Tree, error)) (Tree, error) {
	if tree, ok := s.findTree(id); ok {
		return tree, nil
	}
	unlock, err := s.lock(ctx, id)
	if err != nil {
		return Tree{}, err
	}
	defer unlock()
	if tree, ok := s.findTree(id); ok {
		return tree, nil
	}
	work, err := s.workspace(id)
	if err != nil {
		return Tree{}, err
	}
	defer os.RemoveAll(work)
	content, entry := filepath.Join(work, "content"), filepath.Join(work, "entry")
	if err := os.Mkdir(content, 0o777); err != nil {
		return Tree{}, err
	}
	made, err := fill(content)
	if err != nil {
		return Tree{}, err
	}
	if err := seal(made, entry); err != nil {
		return Tree{}, err
	}
	_ = filetree.Rename(s.path(trees, id), filepath.Join(work, "damaged"))
	if _, err := s.place(entry, trees, id); err != nil {
		return Tree{}, err
	}
	return s.located(made, id), nil
}

// seal makes entry from a finished tree and its label.
func seal(made Tree, entry string) error {
	shape, err := filetree.Shape(made.Dir)
	if err != nil {
		return err
	}
	data, err := json.Marshal(label{made, shape.String()})
	if err != nil {
		return err
	}
	if err := moveInto(made.Dir, filepath.Join(entry, "src")); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(entry, "label.json"), data, 0o666)
}

// Verify checks every stored file and tree, and removes and lists those that
// were changed. They are fetched again when next needed.
func (f *Fetcher) Verify(ctx context.Context) (checked int, damaged []string, err error) {
	for _, kind := range []string{files, trees} {
		entries, _ := os.ReadDir(f.shelf.path(kind, ""))
		for _, entry := range entries {
			if err := ctx.Err(); err != nil {
				return checked, damaged, err
			}
			if !isOwn(kind, entry) {
				continue
			}
			checked++
			if f.shelf.intact(kind, entry.Name()) {
				continue
			}
			path := f.shelf.path(kind, entry.Name())
			damaged = append(damaged, path)
			_ = os.Remove(filepath.Join(path, "label.json")) // first, so that no part of a tree passes for the whole
			if err := os.RemoveAll(path); err != nil {
				return checked, damaged, err
			}
		}
	}
	return checked, damaged, nil
}

// isOwn reports whether an entry of the files or the trees has a name and a type that a shelf gives.
func isOwn(kind string, entry os.DirEntry) bool {
	name := entry.Name()
	if strings.Trim(name, "0123456789abcdef") != "" {
		return false
	}
	return kind == files && len(name) == 64 && entry.Type().IsRegular() || kind == trees && len(name) == len(key()) && entry.IsDir()
}

func (s shelf) intact(kind, name string) bool {
	if kind == files {
		sum, _, err := digest.File(s.find(files, name))
		return err == nil && sum.String() == name
	}
	found, ok := s.readLabel(name)
	if !ok {
		return false
	}
	shape, err := filetree.Shape(found.Dir)
	return err == nil && shape.String() == found.Shape
}
