package tool

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/base/filetree"
)

// replaceWith puts at name what create makes under another name, so that
// parallel jobs that copy to one place, or run what is there, see whole files.
func replaceWith(name string, create func(temporary string) error) error {
	err := filetree.Place(name, create)
	if inner := errors.Unwrap(err); inner != nil {
		return fmt.Errorf("cannot make %s: %w", name, inner)
	}
	return err
}

func (in *invocation) copyFile(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return fmt.Errorf("cannot copy %s to %s: %w", from, to, errors.Unwrap(err))
	}
	if info.IsDir() { // as under CMake, the folder comes without its content
		return os.MkdirAll(to, 0o777)
	}
	old, err := os.Stat(to)
	switch {
	case err != nil:
	case os.SameFile(info, old) || strings.HasSuffix(in.name, "_if_different") && filetree.SameContent(from, to):
		return nil
	case !old.Mode().IsRegular():
		return overwrite(from, to)
	}
	folder, _ := filepath.Split(to)
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	return replaceWith(to, func(temporary string) error {
		if err := filetree.CopyFile(from, temporary, 0o600); err != nil {
			return err
		}
		return os.Chmod(temporary, info.Mode())
	})
}

// overwrite copies into what must not be replaced, such as a device.
func overwrite(from, to string) error {
	output, err := os.OpenFile(to, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(pour(output, from), output.Close())
}

func copyFiles(in *invocation) error {
	sources, destination := in.args[:len(in.args)-1], in.args[len(in.args)-1]
	at := slices.Index(sources, "-t")
	if at >= 0 {
		sources, destination = slices.Concat(in.args[:at], in.args[at+2:]), in.args[at+1]
	}
	intoFolder := isFolder(in.path(destination))
	if !intoFolder && (len(sources) > 1 || at >= 0) {
		return fmt.Errorf("the destination %s is not a folder", destination)
	}
	return in.each(sources, func(from string) error {
		if intoFolder || strings.HasSuffix(destination, "/") {
			return in.copyFile(from, inside(in.path(destination), filepath.Base(from)))
		}
		return in.copyFile(from, in.path(destination))
	})
}

func copyDirectories(in *invocation) error {
	last := len(in.args) - 1
	return in.each(in.args[:last], func(from string) error { return in.copyFolder(from, in.path(in.args[last]), nil) })
}

// copyFolder follows links and overwrites, unlike filetree.Copy.
// open holds the folders being read and written, which must not be entered again.
func (in *invocation) copyFolder(from, to string, open []fs.FileInfo) error {
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	if err := errors.Join(in.ctx.Err(), os.MkdirAll(to, 0o777)); err != nil {
		return err
	}
	for _, name := range []string{from, to} {
		if info, err := os.Stat(name); err == nil {
			open = append(open, info)
		}
	}
	for _, entry := range entries {
		source, target := inside(from, entry.Name()), inside(to, entry.Name())
		switch info, statErr := os.Stat(source); {
		case statErr != nil || !info.IsDir():
			err = in.copyFile(source, target)
		case !slices.ContainsFunc(open, func(other fs.FileInfo) bool { return os.SameFile(info, other) }):
			err = in.copyFolder(source, target, open)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
