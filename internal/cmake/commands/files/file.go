package files

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"ortbuild/internal/api/source"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/cmake/commands/form"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/value"
)

func fileForms() form.Table {
	forms := form.Table{
		"READ":           form.Of(2, form.Many, "<file> <variable> [OFFSET <n>] [LIMIT <n>] [HEX]", read),
		"STRINGS":        form.Of(2, form.Many, "<file> <variable> [<option>...]", readStrings),
		"TIMESTAMP":      form.Of(2, 4, "<file> <variable> [<format>] [UTC]", timestamp),
		"SIZE":           form.Of(2, 2, "<file> <variable>", size),
		"READ_SYMLINK":   form.Of(2, 2, "<link> <variable>", readSymlink),
		"DIFFERENT":      form.Of(4, form.Many, "<variable> FILES <file> <file>", different),
		"WRITE":          form.Of(1, form.Many, "<file> <content>...", write),
		"APPEND":         form.Of(1, form.Many, "<file> <content>...", write),
		"TOUCH":          form.Of(0, form.Many, "<file>...", touch),
		"TOUCH_NOCREATE": form.Of(0, form.Many, "<file>...", touch),
		"GENERATE":       form.Of(3, form.Many, "OUTPUT <file> {INPUT <file> | CONTENT <text>} [<option>...]", generate),
		"CONFIGURE":      form.Of(3, form.Many, "OUTPUT <file> CONTENT <text> [<option>...]", configureContent).Fatal(),
		"GLOB":           form.Of(1, form.Many, "<variable> [<option>...] <pattern>...", glob),
		"GLOB_RECURSE":   form.Of(1, form.Many, "<variable> [<option>...] <pattern>...", glob),
		"MAKE_DIRECTORY": form.Of(0, form.Many, "<folder>... [RESULT <variable>]", makeDirectory),
		"REMOVE":         form.Of(0, form.Many, "<file>...", remove),
		"REMOVE_RECURSE": form.Of(0, form.Many, "<file>...", remove),
		"RENAME":         form.Of(2, form.Many, "<old> <new> [RESULT <variable>] [NO_REPLACE]", rename),
		"COPY_FILE":      form.Of(2, form.Many, "<old> <new> [RESULT <variable>] [ONLY_IF_DIFFERENT]", copyFile),
		"COPY":           form.Of(1, form.Many, "<file>... DESTINATION <folder> [<option>...]", copyFiles),
		"INSTALL":        form.Of(1, form.Many, "<file>... DESTINATION <folder> [<option>...]", copyFiles),
		"CREATE_LINK":    form.Of(2, form.Many, "<original> <link> [RESULT <variable>] [COPY_ON_ERROR] [SYMBOLIC]", createLink),
		"CHMOD":          form.Of(1, form.Many, "<file>... PERMISSIONS <permission>...", chmod).Fatal(),
		"CHMOD_RECURSE":  form.Of(1, form.Many, "<file>... PERMISSIONS <permission>...", chmod).Fatal(),
		"REAL_PATH":      form.Of(2, form.Many, "<path> <variable> [BASE_DIRECTORY <folder>] [EXPAND_TILDE]", realPath),
		"RELATIVE_PATH":  form.Of(3, 3, "<variable> <folder> <file>", relativePath),
		"TO_CMAKE_PATH":  form.Of(2, 2, "\"<path>\" <variable>", convertPath),
		"TO_NATIVE_PATH": form.Of(2, 2, "\"<path>\" <variable>", convertPath),
		"DOWNLOAD":       form.Of(1, form.Many, "<url> [<file>] [<option>...]", download).Fatal(),
		"UPLOAD":         form.Of(2, form.Many, "<file> <url> [<option>...]", upload),
		"LOCK":           form.Of(1, form.Many, "<path> [<option>...]", lock).Fatal(),
		"ARCHIVE_CREATE": form.Of(2, form.Many, "OUTPUT <archive> PATHS <path>... [<option>...]", archiveCreate).Fatal(),
		"RPATH_CHANGE":   form.Of(6, 7, "FILE <file> OLD_RPATH <old> NEW_RPATH <new>", rpathChange),
		"RPATH_SET":      form.Of(4, 4, "FILE <file> NEW_RPATH <new>", rpathSet),
		"RPATH_CHECK":    form.Of(4, 4, "FILE <file> RPATH <rpath>", rpathCheck),
		"RPATH_REMOVE":   form.Of(2, 2, "FILE <file>", rpathSet),
		"READ_ELF":       form.Of(3, form.Many, "<file> [RPATH <variable>] [RUNPATH <variable>] [CAPTURE_ERROR <variable>]", readELF),

		"ARCHIVE_EXTRACT":          form.Of(2, form.Many, "INPUT <archive> [<option>...]", archiveExtract).Fatal(),
		"GET_RUNTIME_DEPENDENCIES": form.Of(1, form.Many, "<option>...", runtimeDependencies).Fatal(),
	}
	for algorithm := range strings.FieldsSeq(source.Algorithms) {
		forms[algorithm] = form.Of(2, 2, "<file> <variable>", hashFile)
	}
	return forms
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

// parseLoosely is Keywords.Parse for a command that takes nothing else.
func parseLoosely(call *interp.Call, keywords interp.Keywords, args []string) (interp.Parsed, error) {
	parsed := keywords.Parse(args)
	if len(parsed.Rest) > 0 {
		return parsed, unknown(call, "option", parsed.Rest[0], strings.Fields(keywords.Flags+" "+keywords.Single+" "+keywords.Multi))
	}
	return parsed, nil
}

// parse is parseLoosely for a command whose single keywords need their values.
func parse(call *interp.Call, keywords interp.Keywords, args []string) (interp.Parsed, error) {
	parsed, err := parseLoosely(call, keywords, args)
	if err != nil {
		return parsed, err
	}
	return parsed, needValues(call, parsed, keywords.Single)
}

// needValues returns an error if one of the keywords, which spaces divide, was given without a value.
func needValues(call *interp.Call, parsed interp.Parsed, keywords string) error {
	for keyword := range strings.FieldsSeq(keywords) {
		if slices.ContainsFunc(parsed.Groups(keyword), func(values []string) bool { return len(values) == 0 }) {
			return failure(call, "needs a value after %s", keyword).WithHint("quote a variable that may be empty")
		}
	}
	return nil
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
	if text, standard := call.StandardFile(name); standard {
		return []byte(text), nil
	}
	data, err := call.Host.ReadFile(name)
	if err != nil {
		return nil, failure(call, "cannot read %s: %w", name, cause(err))
	}
	return data, nil
}

// checkWritable refuses a path among the sources of a project that has set CMAKE_DISABLE_SOURCE_CHANGES.
func checkWritable(call *interp.Call, name string) error {
	source, build := call.Project.SourceDir, call.Project.BinaryDir
	if !value.IsOn(call.Get("CMAKE_DISABLE_SOURCE_CHANGES")) {
		return nil
	}
	name = cmpath.Collapse(name, "")
	refused := paths.Within(name, source) && !paths.Within(name, build)
	if source == build {
		refused = value.IsOn(call.Get("CMAKE_DISABLE_IN_SOURCE_BUILD"))
	}
	if !refused {
		return nil
	}
	return call.Fatalf("%s() may not write %s, because CMAKE_DISABLE_SOURCE_CHANGES is on", call.Name, name).
		WithHint("write below the build folder, and keep that apart from the sources")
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
