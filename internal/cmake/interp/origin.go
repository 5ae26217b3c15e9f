package interp

import (
	"errors"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/syntax"
)

// callStack is the running command and what led to it. It gives each error its file, line and callers.
type callStack struct {
	trail []step // innermost last
}

// step is a running command, or a branch that was taken. Most never need an
// Origin, so theirs is made on demand.
type step struct {
	statement *syntax.Statement
	macro     *macroCall // the substitutions that apply to the statement's arguments
	branch    bool
	origin    *diag.Origin
}

func (s *callStack) pushStep(statement *syntax.Statement, macro *macroCall) {
	s.trail = append(s.trail, step{statement: statement, macro: macro})
}

func (s *callStack) popStep() { s.trail = s.trail[:len(s.trail)-1] }

// Origin returns the running command and what led to it.
func (s *callStack) Origin() *diag.Origin {
	known := len(s.trail)
	for known > 0 && s.trail[known-1].origin == nil {
		known--
	}
	var origin *diag.Origin
	if known > 0 {
		origin = s.trail[known-1].origin
	}
	for i := known; i < len(s.trail); i++ {
		next := &s.trail[i]
		origin = &diag.Origin{Pos: next.statement.Pos, Command: next.statement.Name, Parent: origin}
		if next.branch {
			origin.Condition = next.statement.Condition
		}
		next.origin = origin
	}
	return origin
}

// diagnostic places a command's error at the running command, unless it has a place already.
func (s *callStack) diagnostic(command string, err error) *diag.Diagnostic {
	var problem *diag.Diagnostic
	if !errors.As(err, &problem) {
		return s.Errorf("%s: %w", command, err)
	}
	if problem.Origin == nil {
		placed := *problem
		placed.Origin = s.Origin()
		return &placed
	}
	return problem
}

// withCallers adds the running command to a parser's error, which may be shared and so is not changed.
func (s *callStack) withCallers(err error) error {
	problem, ok := errors.AsType[*diag.Diagnostic](err)
	if !ok || problem.Origin == nil {
		return s.diagnostic("reading CMake code", err)
	}
	placed := *problem
	placed.Origin = &diag.Origin{Pos: problem.Origin.Pos, Parent: s.Origin()}
	return &placed
}

// Errorf returns an error at the running command.
func (s *callStack) Errorf(format string, args ...any) *diag.Diagnostic {
	return diag.Errorf(s.Origin(), format, args...)
}

// Unsupported returns the error for valid CMake that ortbuild does not implement.
func (s *callStack) Unsupported(what string) *diag.Diagnostic {
	return s.Fatalf("%s is not supported by ortbuild", what).
		WithHint("docs/differences.md lists what is missing; avoid it here, or build this project with CMake")
}
