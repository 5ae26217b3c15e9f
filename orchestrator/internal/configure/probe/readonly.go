package probe

import (
	"context"
	"io"
	"io/fs"
	"time"

	"ortbuild/internal/api/source"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/syntax"
	"ortbuild/internal/observe"
	"ortbuild/orchestrator/internal/configure/host"
	"ortbuild/toolchain"
)

// readOnly is all of a scout's Host but Try. It reads through a dry run's host, and runs and fetches nothing.
// What would change a file ends the scout, since the real run has no use for earlier guesses once it has done that.
type readOnly struct {
	interp.Files
	interp.Environment
	interp.Machine
	workDir string
	cancel  context.CancelFunc
}

func newReadOnly(dry *host.Host, cancel context.CancelFunc) readOnly {
	return readOnly{dry, dry, dry, dry.WorkDir(), cancel}
}

func (r readOnly) end() error {
	r.cancel()
	return errLeftToTheRun
}

// isOrdinary leaves out large files, and pipes and devices, which give a second reader other bytes or none.
func isOrdinary(name string) bool {
	stamp := observe.Stat(name)
	return stamp.Kind.IsFile() && stamp.Kind != observe.Device && stamp.Size < 16<<20 && !paths.Within(name, "/dev") && !paths.Within(name, "/proc")
}

func (r readOnly) ReadFile(name string) ([]byte, error) {
	if !isOrdinary(name) {
		return nil, errLeftToTheRun
	}
	return r.Files.ReadFile(name)
}

func (r readOnly) Parse(name string) (*syntax.File, error) {
	if !isOrdinary(name) {
		return nil, errLeftToTheRun
	}
	return r.Files.Parse(name)
}

func (r readOnly) Open(string) (io.ReadSeekCloser, error) { return nil, errLeftToTheRun }

func (r readOnly) Glob(glob interp.Glob) []string {
	if glob.Recurse {
		return nil
	}
	return r.Files.Glob(glob)
}

// WriteFile lets pass what a project writes anew, the same, for each of its checks.
func (r readOnly) WriteFile(name string, data []byte, _ fs.FileMode) error {
	if old, err := r.ReadFile(name); err != nil || string(old) != string(data) {
		return r.end()
	}
	return nil
}

func (r readOnly) MkdirAll(name string) error {
	if _, exists := r.Stat(name); !exists {
		return r.end()
	}
	return nil
}

func (r readOnly) AppendFile(string, []byte) error            { return r.end() }
func (r readOnly) RemoveAll(string) error                     { return r.end() }
func (r readOnly) Rename(_, _ string) error                   { return r.end() }
func (r readOnly) Symlink(_, _ string) error                  { return r.end() }
func (r readOnly) Chmod(string, fs.FileMode) error            { return r.end() }
func (r readOnly) SetModTime(string, time.Time) error         { return r.end() }
func (r readOnly) CopyModTime(_, _ string) error              { return r.end() }
func (r readOnly) HardLink(_, _ string) error                 { return r.end() }
func (r readOnly) CopyFile(_, _ string, _ fs.FileMode) error  { return r.end() }
func (r readOnly) Lock(string, time.Duration) (func(), error) { return nil, r.end() }
func (r readOnly) Expose(...string) error                     { return r.end() }
func (r readOnly) Protect(string) error                       { return r.end() }

func (r readOnly) Setenv(_, _ string) {}
func (r readOnly) Unsetenv(string)    {}

func (r readOnly) WorkDir() string                                     { return r.workDir }
func (r readOnly) Run([]proc.Spec, time.Duration) ([]proc.Exit, error) { return nil, errLeftToTheRun }

func (r readOnly) Identify(toolchain.Query) (*toolchain.Compiler, error) { return nil, errLeftToTheRun }

func (r readOnly) Declare(*interp.Dependency)                                {}
func (r readOnly) Populate(*interp.Dependency) error                         { return r.end() }
func (r readOnly) Inputs(*interp.Dependency) []string                        { return nil }
func (r readOnly) LocalSource(string) (string, bool)                         { return "", false }
func (r readOnly) Substituted(*interp.Dependency, interp.Substitute, string) {}
func (r readOnly) Download(source.Spec, *diag.Origin) (string, error)        { return "", r.end() }
