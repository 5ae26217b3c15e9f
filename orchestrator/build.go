package orchestrator

import (
	"context"
	"errors"
	"os"

	"ortbuild/internal/api/action"
	"ortbuild/internal/api/event"
	"ortbuild/internal/api/report"
	"ortbuild/internal/api/request"
	"ortbuild/orchestrator/internal/build/engine"
	"ortbuild/orchestrator/internal/build/graphfile"
	"ortbuild/orchestrator/internal/configure/preflight"
	"ortbuild/toolchain/inputs"
)

// Build brings targets, which may be sources, or with none the default ones, up to date.
func (f *Folder) Build(ctx context.Context, targets ...string) (report.Build, error) {
	targets, steps := f.finalSteps(ctx, targets)
	var result *engine.Result
	var err error
	if len(targets) > 0 || len(steps) == 0 {
		result, err = f.buildUnlessBlocked(ctx, targets)
	}
	if errors.Is(err, action.ErrUnknownTarget) { // only now is it worth reading the plan for the names of sources
		if targets, err = f.withObjects(ctx, targets); err == nil {
			result, err = f.buildUnlessBlocked(ctx, targets)
		}
	}
	for _, step := range steps {
		if err == nil {
			err = step()
		}
	}
	built := summarize(result)
	built.OK, built.Remote = err == nil, f.session.finishUploads(ctx)
	f.session.mu.Lock()
	defer f.session.mu.Unlock()
	f.session.built.Add(built)
	return built, err
}

func (f *Folder) buildUnlessBlocked(ctx context.Context, targets []string) (*engine.Result, error) {
	if err := f.checkObstacles(ctx, targets); err != nil {
		return nil, err
	}
	return f.buildUntilSettled(ctx, targets)
}

func (f *Folder) buildRequest(targets []string) engine.Request {
	s := f.session
	return s.withServers(engine.Request{
		BuildDir: f.Dir(), Graph: f.graph, Targets: targets, Env: f.commandEnv(), Events: f.explainingFailures,
		Tools: inputs.NewTools, Pool: s.pool, Store: s.store, KeepGoing: s.settings.KeepGoing, VerifyHits: s.settings.VerifyCache,
		AuditInputs: s.settings.AuditInputs,
	})
}

// commandEnv is the environment of the commands and tests that run in the folder.
func (f *Folder) commandEnv() []string {
	return f.session.childEnv(f.buildEnv, f.config)
}

// withPlan runs work, and if the saved plan proves damaged, once more after making it again.
func (f *Folder) withPlan(ctx context.Context, work func() error) error {
	if err := work(); !errors.Is(err, graphfile.ErrMissing) {
		return err
	}
	inform(f.events, "configuring again: the saved plan is damaged")
	if err := f.configure(ctx); err != nil {
		return err
	}
	return work()
}

func summarize(result *engine.Result) report.Build {
	built := report.Build{Version: report.Version}
	if result == nil {
		return built
	}
	built.Actions = report.Counts{
		Total: result.Total, Ran: result.Ran, Remote: result.Remote, Cached: result.Cached,
		UpToDate: result.UpToDate, Failed: result.Failed, Uncacheable: result.Uncacheable, KeptLocal: result.KeptLocal, Unsplit: result.Unsplit,
		ForPath: result.ForPath, ForPathSeconds: result.ForPathTime.Seconds(),
	}
	for kind, steps := range result.Steps {
		built.Actions.AddSteps(kind, report.StepCounts(steps))
	}
	for _, artifact := range result.Artifacts {
		built.Artifacts = append(built.Artifacts, report.Artifact{Path: artifact.Path, Size: artifact.Size, SHA256: artifact.Digest.String()})
	}
	return built
}

// Actions returns what building targets from nothing would run, each after those it needs.
func (f *Folder) Actions(ctx context.Context, targets ...string) ([]*action.Action, error) {
	if err := f.loadGraph(ctx); err != nil {
		return nil, err
	}
	actions, err := engine.Needed(f.graph, targets)
	for i, a := range actions {
		actions[i] = inputs.Plain(a)
	}
	return actions, err
}

func (f *Folder) loadGraph(ctx context.Context) error {
	return f.withPlan(ctx, func() (err error) {
		if f.graph == nil {
			f.graph, err = graphfile.Load(f.Dir())
		}
		return err
	})
}

// Clean removes what builds made in a configuration's folder. It configures nothing.
func (s *Session) Clean(ctx context.Context, config request.Configuration) error {
	f, err := s.locate(ctx, config, s.events)
	if err != nil {
		return err
	}
	if err := checkNotCMakes(f.Dir()); err != nil {
		return err
	}
	if _, err := os.Stat(stateFile(f.Dir())); err != nil {
		inform(s.events, "nothing to clean: ortbuild has not built in %s", f.Dir())
		return nil
	}
	s.noteBorrowed(f.Dir())
	unlock, err := engine.Lock(ctx, f.Dir(), s.events)
	if err != nil {
		return err
	}
	defer unlock()
	return f.clean(nil)
}

// clean is for a locked folder. It leaves the spared files.
func (f *Folder) clean(spared map[string]bool) error {
	cleaned, err := engine.Clean(f.config.SourceDir, f.Dir(), spared)
	if err != nil {
		return err
	}
	for _, file := range cleaned.Kept {
		inform(f.events, "keeping %s, which has changed since it was built", file)
	}
	inform(f.events, "removed %d files from %s", cleaned.Removed, f.Dir())
	return nil
}

// explainingFailures passes on an event of the build, with the cause of a failure where the command shows it.
func (f *Folder) explainingFailures(e event.Event) {
	if finished, ok := e.(event.ActionFinished); ok && finished.Outcome == event.Failed {
		finished.Err = errors.Join(finished.Err, preflight.SplitPath(finished.Action))
		e = finished
	}
	f.events(e)
}
