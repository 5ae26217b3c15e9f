package orchestrator

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"ortbuild/internal/api/event"
	"ortbuild/internal/api/report"
	"ortbuild/internal/api/request"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/cmake/value"
	"ortbuild/orchestrator/internal/configure/deps"
	"ortbuild/orchestrator/internal/configure/options"
)

// lockName is what the lock file calls a configuration: all that can change which
// dependencies it has, but not where they come from, and no value other than on or
// off. Any other may be a secret, which even a digest would let others guess.
func lockName(config request.Configuration) string {
	var settings []string
	for _, define := range config.Defines {
		switch {
		case strings.HasPrefix(define.Name, "FETCHCONTENT_"):
		case value.IsOn(define.Value):
			settings = append(settings, define.Name+"=ON")
		case value.IsOff(define.Value):
			settings = append(settings, define.Name+"=OFF")
		default:
			settings = append(settings, define.Name+deps.AnyValue)
		}
	}
	if config.OpsConfig != "" {
		settings = append(settings, path.Base(config.OpsConfig))
	}
	slices.Sort(settings)
	return strings.Join(append([]string{runtime.GOOS + "-" + runtime.GOARCH, options.FolderName(config)}, settings...), " ")
}

// Dependencies lists what a configuration declares, and what its nested builds
// have reported so far. After an error it lists what was found until then.
func (s *Session) Dependencies(ctx context.Context, config request.Configuration) (report.Dependencies, error) {
	list := report.Dependencies{Version: report.Version, Dependencies: []report.Dependency{}}
	e, err := s.inspect(ctx, config)
	if e != nil {
		for _, entry := range deps.WithNested(e.world.deps.Entries(), e.Dir()) {
			list.Dependencies = append(list.Dependencies, deps.Describe(entry))
		}
	}
	return list, err
}

// gathered is a configuration whose dependencies are all in the store.
type gathered struct {
	*evaluation // made in a temporary folder
	buildDir    string
	// all holds every entry, and lockable those with something to pin.
	all, lockable []*deps.Entry
}

// gather fetches all that a configuration needs. It runs the project as in a
// new build folder, because a project skips downloads that it finds done.
func (s *Session) gather(ctx context.Context, config request.Configuration) (*gathered, error) {
	f, err := s.locate(ctx, config, s.quietly)
	if err != nil {
		return nil, err
	}
	if err := f.checkSource(); err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "ortbuild-deps-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	buildDir := f.Dir()
	f.config.BuildDir = filepath.ToSlash(scratch)
	e, err := f.evaluate(ctx, true)
	if err != nil {
		return nil, err
	}
	session := e.world.deps
	session.Events = s.events
	own := session.Entries()
	if err := session.Resolve(session.Lockable(own)); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(own, func(entry *deps.Entry) bool { return entry.ConfigureStamp != "" }) {
		if err := s.configureExternals(ctx, config); err != nil {
			return nil, err
		}
	}
	g := &gathered{evaluation: e, buildDir: buildDir, all: deps.WithNested(own, buildDir)}
	g.lockable = slices.DeleteFunc(session.Lockable(g.all), func(entry *deps.Entry) bool {
		return buildDir != f.config.SourceDir && strings.HasPrefix(entry.Source.Location(), buildDir+"/")
	})
	nested := slices.DeleteFunc(slices.Clone(g.lockable), func(entry *deps.Entry) bool { return !entry.Nested })
	return g, session.Resolve(nested)
}

// configureExternals builds a configuration as far as the configure step of each
// external project, and of theirs in turn: only that tells what they depend on.
func (s *Session) configureExternals(ctx context.Context, config request.Configuration) error {
	f, err := s.locate(ctx, config, s.quietly)
	if err != nil {
		return err
	}
	if err := f.open(ctx); err != nil {
		return err
	}
	defer f.Close()
	programs, err := s.programs()
	if err != nil {
		return err
	}
	for queue, seen := []string{f.Dir()}, map[string]bool{}; len(queue) > 0; queue = queue[1:] {
		entries, err := deps.LoadOwn(queue[0])
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if entry.ConfigureStamp == "" || seen[entry.BinaryDir] {
				continue
			}
			seen[entry.BinaryDir] = true
			inform(s.events, "configuring %s to learn its own dependencies", entry.Name)
			if queue[0] == f.Dir() {
				_, err = f.Build(ctx, entry.ConfigureStamp)
			} else {
				err = runQuietly(ctx, f.commandEnv(), executable(programs, "cmake"), "--build", queue[0], "--target", entry.ConfigureStamp)
			}
			switch {
			case err == nil:
				queue = append(queue, entry.BinaryDir)
			case entry.Optional && ctx.Err() == nil:
				s.events(event.Diagnostic{Diagnostic: diag.Warningf(nil, "%s does not configure, so its own dependencies may be left out", entry.Name)})
			default:
				return errors.Join(diag.Errorf(nil, "%s does not configure, so its own dependencies are not known", entry.Name), err)
			}
		}
	}
	return nil
}

func runQuietly(ctx context.Context, env []string, args ...string) error {
	var output bytes.Buffer
	exit, err := proc.Run(ctx, proc.Spec{Args: args, Env: env, Stdout: &output, Stderr: &output})
	if err == nil && exit.Code != 0 {
		return errors.New(strings.TrimSpace(output.String()))
	}
	return err
}

// gatherAll calls use for each configuration in turn. One that fails does not stop the others.
func (s *Session) gatherAll(ctx context.Context, configs []request.Configuration, use func(*gathered) error) error {
	s.Update()
	var first error
	for _, config := range configs {
		g, err := s.gather(ctx, config)
		if err == nil {
			err = use(g)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil && len(configs) > 1 {
			inform(s.events, "the dependencies of `%s` are incomplete", strings.Join(config.Args(), " "))
		}
		first = cmp.Or(first, err)
	}
	return first
}

// FetchDependencies brings all that the configurations need into the store, and returns how many things that is.
func (s *Session) FetchDependencies(ctx context.Context, configs ...request.Configuration) (int, error) {
	distinct := map[string]bool{}
	err := s.gatherAll(ctx, configs, func(g *gathered) error {
		for _, entry := range g.lockable {
			distinct[entry.Commit+entry.SHA256] = true
		}
		return nil
	})
	delete(distinct, "")
	return len(distinct), err
}

// LockDependencies enters the configurations, which share one source folder, into
// its lock file. In a locked session it only checks that no pin would change.
func (s *Session) LockDependencies(ctx context.Context, configs ...request.Configuration) (file string, pins int, changed bool, err error) {
	var lock *deps.Lock
	var before []byte
	var pinned []string
	err = s.gatherAll(ctx, configs, func(g *gathered) (err error) {
		if lock == nil {
			file = deps.LockPath(s.settings.Env, g.config.SourceDir)
			if lock, err = deps.ReadLock(file); err != nil && !deps.Updating(s.settings.Env) {
				return err
			}
			if lock != nil {
				before, _ = lock.Encode()
				pinned = lock.Pinned()
			}
			lock = cmp.Or(lock, deps.NewLock(file))
		}
		return lock.Merge(g.world.deps.Name, g.lockable, deps.Updating(s.settings.Env))
	})
	if err != nil || lock == nil {
		return "", 0, false, err
	}
	after, err := lock.Encode()
	changed = lock.Redacted || !bytes.Equal(before, after)
	if s.settings.Locked {
		changed = before == nil || !slices.Equal(pinned, lock.Pinned())
	}
	switch {
	case err != nil || !changed:
	case s.settings.Locked:
		err = diag.Errorf(diag.At(file, 0), "--locked is given, but the lock file is not up to date").WithHint("run `ortbuild deps lock` without --locked")
	default:
		err = lock.Write()
	}
	return file, len(lock.Pins), changed, err
}

// VendorDependencies adds all that the configurations need to the mirror in dir,
// and returns how many files and repositories that is.
func (s *Session) VendorDependencies(ctx context.Context, dir string, configs ...request.Configuration) (int, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return 0, err
	}
	var written []string
	done := map[string]bool{}
	err := s.gatherAll(ctx, configs, func(g *gathered) error {
		fresh := slices.DeleteFunc(g.lockable, func(entry *deps.Entry) bool {
			identity := entry.Source.Location() + entry.Source.Mark() + " " + entry.Pin()
			defer func() { done[identity] = true }()
			return done[identity]
		})
		paths, err := g.world.deps.Vendor(fresh, dir)
		written = append(written, paths...)
		return err
	})
	slices.Sort(written)
	return len(slices.Compact(written)), err
}

// SBOM returns the bill of materials of the configurations together.
func (s *Session) SBOM(ctx context.Context, configs ...request.Configuration) (report.SBOM, error) {
	var name, version string
	var entries []*deps.Entry
	err := s.gatherAll(ctx, configs, func(g *gathered) error {
		name, version = g.project.Top().Get("CMAKE_PROJECT_NAME"), g.project.Top().Get("CMAKE_PROJECT_VERSION")
		// A bill is for other people, to whom this machine's folders mean nothing.
		portable := strings.NewReplacer(g.Dir(), "<build>", g.buildDir, "<build>", g.config.SourceDir, "<source>",
			g.project.Top().Get("CMAKE_COMMAND"), "cmake")
		for _, entry := range g.all {
			for i, command := range entry.Patches {
				entry.Patches[i] = portable.Replace(command)
			}
		}
		entries = append(entries, g.all...)
		return nil
	})
	return deps.Bill(name, version, entries), err
}
