package orchestrator

import (
	"cmp"
	"context"
	"errors"

	"ortbuild/internal/api/report"
	"ortbuild/internal/api/request"
	"ortbuild/orchestrator/internal/build/engine"
	"ortbuild/orchestrator/internal/build/graphfile"
)

// Outdated returns what building targets could run. It runs no action or step, and leaves the folder
// configured as it was: where a build would configure first, that is done in memory.
func (s *Session) Outdated(ctx context.Context, config request.Configuration, targets []string) ([]report.Pending, error) {
	f, err := s.locate(ctx, config, s.events)
	if err != nil {
		return nil, err
	}
	return f.outdated(ctx, "", targets)
}

// OutdatedIn is Outdated for the folder that Reopen and Choose would give.
func (s *Session) OutdatedIn(ctx context.Context, dir, buildType string, targets []string) ([]report.Pending, error) {
	f, err := s.locateAgain(ctx, dir)
	if err != nil {
		return nil, err
	}
	return f.outdated(ctx, cmp.Or(buildType, f.defaultBuildType()), targets)
}

// outdated keeps the chosen configuration if buildType is "".
func (f *Folder) outdated(ctx context.Context, buildType string, targets []string) ([]report.Pending, error) {
	if err := cmp.Or(checkNotCMakes(f.Dir()), f.checkSource()); err != nil {
		return nil, err
	}
	if !IsBuildFolder(f.Dir()) {
		return f.pendingAfterConfiguring(ctx, targets)
	}
	f.session.noteBorrowed(f.Dir())
	unlock, err := engine.Lock(ctx, f.Dir(), f.events)
	if err != nil {
		return nil, err
	}
	defer unlock()
	f.state, _ = loadState(f.Dir()) // without it, the answer is that for a new folder
	reason := f.staleness(ctx)
	if buildType != "" {
		other, err := f.askFor(buildType)
		if err != nil {
			return nil, err
		}
		reason = cmp.Or(reason, other)
	}
	if reason == "" {
		if f.graph, err = graphfile.Load(f.Dir()); !errors.Is(err, graphfile.ErrMissing) {
			if err != nil {
				return nil, err
			}
			return f.pendingNow(ctx, targets)
		}
		reason = "the saved plan is damaged"
	}
	inform(f.events, "a build would configure again: %s", reason)
	return f.pendingAfterConfiguring(ctx, targets)
}

func (f *Folder) pendingNow(ctx context.Context, targets []string) (listed []report.Pending, err error) {
	if f.buildEnv, err = f.withConfiguredEnv(ctx, f.buildEnv); err != nil {
		return nil, err
	}
	if targets, err = f.withoutSteps(ctx, targets); err != nil {
		return nil, err
	}
	pending, err := engine.Outdated(ctx, f.buildRequest(targets))
	for _, p := range pending {
		listed = append(listed, report.Pending{Description: p.Description, Reason: p.Reason})
	}
	return listed, err
}

// pendingAfterConfiguring lists all the actions of targets, since what they would read is not on the disk yet.
func (f *Folder) pendingAfterConfiguring(ctx context.Context, targets []string) (listed []report.Pending, err error) {
	f.events = f.session.quietly
	e, err := f.evaluate(ctx, true)
	if err != nil {
		return nil, err
	}
	f.graph = e.planned
	if targets, err = f.withoutSteps(ctx, targets); err != nil {
		return nil, err
	}
	actions, err := engine.Needed(f.graph, targets)
	for _, a := range actions {
		reason := "it has not been built"
		if exists(a.Outputs[0]) {
			reason = "configuring may change it"
		}
		listed = append(listed, report.Pending{Description: a.Description, Reason: reason})
	}
	return listed, err
}

// withoutSteps returns what the engine would be asked to build for targets.
func (f *Folder) withoutSteps(ctx context.Context, targets []string) ([]string, error) {
	targets, _ = f.finalSteps(ctx, targets)
	return f.withObjects(ctx, targets)
}
