package interp

import "ortbuild/internal/base/diag"

// Command implements a CMake command. An error that is no *diag.Diagnostic is
// given the command's name, file, line and call stack.
type Command func(call *Call) error

// Module implements a standard module: it runs where CMake would include the
// file of that name, so "FindZLIB" runs for find_package(ZLIB).
type Module func(in *Interp) error

// Library is the set of built-in commands and modules. It is filled once and
// then shared, unchanged, by every interpreter.
type Library struct {
	Commands map[string]Command // by lower-case name
	Modules  map[string]Module
}

// Call is one invocation of a command, with its arguments expanded.
type Call struct {
	*Interp
	Name string // lower case
	Args []string
}

// Errorf returns an error at the running command.
func (in *Interp) Errorf(format string, args ...any) *diag.Diagnostic {
	return diag.Errorf(in.Origin(), format, args...)
}

// Unsupported returns the error for valid CMake that ortbuild does not implement.
func (in *Interp) Unsupported(what string) *diag.Diagnostic {
	return in.Errorf("%s is not supported by ortbuild", what).
		WithHint("docs/differences.md lists what is missing; avoid it here, or build this project with CMake")
}
