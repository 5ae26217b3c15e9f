// Package plan spells the actions that build a project's resolved targets.
//
// Its commands are those of CMake's Ninja generator, spelled from the rule
// variables of the project's directories and split into argument lists. They
// run in the build folder, with sources absolute and objects relative. Errors are
// recorded as in package targets. A Planner is not safe for concurrent use.
package plan

import (
	"strings"

	"ortbuild/internal/api/action"
	"ortbuild/internal/api/event"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/base/shell"
	"ortbuild/internal/cmake/model"
	"ortbuild/orchestrator/internal/generate/targets"
)

// Planner spells the commands of one project.
type Planner struct {
	*targets.Project
	shell shell.Dialect
	graph *action.Graph

	planned   map[*targets.Target]*target
	languages map[*targets.Language]*language
	tools     map[string]*action.Tool
	templates map[string][]templateWord

	words    []string // room to spell a command in, so that its arguments can be given just their size
	lastLine linkLine // the memory of the last link, for the next one to use
}

// New returns a planner for a project whose configuring has finished.
func New(project *model.Project, files targets.Files, events event.Sink) *Planner {
	return &Planner{
		Project: targets.New(project, files, events), shell: shell.Host(),
		planned: map[*targets.Target]*target{}, languages: map[*targets.Language]*language{},
		tools: map[string]*action.Tool{}, templates: map[string][]templateWord{},
	}
}

// target makes the actions of one resolved target.
type target struct {
	*targets.Target
	p          *Planner
	line       *linkLine
	readyFiles []string // see ready
	readyKnown bool
	isPlanned  bool
}

func (p *Planner) target(resolved *targets.Target) *target {
	t := p.planned[resolved]
	if t == nil {
		t = &target{Target: resolved, p: p}
		p.planned[resolved] = t
	}
	return t
}

// spell returns a path as commands name it: relative if it is in the build folder.
func (p *Planner) spell(path string) string {
	if path == p.Model.BinaryDir {
		return "."
	}
	if paths.Within(path, p.Model.BinaryDir) {
		return strings.TrimPrefix(path[len(p.Model.BinaryDir):], "/")
	}
	return path
}

func (p *Planner) spellAll(paths []string) []string {
	spelled := make([]string, len(paths))
	for i, path := range paths {
		spelled[i] = p.spell(path)
	}
	return spelled
}

// flags splits flag text from a variable or a property.
func (p *Planner) flags(text string) []string { return p.shell.Split(shell.Unescape(text)) }

func place(origin *diag.Origin) diag.Pos {
	if origin == nil {
		return diag.Pos{}
	}
	return origin.Pos
}
