// Package engine runs a graph of actions so that, after any change and any
// fault, the outputs are those of a clean build, with as little work as that allows.
//
// Content decides. The engine reduces the world to facts ("this path holds
// these bytes", "this folder has these names", "this variable has this value")
// and asks, from the cheapest question to the dearest:
//
//  1. Do the facts of the last successful build all hold? Then it is done (snapshot.go).
//  2. Do the facts of an action's record hold? Then that action is up to date (plan.go).
//  3. Do today's facts give the key that the record has? Then it still is (key.go, headers.go).
//  4. Does the store have a result for that key? Then it is copied (cache.go).
//  5. Otherwise the commands run, when the pool admits them (run.go).
//
// What it needs to know of compilers it asks of package inputs. What a project's own
// commands read without declaring it is watched beside the key (undeclared.go). Its state is
// in BUILD/.ortbuild; losing or damaging any of it costs only time.
package engine

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"ortbuild/internal/api/action"
	"ortbuild/internal/api/event"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/observe/owned"
	"ortbuild/internal/store"
)

// Request is one build. The caller holds the folder's Lock.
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

	RemoteCache RemoteCache // may be nil
	Executor    Executor    // may be nil
	RemotePool  *Pool       // the Executor's slots
}

// Counts says what became of the actions that the targets need.
type Counts struct {
	Total, Ran, Remote, Cached, UpToDate, Failed int

	Uncacheable map[string]int // those that ran and could not be stored, by reason
	KeptLocal   map[string]int // compiles that ran here in spite of an Executor, by reason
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

// build is the state of one call of Build.
type build struct {
	Request
	ctx     context.Context
	files   *files
	journal *journal
	ledger  *owned.Ledger
	roots   roots

	scheduler
	tools     memo[toolUse, *evidence]
	searches  memo[string, *search]
	answers   sync.Map // a query's command line to a func() digest.Digest
	folders   sync.Map // those known to exist
	storeDown sync.Once

	askedRemotely sync.Map // the keys of manifests
}

// Build brings the targets up to date. Failed actions are reported as events; the error only sums them up.
func Build(ctx context.Context, request Request) (*Result, error) {
	b := newBuild(ctx, request)
	graphDigest := b.graphDigest()
	goal := digest.Strings(append([]string{string(graphDigest[:])}, b.Targets...)...)
	last := loadSnapshot(b.BuildDir, b.files)
	if b.files.unchanged() && last.goal == goal {
		if b.files.learned.Load() && !heldByAncestor(b.BuildDir) {
			_ = last.save(b.BuildDir, b.files, func(*node) bool { return true }) // only a shortcut
		}
		return &Result{Counts{Total: last.total, UpToDate: last.total}, artifactsOf(last.artifacts)}, nil
	}

	if err := b.load(); err != nil {
		return &Result{}, err
	}
	p, err := b.plan()
	if err != nil {
		return &Result{}, err
	}
	pruned := last.graph != graphDigest && !b.journal.readOnly && b.prune()
	b.findWork(p)
	err = b.execute(p)

	next := snapshot{graph: graphDigest}
	for _, n := range p.artifacts {
		if err == nil && b.files.observe(n).kind.isFile() {
			next.artifacts = append(next.artifacts, n)
		}
	}
	if b.markNeeded(p, next.artifacts) && err == nil {
		next.goal, next.total = goal, b.counts.Total
	}
	stateErr := cmp.Or(b.ledger.Save(), b.journal.close(b.files, pruned))
	if stateErr == nil && !b.journal.readOnly {
		stateErr = next.save(b.BuildDir, b.files, inJournal)
	}
	if b.Store != nil && ctx.Err() == nil {
		b.storeFailed(b.Store.Tidy(ctx))
	}
	if stateErr != nil && ctx.Err() == nil {
		err = errors.Join(err, stateErr)
	}
	return &Result{b.counts, artifactsOf(next.artifacts)}, err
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
	b.files = newFiles(b.Env, b.Store)
	return b
}

func (b *build) graphDigest() digest.Digest {
	if b.Graph == nil {
		return savedGraphDigest(b.BuildDir)
	}
	if b.Graph.Digest == (digest.Digest{}) {
		encodeGraph(b.Graph)
	}
	return b.Graph.Digest
}

// load reads the graph and the journal, side by side.
func (b *build) load() (err error) {
	var loading sync.WaitGroup
	expected := 0
	if b.Graph == nil {
		loading.Go(func() {
			defer diag.Recover(&err)
			b.Graph, err = LoadGraph(b.BuildDir)
		})
	} else {
		expected = 3 * len(b.Graph.Actions)
	}
	b.files.index(expected)
	b.journal = loadJournal(b.BuildDir, b.files)
	b.journal.readOnly = heldByAncestor(b.BuildDir)
	if loading.Wait(); err != nil {
		return err
	}
	b.roots = roots{source: b.Graph.SourceDir, build: b.Graph.BuildDir}
	b.ledger = owned.Open(b.roots.source, b.roots.build, b.Store)
	return b.makeFolder(b.BuildDir + "/" + stateDir)
}

// markNeeded marks the nodes that the plan's records rely on, and reports
// whether those records all hold as far as the build has seen.
func (b *build) markNeeded(p *plan, artifacts []*node) bool {
	for _, n := range b.files.all {
		n.needed = false
	}
	for _, n := range artifacts {
		n.needed = true
	}
	holds := true
	for _, j := range p.jobs {
		r := j.output.record
		if j.Kind == action.Phony {
			continue
		}
		if r == nil || r.status != succeeded || r.command != j.command || j.AlwaysRun {
			holds = false
			continue
		}
		for _, list := range [][]*fact{r.facts, r.outputs} {
			for _, f := range list {
				f.node.needed = true
				holds = holds && f.node.latest.Load() == f
			}
		}
	}
	return holds
}

func artifactsOf(nodes []*node) (artifacts []Artifact) {
	for _, n := range nodes {
		artifacts = append(artifacts, Artifact{n.path, n.signature.Size, n.latest.Load().bytes()})
	}
	return artifacts
}

// memo remembers values for one generation of the files.
type memo[K comparable, V any] struct {
	mu         sync.Mutex
	generation uint32
	values     map[K]func() V
}

func (m *memo[K, V]) get(generation uint32, key K, compute func() V) V {
	m.mu.Lock()
	if m.values == nil || generation > m.generation {
		m.generation, m.values = generation, map[K]func() V{}
	}
	value := m.values[key]
	if value == nil {
		value = sync.OnceValue(compute)
		m.values[key] = value
	}
	m.mu.Unlock()
	return value()
}
