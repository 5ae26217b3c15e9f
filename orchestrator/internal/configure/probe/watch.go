package probe

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"ortbuild/internal/base/proc"
	"ortbuild/internal/observe"
	"ortbuild/toolchain/inputs"
)

// watcher runs the commands of one question. The toolchain's model covers a compiler itself.
// A wrapper may read anything, so it is observed. A watcher is safe for concurrent use.
type watcher struct {
	*Prober
	mu sync.Mutex
	// files are those, present or absent, that the observed commands asked about.
	files    map[string]bool
	programs observe.Programs
	// observed says that some command had to be, and incomplete that not all of its inputs are known.
	observed, incomplete bool
}

func (p *Prober) newWatcher() *watcher { return &watcher{Prober: p, files: map[string]bool{}} }

// run is proc.Run for a command that works in a scratch folder. unmodelled asks to observe it even if it is no wrapper.
func (w *watcher) run(spec proc.Spec, scratch string, unmodelled bool) (proc.Exit, error) {
	program, _ := proc.LookPath(spec.Args[0], spec.Dir, spec.Env)
	if !unmodelled && !w.shared.isWrapper(program) {
		return proc.Run(w.ctx, spec)
	}
	spec.Env = append(slices.Clip(spec.Env), inputs.WithoutCompilerCache)
	observer := w.host.NewObserver(scratch)
	exit, err := observer.Run(w.ctx, spec)
	report := observer.Report()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.observed, w.incomplete = true, w.incomplete || report.Unknown != "" || observer.Disturbed()
	var read []string
	for _, file := range report.Inputs() {
		if !file.IsFolder() {
			w.files[file.Path] = true
		}
		if file.Aspect == observe.Content && !file.IsFolder() {
			read = append(read, file.Path)
		}
	}
	if report.Unknown != "" { // what stands in a compiler's place is likely to run the next one of its name
		for _, candidate := range proc.Candidates(path.Base(filepath.ToSlash(spec.Args[0])), spec.Dir, spec.Env) {
			w.files[filepath.ToSlash(candidate)] = true
		}
	}
	w.programs.Add(w.view, spec.Args, read)
	return exit, err
}

// complete adds to an answer what was observed.
func (w *watcher) complete(found *answer) *answer {
	if w.observed {
		found.Inputs = slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Clone(found.Inputs), maps.Keys(w.files)))))
		found.programs, found.passing = w.programs, found.passing || w.incomplete
	}
	return found
}

// isWrapper is inputs.IsWrapper, which reads each version of a program once.
func (s *Shared) isWrapper(program string) bool {
	type version struct {
		file  string
		stamp observe.Stamp
	}
	known, _ := s.wrappers.LoadOrStore(version{program, observe.Stat(program)}, sync.OnceValue(func() bool { return inputs.IsWrapper(program) }))
	return known.(func() bool)()
}
