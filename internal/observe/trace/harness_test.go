//go:build linux && (amd64 || arm64)

package trace

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"ortbuild/internal/base/proc"
	"ortbuild/internal/test/testenv"
)

// sandbox is a folder in which a test runs commands.
type sandbox struct {
	testing.TB
	dir string
}

// newSandbox skips the test where nothing can be observed. It runs setup, a shell script, unobserved.
func newSandbox(t testing.TB, setup string) sandbox {
	t.Helper()
	if reason := Available(); reason != nil {
		t.Skip(reason)
	}
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	s := sandbox{t, dir}
	s.unobserved("sh", "-ec", setup)
	return s
}

func (s sandbox) path(name string) string { return filepath.Join(s.dir, name) }

func (s sandbox) spec(args ...string) proc.Spec {
	return proc.Spec{Args: args, Dir: s.dir, Env: []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH"), "LC_ALL=C"}}
}

func (s sandbox) unobserved(args ...string) {
	s.Helper()
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = s.dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		s.Fatalf("%q: %v\n%s", args, err, output)
	}
}

// compile makes the program of that name from C++ source.
func (s sandbox) compile(name, source string, flags ...string) {
	s.Helper()
	err := os.WriteFile(s.path(name+".cc"), []byte(source), 0o644)
	if err != nil {
		s.Fatal(err)
	}
	s.unobserved(append([]string{testenv.Need(s, "c++"), name + ".cc", "-o", name}, flags...)...)
}

// observe runs a command that has to end with the given status, and returns its log and output.
func (s sandbox) observe(status int, hook Hook, args ...string) (*Log, string) {
	s.Helper()
	var output bytes.Buffer
	spec := s.spec(args...)
	spec.Stdout, spec.Stderr = &output, &output
	exit, log, err := Run(s.Context(), spec, hook)
	if err != nil || exit.Code != status {
		s.Fatalf("%q: %+v, %v\n%s", args, exit, err, &output)
	}
	return log, output.String()
}

// expect compares what a log says of the files in the sandbox with want, which has a
// "NAME: WORDS" for each, joined by "; ". Files that were only looked at are left out.
func (s sandbox) expect(log *Log, want string) {
	s.Helper()
	var lines []string
	for _, f := range log.Files {
		name, inside := strings.CutPrefix(f.Path, s.dir+"/")
		if words := describe(f); inside && words != "" {
			lines = append(lines, name+": "+words)
		}
	}
	if got := strings.Join(lines, "; "); got != want {
		s.Errorf("the log has\n\t%s\nwant\n\t%s", got, want)
	}
	if len(log.Gaps) > 0 || log.Disturbed() {
		s.Errorf("gaps %v, interrupted %v, unprivileged %v", log.Gaps, log.Interrupted, log.Unprivileged)
	}
}

func describe(f File) string {
	var words []string
	for i, word := range []string{"absent", "", "read", "executed", "listed", "link"} {
		if f.Uses&(1<<i) != 0 && word != "" {
			words = append(words, word)
		}
	}
	for i, word := range []string{"wrote", "created", "removed", "renamed", "touched"} {
		if f.Changes&(1<<i) != 0 {
			words = append(words, word)
		}
	}
	if f.InPlace {
		words = append(words, "in-place")
	}
	return strings.Join(words, " ")
}

func usesOf(log *Log, path string) (uses Use) {
	for _, f := range log.Files {
		if f.Path == path || f.Real == path {
			uses |= f.Uses
		}
	}
	return uses
}

func gapKinds(log *Log) (kinds []GapKind) {
	for _, g := range log.Gaps {
		kinds = append(kinds, g.Kind)
	}
	return kinds
}
