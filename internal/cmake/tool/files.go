package tool

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ortbuild/internal/base/filetree"
)

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

func makeDirectory(in *invocation) error {
	return in.each(in.args, func(name string) error { return os.MkdirAll(name, 0o777) })
}

func touch(in *invocation) error {
	return in.each(in.args, func(name string) error {
		now := time.Now()
		err := os.Chtimes(name, now, now)
		switch {
		case !errors.Is(err, fs.ErrNotExist):
			return err
		case in.name == "touch_nocreate":
			return nil
		}
		file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE, 0o666)
		if err != nil {
			return err
		}
		return file.Close()
	})
}

// appendLine adds a line to a file, which it makes if need be.
func appendLine(in *invocation) error {
	file, err := os.OpenFile(in.path(in.args[0]), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(in.args[1] + "\n")
	return errors.Join(err, file.Close())
}

// remove fails only on a file that exists and stays; it passes over folders.
func remove(in *invocation) error {
	isForce := func(arg string) bool { return arg == "-f" || arg == `\-f` }
	err := in.each(slices.DeleteFunc(slices.Clone(in.args), isForce), func(name string) error {
		if info, err := os.Lstat(name); err != nil || info.IsDir() {
			return nil
		}
		return os.Remove(name)
	})
	if slices.ContainsFunc(in.args, isForce) {
		return nil
	}
	return err
}

// removeAll removes what name means to the system; of a link, only the link.
func removeAll(name string) error {
	folder, last := filepath.Split(strings.TrimRight(filepath.ToSlash(name), "/"))
	if last == "" {
		return fmt.Errorf("%s is not removed: it is the root", name)
	}
	folder, err := filepath.EvalSymlinks(folder)
	if err != nil {
		return err
	}
	return os.RemoveAll(filepath.Join(folder, last))
}

func removeDirectory(in *invocation) error {
	return in.each(in.args, func(name string) error {
		if !isFolder(name) {
			return nil
		}
		return removeAll(name)
	})
}

func rm(in *invocation) error {
	var names []string
	options, force, recurse := true, false, false
	for _, arg := range in.args {
		switch {
		case options && arg == "--":
			options = false
		case options && strings.HasPrefix(arg, "-"):
			if arg == "-" || strings.Trim(arg[1:], "rRf") != "" {
				return fmt.Errorf("unknown option %s", arg)
			}
			force, recurse = force || strings.Contains(arg, "f"), recurse || strings.ContainsAny(arg, "rR")
		case arg != "":
			names = append(names, arg)
		}
	}
	if len(names) == 0 {
		return errors.New("no file or folder was given")
	}
	return in.each(names, func(name string) error {
		info, err := os.Lstat(name)
		switch {
		case err != nil && force:
			return nil
		case err != nil:
			return fmt.Errorf("%s does not exist; -f would allow that", name)
		case info.IsDir() && !recurse:
			return fmt.Errorf("%s is a folder; -r would remove it", name)
		}
		return removeAll(name)
	})
}

func rename(in *invocation) error { return filetree.Rename(in.path(in.args[0]), in.path(in.args[1])) }

func createLink(in *invocation) error {
	name := in.path(in.args[1])
	if in.name == "create_symlink" {
		return symlink(in.args[0], name)
	}
	return replaceWith(name, func(temporary string) error { return os.Link(in.path(in.args[0]), temporary) })
}

func symlink(target, name string) error {
	if info, err := os.Lstat(name); err == nil && info.IsDir() {
		return fmt.Errorf("cannot make the link %s: a folder has that name", name)
	}
	return replaceWith(name, func(temporary string) error { return os.Symlink(target, temporary) })
}

// linkVersions makes each name a link to the one before it.
func linkVersions(in *invocation) error {
	for i := 1; i < len(in.args); i++ {
		if in.args[i] != in.args[i-1] {
			if err := symlink(filepath.Base(in.args[i-1]), in.path(in.args[i])); err != nil {
				return err
			}
		}
	}
	return nil
}
