package interp

import (
	"errors"
	"fmt"

	"ortbuild/internal/base/diag"
)

// As in CMake, configuring goes on after most commands that fail, so that one
// run reports all of a project's mistakes. The function or macro that holds the
// command is left; a file or a block is not. A script ends at its first error.

// maxErrors ends a loop that fails again and again.
const maxErrors = 100

// errReported stands for an error that the reporter has taken. It leaves functions and macros.
var errReported = errors.New("a command failed")

// fatalError marks an error after which nothing more may run.
type fatalError struct{ error }

func (e fatalError) Unwrap() error { return e.error }

// Fatal returns command with every error of it ending the run.
func Fatal(command Command) Command {
	return func(call *Call) error { return call.fatal(call.Name, command(call)) }
}

// EndRun is Fatal for one error of a command whose others let the run go on.
func (c *Call) EndRun(err error) error { return c.fatal(c.Name, err) }

// fatal makes a command's error, if there is one, end the run.
func (s *callStack) fatal(command string, err error) error {
	if _, already := errors.AsType[fatalError](err); already || err == nil || passesThrough(err) {
		return err
	}
	marked := *s.diagnostic(command, err)
	marked.Cause = fatalError{marked.Cause}
	return &marked
}

// Fatalf is Errorf for an error that ends the run.
func (s *callStack) Fatalf(format string, args ...any) *diag.Diagnostic {
	return s.Errorf("%w", fatalError{fmt.Errorf(format, args...)})
}

// passesThrough reports whether err is a signal for the interpreter, and no command's own error.
func passesThrough(err error) bool { return isJump(err) || errors.Is(err, errReported) }

// survive reports the error of the running statement and returns errReported, if the run may go on. Otherwise it returns err.
func (in *Interp) survive(name string, err error) error {
	problem, placed := errors.AsType[*diag.Diagnostic](err)
	_, fatal := errors.AsType[fatalError](err)
	switch def := in.defined[name]; {
	case !placed || fatal || in.script || in.nested || in.ctx.Err() != nil || in.errors >= maxErrors:
		return err
	case problem.Origin != in.Origin(): // code that the command ran has ended the run
		return err
	case def == nil && in.builtin(name) == nil, def != nil && def.ofModule:
		return err
	}
	in.postpone(problem)
	return errReported
}
