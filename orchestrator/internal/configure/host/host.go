// Package host gives one configuration its files, environment, processes and machine.
// It notes every question that is asked of them, so that Check can tell whether
// configuring again could give another result. Package observe answers and compares.
//
// Behind Files, Environment, Processes and Machine are four parts:
//
//	mounts  the dependencies' trees, and where the build has its copies of them
//	layers  the files as the project sees them: memory over mounts over disk
//	claims  who wrote each file that changes on disk, and whose work must be saved
//	inputs  what was asked and what was written
package host

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"ortbuild/internal/api/event"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/observe"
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
	// SameRequest says that the folder was last configured with the same flags, and that nobody asked for this configure.
	// ForgetsValues says that it starts without the last one's cache values. See repeat.go.
	SameRequest, ForgetsValues bool
}

// common is what all the parts of one Host have.
type common struct {
	Options
	ctx context.Context
	// scratch is the build folder, unless the sources lie in it.
	scratch string
	view    *observe.View
	start   time.Time
	// revision counts the changes to files; see Outcome.Revision.
	revision int
	// mu is held by every exported method, except while a process runs.
	mu sync.Mutex
}

// Host is the world of one configuration. It is safe for concurrent use.
type Host struct {
	*Files
	*Environment
	*Processes
	*Machine
	*Outcome
}

var (
	_ interp.Files       = (*Files)(nil)
	_ interp.Environment = (*Environment)(nil)
	_ interp.Processes   = (*Processes)(nil)
	_ interp.Machine     = (*Machine)(nil)
)

// New returns a host whose processes end with ctx.
func New(ctx context.Context, options Options) *Host {
	if options.Shared == nil {
		options.Shared = NewShared(nil)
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
	c := &common{Options: options, ctx: ctx, start: time.Now(), view: options.Shared.NewView(options.Env, options.BuildDir)}
	if !paths.Within(options.SourceDir, options.BuildDir) {
		c.scratch = options.BuildDir
	}
	mounts := &mounts{}
	inputs := newInputs(c, mounts)
	claims := &claims{common: c, mounts: mounts, inputs: inputs, altered: map[string]*alteration{}}
	layers := &layers{common: c, mounts: mounts, claims: claims, held: newOverlay()}
	files := &Files{common: c, mounts: mounts, layers: layers, claims: claims, inputs: inputs, authored: map[string][]byte{}}
	env := &Environment{common: c, inputs: inputs, variables: newVariables(options.Env), assigned: map[string]bool{}}
	return &Host{
		files, env, &Processes{common: c, files: files, env: env}, &Machine{c, inputs},
		&Outcome{common: c, mounts: mounts, layers: layers, claims: claims, inputs: inputs},
	}
}

// parent returns the folder of a clean absolute path, and a root itself.
func parent(name string) string {
	rootEnd := len(filepath.VolumeName(name)) + 1
	return name[:min(len(name), max(strings.LastIndexByte(name, '/'), rootEnd))]
}

func join(dir, name string) string { return observe.Join(dir, name) }

// lexical cleans a path without looking at any file.
func lexical(name string) string {
	volume := filepath.VolumeName(name)
	return name[:len(volume)] + path.Clean(name[len(volume):])
}
