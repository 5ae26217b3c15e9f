package fetch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"ortbuild/internal/api/source"
	"ortbuild/internal/base/archive"
	"ortbuild/internal/base/filetree"
)

// unpacked returns the tree of a spec that has URLs. Once that is stored, it no longer needs the archive.
func (f *Fetcher) unpacked(ctx context.Context, name string, spec source.Spec) (Tree, error) {
	if len(spec.URLs) == 0 {
		return Tree{}, errNoSource
	}
	treeKey := func(sum string) string {
		return key("archive", sum, spec.FileName, strconv.FormatBool(spec.ArchiveTimes))
	}
	hasTree := func(sum string) bool {
		_, ok := f.shelf.findTree(treeKey(sum))
		return ok
	}
	sum := ""
	if local, isLocal := source.LocalPath(spec.URLs[0]); isLocal {
		if info, err := os.Stat(local); err == nil && info.IsDir() {
			return f.copied(ctx, local)
		}
		if present, actual, err := hashFile(local, spec.Hash.Algorithm); err == nil && actual == spec.Hash && hasTree(present) {
			sum = present
		}
	}
	if sum == "" {
		var err error
		if sum, err = f.obtain(ctx, name, spec, func(sum string) bool { return hasTree(sum) || f.hasFile(sum) }); err != nil {
			return Tree{}, err
		}
	}
	file := File{f.shelf.find(files, sum), sum}
	return f.shelf.ensureTree(ctx, treeKey(sum), func(dir string) (made Tree, err error) {
		made.Dir, made.SHA256 = dir, file.SHA256
		if spec.FileName != "" {
			return made, filetree.CopyFile(file.Path, filepath.Join(dir, filepath.Base(spec.FileName)), 0o666)
		}
		if made.Dir, err = archive.ExtractSource(ctx, file.Path, dir, archive.Options{Touch: !spec.ArchiveTimes}); err != nil {
			// What an address without a hash gave may have been a proxy's error page: it is nothing to fall back on.
			if spec.Hash.IsZero() && ctx.Err() == nil {
				_ = os.Remove(f.shelf.path(names, fileKey(spec)))
			}
			return made, fmt.Errorf("unpacking %s: %w", spec.Location(), err)
		}
		return made, nil
	})
}

// copied returns a local folder as it is now.
func (f *Fetcher) copied(ctx context.Context, local string) (Tree, error) {
	content, err := filetree.Content(local)
	if err != nil {
		return Tree{}, err
	}
	return f.shelf.ensureTree(ctx, key("folder", content.String()), func(dir string) (Tree, error) {
		if err := filetree.Copy(ctx, local, dir); err != nil {
			return Tree{}, err
		}
		if copied, err := filetree.Content(dir); err != nil || copied != content {
			return Tree{}, errors.Join(err, fmt.Errorf("%s changed while it was copied", local))
		}
		return Tree{Dir: dir}, nil
	})
}

// Derive returns what change makes of a copy of base. It runs at most once per
// machine for each base and recipe, so recipe must name all that its result depends on.
func (f *Fetcher) Derive(ctx context.Context, base Tree, recipe string, change func(dir string) error) (Tree, error) {
	return f.shelf.ensureTree(ctx, key("derived", base.ID, recipe), func(dir string) (Tree, error) {
		if err := filetree.Copy(ctx, base.Dir, dir); err != nil {
			return Tree{}, err
		}
		return Tree{Dir: dir, SHA256: base.SHA256, Commit: base.Commit}, change(filepath.ToSlash(dir))
	})
}

// DeriveFrom is Derive for a change that has been made already, in a copy of base at dir.
func (f *Fetcher) DeriveFrom(ctx context.Context, base Tree, recipe, dir string) (Tree, error) {
	base.Dir = dir
	return f.Derive(ctx, base, recipe, func(string) error { return nil })
}

// Derived returns what Derive has made of base with a recipe, if the store has that.
func (f *Fetcher) Derived(base Tree, recipe string) (Tree, bool) {
	return f.shelf.findTree(key("derived", base.ID, recipe))
}
