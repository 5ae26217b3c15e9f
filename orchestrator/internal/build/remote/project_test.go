//go:build unix

package remote

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ortbuild/internal/api/report"
	"ortbuild/internal/test/testenv"
)

var realServer = flag.Bool("real-server", false, "also run the tests that start Bazel's worker, as `make test-remote` does")

// TestMain builds the binary once for all the tests, unless one is given.
func TestMain(m *testing.M) {
	if os.Getenv("ORTBUILD_TEST_BINARY") != "" {
		m.Run()
		return
	}
	dir, err := os.MkdirTemp("", "ortbuild")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	if output, err := exec.Command("go", "build", "-ldflags=-w", "-o", dir, "ortbuild").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, output))
	}
	os.Setenv("ORTBUILD_TEST_BINARY", filepath.Join(dir, "ortbuild"))
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// files are a project's, by name.
type files map[string]string

func (f files) with(changes files) files {
	changed := maps.Clone(f)
	maps.Copy(changed, changes)
	return changed
}

// smallProject prints 42. Its four actions are two compiles, an archive and a link.
func smallProject() files {
	return files{
		"CMakeLists.txt": `cmake_minimum_required(VERSION 3.20)
project(small C)
include(CheckIncludeFile)
check_include_file(stddef.h HAVE_STDDEF)
add_library(value STATIC src/value.c)
target_include_directories(value PRIVATE first include)
add_executable(app main.c)
target_link_libraries(app value)
`,
		"main.c":           "int printf(const char *, ...);\nint value(void);\nint main(void) { printf(\"%d\", value()); return 0; }\n",
		"src/value.c":      "#include <stddef.h>\n#include <value.h>\nint value(void) { return VALUE; }\n",
		"include/value.h":  "#define VALUE 42\n",
		"include/unused.h": "#error\n",
	}
}

// machine is a checkout with a store of its own.
type machine struct {
	t      *testing.T
	dir    string
	env    []string
	output string // of the last run
	report report.Build
	probes int // that the last build ran
}

func newMachine(t *testing.T, project files) *machine {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	m := &machine{t: t, dir: dir}
	m.write(project)
	return m
}

func (m *machine) write(project files) {
	for name, text := range project {
		file := filepath.Join(m.dir, "src", name)
		must(m.t, os.MkdirAll(filepath.Dir(file), 0o777))
		must(m.t, os.WriteFile(file, []byte(text), 0o777))
	}
}

// command is patient by default, since the machine that runs the tests may be busy.
func (m *machine) command(args ...string) *exec.Cmd {
	command := exec.Command(testenv.Binary(m.t), args...)
	inherited := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "ORTBUILD_") })
	command.Dir = m.dir + "/src"
	command.Env = slices.Concat(inherited, []string{"ORTBUILD_CACHE_DIR=" + m.dir + "/store", "ORTBUILD_REMOTE_TIMEOUT=60s", "GITHUB_ACTIONS="}, m.env)
	return command
}

func (m *machine) try(args ...string) error {
	output, err := m.command(args...).CombinedOutput()
	m.output = string(output)
	return err
}

func (m *machine) run(args ...string) *machine {
	m.t.Helper()
	if err := m.try(args...); err != nil {
		m.t.Fatalf("ortbuild %v: %v\n%s", args, err, m.output)
	}
	return m
}

func (m *machine) build(args ...string) *machine {
	m.t.Helper()
	m.run(append([]string{"-B", "../build", "-S", ".", "--report", "../report.json", "--trace", "../trace.json"}, args...)...)
	m.report, m.probes = report.Build{}, strings.Count(m.read("trace.json"), `"probe"`)
	must(m.t, json.Unmarshal([]byte(m.read("report.json")), &m.report))
	return m
}

func (m *machine) read(name string) string {
	m.t.Helper()
	data, err := os.ReadFile(filepath.Join(m.dir, name))
	must(m.t, err)
	return string(data)
}

func (m *machine) require(ok bool, format string, args ...any) *machine {
	m.t.Helper()
	if !ok {
		m.t.Fatalf("%s; the build said:\n%s", fmt.Sprintf(format, args...), m.output)
	}
	return m
}

func (m *machine) counted(ran, remote, cached int) *machine {
	m.t.Helper()
	got := m.report.Actions
	return m.require(got.Ran == ran && got.Remote == remote && got.Cached == cached, "got %+v, want %d ran, %d remote and %d cached", got, ran, remote, cached)
}

func (m *machine) prints(want string) *machine {
	m.t.Helper()
	got, err := exec.Command(m.dir + "/build/app").Output()
	return m.require(err == nil && string(got) == want, "the program printed %q (%v), want %q", got, err, want)
}

// warned requires one warning of ortbuild's with some words, or for "" none.
func (m *machine) warned(words string) *machine {
	m.t.Helper()
	count := strings.Count(m.output, "ortbuild: warning")
	return m.require(count == min(len(words), 1) && strings.Contains(m.output, words), "%d warnings, want only %q", count, words)
}

func (m *machine) artifacts() map[string]string {
	sums := map[string]string{}
	for _, artifact := range m.report.Artifacts {
		sums[filepath.Base(artifact.Path)] = artifact.SHA256
	}
	return sums
}

func (m *machine) sameArtifacts(want map[string]string) *machine {
	m.t.Helper()
	return m.require(len(want) > 0 && maps.Equal(m.artifacts(), want), "the artifacts are %v, want %v", m.artifacts(), want)
}

// forget leaves the checkout without its build folder and store.
func (m *machine) forget() *machine {
	must(m.t, os.RemoveAll(m.dir+"/build"))
	must(m.t, os.RemoveAll(m.dir+"/store"))
	return m
}
