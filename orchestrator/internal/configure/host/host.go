// Package host gives one configuration its files, environment and processes,
// and records all that it read, so that Changed can tell whether configuring
// again could give another result.
//
// Files have three layers. Uppermost are the writes that are kept in memory:
// all of them in a dry run, else only those below a mount. Then come the
// mounts, read-only store trees that stand in for copies not yet made. The disk
// is beneath both. Expose and Materialize move the upper layers to the disk.
package host

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"ortbuild/internal/api/event"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/observe/owned"
)

// Options describes one configuration.
type Options struct {
	Env []string
	// SourceDir and BuildDir are absolute. A script has neither.
	SourceDir, BuildDir string
	// WorkDir is where processes run by default; "" means this process's folder.
	WorkDir string
	// Shared may be nil.
	Shared *Shared
	// Events receives warnings. It may be nil.
	Events event.Sink
	// Dry keeps writes in memory until a process needs them, and records nothing.
	Dry bool
	// BeforeSourceChange, when not nil, is called before a file of the project's
	// own folder really changes, and before a process that may change one.
	BeforeSourceChange func()
	// Owned is the build folder's ledger. A script has none, and overwrites whatever it names.
	Owned *owned.Ledger
}

// Host is the world of one configuration. It is safe for concurrent use.
type Host struct {
	ctx     context.Context
	options Options
	// scratch is the build folder, unless the sources lie in it.
	scratch string

	mu     sync.Mutex
	env    environment
	held   overlay
	mounts []*mount
	ledger ledger
	// authored is the content given to files outside the build folder, which
	// other configurations may be writing too. Appending starts from it.
	authored map[string][]byte
	altered  map[string]*alteration
}

var (
	_ interp.Files       = (*Host)(nil)
	_ interp.Environment = (*Host)(nil)
	_ interp.Processes   = (*Host)(nil)
)

// New returns a host whose processes end with ctx.
func New(ctx context.Context, options Options) *Host {
	if options.Shared == nil {
		options.Shared = NewShared()
	}
	if options.Events == nil {
		options.Events = event.Discard
	}
	if options.WorkDir == "" {
		options.WorkDir, _ = os.Getwd() // without one, relative paths fail where they are used
	}
	for _, dir := range []*string{&options.SourceDir, &options.BuildDir, &options.WorkDir} {
		if *dir != "" {
			*dir = filepath.ToSlash(filepath.Clean(*dir))
		}
	}
	h := &Host{
		ctx: ctx, options: options, env: newEnvironment(options.Env),
		held: newOverlay(), ledger: newLedger(), authored: map[string][]byte{}, altered: map[string]*alteration{},
	}
	if !paths.Within(options.SourceDir, options.BuildDir) {
		h.scratch = options.BuildDir
	}
	return h
}

// WorkDir is where a process with no Dir runs.
func (h *Host) WorkDir() string { return h.options.WorkDir }

// parent returns the folder of a clean absolute path, and a root itself.
func parent(name string) string {
	rootEnd := len(filepath.VolumeName(name)) + 1
	return name[:min(len(name), max(strings.LastIndexByte(name, '/'), rootEnd))]
}

func join(dir, name string) string {
	if strings.HasSuffix(dir, "/") {
		return dir + name
	}
	return dir + "/" + name
}

// lexical cleans a path without looking at any file.
func lexical(name string) string {
	volume := filepath.VolumeName(name)
	return name[:len(volume)] + path.Clean(name[len(volume):])
}

// clean gives a path the one spelling under which it is held and recorded. As
// for the system, ".." after a symbolic link leaves the link's target.
func (h *Host) clean(name string) string {
	if name == "" {
		return ""
	}
	name = filepath.ToSlash(name)
	if !paths.IsAbs(name) {
		name = join(h.options.WorkDir, name)
	}
	for from := 0; ; {
		at := strings.Index(name[from:], "/..")
		if at < 0 {
			return lexical(name)
		}
		at += from
		from = at + len("/..")
		if from < len(name) && name[from] != '/' || at == 0 {
			continue
		}
		before := lexical(name[:at])
		if mode, ok := h.mode(before, false); ok && mode&os.ModeSymlink != 0 {
			h.note(realPathFact, before)
			before = h.realPath(before)
		}
		before = parent(before)
		name, from = before+name[from:], len(before)
	}
}
