package orchestrator

import (
	"bytes"
	"context"
	"maps"
	"os"
	"slices"

	"ortbuild/internal/base/exactjson"
	"ortbuild/internal/base/filetree"
	"ortbuild/internal/observe"
	"ortbuild/internal/observe/owned"
	"ortbuild/orchestrator/internal/configure/deps"
	"ortbuild/orchestrator/internal/configure/host"
	"ortbuild/orchestrator/internal/generate/fileapi"
)

// staleness says why the folder must be configured, or returns "". Each run that
// opens the folder asks once, so this is also where the folder learns which run it is in.
func (f *Folder) staleness(ctx context.Context) string {
	deps.Announce(f.Dir(), f.session.fetcher.Run())
	switch last := f.state; {
	case last == nil:
		return "it is new"
	case f.config.Fresh || f.config.CMake != nil && f.config.CMake.Rerun:
		return "that was asked for"
	case last.Program != f.session.programStamp():
		return "ortbuild changed"
	case last.BuildDir != f.Dir():
		return "the build folder was moved"
	case !sameJSON(last.Config, f.config) || f.session.settings.Locked && !last.Locked:
		return "the flags changed"
	case f.session.updating.Load() && !f.session.settings.Offline && deps.FollowsBranch(f.Dir()):
		return "a branch may have moved"
	case f.session.updating.Load() && fileapi.IsQueried(f.Dir()):
		return "an editor may have new queries"
	}
	return f.checkRecord(ctx)
}

// hasSameRequest reports whether the folder was last given what it is now, and no configure was asked for.
func (f *Folder) hasSameRequest() bool {
	return f.state != nil && !f.config.Fresh && (f.config.CMake == nil || !f.config.CMake.Rerun) && sameJSON(f.state.Config, f.config)
}

// checkRecord says what has changed of all that the last configure read and wrote, or returns "".
// The files with the tolerated roles are taken as they now are.
func (f *Folder) checkRecord(ctx context.Context, tolerated ...observe.Role) string {
	record, err := os.ReadFile(recordFile(f.Dir()))
	if err != nil {
		return "the last configure did not finish"
	}
	reason, refreshed := f.check(ctx, record, tolerated...)
	if refreshed != nil {
		_ = filetree.ReplaceAs(recordFile(f.Dir()), refreshed, 0o600) // with the old record, the next run takes longer
	}
	return reason
}

func sameJSON(a, b any) bool {
	left, leftErr := exactjson.Marshal(a)
	right, rightErr := exactjson.Marshal(b)
	return leftErr == nil && rightErr == nil && bytes.Equal(left, right)
}

// check holds a configure's record to the present, as host.Check does.
func (f *Folder) check(ctx context.Context, record []byte, tolerated ...observe.Role) (reason string, refreshed []byte) {
	view := f.session.shared.NewView(f.session.childEnv(f.env, f.config), f.Dir())
	return host.Check(ctx, record, view, owned.Open(f.config.SourceDir, f.Dir(), nil), observe.Tolerance{
		Roles: tolerated, Variables: slices.Collect(maps.Keys(f.withheld)), ProgramVariables: f.repeats,
	})
}
