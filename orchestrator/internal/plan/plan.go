// Package plan turns a configured project into the actions that build it.
//
// Its commands are those of CMake's Ninja generator, spelled from the rule
// variables of the project's directories and split into argument lists. They
// run in the build folder, with sources absolute and objects relative. The
// planner reads and writes files only through the Files it is given, and
// leaves the model unchanged. A Planner is not safe for concurrent use.
package plan

import (
	"errors"

	"ortbuild/internal/action"
	"ortbuild/internal/cmake/genex"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/event"
)

// Planner answers questions about one configured project.
type Planner struct {
	project *model.Project
}

var errPending = errors.New("planning is not implemented yet")

// New returns a planner for a project whose configuring has finished.
func New(project *model.Project, _ interp.Files, _ event.Sink) *Planner {
	return &Planner{project: project}
}

// Graph plans every target, and writes the files that are made at planning time.
func (p *Planner) Graph() (*action.Graph, error) { return nil, errPending }

// Context returns the context in which a directory's generator expressions are evaluated.
func (p *Planner) Context(dir *model.Directory) genex.Context {
	return genex.Context{Dir: dir, Config: dir.Get("CMAKE_BUILD_TYPE")}
}

// Layout names the files of a library or program. Paths are absolute, and ""
// for a file that the target does not have.
type Layout struct {
	File          string           // the real file: libx.so.1.2
	SonameFile    string           // libx.so.1; equal to File when there is no such link
	NameLink      string           // libx.so; equal to File when there is no such link
	Links         []action.Symlink // those of SonameFile and NameLink that are links
	Soname        string           // as recorded in the file
	ImportLibrary string
	PDB           string
	Bundle        string // the .app, .framework or .bundle folder that holds File
}

// Layout returns the files of a built or imported target.
func (p *Planner) Layout(*model.Target) (*Layout, error) { return nil, errPending }

// RunPaths says where a binary looks for shared libraries.
type RunPaths struct {
	// Build is the text that is linked in, with the padding that leaves room for Install.
	Build   string
	Install string // joined with ":"
	// BuildName and InstallName are an Apple library's install names.
	BuildName, InstallName string
}

// RunPaths returns a target's run paths in the build folder and once installed.
func (p *Planner) RunPaths(*model.Target) (RunPaths, error) { return RunPaths{}, errPending }

// CompileCommands returns the text of compile_commands.json.
func CompileCommands(*action.Graph) []byte { return []byte("[]\n") }
