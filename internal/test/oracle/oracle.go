// Package oracle lets tests configure a project with CMake 3.31 and with
// ortbuild and compare what the two would do: the commands of every target, the
// cache, the headers that configuring wrote, and the tests, install rules and
// export files. docs/conformance.md says what counts as equal.
//
// CMake is the program that the environment variable CMAKE names, or else the
// one on PATH. It and Ninja are needed only by tests that use this package.
package oracle

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ortbuild/internal/test/testenv"
)

// fixedClock gives string(TIMESTAMP) one value under both tools.
const fixedClock = "SOURCE_DATE_EPOCH=1700000000"

// Tools is the two programs to compare.
type Tools struct{ CMake, Ortbuild string }

// Find builds ortbuild and locates CMake 3.31. Without that or Ninja the test skips, or fails under CI=true.
func Find(t testing.TB) Tools {
	t.Helper()
	testenv.Need(t, "ninja")
	// A missing program has no path and then no banner.
	cmake, _ := exec.LookPath(cmp.Or(os.Getenv("CMAKE"), "cmake"))
	banner, _ := exec.Command(cmake, "--version").Output()
	if !bytes.HasPrefix(banner, []byte("cmake version 3.31.")) || !bytes.Contains(banner, []byte("Kitware")) {
		testenv.Missing(t, "CMake 3.31, on PATH or named by CMAKE")
	}
	return Tools{CMake: cmake, Ortbuild: testenv.Binary(t)}
}

// Facts maps a subject, such as "compile /src/a.c", to what a tool does about it.
type Facts map[string][]string

func (f Facts) add(subject string, words ...string) {
	f[subject] = append(f[subject], strings.Join(words, " "))
	slices.Sort(f[subject])
}

// Result is the outcome of a comparison.
type Result struct {
	Compared    int      // subjects under CMake
	Differences []string // a failure of ortbuild is one
}

// Compare configures source with both tools, one after the other in the same
// build folder. The test fails only if CMake does.
func (tools Tools) Compare(t testing.TB, source string, args ...string) Result {
	t.Helper()
	work := t.TempDir()
	build := filepath.Join(work, "build")
	args = slices.Concat([]string{"-S", source, "-B", build, "-DCMAKE_INSTALL_PREFIX=" + filepath.Join(work, "prefix")}, tools.ignoreOwnPrefix(), args)

	targets, commands, err := tools.cmakeCommands(build, args)
	if err != nil {
		t.Fatal(err)
	}
	want := tools.gather(t, commands, build)
	if err := os.RemoveAll(build); err != nil {
		t.Fatal(err)
	}
	if commands, err = tools.ortbuildCommands(work, slices.Concat(args, targets)); err != nil {
		return Result{len(want), []string{err.Error()}}
	}
	return Result{len(want), differences(want, tools.gather(t, commands, build))}
}

// ignoreOwnPrefix keeps searches out of the prefix that CMake itself is installed in, unless that is the system's:
// the libraries that came with a packaged CMake are no part of the machine that both tools build for.
func (tools Tools) ignoreOwnPrefix() []string {
	prefix := filepath.Dir(filepath.Dir(tools.CMake))
	if prefix == "/" || prefix == "/usr" || prefix == "/usr/local" {
		return nil
	}
	return []string{"-DCMAKE_SYSTEM_IGNORE_PREFIX_PATH=" + prefix}
}

func (tools Tools) gather(t testing.TB, commands []command, build string) Facts {
	t.Helper()
	facts := commandFacts(commands)
	addMicrosoftFacts(facts, commands)
	if err := cmp.Or(addCache(facts, build), addHeaders(facts, build), tools.addScripts(facts, build)); err != nil {
		t.Fatal(err)
	}
	return facts
}

func differences(want, got Facts) []string {
	// What only one tool keeps in the cache for its own use is no difference.
	for _, pair := range [][2]Facts{{want, got}, {got, want}} {
		maps.DeleteFunc(pair[0], func(subject string, _ []string) bool {
			return strings.HasPrefix(subject, privateEntry) && pair[1][subject] == nil
		})
	}
	subjects := slices.AppendSeq(slices.Collect(maps.Keys(want)), maps.Keys(got))
	slices.Sort(subjects)
	var found []string
	for _, subject := range slices.Compact(subjects) {
		if !slices.Equal(want[subject], got[subject]) {
			found = append(found, fmt.Sprintf("%s\n  CMake:    %s\n  ortbuild: %s", subject,
				onlyIn(want[subject], got[subject]), onlyIn(got[subject], want[subject])))
		}
	}
	return found
}

// onlyIn shows the statements that the other side lacks.
func onlyIn(these, others []string) string {
	if these == nil {
		return "(no such subject)"
	}
	return strings.Join(slices.DeleteFunc(slices.Clone(these), func(text string) bool { return slices.Contains(others, text) }), " | ")
}

// output runs a program in a folder, where the commands of a project may leave files.
func output(dir string, env []string, program string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, env, &stderr
	stdout, err := cmd.Output()
	if err != nil {
		const shown = 1500
		return nil, fmt.Errorf("%s: %w\n%s", filepath.Base(program), err, stderr.Bytes()[max(0, stderr.Len()-shown):])
	}
	return stdout, nil
}

// cmakeCommands returns the project's targets, those outside "all" too, and the commands that build them.
func (tools Tools) cmakeCommands(build string, args []string) (targets []string, commands []command, err error) {
	if _, err := output(filepath.Dir(build), append(os.Environ(), fixedClock), tools.CMake, append([]string{"-G", "Ninja"}, args...)...); err != nil {
		return nil, nil, err
	}
	folders, err := os.ReadFile(filepath.Join(build, "CMakeFiles", "TargetDirectories.txt"))
	if err != nil {
		return nil, nil, err
	}
	// CMake's own targets, and the dashboards of include(CTest).
	own := regexp.MustCompile(`^((edit|rebuild)_cache|list_install_components|install|local|strip|test|package(_source)?|(Nightly|Experimental|Continuous)[A-Za-z]*)$`)
	targets = []string{"all"}
	for folder := range strings.Lines(string(folders)) {
		if name := strings.TrimSuffix(filepath.Base(strings.TrimSpace(folder)), ".dir"); !own.MatchString(name) {
			targets = append(targets, name)
		}
	}
	listing, err := output(build, nil, "ninja", append([]string{"-t", "commands"}, targets...)...)
	var expanded map[string]string
	if err == nil && bytes.Contains(listing, []byte(".rsp")) {
		expanded, err = withResponseFiles(build)
	}
	if err != nil {
		return nil, nil, err
	}
	for line := range strings.Lines(string(listing)) {
		step, err := withoutNvccScript(shellCommands(cmp.Or(expanded[strings.TrimSuffix(line, "\n")], line), build))
		if err != nil {
			return nil, nil, err
		}
		commands = append(commands, step...)
	}
	return targets, commands, nil
}

// withResponseFiles maps each of Ninja's commands to the same with the text of its response file in place.
func withResponseFiles(build string) (map[string]string, error) {
	var databases [2][]struct{ Command string }
	for i, flags := range [][]string{nil, {"-x"}} {
		document, err := output(build, nil, "ninja", append([]string{"-t", "compdb"}, flags...)...)
		if err != nil {
			return nil, err
		}
		if err := json.Unmarshal(document, &databases[i]); err != nil {
			return nil, err
		}
	}
	expanded := map[string]string{}
	for i, entry := range databases[0] {
		expanded[entry.Command] = databases[1][i].Command
	}
	return expanded, nil
}

// ortbuildCommands plans with an empty store, and with a cmake on PATH that has no modules to fall back on.
func (tools Tools) ortbuildCommands(work string, args []string) ([]command, error) {
	for _, name := range []string{"cmake", "ninja"} {
		if err := os.WriteFile(filepath.Join(work, name), []byte("#!/bin/sh\nexit 1\n"), 0o755); err != nil {
			return nil, err
		}
	}
	env := append(os.Environ(), fixedClock, "ORTBUILD_CMAKE_MODULES=", "ORTBUILD_CACHE_DIR="+filepath.Join(work, "store"),
		"PATH="+work+string(os.PathListSeparator)+os.Getenv("PATH"))
	document, err := output(work, env, tools.Ortbuild, append([]string{"plan", "--json"}, args...)...)
	if err != nil {
		return nil, err
	}
	var plan struct {
		Actions []struct {
			Cwd      string
			Commands [][]string
		}
	}
	err = json.Unmarshal(document, &plan)
	var commands []command
	for _, action := range plan.Actions {
		for _, words := range action.Commands {
			if len(words) == 3 && words[0] == "/bin/sh" && words[1] == "-c" {
				commands = append(commands, shellCommands(words[2], action.Cwd)...)
			} else {
				commands = append(commands, command{action.Cwd, words})
			}
		}
	}
	return commands, err
}
