// Package interp runs CMake code: scopes, control flow and policies. Commands
// and modules come from a Library, and the world from a Host.
package interp

import (
	"context"
	"reflect"
	"runtime"
	"strings"

	"ortbuild/internal/api/event"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/regex"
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
	// WorkingDir is what a relative -D value is relative to once it turns out to be a path. "" means SourceDir.
	WorkingDir string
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
	// WatchSupplies, when not nil, is told of a path before an if() that does nothing but make it if it is missing.
	WatchSupplies func(path string)
	// Tracer may be nil.
	Tracer *Tracer
	// WatchSkips, when not nil, is told of each command in a branch that is not taken.
	WatchSkips func(SkippedCall)
	DebugFind  DebugFind
	// MaxHeap bounds the live heap of the whole process, so it must cover the runs beside this one. 0 means DefaultMaxHeap.
	MaxHeap uint64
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
//
// Its own methods run statements, calls, files and directories. All else
// belongs to the parts that it embeds, so that a command finds everything on its
// Call. A part knows only the parts in its fields, and none knows the Interp.
type Interp struct {
	Host    Host
	Project *model.Project

	*callStack
	*commandTable
	*directories
	*expander
	*limits
	*moduleFinder
	*policyStack
	*regexCache
	*reporter
	*textPool
	*variables

	ctx        context.Context
	config     Config
	script     bool
	nested     bool // it configures another run's test project
	scopes     *scopes
	conditions *conditions

	frames                 []frame    // the bodies that are running, innermost last
	allowance              *allowance // nil unless the run is a Fork
	listFiles              []string   // the files being read, innermost last
	functionEnds, fileEnds cleanups
	loops                  int      // loops that break() could leave
	returning              []string // the variables of the return(PROPAGATE) under way
	states                 map[reflect.Type]any
}

// New returns an interpreter in the top directory, with the variables that CMake sets before any code.
func New(ctx context.Context, config Config) *Interp {
	if config.Cache == nil {
		config.Cache = model.Cache{}
	}
	if config.Events == nil {
		config.Events = event.Discard
	}
	if config.WorkingDir == "" {
		config.WorkingDir = config.SourceDir
	}
	if config.MaxHeap == 0 {
		config.MaxHeap = DefaultMaxHeap
	}
	in := &Interp{
		Host: config.Host, Project: model.NewProject(config.SourceDir, config.BinaryDir, config.Cache),
		ctx: ctx, config: config, states: map[reflect.Type]any{},
	}
	in.assemble()
	in.setInitialVariables()
	return in
}

// assemble makes the parts, each from those before it.
func (in *Interp) assemble() {
	config, stack, texts, scopes := &in.config, &callStack{}, &textPool{}, newScopes(in.config.Cache)
	regexes := &regexCache{regexes: map[string]*regex.Regexp{}}
	dirs := &directories{workingDir: config.WorkingDir, env: func(name string) (string, bool) { return in.Host.LookupEnv(name) }, running: []*openDirectory{{Directory: in.Project.Top()}}}
	policies := &policyStack{stack: stack, entries: make([]policyEntry, 1, 16), floor: 1}
	commands := &commandTable{library: config.Library, stack: stack, defined: map[string]*definition{}}
	log := &reporter{events: config.Events, stack: stack, scopes: scopes}
	limits := &limits{ctx: in.ctx, host: in.Host, maxHeap: config.MaxHeap, stack: stack, scopes: scopes}
	vars := &variables{
		scopes: scopes, texts: texts, policies: policies, dirs: dirs, stack: stack, log: log, limits: limits,
		watch: config.Watch, watchReads: config.WatchReads,
	}
	expander := &expander{
		host: in.Host, vars: vars, scopes: scopes, texts: texts, policies: policies, regexes: regexes,
		stack: stack, log: log, limits: limits,
	}
	modules := &moduleFinder{
		host: in.Host, project: in.Project, library: config.Library, vars: vars, scopes: scopes, policies: policies,
		dirs: dirs, stack: stack, log: log, findFallback: config.FallbackModules, announced: map[string]bool{},
	}
	in.conditions = &conditions{
		host: in.Host, expander: expander, vars: vars, policies: policies, dirs: dirs, commands: commands,
		modules: modules, regexes: regexes, stack: stack, log: log, limits: limits,
	}
	in.callStack, in.textPool, in.scopes, in.regexCache, in.directories, in.policyStack = stack, texts, scopes, regexes, dirs, policies
	in.commandTable, in.reporter, in.limits, in.variables, in.expander, in.moduleFinder = commands, log, limits, vars, expander, modules
}

func (in *Interp) setInitialVariables() {
	version := strings.Split(Version, ".")
	pairs := append([]string{
		"CMAKE_VERSION", Version, "CMAKE_MAJOR_VERSION", version[0], "CMAKE_MINOR_VERSION", version[1],
		"CMAKE_PATCH_VERSION", version[2], "CMAKE_TWEAK_VERSION", "0",
		"CMAKE_ROOT", Root, "CMAKE_FILES_DIRECTORY", "/CMakeFiles", "CMAKE_HOST_EXECUTABLE_SUFFIX", "",
		"CMAKE_SOURCE_DIR", in.config.SourceDir, "CMAKE_CURRENT_SOURCE_DIR", in.config.SourceDir,
		"CMAKE_BINARY_DIR", in.config.BinaryDir, "CMAKE_CURRENT_BINARY_DIR", in.config.BinaryDir,
	}, hostVariables()...)
	for i := 0; i < len(pairs); i += 2 {
		in.bind(pairs[i], pairs[i+1])
	}
	for name, text := range in.config.Variables {
		in.bind(name, text)
	}
}

// hostVariables returns names and values in turn. Until project() says otherwise, the host is also the target.
func hostVariables() []string {
	switch runtime.GOOS {
	case "windows":
		return []string{"CMAKE_HOST_SYSTEM_NAME", "Windows", "CMAKE_HOST_WIN32", "1", "WIN32", "1", "CMAKE_HOST_EXECUTABLE_SUFFIX", ".exe"}
	case "darwin":
		return []string{"CMAKE_HOST_SYSTEM_NAME", "Darwin", "CMAKE_HOST_UNIX", "1", "UNIX", "1", "CMAKE_HOST_APPLE", "1", "APPLE", "1"}
	}
	return []string{"CMAKE_HOST_SYSTEM_NAME", "Linux", "CMAKE_HOST_UNIX", "1", "UNIX", "1", "CMAKE_HOST_LINUX", "1", "LINUX", "1"}
}

// Nested returns an interpreter for another project, such as a try_compile's,
// with the same library and host, a cache of its own, and no watchers.
func (in *Interp) Nested(sourceDir, binaryDir string, cache model.Cache, events event.Sink) *Interp {
	nested := New(in.ctx, Config{
		Library: in.config.Library, Host: in.Host, Events: events,
		SourceDir: sourceDir, BinaryDir: binaryDir, Cache: cache,
		Variables: in.config.Variables, FallbackModules: in.config.FallbackModules, MaxHeap: in.config.MaxHeap,
	})
	nested.nested = true
	nested.calls, nested.nesting = in.calls, in.nesting // a project that nests itself meets the recursion limit too
	return nested
}

// Context is ended when the run is interrupted.
func (in *Interp) Context() context.Context { return in.ctx }

// ScriptMode reports whether a script runs rather than a project.
func (in *Interp) ScriptMode() bool { return in.script }

// State returns the interpreter's one value of type T, zero at first. Commands
// and modules keep there what must outlive a call.
func State[T any](in *Interp) *T {
	key := reflect.TypeFor[T]()
	state, ok := in.states[key].(*T)
	if !ok {
		state = new(T)
		in.states[key] = state
	}
	return state
}

// MapState is State for a map, which is empty at first.
func MapState[M ~map[K]V, K comparable, V any](in *Interp) M {
	state := State[M](in)
	if *state == nil {
		*state = M{}
	}
	return *state
}
