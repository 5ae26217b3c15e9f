package engine

import (
	"context"
	"slices"
)

// Sources returns the paths that the actions of some targets are known to depend on, present or not,
// less those that configuring or the actions write. request needs BuildDir and Targets.
func Sources(ctx context.Context, request Request) (map[string]bool, error) {
	b, p, err := inspectPlan(ctx, request)
	if err != nil {
		return nil, err
	}
	sources, written := map[string]bool{}, slices.Clone(b.Graph.Written)
	for _, j := range p.jobs {
		for _, file := range j.Inputs {
			sources[file] = true
		}
		written = append(written, j.Made()...)
		r := j.record
		if r == nil {
			continue
		}
		for _, f := range slices.Concat(r.facts, r.observed) {
			if f.Subject.Aspect.OnDisk() {
				sources[f.Subject.Name] = true
			}
		}
		for _, f := range slices.Concat(r.undeclared, r.overwritten, r.edited, r.logs) {
			written = append(written, f.Subject.Name)
		}
	}
	for _, file := range written {
		delete(sources, file)
	}
	return sources, nil
}
