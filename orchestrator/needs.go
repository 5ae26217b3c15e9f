package orchestrator

import (
	"cmp"
	"context"

	"ortbuild/internal/api/event"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/interp"
	"ortbuild/orchestrator/internal/configure/options"
	"ortbuild/orchestrator/internal/configure/preflight"
)

// checkNeeds looks for what the requested features need, with the compilers alone and
// before any line of the project has run. It passes over a need whose compiler is missing.
func (f *Folder) checkNeeds(ctx context.Context, resolved *options.Resolved, found func(options.Need, []preflight.Lack)) {
	for _, need := range resolved.Needs(f.config.Features, resolved.Value) {
		w := f.newWorld(ctx, true)
		resolved.ApplyEnv(w)
		language := cmp.Or(map[string]string{"cuda": "CUDA", "rocm": "HIP"}[need.Feature], "CXX")
		if top, err := f.enable(ctx, w, resolved, language); err == nil {
			found(need, preflight.Lacks(need, top, interp.Searcher{Machine: w}))
		}
	}
}

// warnOfNeeds says what is missing before anything is fetched. Whether that stops the build, only its plan can tell.
func (e *evaluation) warnOfNeeds(ctx context.Context) {
	e.checkNeeds(ctx, e.resolved, func(_ options.Need, lacks []preflight.Lack) {
		if len(lacks) > 0 {
			warning := lacks[0].Diagnostic()
			warning.Severity = diag.Warning
			e.events(event.Diagnostic{Diagnostic: warning})
		}
	})
}

// unmetNeeds returns the planned actions that fail for what a feature needs.
func (e *evaluation) unmetNeeds(ctx context.Context) []preflight.Obstacle {
	top := e.project.Top()
	var lacks []preflight.Lack
	for _, need := range e.resolved.Needs(e.config.Features, top.Get) {
		lacks = append(lacks, preflight.Lacks(need, top, interp.Searcher{Machine: e.world})...)
	}
	return preflight.Stumbles(ctx, lacks, e.planned, e.world.Host)
}
