package files

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/diag"
	"ortbuild/internal/source"
)

// form is one subcommand of file().
type form struct {
	// usage shows its arguments; least and most count them, and most is many for no limit.
	usage       string
	least, most int
	run         func(call *interp.Call, args []string) error
}

const many = -1

func fileForms() map[string]form {
	forms := map[string]form{
		"READ":           {"<file> <variable> [OFFSET <n>] [LIMIT <n>] [HEX]", 2, many, read},
		"STRINGS":        {"<file> <variable> [<option>...]", 2, many, readStrings},
		"TIMESTAMP":      {"<file> <variable> [<format>] [UTC]", 2, 4, timestamp},
		"SIZE":           {"<file> <variable>", 2, 2, size},
		"READ_SYMLINK":   {"<link> <variable>", 2, 2, readSymlink},
		"DIFFERENT":      {"<variable> FILES <file> <file>", 4, 4, different},
		"WRITE":          {"<file> <content>...", 1, many, write},
		"APPEND":         {"<file> <content>...", 1, many, write},
		"TOUCH":          {"<file>...", 0, many, touch},
		"TOUCH_NOCREATE": {"<file>...", 0, many, touch},
		"GENERATE":       {"OUTPUT <file> {INPUT <file> | CONTENT <text>} [<option>...]", 3, many, generate},
		"CONFIGURE":      {"OUTPUT <file> CONTENT <text> [<option>...]", 3, many, configureContent},
		"GLOB":           {"<variable> [<option>...] <pattern>...", 1, many, glob},
		"GLOB_RECURSE":   {"<variable> [<option>...] <pattern>...", 1, many, glob},
		"MAKE_DIRECTORY": {"<folder>... [RESULT <variable>]", 0, many, makeDirectory},
		"REMOVE":         {"<file>...", 0, many, remove},
		"REMOVE_RECURSE": {"<file>...", 0, many, remove},
		"RENAME":         {"<old> <new> [RESULT <variable>] [NO_REPLACE]", 2, many, rename},
		"COPY_FILE":      {"<old> <new> [RESULT <variable>] [ONLY_IF_DIFFERENT]", 2, many, copyFile},
		"COPY":           {"<file>... DESTINATION <folder> [<option>...]", 1, many, copyFiles},
		"INSTALL":        {"<file>... DESTINATION <folder> [<option>...]", 1, many, copyFiles},
		"CREATE_LINK":    {"<original> <link> [RESULT <variable>] [COPY_ON_ERROR] [SYMBOLIC]", 2, many, createLink},
		"CHMOD":          {"<file>... PERMISSIONS <permission>...", 1, many, chmod},
		"CHMOD_RECURSE":  {"<file>... PERMISSIONS <permission>...", 1, many, chmod},
		"REAL_PATH":      {"<path> <variable> [BASE_DIRECTORY <folder>] [EXPAND_TILDE]", 2, many, realPath},
		"RELATIVE_PATH":  {"<variable> <folder> <file>", 3, 3, relativePath},
		"TO_CMAKE_PATH":  {"\"<path>\" <variable>", 2, 2, convertPath},
		"TO_NATIVE_PATH": {"\"<path>\" <variable>", 2, 2, convertPath},
		"DOWNLOAD":       {"<url> [<file>] [<option>...]", 1, many, download},
		"UPLOAD":         {"<file> <url> [<option>...]", 2, many, upload},
		"LOCK":           {"<path> [<option>...]", 1, many, lock},
		"ARCHIVE_CREATE": {"OUTPUT <archive> PATHS <path>... [<option>...]", 2, many, archiveCreate},
		"RPATH_CHANGE":   {"FILE <file> OLD_RPATH <old> NEW_RPATH <new>", 6, 7, rpathChange},
		"RPATH_SET":      {"FILE <file> NEW_RPATH <new>", 4, 4, rpathSet},
		"RPATH_CHECK":    {"FILE <file> RPATH <rpath>", 4, 4, rpathCheck},
		"RPATH_REMOVE":   {"FILE <file>", 2, 2, rpathSet},
		"READ_ELF":       {"<file> [RPATH <variable>] [RUNPATH <variable>] [CAPTURE_ERROR <variable>]", 3, many, readELF},

		"ARCHIVE_EXTRACT":          {"INPUT <archive> [<option>...]", 2, many, archiveExtract},
		"GET_RUNTIME_DEPENDENCIES": {"<option>...", 1, many, runtimeDependencies},
	}
	for algorithm := range strings.FieldsSeq(source.Algorithms) {
		forms[algorithm] = form{"<file> <variable>", 2, 2, hashFile}
	}
	return forms
}

// dispatcher returns the command whose first argument selects a form.
func dispatcher(forms map[string]form) interp.Command {
	return func(call *interp.Call) error {
		if len(call.Args) == 0 {
			return call.Errorf("%s() needs a subcommand", call.Name)
		}
		name, args := call.Args[0], call.Args[1:]
		chosen, known := forms[name]
		if !known {
			return unknown(call, "subcommand", name, slices.Collect(maps.Keys(forms)))
		}
		if len(args) < chosen.least || chosen.most != many && len(args) > chosen.most {
			return failure(call, "was given %d arguments", len(args)).
				WithHint("write %s(%s %s); quote an argument that may be empty or a list", call.Name, name, chosen.usage)
		}
		return chosen.run(call, args)
	}
}

// failure returns an error whose sentence starts with the command and its subcommand.
func failure(call *interp.Call, format string, args ...any) *diag.Diagnostic {
	subcommand := ""
	if call.Name == "file" || call.Name == "cmake_path" {
		subcommand = call.Args[0]
	}
	return call.Errorf("%s(%s) %w", call.Name, subcommand, fmt.Errorf(format, args...))
}

// unknown returns the error for a word that is none of the known ones.
func unknown(call *interp.Call, what, word string, known []string) error {
	problem := call.Errorf("%s() has no %s \"%s\"", call.Name, what, word)
	if near := diag.Nearest(word, known); near != "" {
		return problem.WithHint("did you mean %s?", near)
	}
	return problem
}

// parse is Keywords.Parse for a command that takes nothing else, and whose single keywords need their values.
func parse(call *interp.Call, keywords interp.Keywords, args []string) (interp.Parsed, error) {
	parsed := keywords.Parse(args)
	if len(parsed.Rest) > 0 {
		return parsed, unknown(call, "option", parsed.Rest[0], strings.Fields(keywords.Flags+" "+keywords.Single+" "+keywords.Multi))
	}
	for keyword := range strings.FieldsSeq(keywords.Single) {
		if parsed.Has(keyword) && len(parsed.Values(keyword)) == 0 {
			return parsed, failure(call, "needs a value after %s", keyword)
		}
	}
	return parsed, nil
}

// number returns the value of a keyword that takes a count, or otherwise if it is not given.
func number(call *interp.Call, parsed interp.Parsed, keyword string, otherwise int) (int, error) {
	if !parsed.Has(keyword) {
		return otherwise, nil
	}
	n, err := strconv.Atoi(strings.TrimSpace(parsed.Value(keyword)))
	if err != nil || n < 0 {
		return 0, failure(call, "needs a number that is not negative after %s, not \"%s\"", keyword, parsed.Value(keyword))
	}
	return n, nil
}

// inSource completes a relative path with the current source folder. Unlike
// SourcePath it leaves ".." to the Host, which heeds symbolic links.
func inSource(call *interp.Call, name string) string { return under(call.Dir().SourceDir, name) }

// inWorkDir completes a relative path as the system would.
func inWorkDir(call *interp.Call, name string) string { return under(call.Host.WorkDir(), name) }

func under(dir, name string) string {
	if cmpath.IsFull(name) {
		return cmpath.Generic(name)
	}
	return strings.TrimSuffix(dir, "/") + "/" + cmpath.Generic(name)
}

func isFolder(call *interp.Call, name string) bool {
	info, ok := call.Host.Stat(name)
	return ok && info.Mode.IsDir()
}

// cause returns an error without the path that the caller's message already gives.
func cause(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	if failed, ok := errors.AsType[*os.LinkError](err); ok {
		return failed.Err
	}
	return err
}

// readAll returns a file's content, or an error for the user.
func readAll(call *interp.Call, name string) ([]byte, error) {
	data, err := call.Host.ReadFile(name)
	if err != nil {
		return nil, failure(call, "cannot read %s: %w", name, cause(err))
	}
	return data, nil
}

// report ends a command that has a RESULT option: the variable, if one was named, takes the place of an error.
func report(call *interp.Call, variable string, err error, action string) error {
	switch {
	case variable != "" && err == nil:
		call.Set(variable, "0")
	case variable != "":
		text := cause(err).Error()
		call.Set(variable, strings.ToUpper(text[:1])+text[1:])
	case err != nil:
		return failure(call, "cannot %s: %w", action, cause(err))
	}
	return nil
}
