package orchestrator

import (
	"bytes"
	"os"

	"ortbuild/internal/exactjson"
	"ortbuild/internal/filetree"
	"ortbuild/orchestrator/internal/host"
)

// staleness says why the folder must be configured, or returns "".
func (f *Folder) staleness() string {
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
	}
	record, err := os.ReadFile(recordFile(f.Dir()))
	if err != nil {
		return "the last configure did not finish"
	}
	reason, refreshed := host.Check(record, f.session.childEnv(f.env, f.config))
	if refreshed != nil {
		_ = filetree.ReplaceAs(recordFile(f.Dir()), refreshed, 0o600) // the old record is as right, only slower
	}
	return reason
}

func sameJSON(a, b any) bool {
	left, leftErr := exactjson.Marshal(a)
	right, rightErr := exactjson.Marshal(b)
	return leftErr == nil && rightErr == nil && bytes.Equal(left, right)
}
