package interp

import (
	"errors"
	"fmt"

	"ortbuild/internal/api/event"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/syntax"
	"ortbuild/internal/cmake/value"
)

// step is a running command, or a branch that was taken. Most never need an
// Origin, so theirs is made on demand.
type step struct {
	statement *syntax.Statement
	macro     *macroCall // the substitutions that apply to the statement's arguments
	branch    bool
	origin    *diag.Origin
}

func (in *Interp) pushStep(statement *syntax.Statement, macro *macroCall) {
	in.trail = append(in.trail, step{statement: statement, macro: macro})
}

func (in *Interp) popStep() { in.trail = in.trail[:len(in.trail)-1] }

// Origin returns the running command and what led to it.
func (in *Interp) Origin() *diag.Origin {
	known := len(in.trail)
	for known > 0 && in.trail[known-1].origin == nil {
		known--
	}
	var origin *diag.Origin
	if known > 0 {
		origin = in.trail[known-1].origin
	}
	for i := known; i < len(in.trail); i++ {
		s := &in.trail[i]
		origin = &diag.Origin{Pos: s.statement.Pos, Command: s.statement.Name, Parent: origin}
		if s.branch {
			origin.Condition = s.statement.Condition
		}
		s.origin = origin
	}
	return origin
}

// diagnostic places a command's error at the running command, unless it has a place already.
func (in *Interp) diagnostic(command string, err error) *diag.Diagnostic {
	var problem *diag.Diagnostic
	if !errors.As(err, &problem) {
		return in.Errorf("%s: %w", command, err)
	}
	if problem.Origin == nil {
		placed := *problem
		placed.Origin = in.Origin()
		return &placed
	}
	return problem
}

// Emit sends an event to the user interface.
func (in *Interp) Emit(e event.Event) { in.config.Events(e) }

// Status prints a line as message(STATUS) does.
func (in *Interp) Status(format string, args ...any) {
	in.Print(LogStatus, fmt.Sprintf(format, args...))
}

// Warnf reports a warning at the running command.
func (in *Interp) Warnf(format string, args ...any) {
	in.Emit(event.Diagnostic{Diagnostic: diag.Warningf(in.Origin(), format, args...)})
}

// AuthorWarnf is Warnf for what only the project's authors can mend. -Wno-dev
// silences it, and -Werror=dev makes it an error.
func (in *Interp) AuthorWarnf(format string, args ...any) {
	suppressed, _ := in.peek("CMAKE_SUPPRESS_DEVELOPER_WARNINGS")
	if tolerated, set := in.peek("CMAKE_SUPPRESS_DEVELOPER_ERRORS"); set && value.IsOff(tolerated) {
		in.SendError(in.Errorf(format, args...))
	} else if !value.IsOn(suppressed) {
		in.Warnf(format, args...)
	}
}

// SendError reports an error after which the run goes on, and then fails.
func (in *Interp) SendError(problem *diag.Diagnostic) {
	in.errors++
	in.Emit(event.Diagnostic{Diagnostic: problem})
}

// outcome is the result of a run whose code ended with err.
func (in *Interp) outcome(err error) error {
	switch {
	case err != nil || in.errors == 0:
		return err
	case in.errors == 1:
		return diag.Errorf(nil, "the CMake code reported an error")
	}
	return diag.Errorf(nil, "the CMake code reported %d errors", in.errors)
}
