// Package interp runs CMake code: scopes, control flow and policies. Commands
// and modules come from a Library, and the world from a Host.
package interp

import (
	"context"

	"ortbuild/internal/cmake/model"
	"ortbuild/internal/diag"
	"ortbuild/internal/event"
)

// Version is the CMake release whose behaviour the interpreter follows.
const Version = "3.31.8"

// Config is what one interpreter is given.
type Config struct {
	Library *Library
	Host    Host
	Events  event.Sink

	// SourceDir and BinaryDir are the top folders; for a script, both are the working folder.
	SourceDir, BinaryDir string
	// Cache holds the -D values and what earlier runs kept. The interpreter changes it.
	Cache model.Cache
	// Variables are set before any code runs: CMAKE_COMMAND, CMAKE_ARGV0 and the like.
	Variables map[string]string
	// FallbackModules returns an installed CMake's Modules folder, or "". It may be nil.
	FallbackModules func() string
	// Intercept, when not nil, sees each call of a built-in command first and may swallow it.
	Intercept func(call *Call) (skip bool)
	// Watch, when not nil, is told of every change to a variable or a cache entry.
	Watch func(Assignment)
	// WatchReads, when not nil, is told the name of every variable that is read or tested.
	WatchReads func(name string)
}

// Assignment is one attempt to give a variable a value.
type Assignment struct {
	Name, Value string
	Origin      *diag.Origin
	Cache       bool // of the cache entry, not of a normal variable
	Unset       bool
	// Ignored marks a default (option, or set with CACHE and no FORCE) that met an existing value.
	Ignored bool
	// Option marks option() and the cache declarations that users are meant to set.
	Option bool
	Help   string
}

// Interp is one run of CMake code. It is not safe for concurrent use.
type Interp struct {
	Host    Host
	Project *model.Project
}

// New returns an interpreter in the top directory, with the variables that CMake sets before any code.
func New(ctx context.Context, config Config) *Interp { panic("pending") }

// Configure runs the top CMakeLists.txt and finishes the top directory.
func (in *Interp) Configure() error { panic("pending") }

// ConfigureWith is Configure with body in place of the top CMakeLists.txt.
func (in *Interp) ConfigureWith(body func() error) error { panic("pending") }

// RunScript runs a file as cmake -P does.
func (in *Interp) RunScript(path string) error { panic("pending") }

// Nested returns an interpreter for another project, such as a try_compile's,
// with the same library and host, a cache of its own, and no watchers.
func (in *Interp) Nested(sourceDir, binaryDir string, cache model.Cache, events event.Sink) *Interp {
	panic("pending")
}

// Context is ended when the run is interrupted.
func (in *Interp) Context() context.Context { panic("pending") }

// ScriptMode reports whether a script runs rather than a project.
func (in *Interp) ScriptMode() bool { panic("pending") }

// Dir returns the current directory.
func (in *Interp) Dir() *model.Directory { panic("pending") }

// Origin returns the running command and what led to it.
func (in *Interp) Origin() *diag.Origin { panic("pending") }

// Policies returns the present settings. The result is only to be read, or copied.
func (in *Interp) Policies() *model.Policies { panic("pending") }

// Lookup returns a normal variable or, failing that, a cache entry.
func (in *Interp) Lookup(name string) (string, bool) { panic("pending") }

// LookupNormal is Lookup without the cache.
func (in *Interp) LookupNormal(name string) (string, bool) { panic("pending") }

// LookupIn is Lookup in another directory, finished or still running.
func (in *Interp) LookupIn(dir *model.Directory, name string) (string, bool) { panic("pending") }

// Get is Lookup with "" for a variable that is not defined.
func (in *Interp) Get(name string) string { panic("pending") }

// List returns the non-empty elements of a variable.
func (in *Interp) List(name string) []string { panic("pending") }

// Truthy is what if(name) gives for a variable: defined and no false constant.
func (in *Interp) Truthy(name string) bool { panic("pending") }

// Set sets a normal variable in the current scope.
func (in *Interp) Set(name, text string) { panic("pending") }

// Unset removes a normal variable from the current scope.
func (in *Interp) Unset(name string) { panic("pending") }

// SetParent is set(PARENT_SCOPE).
func (in *Interp) SetParent(name, text string) { panic("pending") }

// VariableNames returns the normal variables that are defined, sorted.
func (in *Interp) VariableNames() []string { panic("pending") }

// SetCache is set(CACHE), with FORCE when force is set or the type is INTERNAL.
func (in *Interp) SetCache(name, text, entryType, help string, force bool) { panic("pending") }

// UnsetCache removes a cache entry.
func (in *Interp) UnsetCache(name string) { panic("pending") }

// InScope runs body in a new variable scope, as a function's body runs.
func (in *Interp) InScope(body func() error) error { panic("pending") }

// SourcePath makes path absolute against the current source folder, and clean.
func (in *Interp) SourcePath(path string) string { panic("pending") }

// BinaryPath makes path absolute against the current binary folder, and clean.
func (in *Interp) BinaryPath(path string) string { panic("pending") }

// Substitute replaces ${VAR} and @VAR@ references as configure_file does; atOnly leaves the former alone.
func (in *Interp) Substitute(text string, atOnly, escapeQuotes bool) (string, error) {
	panic("pending")
}

// Invoke calls a command, built in or the project's own, with arguments that are not expanded again.
func (in *Interp) Invoke(name string, args ...string) error { panic("pending") }

// Define adds a command for the rest of the run, as a module's function() does. The command runs in its caller's scope.
func (in *Interp) Define(name string, command Command) { panic("pending") }

// HasCommand is if(COMMAND name).
func (in *Interp) HasCommand(name string) bool { panic("pending") }

// CommandNames returns every command's name, sorted.
func (in *Interp) CommandNames() []string { panic("pending") }

// Eval runs CMake code in the current scope. name is its file in diagnostics.
func (in *Interp) Eval(name, code string) error { panic("pending") }

// IncludeFile runs a file as include() does, in a policy scope of its own if policyScope is set.
func (in *Interp) IncludeFile(path string, policyScope bool) error { panic("pending") }

// FindModule returns the path of a module for IncludeFile, or "". It looks in
// CMAKE_MODULE_PATH, in the Library (whose modules have paths under CMAKE_ROOT
// that exist only for IncludeFile and if(EXISTS)), then among the fallback modules.
func (in *Interp) FindModule(name string) string { panic("pending") }

// IncludeModule is include(name) for a module.
func (in *Interp) IncludeModule(name string) error { panic("pending") }

// EnterDirectory runs the CMakeLists.txt of a directory that Dir().AddChild made, and finishes it.
func (in *Interp) EnterDirectory(dir *model.Directory) error { panic("pending") }

// Status prints a line as message(STATUS) does.
func (in *Interp) Status(format string, args ...any) { panic("pending") }

// Warnf reports a warning at the running command.
func (in *Interp) Warnf(format string, args ...any) { panic("pending") }

// SendError reports an error after which the run goes on, and then fails.
func (in *Interp) SendError(problem *diag.Diagnostic) { panic("pending") }

// Emit sends an event to the user interface.
func (in *Interp) Emit(e event.Event) { panic("pending") }

// State returns the interpreter's one value of type T, zero at first. Commands
// and modules keep there what must outlive a call.
func State[T any](in *Interp) *T { panic("pending") }
