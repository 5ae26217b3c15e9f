package orchestrator

import (
	"context"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/api/report"
	"ortbuild/internal/api/request"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/observe"
	"ortbuild/orchestrator/internal/build/engine"
	"ortbuild/orchestrator/internal/inspect/explain"
)

// Why explains everything that name stands for in a configuration: a variable,
// a dependency, a target, a source, a flag, or a file that was built.
func (s *Session) Why(ctx context.Context, config request.Configuration, name string) (report.Explanation, error) {
	answer := report.Explanation{Version: report.Version}
	e, err := s.inspect(ctx, config, name)
	if e == nil || e.history == nil {
		return answer, err
	}
	// How an option got its value is often the very reason for a failure, so that much is told regardless.
	answer.Topics = slices.Concat(explain.Variable(name, e.history), explain.Dependency(name, e.world.deps.Entries()))
	if err != nil {
		return answer, err
	}
	build, err := explain.NewBuild(e.project, e.planner, e.history)
	if err != nil {
		return answer, err
	}
	answer.Topics = slices.Concat(answer.Topics, build.Target(name), build.Source(name), build.Flag(name))
	if len(answer.Topics) == 0 {
		answer.Topics = build.RuleFlag(name, e.planned.Actions)
	}
	built := lastBuild(e.Dir(), name)
	if len(answer.Topics)+len(built) == 0 && e.omission != nil {
		answer.Topics = e.omission.Topics(e.history)
	}
	answer.Topics = append(answer.Topics, built...)
	if len(answer.Topics) == 0 {
		return answer, e.unknownName(name)
	}
	return answer, nil
}

// followOmission has the interpreter tell what keeps a file out of the build, if the name that is asked about is one.
func (e *evaluation) followOmission(config *interp.Config, followed []string) {
	if len(followed) != 1 {
		return
	}
	file := e.findSource(followed[0])
	if file == "" {
		return
	}
	e.omission = explain.NewOmission(file)
	watch := config.Watch
	config.WatchSkips, config.Watch = e.omission.Skipped, func(assignment interp.Assignment) {
		watch(assignment)
		e.omission.Assigned(assignment)
	}
}

// findSource returns the file that a name leads to from the working folder or the sources, else one of those whose path ends so, else "".
func (f *Folder) findSource(name string) (found string) {
	name = filepath.ToSlash(name)
	for _, dir := range []string{f.session.settings.WorkDir, f.config.SourceDir} {
		if file := cmpath.Collapse(name, dir); observe.Stat(file).Kind.IsFile() {
			return file
		}
	}
	if path.Ext(name) == "" {
		return ""
	}
	_ = filepath.WalkDir(f.config.SourceDir, func(file string, entry fs.DirEntry, err error) error {
		file = filepath.ToSlash(file)
		switch {
		case err != nil: // what cannot be read is not meant
		case entry.IsDir() && (entry.Name() == ".git" || file != f.config.SourceDir && IsBuildFolder(file)):
			return filepath.SkipDir
		case !entry.IsDir() && strings.HasSuffix(file, "/"+name):
			found = file
			return filepath.SkipAll
		}
		return nil
	})
	return found
}

// lastBuild tells why a file was last built. A folder with no build has nothing to tell.
func lastBuild(buildDir, file string) []report.Topic {
	facts, err := engine.Why(buildDir, file)
	if err != nil {
		return nil
	}
	topic := report.Topic{Summary: "In the last build of " + buildDir + ":"}
	for _, fact := range facts {
		topic.Steps = append(topic.Steps, report.Step{Text: fact})
	}
	return []report.Topic{topic}
}

func (e *evaluation) unknownName(name string) error {
	known := e.project.Cache.Names()
	for _, target := range e.project.Targets {
		known = append(known, target.Name)
	}
	for _, entry := range e.world.deps.Entries() {
		known = append(known, entry.Name)
	}
	problem := diag.Errorf(nil, "%s is no variable, dependency, target, file or flag of this configuration", name)
	if nearest := diag.Nearest(name, known); nearest != "" {
		return problem.WithHint("did you mean %s?", nearest)
	}
	return problem.WithHint("give why the same flags as the build")
}
