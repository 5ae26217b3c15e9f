package orchestrator

import (
	"context"
	"slices"
	"sync"

	"ortbuild/internal/api/event"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/observe/owned"
	"ortbuild/orchestrator/internal/configure/deps"
	"ortbuild/orchestrator/internal/configure/host"
	"ortbuild/orchestrator/internal/configure/probe"
)

// generator is the CMake generator whose results ortbuild reproduces.
const generator = "Ninja"

// world is the interpreter's Host: files, environment and processes, with the
// compilers and the dependencies on top of them.
type world struct {
	*host.Host
	interp.Prober
	interp.Fetcher

	probes   *probe.Prober
	deps     *deps.Session
	ledger   *owned.Ledger // nil for a script
	startEnv []string
	envRead  sync.Map // names
}

// scriptWorld returns the world of a script, which has no folders.
func (s *Session) scriptWorld(ctx context.Context, env []string) *world {
	return (&Folder{session: s, env: env, events: s.events}).newWorld(ctx, false)
}

func (f *Folder) newWorld(ctx context.Context, dry bool) *world {
	s, config, env, events := f.session, f.config, f.env, f.events
	w := &world{startEnv: env}
	if config.BuildDir != "" {
		w.ledger = owned.Open(config.SourceDir, config.BuildDir, s.store)
	}
	w.Host = host.New(ctx, host.Options{
		Env: slices.Concat(s.childEnv(env, config), s.pool.Env()), SourceDir: config.SourceDir, BuildDir: config.BuildDir,
		WorkDir: s.settings.WorkDir, Shared: s.shared, Events: events, Dry: dry, BeforeSourceChange: f.beforeSourceChange,
		Owned: w.ledger, SameRequest: f.hasSameRequest(), ForgetsValues: config.CMake == nil || config.Fresh,
	})
	w.probes = probe.New(ctx, w.Host, s.probes, events)
	w.Prober = w.probes
	w.deps = deps.New(ctx, deps.Options{
		Fetcher: s.fetcher, Store: s.store, Host: w.Host, Events: events, Dry: dry,
		SourceDir: config.SourceDir, BuildDir: config.BuildDir, Name: lockName(config), Local: config.Deps,
		Locked: s.settings.Locked, Offline: s.settings.Offline, Unpinned: deps.Updating(env),
		Question: dry && !s.updating.Load(), Fresh: config.Fresh, EnvironmentRead: w.valuesRead,
	})
	w.Fetcher = w.deps
	w.envRead.Store(deps.AcceptVariable, nil)
	return w
}

// valuesRead returns the values that the variables which the project has read had at the start.
func (w *world) valuesRead() (values []string) {
	w.envRead.Range(func(name, _ any) bool {
		values = append(values, proc.Getenv(w.startEnv, name.(string)))
		return true
	})
	return values
}

// interpreterConfig returns what projects and scripts have in common. It is set up for a script.
func (s *Session) interpreterConfig(w *world, events event.Sink, cache model.Cache) (interp.Config, error) {
	programs, err := s.programs()
	// Once the links are gone, as with a deleted store, the plan's commands cannot run.
	w.Stat(executable(programs, "cmake"))
	return interp.Config{
		Library: s.library(), Tracer: s.tracer, DebugFind: s.debugFind, Host: w, Events: events, Cache: cache,
		SourceDir: s.settings.WorkDir, BinaryDir: s.settings.WorkDir, WorkingDir: s.settings.WorkDir,
		Variables: map[string]string{
			"CMAKE_COMMAND": executable(programs, "cmake"), "CMAKE_CTEST_COMMAND": executable(programs, "ctest"),
		},
		FallbackModules: sync.OnceValue(func() string { return fallbackModules(w) }),
		MaxHeap:         interp.DefaultMaxHeap * uint64(max(1, s.cellsAtOnce.Load())),
	}, err
}
