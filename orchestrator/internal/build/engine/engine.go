// Package engine runs a graph of actions so that, after any change and any
// fault, the outputs are those of a clean build, with as little work as that allows.
//
// It asks, from the cheapest question to the dearest:
//
//  1. Do the facts of the last successful build all hold? Then it is done (snapshot.go).
//  2. Do the facts of an action's record hold? Then that action is up to date (check.go).
//  3. Do today's facts give the key that the record has? Then it still is (describe.go).
//  4. Does the store have a result for that key? Then it is copied (cache.go).
//  5. Otherwise the commands run, when the pool admits them (run.go).
//
// It understands no command. What one reads it learns from actor.Tools, or by observing
// it (effects.go). An action whose inputs are not all known either way also runs again
// whenever a tool that goes by times would run it (times.go), and is never stored.
// A custom command is stored only once its runs have shown that they agree (generated.go).
//
// Its state is in BUILD/.ortbuild; losing or damaging any of it costs only time.
package engine

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"ortbuild/internal/actor"
	"ortbuild/internal/api/action"
	"ortbuild/internal/api/event"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/observe"
	"ortbuild/internal/observe/owned"
	"ortbuild/internal/store"
	"ortbuild/orchestrator/internal/build/graphfile"
	"ortbuild/orchestrator/internal/build/statefile"
)

// Request is one build. The caller holds the folder's Lock.
type Request struct {
	BuildDir   string
	Graph      *action.Graph // nil means the saved one
	Targets    []string      // names of targets or paths of outputs; none means "all"
	Env        []string      // of the commands; Build adds Pool.Env
	Tools      func(actor.Build) actor.Tools
	Pool       *Pool
	Store      *store.Store // nil turns caching off
	Events     event.Sink
	KeepGoing  bool
	VerifyHits bool // run what the store could serve, and fail if the bytes differ
	// AuditInputs observes the commands that Tools claims to cover, and fails those that do more; see audit.go.
	AuditInputs bool
	// Ran, unless nil, holds the digests of the actions that run in every build and have run already, for a caller
	// that makes one build of several calls. Build adds to it.
	Ran map[digest.Digest]bool
	// AsDeclared holds the first outputs of actions that are judged as by a tool that goes by declared
	// inputs and their times. It is for a build that continues another, where a clean one would make both.
	AsDeclared map[string]bool
	// Unobserved, unless "", is a reason to observe no command.
	Unobserved string

	RemoteCache RemoteCache // may be nil
	Executor    Executor    // may be nil
	RemotePool  *Pool       // the Executor's slots
}

// Counts says what became of the actions that the targets need.
type Counts struct {
	Total, Ran, Remote, Cached, UpToDate, Failed int

	Uncacheable map[string]int        // those that ran and could not be stored, by reason
	KeptLocal   map[string]int        // those that ran here in spite of an Executor, by reason
	Unsplit     map[string]int        // those that ran whole and not in steps, by reason
	Steps       map[string]StepCounts // by kind

	// ForPath is those that ran only because the store's result holds another folder's path, and ForPathTime what they took.
	ForPath     int
	ForPathTime time.Duration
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
	// RanProjectCommands says that a custom command or a step ran, which may have changed any file.
	RanProjectCommands bool
}

// build is the state of one call of Build.
type build struct {
	Request
	ctx     context.Context
	view    *observe.View
	roots   actor.Roots
	tools   actor.Tools
	journal *journal
	ledger  *owned.Ledger
	extent  extent
	cache   *cache

	jobs     jobTable
	added    additions
	writes   writeLog
	folders  sync.Map // those known to exist
	mentions observe.Memo[mentionQuery, string]
	// configured is Graph.Written as a set.
	configured func() map[string]bool
	// killed are the runs during which the last build was killed.
	killed    []*killedRun
	ownWrites ownWrites
}

// maxPasses bounds how often a build goes over its actions. It takes a second pass when one has read
// a file that another then wrote, because the project does not order the two; their records do from then on.
const maxPasses = 3

// Build brings the targets up to date. Failed actions are reported as events; the error only sums them up.
func Build(ctx context.Context, request Request) (*Result, error) {
	b := newBuild(ctx, request)
	graphDigest := b.graphDigest()
	goal := digest.Strings(append([]string{string(graphDigest[:])}, b.Targets...)...)
	last := loadSnapshot(b.BuildDir, b.view)
	if b.view.Unchanged(last.needed) && last.goal == goal {
		if b.view.Learned() && !IsNested(b.BuildDir) {
			_ = last.save(b.BuildDir) // only a shortcut
		}
		return &Result{Counts: Counts{Total: last.total, UpToDate: last.total}, Artifacts: artifactsOf(last.artifacts)}, nil
	}

	if err := b.load(); err != nil {
		return &Result{}, err
	}
	if !b.journal.readOnly {
		b.journal.flush()
		for _, run := range b.killed {
			b.rollBack(run)
		}
		for _, warning := range b.ledger.Recover() {
			b.Events(event.Diagnostic{Diagnostic: warning})
		}
	}
	p, err := b.plan()
	if err != nil {
		return &Result{}, err
	}
	pruned := last.graph != graphDigest && !b.journal.readOnly && b.prune()
	b.ownWrites.note() // for configuring too
	s := newScheduler(b)
	defer s.close()
	if whole, failure := s.complete(p); failure != nil {
		p, err = &plan{}, failure
	} else {
		p, err = whole, s.execute(whole)
	}
	for pass := 1; b.settle(p) && err == nil && pass < maxPasses; pass++ {
		if p, err = b.plan(); err == nil {
			err = s.execute(p)
		}
	}
	if err != nil {
		b.postponeExtraRuns(p)
	}

	next := b.snapshotOf(p, err == nil)
	next.graph = graphDigest
	if next.met {
		next.goal, next.total = goal, s.planned
	}
	stateErr := cmp.Or(b.ledger.Save(), b.journal.close(pruned))
	if stateErr == nil && !b.journal.readOnly {
		stateErr = next.save(b.BuildDir)
	}
	if b.Store != nil && ctx.Err() == nil {
		b.cache.failed(b.Store.Tidy(ctx))
	}
	if stateErr != nil && ctx.Err() == nil {
		err = errors.Join(err, stateErr)
	}
	return &Result{s.counts, artifactsOf(next.artifacts), b.writes.any}, err
}

func newBuild(ctx context.Context, request Request) *build {
	b := &build{Request: request, ctx: ctx}
	b.BuildDir = filepath.ToSlash(b.BuildDir)
	if len(b.Targets) == 0 {
		b.Targets = []string{"all"}
	}
	if b.Events == nil {
		b.Events = event.Discard
	}
	if b.Env == nil {
		b.Env = os.Environ()
	}
	b.Env = slices.Clip(b.Env)
	b.AuditInputs = b.AuditInputs && !observe.IsObserved() // a build that an audited one starts has inherited the wish
	b.view = observe.NewView(observe.Options{Env: b.Env, Store: b.Store, Scratch: b.BuildDir})
	b.cache = &cache{build: b}
	b.configured = sync.OnceValue(func() map[string]bool {
		set := make(map[string]bool, len(b.Graph.Written))
		for _, file := range b.Graph.Written {
			set[file] = true
		}
		return set
	})
	return b
}

func (b *build) graphDigest() digest.Digest {
	if b.Graph == nil {
		return graphfile.SavedDigest(b.BuildDir)
	}
	if b.Graph.Digest == (digest.Digest{}) {
		graphfile.SetDigests(b.Graph)
	}
	return b.Graph.Digest
}

// load reads the graph and the journal, side by side, and makes the jobs.
func (b *build) load() (err error) {
	var loading sync.WaitGroup
	expected := 0
	if b.Graph == nil {
		loading.Go(func() {
			defer diag.Recover(&err)
			b.Graph, err = graphfile.Load(b.BuildDir)
		})
	} else {
		expected = 3 * len(b.Graph.Actions)
	}
	b.view.Reserve(expected)
	b.journal = loadJournal(b.BuildDir, b.view)
	b.journal.readOnly = IsNested(b.BuildDir)
	loading.Wait()
	if err != nil {
		return err
	}
	b.roots = actor.Roots{Source: b.Graph.SourceDir, Build: b.Graph.BuildDir}
	b.ledger, b.extent = owned.Open(b.roots.Source, b.roots.Build, b.Store), newExtent(b.roots, b.Graph)
	b.killed = b.adoptKilledRuns()
	b.loadAdditions()
	b.jobs = newJobTable(b.Graph, b.view, b.journal.records)
	if b.Tools != nil {
		b.tools = b.Tools(actor.Build{Context: b.ctx, View: b.view, Store: b.Store, Roots: b.roots, Scratch: statefile.Dir(b.BuildDir), Maker: b.jobs.makingAction})
	}
	return b.makeFolder(statefile.Dir(b.BuildDir))
}

// inspect loads a build folder's state for reading.
func inspect(ctx context.Context, request Request) (*build, error) {
	b := newBuild(ctx, request)
	if graphfile.SavedDigest(b.BuildDir) == (digest.Digest{}) {
		return nil, graphfile.ErrMissing
	}
	loadSnapshot(b.BuildDir, b.view)
	return b, b.load()
}

// inspectPlan is inspect with the plan for the request's targets.
func inspectPlan(ctx context.Context, request Request) (*build, *plan, error) {
	b, err := inspect(ctx, request)
	if err != nil {
		return nil, nil, err
	}
	p, err := b.plan()
	return b, p, err
}

func artifactsOf(files []*observe.Subject) (artifacts []Artifact) {
	for _, file := range files {
		stamp, _ := file.Stamp()
		artifacts = append(artifacts, Artifact{file.Name, stamp.Size, file.Latest().Bytes()})
	}
	return artifacts
}
