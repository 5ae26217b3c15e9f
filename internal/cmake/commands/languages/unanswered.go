package languages

import (
	"errors"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/interp"
	"ortbuild/toolchain/verdict"
)

// unanswered gives a prober's error the place that asked. Going on would take it for a "no".
func unanswered(in *interp.Interp, err error) error {
	if _, located := errors.AsType[*diag.Diagnostic](err); located || err == nil || in.Context().Err() != nil {
		return err
	}
	none, ok := errors.AsType[*verdict.None](err)
	if !ok {
		none = &verdict.None{Reason: err.Error()}
	}
	return withTranscript(in.Errorf("a test of the compiler got no answer: %w", none), none.Transcript).
		WithHint("look at the compiler, memory, disk space, ulimit and TMPDIR, then run again; -DVARIABLE=VALUE gives a check its result")
}

func withTranscript(problem *diag.Diagnostic, transcript string) *diag.Diagnostic {
	for line := range strings.Lines(strings.TrimSpace(transcript)) {
		problem = problem.WithNote("%s", strings.TrimRight(line, "\r\n"))
	}
	return problem
}
