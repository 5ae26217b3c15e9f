package filetree

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"ortbuild/internal/base/diag"
)

// Copy copies the folder from to the folder to, with links, modes and the times of files.
func Copy(ctx context.Context, from, to string) error {
	return copyTree(ctx, from, to, 0, func(string) error { return nil })
}

// CopyWritable is Copy that lets the owner write to every file, and returns the copy's Listing.
func CopyWritable(ctx context.Context, from, to string) (Listing, error) {
	var lock sync.Mutex
	listing := Listing{}
	err := copyTree(ctx, from, to, 0o200, func(name string) error {
		info, err := os.Lstat(filepath.Join(to, name))
		if err == nil {
			lock.Lock()
			defer lock.Unlock()
			listing[name] = StateOf(info)
		}
		return err
	})
	return listing, err
}

// copyTree adds granted to the mode of each file. It calls copied, side by side, for each file and link.
func copyTree(ctx context.Context, from, to string, granted fs.FileMode, copied func(name string) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(2 * runtime.GOMAXPROCS(0))
	err := walk(from, func(name string, info fs.FileInfo) error {
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case info.IsDir():
			return os.MkdirAll(filepath.Join(to, name), info.Mode().Perm()|0o700)
		case info.Mode().IsRegular() || info.Mode()&fs.ModeSymlink != 0:
			group.Go(func() (err error) {
				defer diag.Recover(&err)
				if err := copyEntry(filepath.Join(from, name), filepath.Join(to, name), info, granted); err != nil {
					return err
				}
				return copied(name)
			})
		}
		return nil
	})
	return cmp.Or(group.Wait(), err)
}

func copyEntry(from, to string, info fs.FileInfo, granted fs.FileMode) error {
	if !info.Mode().IsRegular() {
		text, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return os.Symlink(text, to)
	}
	if err := CopyFile(from, to, info.Mode().Perm()|granted); err != nil {
		return err
	}
	return os.Chtimes(to, time.Time{}, info.ModTime())
}

// CopyFile copies a file's content to a path where nothing is yet.
func CopyFile(from, to string, mode fs.FileMode) error {
	original, err := os.Open(from)
	if err != nil {
		return err
	}
	defer original.Close()
	defer HoldForks(mode)()
	duplicate, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(duplicate, original)
	return errors.Join(err, duplicate.Close())
}
