// Package orchestrator is the pipeline: it resolves a request, configures the
// project, plans its actions and runs them. configure.go reads top to bottom as
// the first three, and build.go as the last.
package orchestrator

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/term"

	"ortbuild/fetch"
	"ortbuild/internal/api/event"
	"ortbuild/internal/api/report"
	"ortbuild/internal/api/request"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/stdlib"
	"ortbuild/internal/store"
	"ortbuild/orchestrator/internal/build/engine"
	"ortbuild/orchestrator/internal/build/remote"
	"ortbuild/orchestrator/internal/configure/deps"
	"ortbuild/orchestrator/internal/configure/host"
	"ortbuild/orchestrator/internal/configure/probe"
)

// Session is what the configurations of one run share: one job pool, one
// memory budget, one store and one fetch. It is safe for concurrent use.
type Session struct {
	settings   request.Settings
	events     event.Sink
	store      *store.Store
	pool       *engine.Pool
	fetcher    *fetch.Fetcher
	shared     *host.Shared
	probes     *probe.Shared
	remote     *remote.Client // nil without a server
	remotePool *engine.Pool   // nil without workers
	library    func() *interp.Library
	programs   func() (string, error) // the folder in which this binary is cmake, ctest and ninja

	cellsAtOnce atomic.Int64 // how many configurations of a matrix may be in memory together

	updating  atomic.Bool // see Update
	tracer    *interp.Tracer
	debugFind interp.DebugFind

	borrowed sync.Map // a folder to its *borrowed

	mu    sync.Mutex
	built report.Build
}

// NewSession returns a session that reports to events. Close it when done.
func NewSession(settings request.Settings, events event.Sink) *Session {
	settings.CacheDir = cmp.Or(settings.CacheDir, defaultCacheDir())
	s := &Session{
		settings: settings, events: events,
		store: store.Open(settings.CacheDir), pool: engine.NewPool(settings.Jobs, settings.Memory),
		fetcher: fetch.New(fetch.Options{
			StoreDir: settings.CacheDir, SpareDir: spareStore,
			Mirror: settings.Mirror, Offline: settings.Offline, Env: settings.Env, Events: events,
			Refresh: deps.Updating(settings.Env), Run: deps.Run(settings.Env), Interactive: term.IsTerminal(int(os.Stdin.Fd())),
		}),
		library: sync.OnceValue(stdlib.New),
	}
	s.store.Limit = cmp.Or(settings.CacheSize, s.store.Limit)
	s.shared, s.probes = host.NewShared(s.store), probe.NewShared(s.store)
	s.probes.Pool = s.pool
	s.useServers()
	s.noteBorrowed(settings.CacheDir)
	s.programs = sync.OnceValues(s.linkPrograms)
	return s
}

// Update has the session look for new commits on branches, as running cmake does, even
// where nothing else calls for configuring. What it learns in a dry run is kept too.
func (s *Session) Update() { s.updating.Store(true) }

// Trace has tracer, which may be nil, told of the commands that run from now on. Call it before any work.
func (s *Session) Trace(tracer *interp.Tracer) { s.tracer = tracer }

// DebugFind has searches tell where they look. Call it before any work.
func (s *Session) DebugFind(which interp.DebugFind) { s.debugFind = which }

// Close ends what the session still has running.
func (s *Session) Close() {
	if s.remote != nil {
		s.remote.Close()
	}
	s.fetcher.Close()
	s.pool.Close()
	s.giveBackBorrowed()
}

// Report sums up every build of the session.
func (s *Session) Report(ok bool) report.Build {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.remote != nil { // as after configuring alone
		s.built.Add(report.Build{Remote: s.remote.TakeTraffic()})
	}
	total := report.Build{Version: report.Version, OK: ok, Artifacts: []report.Artifact{}}
	total.Add(s.built)
	return total
}

// defaultCacheDir is in the user's cache folder or, for a user with no home, the temporary one.
func defaultCacheDir() string {
	if dir, err := os.UserCacheDir(); err == nil {
		return filepath.ToSlash(filepath.Join(dir, "ortbuild"))
	}
	return filepath.ToSlash(filepath.Join(os.TempDir(), fmt.Sprintf("ortbuild-%d", os.Getuid())))
}

// childEnv returns env with what a nested ortbuild needs to work as this one does.
func (s *Session) childEnv(env []string, config request.Configuration) []string {
	return slices.Concat(request.Overlay(env, s.passedSettings()), deps.Environ(env, config.SourceDir, config.BuildDir, config.Deps))
}

// passedSettings returns the variables that stand for where the session stores and fetches.
func (s *Session) passedSettings() map[string]*string {
	passed := map[string]*string{"ORTBUILD_CACHE_DIR": &s.settings.CacheDir}
	if s.settings.Mirror != "" {
		passed["ORTBUILD_MIRROR"] = &s.settings.Mirror
	}
	if s.settings.Remote.Used() {
		maps.Copy(passed, s.settings.Remote.Environ())
	}
	for name, on := range map[string]bool{"ORTBUILD_OFFLINE": s.settings.Offline, "ORTBUILD_LOCKED": s.settings.Locked} {
		if on {
			passed[name] = new("1")
		}
	}
	return passed
}

func inform(events event.Sink, format string, args ...any) {
	events(event.Message{Level: event.Info, Text: fmt.Sprintf(format, args...)})
}
