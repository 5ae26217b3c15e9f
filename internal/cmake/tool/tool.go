// Package tool is cmake -E: the portable commands that build rules and scripts
// run. They work on the real disk and keep no state, so any number may run at
// once in one process.
package tool

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/paths"
)

// invocation is one run of a command.
type invocation struct {
	ctx            context.Context
	name           string
	args           []string
	dir            string
	env            []string
	stdin          io.Reader
	stdout, stderr io.Writer
}

type command struct {
	usage       string
	least, most int // arguments; most is many for no limit
	run         func(*invocation) error
}

const many = -1

// exitStatus is the error of a command that has said all it has to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func commands() map[string]command {
	all := map[string]command{
		"capabilities":      {"", 0, 0, capabilities},
		"cat":               {"[--] FILE...", 1, many, cat},
		"chdir":             {"DIR COMMAND [ARG...]", 2, many, chdir},
		"compare_files":     {"[--ignore-eol] FILE FILE", 2, 3, compareFiles},
		"copy":              {"FILE... DESTINATION | -t DIR FILE...", 2, many, copyFiles},
		"copy_if_different": {"FILE... DESTINATION", 2, many, copyFiles},
		"copy_directory":    {"DIR... DESTINATION", 2, many, copyDirectories},
		"create_hardlink":   {"OLD NEW", 2, 2, createLink},
		"create_symlink":    {"OLD NEW", 2, 2, createLink},
		"echo":              {"[TEXT...]", 0, many, echo},
		"echo_append":       {"[TEXT...]", 0, many, echo},
		"env":               {"[--unset=NAME] [NAME=VALUE] [--modify NAME=OP:VALUE]... [--] COMMAND [ARG...]", 1, many, env},
		"environment":       {"", 0, many, environment},
		"false":             {"", 0, many, func(*invocation) error { return exitStatus(1) }},
		"make_directory":    {"DIR...", 1, many, makeDirectory},
		"remove":            {"[-f] FILE...", 1, many, remove},
		"remove_directory":  {"DIR...", 1, many, removeDirectory},
		"rename":            {"OLD NEW", 2, 2, rename},
		"rm":                {"[-rRf] [--] PATH...", 1, many, rm},
		"sleep":             {"SECONDS...", 1, many, sleep},
		"tar":               {"{c|x|t}[vf][zjJ] ARCHIVE [OPTION...] [--] [PATH...]", 2, many, tar},
		"time":              {"COMMAND [ARG...]", 1, many, timeCommand},
		"touch":             {"FILE...", 1, many, touch},
		"touch_nocreate":    {"FILE...", 1, many, touch},
		"true":              {"", 0, many, func(*invocation) error { return nil }},

		"copy_directory_if_different": {"DIR... DESTINATION", 2, many, copyDirectories},
		"cmake_echo_color":            {"[--COLOUR] [--no-newline] [TEXT...]", 0, many, echoColor},
		"cmake_symlink_library":       {"FILE SONAME NAME", 3, 3, linkVersions},
		"cmake_symlink_executable":    {"FILE NAME", 2, 2, linkVersions},
		"__create_def":                {"OUTPUT LIST", 2, 2, createDefinitions},
		"__append":                    {"FILE LINE", 2, 2, appendLine},
		"__lint":                      {"--source=FILE --stamp=FILE [--CHECKER=COMMAND]... -- COMPILER [ARG...]", 4, many, lint},
		"__unused_libraries":          {"COMMAND [ARG...] FILE", 2, many, reportUnusedLibraries},
	}
	for _, algorithm := range []string{"md5", "sha1", "sha224", "sha256", "sha384", "sha512"} {
		all[algorithm+"sum"] = command{"FILE...", 1, many, checksum}
	}
	return all
}

// Run runs the command that follows -E and returns its exit status. Relative
// paths start at dir; "" is this process's folder. env is the whole environment.
func Run(ctx context.Context, args []string, dir string, env []string, stdin io.Reader, stdout, stderr io.Writer) int {
	all := commands()
	names := slices.Sorted(maps.Keys(all))
	if len(args) == 0 || all[args[0]].run == nil {
		if len(args) > 0 {
			fmt.Fprintf(stderr, "error: cmake -E has no command %q\n", args[0])
			if near := diag.Nearest(args[0], names); near != "" {
				fmt.Fprintf(stderr, "  hint: did you mean %s?\n", near)
				return 1
			}
		}
		fmt.Fprintln(stderr, "usage: cmake -E COMMAND [ARG...]")
		for _, name := range names {
			fmt.Fprintln(stderr, strings.TrimRight("  "+name+" "+all[name].usage, " "))
		}
		return 1
	}
	chosen := all[args[0]]
	if count := len(args) - 1; count < chosen.least || chosen.most != many && count > chosen.most {
		fmt.Fprintf(stderr, "usage: cmake -E %s %s\n", args[0], chosen.usage)
		return 1
	}
	dir, err := filepath.Abs(dir)
	if err == nil {
		err = chosen.run(&invocation{ctx, args[0], args[1:], dir, env, stdin, stdout, stderr})
	}
	if status, ok := errors.AsType[exitStatus](err); ok || err == nil {
		return int(status)
	}
	for line := range strings.Lines(err.Error() + "\n") {
		fmt.Fprintf(stderr, "error: cmake -E %s: %s", args[0], line)
	}
	return 1
}

// path completes a name as the system would. "" stays, so that it never means the working folder.
func (in *invocation) path(name string) string {
	if name == "" || paths.IsAbs(name) {
		return name
	}
	return inside(in.dir, name)
}

// inside is filepath.Join without its cleaning, which is wrong for ".." after a symbolic link.
func inside(dir, name string) string {
	return strings.TrimSuffix(dir, "/") + string(filepath.Separator) + name
}

// each does work for every name, whatever fails, and returns all the errors.
func (in *invocation) each(names []string, work func(path string) error) error {
	var problems []error
	for _, name := range names {
		if err := in.ctx.Err(); err != nil {
			return err
		}
		problems = append(problems, work(in.path(name)))
	}
	return errors.Join(problems...)
}
