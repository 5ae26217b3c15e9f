package host

import (
	"context"
	"io"
	"maps"
	"os"
	"sync"
	"time"

	"ortbuild/internal/proc"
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
	exits, err := runPipeline(ctx, specs)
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
		if err := h.noteProcess(spec, env, paths); err != nil {
			return nil, nil, err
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
	for _, name := range named {
		// A file that an argument names and that has now come is the process's output.
		if before := h.ledger.facts[factKey{contentFact, name}]; before != nil && before.value == absent {
			if _, ok := diskMode(name, true); ok {
				h.adopt(name)
			}
		}
	}
	for _, spec := range specs {
		h.noteRepository(spec)
	}
}

func runPipeline(ctx context.Context, specs []proc.Spec) ([]proc.Exit, error) {
	ends := make([][]io.Closer, len(specs))
	closeEnds := func(i int) {
		for _, end := range ends[i] {
			end.Close()
		}
	}
	for i := 1; i < len(specs); i++ {
		reader, writer, err := os.Pipe()
		if err != nil {
			for j := range ends {
				closeEnds(j)
			}
			return nil, err
		}
		specs[i-1].Stdout, specs[i].Stdin = writer, reader
		ends[i-1], ends[i] = append(ends[i-1], writer), append(ends[i], reader)
	}
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	exits := make([]proc.Exit, len(specs))
	var running sync.WaitGroup
	var failure error
	var first sync.Once
	for i, spec := range specs {
		running.Go(func() {
			defer closeEnds(i)
			var err error
			if exits[i], err = proc.Run(ctx, spec); err != nil {
				first.Do(func() { failure = err })
				abort(err)
			}
		})
	}
	running.Wait()
	return exits, failure
}
