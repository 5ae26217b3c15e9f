package tool

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"ortbuild/internal/api/source"
	"ortbuild/internal/base/filetree"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
)

func echo(in *invocation) error {
	text := strings.Join(in.args, " ")
	if in.name == "echo" {
		text += "\n"
	}
	_, err := io.WriteString(in.stdout, text)
	return err
}

// echoColor prints without colour, since a job's output is kept and shown later.
func echoColor(in *invocation) error {
	ending := "\n"
	for _, arg := range in.args {
		switch {
		case arg == "--no-newline":
			ending = ""
		case arg == "--newline":
			ending = "\n"
		case !strings.HasPrefix(arg, "--"):
			if _, err := io.WriteString(in.stdout, arg+ending); err != nil {
				return err
			}
		}
	}
	return nil
}

func environment(in *invocation) error {
	_, err := io.WriteString(in.stdout, strings.Join(append(slices.Clone(in.env), ""), "\n"))
	return err
}

func cat(in *invocation) error {
	var problems []error
	options := true
	for _, arg := range in.args {
		var err error
		switch {
		case options && arg == "--":
			options = false
		case arg == "-" && in.stdin != nil:
			_, err = io.Copy(in.stdout, in.stdin)
		case options && strings.HasPrefix(arg, "-"):
			err = fmt.Errorf("unknown option %s", arg)
		default:
			err = pour(in.stdout, in.path(arg))
		}
		problems = append(problems, err)
	}
	return errors.Join(problems...)
}

func pour(output io.Writer, name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(output, file)
	return err
}

func checksum(in *invocation) error {
	algorithm := strings.ToUpper(strings.TrimSuffix(in.name, "sum"))
	var problems []error
	for _, name := range in.args {
		hasher := source.NewHasher(algorithm)
		err := pour(hasher, in.path(name))
		if err == nil {
			_, err = fmt.Fprintf(in.stdout, "%x  %s\n", hasher.Sum(nil), name)
		}
		problems = append(problems, err)
	}
	return errors.Join(problems...)
}

func compareFiles(in *invocation) error {
	args := in.args
	ignoreEOL := len(args) == 3 && args[0] == "--ignore-eol"
	if ignoreEOL {
		args = args[1:]
	}
	if len(args) != 2 {
		fmt.Fprintln(in.stderr, "usage: cmake -E compare_files [--ignore-eol] FILE FILE")
		return exitStatus(2)
	}
	first, second := in.path(args[0]), in.path(args[1])
	if filetree.SameContent(first, second) || ignoreEOL && sameLines(first, second) {
		return nil
	}
	return exitStatus(1)
}

func sameLines(first, second string) bool {
	a, errA := os.ReadFile(first)
	b, errB := os.ReadFile(second)
	sameLine := func(x, y string) bool { return strings.TrimRight(x, "\r\n") == strings.TrimRight(y, "\r\n") }
	return errA == nil && errB == nil &&
		slices.EqualFunc(slices.Collect(strings.Lines(string(a))), slices.Collect(strings.Lines(string(b))), sameLine)
}

func capabilities(in *invocation) error {
	version := map[string]any{"string": interp.Version, "suffix": "", "isDirty": false}
	for i, part := range strings.Split(interp.Version, ".") {
		version[[]string{"major", "minor", "patch"}[i]], _ = strconv.Atoi(part)
	}
	var requests, generators []any
	for _, kind := range model.APIKinds() {
		requests = append(requests, map[string]any{"kind": kind.Name, "version": []any{map[string]int{"major": kind.Major, "minor": kind.Minor}}})
	}
	for _, name := range []string{"Ninja", "Ninja Multi-Config", "Unix Makefiles"} {
		generators = append(generators, map[string]any{"name": name, "extraGenerators": []any{}, "platformSupport": false, "toolsetSupport": false})
	}
	return json.NewEncoder(in.stdout).Encode(map[string]any{
		"version": version, "serverMode": false, "debugger": false, "tls": true,
		"fileApi": map[string]any{"requests": requests}, "generators": generators,
	})
}
