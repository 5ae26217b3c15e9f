package interp

import "ortbuild/internal/cmake/model"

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
	// Parts holds the files in a module's own folder that projects include by themselves, such as "FindCUDA/select_compute_arch".
	Parts map[string]Module
	// Retired gives the standard modules that no longer exist where a policy is NEW.
	Retired map[string]model.Policy
	// Files holds the templates and sources that projects take from CMAKE_ROOT/Modules, by their names there.
	Files map[string]string
}

// Call is one invocation of a command, with its arguments expanded.
type Call struct {
	*Interp
	Name string // lower case
	Args []string
}
