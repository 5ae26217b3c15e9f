package orchestrator

import (
	"context"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/observe"
	"ortbuild/orchestrator/internal/build/engine"
)

// maxRounds bounds how often one run configures again, since a step may change an input of configuring every time.
const maxRounds = 4

// buildUntilSettled builds targets. If that changes an input of configuring, it configures again and goes on.
// As Ninja does, it first brings up to date the outputs that are listfiles, so as not to build from an outdated plan.
func (f *Folder) buildUntilSettled(ctx context.Context, targets []string) (*engine.Result, error) {
	var total *engine.Result
	ran := map[digest.Digest]bool{}
	// A file that configuring only wrote belongs to the step that edits it.
	tolerated := []observe.Role{observe.Output}
	for round, listfilesAreBuilt := 0, false; ; {
		goal, isGoal := targets, listfilesAreBuilt || len(f.state.Generated) == 0
		if !isGoal {
			goal = f.state.Generated
		}
		var result *engine.Result
		err := f.withPlan(ctx, func() (err error) {
			request := f.buildRequest(goal)
			request.Ran = ran
			result, err = engine.Build(ctx, request)
			return err
		})
		total, listfilesAreBuilt = withEarlierWork(result, total), true
		reason := ""
		if result != nil && result.RanProjectCommands && !engine.IsNested(f.Dir()) {
			reason = f.checkRecord(ctx, tolerated...)
		}
		if err != nil {
			return total, err
		}
		again, err := f.shouldConfigureAgain(reason, round)
		switch {
		case err != nil || !again && isGoal:
			return total, err
		case !again:
			continue
		}
		inform(f.events, "configuring again: %s", reason)
		f.config.Fresh = false
		if err := f.configure(ctx); err != nil {
			return total, err
		}
		// If configuring and a step both write a file that configuring reads, they would take turns for ever.
		tolerated, listfilesAreBuilt = []observe.Role{observe.Output, observe.ReadBack}, false
		round++
	}
}

// shouldConfigureAgain judges a reason, which may be "", that a round has given. One that outlasts maxRounds, as with a
// build counter, is remembered. It is left to the next run from then on, so that the step runs once in each.
func (f *Folder) shouldConfigureAgain(reason string, round int) (bool, error) {
	switch {
	case reason == "" || f.isVoid || reason == f.state.Endless:
		return false, nil
	case round < maxRounds:
		return true, nil
	}
	inform(f.events, "the next build will configure again: %s, as after each of the last %d configures", reason, maxRounds)
	f.state.Endless = reason
	return false, f.state.save()
}

// withEarlierWork counts in a round's result the actions that the rounds before it carried out.
func withEarlierWork(result, earlier *engine.Result) *engine.Result {
	if result == nil || earlier == nil {
		return result
	}
	result.Ran, result.Cached, result.Remote = result.Ran+earlier.Ran, result.Cached+earlier.Cached, result.Remote+earlier.Remote
	result.UpToDate = max(0, result.UpToDate-earlier.Ran-earlier.Cached-earlier.Remote)
	result.Total = max(result.Total, result.Ran+result.Cached+result.Remote+result.UpToDate+result.Failed)
	return result
}
