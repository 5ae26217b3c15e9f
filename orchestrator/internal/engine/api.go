// Package engine runs actions.
package engine

import (
	"context"
	"errors"

	"ortbuild/internal/action"
	"ortbuild/internal/digest"
	"ortbuild/internal/event"
	"ortbuild/internal/store"
)

// Request is one build.
type Request struct {
	BuildDir   string
	Graph      *action.Graph // nil means the saved one
	Targets    []string      // names of targets or paths of outputs; none means "all"
	Env        []string      // of the commands; Build adds Pool.Env
	Pool       *Pool
	Store      *store.Store // nil turns caching off
	Events     event.Sink
	KeepGoing  bool
	VerifyHits bool // run what the store could serve, and fail if the bytes differ
}

// Counts says what became of the actions that the targets need.
type Counts struct {
	Total, Ran, Remote, Cached, UpToDate, Failed int
	Uncacheable                                  map[string]int // those that ran and could not be stored, by reason
}

// Artifact is a library or a program of the targets.
type Artifact struct {
	Path   string
	Size   int64
	Digest digest.Digest
}

// Result is the outcome of a build. Build returns one even with an error.
type Result struct {
	Counts
	Artifacts []Artifact
}

// Pool is the jobs and the memory that the builds of one process share.
type Pool struct{}

// NewPool returns a pool; zero means what the machine offers.
func NewPool(jobs int, memory int64) *Pool { return &Pool{} }

// Env returns the variables that let child processes share the pool.
func (p *Pool) Env() []string { return nil }

// Jobs returns how many jobs may run at once.
func (p *Pool) Jobs() int { return 1 }

// Acquire waits for a job slot and the memory, for work outside a build such as a probe or a test.
func (p *Pool) Acquire(ctx context.Context, memory int64) (release func(), err error) {
	return func() {}, nil
}

// Close ends the jobserver.
func (p *Pool) Close() {}

var errPending = errors.New("the engine has not landed yet")

// Lock waits until no other build uses the folder.
func Lock(ctx context.Context, buildDir string, events event.Sink) (unlock func(), err error) {
	return func() {}, nil
}

// SaveGraph keeps a graph in its build folder.
func SaveGraph(graph *action.Graph) error { return nil }

// ErrNoGraph reports a saved graph that is missing or damaged: configure again.
var ErrNoGraph = errors.New("the build folder has no usable plan")

// LoadGraph returns what SaveGraph kept, or ErrNoGraph.
func LoadGraph(buildDir string) (*action.Graph, error) { return nil, ErrNoGraph }

// Build brings the targets up to date.
func Build(ctx context.Context, request Request) (*Result, error) { return &Result{}, errPending }

// Clean removes what builds made in a folder, and returns the number of files.
func Clean(buildDir string) (int, error) { return 0, errPending }

// ErrUnknownFile reports a file that no action reads or makes.
var ErrUnknownFile = errors.New("no action reads or makes that file")

// Why explains, a line to a fact, why a file was last built and why the store did not have it.
func Why(buildDir, file string) ([]string, error) { return nil, errPending }
