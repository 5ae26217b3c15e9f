package engine

import (
	"cmp"
	"context"
	"time"

	"ortbuild/internal/api/action"
)

// Pending is an action that a build would look at, and why.
type Pending struct {
	*action.Action
	Reason string
}

// Outdated returns, each after those it needs, all the actions that a build could run. It runs none and changes no file.
// The build may do less: the store may have a result, and an output that comes out the same spares those that read it.
func Outdated(ctx context.Context, request Request) (pending []Pending, err error) {
	b, p, err := inspectPlan(ctx, request)
	if err != nil {
		return nil, err
	}
	s := newScheduler(b)
	defer s.close()
	s.findWork(p)
	for _, j := range p.jobs {
		switch {
		case !j.dirty || j.Kind == action.Phony:
		case j.record == nil:
			pending = append(pending, Pending{j.Action, "it has not been built"})
		case j.waiting > 0:
			pending = append(pending, Pending{j.Action, cmp.Or(b.reasonFor(j), "what it needs may change")})
		default:
			pending = append(pending, Pending{j.Action, cmp.Or(b.reasonFor(j), "its record no longer holds")})
		}
	}
	return pending, nil
}

// recordedDurations returns what the jobs that have work to do took last time, by their first outputs.
func (p *plan) recordedDurations() map[string]time.Duration {
	durations := map[string]time.Duration{}
	for _, j := range p.jobs {
		if j.dirty && j.Kind != action.Phony && j.record != nil && j.record.duration > 0 {
			durations[j.Outputs[0]] = j.record.duration
		}
	}
	return durations
}
