package host

import (
	"context"
	"maps"
	"time"

	"ortbuild/internal/base/proc"
)

// Run runs commands as one pipeline, in the configuration's environment plus
// each spec's own Env. A timeout of 0 means none; one that passes gives
// context.DeadlineExceeded. A program that is not found gives fs.ErrNotExist.
func (h *Host) Run(pipeline []proc.Spec, timeout time.Duration) ([]proc.Exit, error) {
	specs, named, err := h.prepare(pipeline)
	if err != nil {
		return nil, err
	}
	ctx := h.ctx
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	exits, err := proc.Pipeline(ctx, specs)
	h.conclude(specs, named)
	return exits, err
}

// prepare completes the specs, and puts on disk and on record what they need.
func (h *Host) prepare(pipeline []proc.Spec) (specs []proc.Spec, named []string, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, spec := range pipeline {
		env := maps.Clone(h.env)
		maps.Copy(env, newEnvironment(spec.Env))
		spec.Env = env.pairs()
		if spec.Dir == "" {
			spec.Dir = h.options.WorkDir
		}
		spec.Dir = h.clean(spec.Dir)
		paths := h.namedPaths(spec)
		if h.options.Dry {
			err = h.exposeSparingly(&spec, paths)
		} else {
			err = h.materialize()
		}
		if err != nil {
			return nil, nil, err
		}
		if err := h.noteProcess(spec, paths); err != nil {
			return nil, nil, err
		}
		if !isGit(spec.Args[0]) {
			if spec.Dir != h.options.WorkDir {
				h.notifyOf(spec.Dir)
			}
			for _, name := range paths {
				h.notifyOf(name)
			}
		}
		specs, named = append(specs, spec), append(named, paths...)
	}
	return specs, named, nil
}

// conclude records what the processes may have done.
func (h *Host) conclude(specs []proc.Spec, named []string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	clear(h.authored)
	h.ledger.ranProcess = true
	h.ledger.changes++
	for _, name := range named {
		// A file that an argument names and that has now come is the process's output.
		if before := h.ledger.facts[factKey{contentFact, name}]; before != nil && before.value == absent {
			if _, ok := diskMode(name, true); ok {
				h.adoptMade(name)
			}
		}
	}
	for _, spec := range specs {
		h.noteRepository(spec)
	}
}
