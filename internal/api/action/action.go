// Package action is what the planner hands the engine: commands with their
// inputs and outputs. Every path in it is absolute and clean.
package action

import (
	"cmp"
	"errors"
	"slices"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/digest"
)

// Kind classifies an action for reports and for caching.
type Kind string

// The kinds of action.
const (
	Compile Kind = "compile"
	Archive Kind = "archive"
	Link    Kind = "link"
	Custom  Kind = "custom"
	// Scan lists, in its first output, the modules that its Source provides and uses. It reads them
	// from the file that its commands preprocess it to, which is its next one, or else from the Source itself.
	Scan Kind = "scan"
	// Collate has no commands. It makes a file of Additions from the scans that its first input names.
	Collate Kind = "collate"
	// Phony runs nothing. Its one output is a name, not a file, that stands for its inputs.
	Phony Kind = "phony"
)

// Step says which part of an action a command is.
type Step string

// The steps of an action. Only Main commands are cached, and a failure is
// reported under the name of its step.
const (
	Main      Step = ""
	PreLink   Step = "pre-link"
	PostBuild Step = "post-build"
)

// Command is one process. Project text with shell operators arrives here as
// an explicit call of the shell.
type Command struct {
	Args []string
	Dir  string // "" means the action's folder
	Step Step
	// Origin is the line that asked for a step; zero for a main command.
	Origin diag.Pos
}

// Symlink is a link that an action makes beside its outputs, such as libx.so.1.
type Symlink struct {
	Path   string
	Target string // the link's text
}

// Tool describes the compiler behind a compile or link action. It is shared by many actions.
type Tool struct {
	Language       string // "C", "CXX", "CUDA", ...
	ID             string // as CMAKE_<LANG>_COMPILER_ID
	Version        string
	Path           string
	MSVCStyle      bool   // takes the flags of cl and link
	HostCompiler   string // the compiler under nvcc
	IncludeDirs    []string
	LibraryDirs    []string
	IncludesPrefix string // what /showIncludes prints before each header
}

// Action is the unit of scheduling and of caching.
type Action struct {
	Kind        Kind
	Target      string
	Description string   // "Compiling src/a.cc"
	Origin      diag.Pos // the line that asked for it
	Dir         string
	Commands    []Command

	Source    string   // the one of the Inputs that a compile translates; "" for other actions
	Inputs    []string // their content decides
	OrderOnly []string // must be made first; their content does not matter
	// Outputs are the files the commands must make, the main one first. A
	// Custom action may leave one unmade, and then runs in every build.
	Outputs    []string
	Byproducts []string // files the commands may make
	Symlinks   []Symlink
	Depfile    string // make-style list of further inputs, written by the commands
	// DepfileDir is what the Depfile's relative paths start from; "" means Dir.
	DepfileDir string
	// Additions is a file, among OrderOnly, that gives the action further inputs and outputs; "" if there is none.
	Additions string
	// Flags are those of the compile that a Scan is for. They say how its Source is to be read.
	Flags []string
	// Whole is one command that does the work of a compile and its scan, for the compilation database.
	Whole []string

	Tool      *Tool
	AlwaysRun bool // a custom target: its output is a name, not a file
	// Incremental marks a command that keeps state of its own between runs, such as another project's
	// build. Nothing that it wrote is removed before it runs again, and no variable makes it run again.
	Incremental bool
	// Unrepeatable marks a command that may not work on top of its own result, such as a patch. It
	// is not observed, and so runs again only when its commands or its declared inputs change.
	Unrepeatable bool
	// AlwaysUnlessObserved marks a command that a tool going by times runs in every build.
	AlwaysUnlessObserved bool
	Pool                 string // a key of Graph.Pools, or "console" for exclusive use of the terminal

	// Digest covers all that decides what the action makes, except the content
	// of files. The engine sets it when it saves the graph.
	Digest digest.Digest
}

// Additions is the JSON in a file of that kind. Its keys are the first outputs of actions.
type Additions map[string]Addition

// Addition is what an action turns out to read and make, which only building could tell.
type Addition struct {
	Inputs     []string `json:"inputs,omitempty"`
	Byproducts []string `json:"byproducts,omitempty"`
}

// Made lists all that the action may make, the main output first.
func (a *Action) Made() []string {
	made := append(slices.Clip(a.Outputs), a.Byproducts...)
	for _, link := range a.Symlinks {
		if !slices.Contains(made, link.Path) {
			made = append(made, link.Path)
		}
	}
	return made
}

// DirOf returns the folder in which one of the action's commands runs.
func (a *Action) DirOf(command Command) string { return cmp.Or(command.Dir, a.Dir) }

// HasSteps reports whether any of the project's own commands come before or after the main ones.
func (a *Action) HasSteps() bool {
	return slices.ContainsFunc(a.Commands, func(c Command) bool { return c.Step != Main })
}

// ErrUnknownTarget is the cause of the error for a target that a graph does not have.
var ErrUnknownTarget = errors.New("unknown target")

// Target is a name that can be built.
type Target struct {
	Name      string
	Outputs   []string // building the target means making these
	Artifacts []string // the libraries, programs and jars to report
}

// Graph is everything that one build folder can build.
type Graph struct {
	SourceDir string
	BuildDir  string
	Actions   []*Action
	Targets   []Target // "all" is the default
	Pools     map[string]int
	// CleanFiles are removed by a clean besides the actions' outputs.
	CleanFiles []string
	// Written lists the files that configuring wrote. The engine never takes one for a stale output.
	Written []string
	// Digest names the whole graph. The engine sets it when it saves the graph.
	Digest digest.Digest
}
