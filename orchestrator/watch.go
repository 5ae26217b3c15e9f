package orchestrator

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"

	"ortbuild/internal/api/action"
	"ortbuild/internal/api/event"
	"ortbuild/internal/api/request"
	"ortbuild/internal/observe"
	"ortbuild/orchestrator/internal/build/engine"
	"ortbuild/orchestrator/internal/configure/host"
	"ortbuild/orchestrator/internal/inspect/watch"
)

// Watcher tells when a configuration needs building again. It holds no lock.
type Watcher struct {
	folder  *Folder
	changes *watch.Watcher
	// record is that of the last configure which finished.
	record []byte
	// files are the sources of the last build which finished, and of those that have failed since.
	files map[string]bool
}

// Watch starts to note changes. Call it before the first build, and Close the Watcher when done.
func (s *Session) Watch(ctx context.Context, config request.Configuration) (*Watcher, error) {
	f, err := s.locate(ctx, config, event.Discard)
	if err == nil {
		err = f.checkSource()
	}
	if err != nil {
		return nil, err
	}
	trees := slices.AppendSeq([]string{f.config.SourceDir}, maps.Values(f.config.Deps))
	changes, err := watch.New(trees, func(dir string) bool {
		return dir == f.Dir() || dir == s.settings.CacheDir || exists(dir+"/CMakeCache.txt")
	})
	return &Watcher{folder: f, changes: changes, files: map[string]bool{}}, err
}

// Close ends the watch.
func (w *Watcher) Close() { w.changes.Close() }

// Wait returns once an input of the build of targets, which has just ended, has changed.
// It calls idle when it has caught up with the changes from the time of that build.
func (w *Watcher) Wait(ctx context.Context, targets []string, failed bool, idle func()) error {
	f := w.folder
	files, err := engine.Sources(ctx, engine.Request{BuildDir: f.Dir(), Targets: targets})
	if errors.Is(err, action.ErrUnknownTarget) { // a source, or a step such as install
		files, err = engine.Sources(ctx, engine.Request{BuildDir: f.Dir()})
	}
	if err != nil && !failed {
		return err
	}
	if !failed { // an action that has failed no longer says what it read
		clear(w.files)
	}
	maps.Copy(w.files, files)
	if record, err := os.ReadFile(recordFile(f.Dir())); err == nil {
		w.record = record
	}
	read, globs := host.Places(w.record)
	return w.changes.Wait(ctx, watch.Interest{
		Files: withRealPaths(slices.Collect(maps.Keys(w.files))), Configured: withRealPaths(read), Globs: globs,
		Failed: failed, Idle: idle, Outdated: func() bool { return w.isOutdated(ctx) },
	})
}

// withRealPaths adds what links lead to, since the system tells of a change under that name.
func withRealPaths(files []string) map[string]bool {
	all := map[string]bool{}
	for _, file := range files {
		all[file], all[observe.ResolveLinks(file)] = true, true
	}
	return all
}

// isOutdated is false after a configure that failed, and for a reason that every build gives anew.
func (w *Watcher) isOutdated(ctx context.Context) bool {
	f := w.folder
	record, err := os.ReadFile(recordFile(f.Dir()))
	state, _ := loadState(f.Dir())
	if err != nil || state == nil {
		return false
	}
	reason, _ := f.check(ctx, record, observe.Output)
	return reason != "" && reason != state.Endless
}
