//go:build linux && (amd64 || arm64)

package trace

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"slices"

	"ortbuild/internal/base/proc"
)

func observe(ctx context.Context, specs []proc.Spec, beforeChange Hook) ([]proc.Exit, *Log, error) {
	rec := newRecorder(beforeChange)
	var watches []*watch
	specs = slices.Clone(specs)
	for i, spec := range specs {
		recordLookup(rec, spec)
		specs[i].Launch = func(cmd *exec.Cmd) error {
			w, err := newWatch(rec)
			if err != nil {
				rec.locked(func() { rec.gap(Unobserved, err.Error()) })
				return cmd.Start()
			}
			watches = append(watches, w)
			return w.start(cmd)
		}
	}
	exits, err := proc.Pipeline(ctx, specs)
	for _, w := range watches {
		if failure := w.finish(); failure != nil {
			err = errors.Join(err, failure)
		}
	}
	return exits, rec.finish(), err
}

// recordLookup notes the places on PATH where proc looks for the program before it finds it.
func recordLookup(rec *recorder, spec proc.Spec) {
	if len(spec.Args) == 0 || filepath.Base(spec.Args[0]) != spec.Args[0] {
		return
	}
	found, _ := proc.LookPath(spec.Args[0], spec.Dir, spec.Env)
	for _, candidate := range proc.Candidates(spec.Args[0], spec.Dir, spec.Env) {
		if candidate == found {
			return
		}
		rec.use(candidate, follow, Looked)
	}
}
