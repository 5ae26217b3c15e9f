package orchestrator

import (
	"context"
	"slices"

	"ortbuild/internal/api/report"
	"ortbuild/internal/api/request"
	"ortbuild/internal/base/diag"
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
	answer.Topics = slices.Concat(answer.Topics, build.Target(name), build.Source(name), build.Flag(name), lastBuild(e.Dir(), name))
	if len(answer.Topics) == 0 {
		return answer, e.unknownName(name)
	}
	return answer, nil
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
