package deps_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"ortbuild/internal/test/testenv/upstream"
)

// project is a source folder, with a store of its own, to run the real binary in.
type project struct {
	*testing.T
	binary, dir, store string
	env                []string
}

const preamble = "cmake_minimum_required(VERSION 3.25)\nproject(top VERSION 1.2 LANGUAGES NONE)\ninclude(FetchContent)\ninclude(ExternalProject)\n"

func newProject(t *testing.T, binary, code string) *project {
	p := &project{T: t, binary: binary, dir: t.TempDir(), store: t.TempDir(), env: upstream.Env(t)}
	p.write("CMakeLists.txt", preamble+code)
	return p
}

// elsewhere returns a copy of the project's top files on a machine that has fetched nothing.
func (p *project) elsewhere() *project {
	other := newProject(p.T, p.binary, "")
	for _, name := range []string{"CMakeLists.txt", "ortbuild.lock"} {
		if text := p.read(name); text != "" {
			other.write(name, text)
		}
	}
	return other
}

func (p *project) write(name, text string) { upstream.Write(p, p.dir, upstream.Files{name: text}) }

func (p *project) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(p.dir, name))
	return string(text)
}

func (p *project) command(args ...string) *exec.Cmd {
	command := exec.Command(p.binary, args...)
	command.Dir, command.Env = p.dir, append([]string{"ORTBUILD_CACHE_DIR=" + p.store}, p.env...)
	return command
}

// run requires an exit status, and returns standard output and both outputs together.
func (p *project) run(status int, args ...string) (stdout, all string) {
	p.Helper()
	var output, problems bytes.Buffer
	command := p.command(args...)
	command.Stdout, command.Stderr = &output, &problems
	_ = command.Run()
	all = output.String() + problems.String()
	if got := command.ProcessState.ExitCode(); got != status {
		p.Fatalf("ortbuild %v: status %d, want %d\n%s", args, got, status, all)
	}
	return output.String(), all
}

func (p *project) succeeds(args ...string) string {
	p.Helper()
	_, all := p.run(0, args...)
	return all
}

func (p *project) fails(args ...string) string {
	p.Helper()
	_, all := p.run(1, args...)
	return all
}

func (p *project) shows(text string, patterns ...string) {
	p.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			p.Errorf("no %q in:\n%s", pattern, text)
		}
	}
}

func (p *project) hides(text string, pattern string) {
	p.Helper()
	if regexp.MustCompile(pattern).MatchString(text) {
		p.Errorf("%q in:\n%s", pattern, text)
	}
}

func (p *project) asksNothingOf(server *upstream.Server, args ...string) {
	p.Helper()
	server.Requests()
	p.succeeds(args...)
	if requests := server.Requests(); requests != nil {
		p.Errorf("ortbuild %v asked for %v", args, requests)
	}
}
