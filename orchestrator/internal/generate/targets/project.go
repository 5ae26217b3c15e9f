// Package targets resolves what a configured project says about its targets: their
// usage requirements, link closures, sources, file names and order. It spells no
// command, and leaves the model unchanged.
//
// Everything is worked out when first asked for and then kept, because a generator
// expression may ask anything about any target at any time. Methods therefore do not
// return errors: they record them in the Project and return a harmless value, and the
// caller asks Project.Err before it relies on an answer. Lists that methods return
// must not be changed. Nothing here is safe for concurrent use.
package targets

import (
	"slices"

	"ortbuild/internal/api/event"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/cmake/genex"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/orchestrator/internal/generate/filename"
)

// Files is the file system as planning sees it.
type Files interface {
	interp.Files
	// Exists is a Stat that tells no more than that, and is quick for the many sources of one folder.
	Exists(path string) bool
	// LookupEnv tells where the home folder is.
	LookupEnv(name string) (string, bool)
}

// Project is a configured project with what has been resolved of it so far.
type Project struct {
	Model *model.Project
	// Config is the configuration that is resolved, under a generator that has several, and else "". Set it before anything is asked.
	Config string
	// Disk records what is read and written, so that the plan is made again when that changes.
	Disk   Files
	events event.Sink
	errors errorLog
	warned map[string]bool

	targets   map[*model.Target]*Target
	dirs      map[*model.Directory]*Directory
	built     []*Target       // see Resolve
	written   map[string]bool // files made at planning time
	generated []generation
	objectOf  map[string]*Target // the objects that expressions have named
	asked     []question         // the $<TARGET_PROPERTY> evaluations under way

	provided      map[string]bool // see isProvided
	contributions map[contributionKey]*contribution
	epoch         int // counts the merges of lists of providers
	loaded        map[linkKey]*loaded
	lastLink      linkGraph // the memory of the last link, for the next one to use

	dirSets   map[string]map[string]bool // lists of folders, by their text
	realPaths map[string]string
	exists    map[string]bool
	sonames   map[string]string
	// sharedDirs holds, by file name, the folders in which a shared library is built.
	sharedDirs map[string][]string

	anyModules lazy[bool] // see hasCXXModules

	noProperties model.Properties // of every source that was given none
}

// New prepares to resolve a project whose configuring has finished.
func New(project *model.Project, files Files, events event.Sink) *Project {
	return &Project{
		Model: project, Disk: files, events: events,
		targets: map[*model.Target]*Target{}, dirs: map[*model.Directory]*Directory{},
		warned: map[string]bool{}, written: map[string]bool{}, objectOf: map[string]*Target{},
		contributions: map[contributionKey]*contribution{}, provided: map[string]bool{}, loaded: map[linkKey]*loaded{},
		dirSets: map[string]map[string]bool{}, realPaths: map[string]string{}, exists: map[string]bool{}, sonames: map[string]string{},
	}
}

// Absolute returns name, taken against base if it is relative, cleaned. A leading ~ is the user's home folder.
func (p *Project) Absolute(base, name string) string {
	return filename.Absolute(base, cmpath.ExpandTilde(name, p.Disk.LookupEnv))
}

// Context returns the context in which a directory's generator expressions are evaluated.
func (p *Project) Context(dir *model.Directory) genex.Context {
	return genex.Context{Resolver: resolver{p}, Dir: dir, Config: p.Directory(dir).Config}
}

// Resolve writes the files of file(GENERATE), works out the order of the build, and returns the
// targets that can be built, as they were declared. Each target's Order is empty before the first call.
func (p *Project) Resolve() []*Target {
	if p.built != nil {
		return p.built
	}
	p.generateFiles()
	p.built = []*Target{}
	for _, m := range p.Model.Targets {
		if t := p.Target(m); t.isBuildable() {
			p.built = append(p.built, t)
			if t.Compiles() {
				t.Links.LinkerLanguage() // before anything that $<LINK_LANGUAGE> may change
			}
		}
	}
	for _, t := range p.built {
		if t.Type != model.InterfaceLibrary {
			p.checkIncludesFound(&t.Props, t.label())
		}
		t.Links.check()
		t.Usage.checkAgreements()
	}
	for _, dir := range p.Model.Directories {
		if !slices.ContainsFunc(dir.Targets, func(t *model.Target) bool { return t.Type != model.InterfaceLibrary && t.Type != model.Utility }) {
			p.checkIncludesFound(&dir.Props, "the directory") // else its targets have them
		}
		p.Directory(dir).checkRules()
	}
	p.orderTargets(p.built)
	for _, t := range p.built {
		t.Sources.checkPresent()
	}
	return p.built
}

// Warn reports a warning, once however many targets it concerns.
func (p *Project) Warn(warning *diag.Diagnostic) {
	if !p.warned[warning.Message] {
		p.warned[warning.Message] = true
		p.events(event.Diagnostic{Diagnostic: warning})
	}
}

// Eval evaluates the generator expressions in text, and returns "" if that fails.
func (p *Project) Eval(ctx genex.Context, text string) string {
	if !genex.Has(text) {
		return text
	}
	log := &p.errors
	if log.evaluations == 0 {
		log.atEvaluation = log.count
	} else if log.count > log.atEvaluation {
		return "" // the evaluation that this is part of has failed already
	}
	log.evaluations++
	result, err := genex.Eval(ctx, text)
	log.evaluations--
	p.Fail(err)
	return result
}

// Write writes a file at planning time, unless there has been an error.
func (p *Project) Write(origin *diag.Origin, path, content string) {
	if p.Failed() {
		return
	}
	p.written[path] = true
	if err := p.Disk.WriteFile(path, []byte(content), 0); err != nil {
		p.Failf(origin, "cannot write %s: %w", path, err)
	}
}

// IsGenerated reports whether the build or the planner makes a file. Such a file
// is never looked for on disk: its coming into being must not outdate the plan.
func (p *Project) IsGenerated(path string) bool {
	return p.Model.GeneratedSources[path] || p.written[path] || p.objectOf[path] != nil
}

func (p *Project) fileExists(path string) bool {
	exists, known := p.exists[path]
	if !known {
		exists = p.Disk.Exists(path)
		p.exists[path] = exists
	}
	return exists
}

func (p *Project) realPath(path string) string {
	resolved, known := p.realPaths[path]
	if !known {
		resolved = path
		if !paths.Within(path, p.Model.BinaryDir) {
			resolved = p.Disk.RealPath(path)
		}
		p.realPaths[path] = resolved
	}
	return resolved
}

// Enabled reports whether any directory enabled a language.
func (p *Project) Enabled(language string) bool {
	return slices.Contains(p.Model.Languages, language)
}
