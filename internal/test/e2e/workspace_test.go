//go:build unix

package e2e

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"ortbuild/internal/test/testenv"
	"ortbuild/internal/test/testenv/upstream"
)

// workspace is a folder to run the real binary in. It holds the store and the temporary files too.
type workspace struct {
	*testing.T
	binary, dir string
	env         []string
}

const fetchingProject = "cmake_minimum_required(VERSION 3.25)\nproject(top NONE)\ninclude(FetchContent)\ninclude(ExternalProject)\n"

func newWorkspace(t *testing.T) *workspace {
	w := &workspace{T: t, binary: testenv.Binary(t), dir: t.TempDir()}
	w.env = append(upstream.Env(t), "ORTBUILD_CACHE_DIR="+w.path("store"), "TMPDIR="+w.path("tmp"))
	w.check(os.Mkdir(w.path("tmp"), 0o777))
	return w
}

func (w *workspace) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *workspace) path(name string) string { return filepath.Join(w.dir, name) }

func (w *workspace) write(name, text string) { upstream.Write(w, w.dir, upstream.Files{name: text}) }

// read returns "" for a file that is not there.
func (w *workspace) read(name string) string {
	data, _ := os.ReadFile(w.path(name))
	return string(data)
}

func (w *workspace) wantFile(name, want string) {
	w.Helper()
	if got := w.read(name); got != want {
		w.Errorf("%s holds %q, want %q", name, got, want)
	}
}

// walk visits all that is below a folder, by its name in the workspace.
func (w *workspace) walk(dir string, visit func(name string, info fs.FileInfo)) {
	w.check(filepath.Walk(w.path(dir), func(file string, info fs.FileInfo, err error) error {
		if err == nil {
			visit(strings.TrimPrefix(file, w.dir+"/"), info)
		}
		return err
	}))
}

// holding returns the files below a folder that have a text in their name or content.
func (w *workspace) holding(dir, text string) (names []string) {
	w.walk(dir, func(name string, info fs.FileInfo) {
		if strings.Contains(name, text) || info.Mode().IsRegular() && strings.Contains(w.read(name), text) {
			names = append(names, name)
		}
	})
	return names
}

func (w *workspace) command(args ...string) *exec.Cmd {
	command := exec.Command(w.binary, args...)
	command.Dir, command.Env = w.dir, w.env
	return command
}

// finish requires a command to succeed, and returns what it printed.
func (w *workspace) finish(command *exec.Cmd) string {
	w.Helper()
	output, err := command.CombinedOutput()
	if err != nil {
		w.Fatalf("%v: %v\n%s", command.Args, err, output)
	}
	return string(output)
}

func (w *workspace) run(args ...string) string {
	w.Helper()
	return w.finish(w.command(args...))
}
