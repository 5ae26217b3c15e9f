// Package plan turns a configured project into the actions that build it.
//
// Its commands are those of CMake's Ninja generator, spelled from the rule
// variables of the project's directories and split into argument lists. They
// run in the build folder, with sources absolute and objects relative. The
// planner records what it reads and writes through the Files it is given, and
// leaves the model unchanged. A Planner is not safe for concurrent use.
//
// Everything about a target is worked out when first asked for and then kept,
// because generator expressions may ask anything about any target at any time.
// The first error ends the planner's usefulness: what is computed after it is
// discarded, and every exported method returns it.
package plan

import (
	"slices"
	"strings"

	"ortbuild/internal/api/action"
	"ortbuild/internal/api/event"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/base/shell"
	"ortbuild/internal/cmake/genex"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
)

// Files is the planner's view of the world.
type Files interface {
	interp.Files
	// Exists is a Stat that tells no more than that, and is quick for the many sources of one folder.
	Exists(path string) bool
}

// Planner answers questions about one configured project.
type Planner struct {
	project *model.Project
	files   Files
	events  event.Sink
	shell   shell.Dialect
	err     error
	words   []string // room to spell a command in, so that its arguments can be given just their size
	epoch   int      // counts the merges of lists of targets
	// The memory of the last link, for the next one to use.
	lastLink linkGraph
	lastLine linkLine

	targets   map[*model.Target]*target
	dirs      map[*model.Directory]*directory
	warned    map[string]bool
	written   map[string]bool    // files made at planning time
	objectOf  map[string]*target // the objects that expressions have named
	asked     []question         // the $<TARGET_PROPERTY> evaluations under way
	provided  map[string]bool
	offers    map[offerKey]*offer
	loaded    map[linkKey]*loaded
	tools     map[string]*action.Tool
	templates map[string][]templateWord
	dirSets   map[string]map[string]bool // lists of folders, by their text
	realPaths map[string]string
	exists    map[string]bool
	sonames   map[string]string
	// sharedDirs holds, by file name, the folders in which a shared library is built.
	sharedDirs map[string][]string

	noProperties model.Properties // of every source that was given none

	graph *action.Graph
}

// New returns a planner for a project whose configuring has finished.
func New(project *model.Project, files Files, events event.Sink) *Planner {
	return &Planner{
		project: project, files: files, events: events, shell: shell.Host(),
		targets: map[*model.Target]*target{}, dirs: map[*model.Directory]*directory{},
		warned: map[string]bool{}, written: map[string]bool{}, objectOf: map[string]*target{},
		offers: map[offerKey]*offer{}, provided: map[string]bool{}, loaded: map[linkKey]*loaded{},
		tools: map[string]*action.Tool{}, templates: map[string][]templateWord{}, dirSets: map[string]map[string]bool{},
		realPaths: map[string]string{}, exists: map[string]bool{}, sonames: map[string]string{},
	}
}

// Context returns the context in which a directory's generator expressions are evaluated.
func (p *Planner) Context(dir *model.Directory) genex.Context {
	return genex.Context{Resolver: resolver{p}, Dir: dir, Config: p.dir(dir).config}
}

func (p *Planner) fail(err error) {
	if p.err == nil {
		p.err = err
	}
}

func (p *Planner) failf(origin *diag.Origin, format string, args ...any) {
	p.fail(diag.Errorf(origin, format, args...))
}

// warn reports a warning, once however many targets it concerns.
func (p *Planner) warn(warning *diag.Diagnostic) {
	if !p.warned[warning.Message] {
		p.warned[warning.Message] = true
		p.events(event.Diagnostic{Diagnostic: warning})
	}
}

func (p *Planner) eval(ctx genex.Context, text string) string {
	if p.err != nil && genex.Has(text) {
		return ""
	}
	result, err := genex.Eval(ctx, text)
	if err != nil {
		p.fail(err)
	}
	return result
}

func (p *Planner) write(origin *diag.Origin, path, content string) {
	if p.err != nil {
		return
	}
	p.written[path] = true
	if err := p.files.WriteFile(path, []byte(content), 0); err != nil {
		p.failf(origin, "cannot write %s: %w", path, err)
	}
}

// isGenerated reports whether the build or the planner makes a file. Such a file
// is never looked for on disk: its coming into being must not outdate the plan.
func (p *Planner) isGenerated(path string) bool {
	return p.project.GeneratedSources[path] || p.written[path] || p.objectOf[path] != nil
}

func (p *Planner) fileExists(path string) bool {
	exists, known := p.exists[path]
	if !known {
		exists = p.files.Exists(path)
		p.exists[path] = exists
	}
	return exists
}

func (p *Planner) realPath(path string) string {
	resolved, known := p.realPaths[path]
	if !known {
		if resolved = path; !paths.Within(path, p.project.BinaryDir) {
			resolved = p.files.RealPath(path)
		}
		p.realPaths[path] = resolved
	}
	return resolved
}

// spell returns a path as commands name it: relative if it is in the build folder.
func (p *Planner) spell(path string) string {
	if path == p.project.BinaryDir {
		return "."
	}
	if paths.Within(path, p.project.BinaryDir) {
		return strings.TrimPrefix(path[len(p.project.BinaryDir):], "/")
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

func (p *Planner) enabled(language string) bool {
	return slices.Contains(p.project.Languages, language)
}

func place(origin *diag.Origin) string {
	if origin == nil {
		return ""
	}
	return origin.String()
}
