package files

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/cmake/interp"
)

func write(call *interp.Call, args []string) error {
	return writeText(call, inSource(call, args[0]), strings.Join(args[1:], ""), call.Args[0] == "APPEND")
}

func writeText(call *interp.Call, name, text string, appending bool) error {
	if err := checkWritable(call, name); err != nil {
		return err
	}
	if appending {
		return report(call, "", call.Host.AppendFile(name, []byte(text)), "write "+name)
	}
	return report(call, "", call.Host.WriteFile(name, []byte(text), 0), "write "+name)
}

func writeFileCommand(call *interp.Call) error {
	if len(call.Args) < 2 {
		return failure(call, "needs a file and a message")
	}
	words := slices.DeleteFunc(slices.Clone(call.Args[1:]), func(word string) bool { return word == "APPEND" })
	return writeText(call, inWorkDir(call, call.Args[0]), strings.Join(words, "")+"\n", len(words) < len(call.Args)-1)
}

func touch(call *interp.Call, args []string) error {
	for _, arg := range args {
		name := inSource(call, arg)
		err := checkWritable(call, name)
		if err != nil {
			return err
		}
		switch _, exists := call.Host.Stat(name); {
		case exists:
			err = call.Host.SetModTime(name, call.Host.Now())
		case call.Args[0] == "TOUCH_NOCREATE":
		case !isFolder(call, path.Dir(name)):
			err = fs.ErrNotExist
		default:
			err = call.Host.WriteFile(name, nil, 0)
		}
		if err != nil {
			return failure(call, "cannot touch %s: %w", name, cause(err))
		}
	}
	return nil
}

func makeDirectory(call *interp.Call, args []string) error {
	variable := ""
	if at := slices.Index(args, "RESULT"); at >= 0 {
		options, err := parseLoosely(call, interp.Keywords{Single: "RESULT"}, args[at:])
		if err != nil {
			return err
		}
		args, variable = args[:at], options.Value("RESULT")
	}
	for _, name := range args {
		if err := checkWritable(call, inSource(call, name)); err != nil {
			return err
		}
		if err := call.Host.MkdirAll(inSource(call, name)); err != nil {
			return report(call, variable, err, "make the folder "+name)
		}
	}
	return report(call, variable, nil, "")
}

func makeDirectoryCommand(call *interp.Call) error {
	if len(call.Args) != 1 {
		return failure(call, "takes one folder")
	}
	return report(call, "", call.Host.MkdirAll(inWorkDir(call, call.Args[0])), "make the folder "+call.Args[0])
}

func remove(call *interp.Call, args []string) error {
	for _, arg := range args {
		if arg == "" {
			call.AuthorWarnf("file(%s) ignores an empty file name", call.Args[0])
			continue
		}
		name := inSource(call, arg)
		if info, exists := call.Host.Lstat(name); !exists || !info.Mode.IsDir() || call.Args[0] == "REMOVE_RECURSE" {
			if err := call.Host.RemoveAll(name); err != nil { // CMake goes on, too
				call.Warnf("file(%s) cannot remove %s: %v", call.Args[0], name, cause(err))
			}
		}
	}
	return nil
}

func rename(call *interp.Call, args []string) error {
	options, err := parseLoosely(call, interp.Keywords{Flags: "NO_REPLACE", Single: "RESULT"}, args[2:])
	if err != nil {
		return err
	}
	from, to := inSource(call, args[0]), inSource(call, args[1])
	if _, exists := call.Host.Lstat(to); exists && options.Has("NO_REPLACE") {
		err = errors.New("NO_REPLACE")
	} else {
		err = call.Host.Rename(from, to)
	}
	return report(call, options.Value("RESULT"), err, "rename "+from+" to "+to)
}

func copyFile(call *interp.Call, args []string) error {
	options, err := parseLoosely(call, interp.Keywords{Flags: "ONLY_IF_DIFFERENT INPUT_MAY_BE_RECENT", Single: "RESULT"}, args[2:])
	if err != nil {
		return err
	}
	from, to := inSource(call, args[0]), inSource(call, args[1])
	return report(call, options.Value("RESULT"), copyOne(call, from, to), "copy "+from+" to "+to)
}

// copyOne copies a file with its permissions into a folder that exists.
func copyOne(call *interp.Call, from, to string) error {
	info, exists := call.Host.Stat(from)
	switch {
	case !exists || !isFolder(call, path.Dir(to)):
		return errNoSuchFile
	case info.Mode.IsDir() || isFolder(call, to):
		return errors.New("cannot copy a directory")
	}
	return call.Host.CopyFile(from, to, info.Mode)
}

var errNoSuchFile = errors.New("no such file or directory")

func createLink(call *interp.Call, args []string) error {
	options, err := parseLoosely(call, interp.Keywords{Flags: "COPY_ON_ERROR SYMBOLIC", Single: "RESULT"}, args[2:])
	if err != nil {
		return err
	}
	original, link := inWorkDir(call, args[0]), inWorkDir(call, args[1])
	old, replacing := call.Host.Lstat(link)
	_, hasOriginal := call.Host.Stat(original)
	switch {
	case args[0] == args[1]:
		return report(call, options.Value("RESULT"), errors.New("a file cannot be a link to itself"), "make the link "+link)
	case replacing && old.Mode.IsDir():
		err = errors.New("a folder has that name")
	case !isFolder(call, path.Dir(link)) || !hasOriginal && !options.Has("SYMBOLIC"):
		err = errNoSuchFile
	case options.Has("SYMBOLIC"):
		err = call.Host.Symlink(args[0], link)
	default:
		if err = call.Host.RemoveAll(link); err == nil {
			err = call.Host.HardLink(original, link)
		}
	}
	if err != nil && options.Has("COPY_ON_ERROR") {
		err = copyOne(call, original, link)
	}
	return report(call, options.Value("RESULT"), err, "make the link "+link)
}
