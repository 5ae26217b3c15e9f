package orchestrator

import (
	"context"
	"os"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/api/action"
	"ortbuild/internal/api/event"
	"ortbuild/internal/api/request"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
	"ortbuild/orchestrator/internal/build/engine"
	"ortbuild/orchestrator/internal/generate/plan"
)

// Under a multi-configuration generator the project's files run once, and each configuration is planned into its
// own places. The install scripts and the test files serve all of them. The names of targets stand for the chosen
// one, so choosing another configures again; the graph has the actions of the rest too, and so their outputs stay.

// makePlanners settles which configuration is chosen, now that the project has said which there are.
func (e *evaluation) makePlanners() error {
	cache, get := e.project.Cache, e.project.Top().Get
	if !model.IsMultiConfig(cache.Value) {
		e.planner = plan.New(e.project, e.world, e.events)
		e.planners = []*plan.Planner{e.planner}
		return nil
	}
	listed := distinct.InPlace(model.Configurations(get))
	choices := defaultFirst(listed, get)
	chosen, err := chooseAmong(choices, e.wantedConfig)
	if err != nil && e.config.CMake == nil {
		return err
	}
	setOwnEntry(cache, model.ConfigurationVariable, chosen)
	setOwnEntry(cache, model.ConfigurationsVariable, value.Join(choices))
	for _, config := range listed {
		planner := plan.New(e.project, e.world, event.Discard) // their warnings would be the same
		if config == chosen {
			planner = plan.New(e.project, e.world, e.events)
			e.planner = planner
		}
		planner.Config, e.planners = config, append(e.planners, planner)
	}
	return nil
}

// defaultFirst returns a project's configurations, starting with the one that its generator builds when none is named.
func defaultFirst(listed []string, get func(name string) string) []string {
	preferred := []string{"Debug"}
	if isNinjaMultiConfig(get(model.GeneratorVariable)) {
		preferred = value.Split(get("CMAKE_DEFAULT_CONFIGS") + ";" + get("CMAKE_DEFAULT_BUILD_TYPE"))
	}
	preferred = slices.DeleteFunc(preferred, func(config string) bool { return !slices.Contains(listed, config) })
	return distinct.InPlace(slices.Concat(preferred, listed))
}

// chooseAmong returns a configuration as choices spell it. For "", and with an error, it returns the first.
func chooseAmong(choices []string, config string) (string, error) {
	at := slices.IndexFunc(choices, func(name string) bool { return config == "" || strings.EqualFold(name, config) })
	if at < 0 {
		return choices[0], request.Unknown("configuration", config, choices)
	}
	return choices[at], nil
}

func (e *evaluation) otherPlanners() []*plan.Planner {
	return slices.DeleteFunc(slices.Clone(e.planners), func(planner *plan.Planner) bool { return planner == e.planner })
}

// othersFile lists what only the configurations that are not chosen make.
func othersFile(buildDir string) string {
	return path.Join(buildDir, ".ortbuild", "other-configurations")
}

// addOtherConfigurations adds their actions to the plan. A file that several configurations make is the chosen one's.
func (e *evaluation) addOtherConfigurations() error {
	if e.planner.Config == "" {
		return nil
	}
	taken, added := map[string]bool{}, []string(nil)
	for _, file := range outputsOf(e.planned) {
		taken[file] = true
	}
	isTaken := func(file string) bool { return taken[file] }
	for _, other := range e.otherPlanners() {
		graph, err := other.Graph()
		if err != nil {
			return err
		}
		for _, a := range graph.Actions {
			if taken[a.Outputs[0]] {
				continue
			}
			a.Outputs, a.Byproducts = slices.DeleteFunc(slices.Clone(a.Outputs), isTaken), slices.DeleteFunc(slices.Clone(a.Byproducts), isTaken)
			a.Symlinks = slices.DeleteFunc(slices.Clone(a.Symlinks), func(link action.Symlink) bool { return taken[link.Path] })
			for _, file := range a.Made() {
				taken[file], added = true, append(added, file)
			}
			e.planned.Actions = append(e.planned.Actions, a)
		}
	}
	return e.world.WriteFile(othersFile(e.Dir()), []byte(strings.Join(added, "\x00")), 0)
}

// otherConfigurations returns the files that only the configurations which are not chosen make.
func (f *Folder) otherConfigurations() map[string]bool {
	files := map[string]bool{}
	if f.BuildType() != "" {
		list, _ := os.ReadFile(othersFile(f.Dir())) // configuring has just written it, or found it unchanged
		for file := range strings.SplitSeq(string(list), "\x00") {
			files[file] = true
		}
	}
	return files
}

// BuildType returns the chosen configuration if the folder's generator has several, and else "".
func (f *Folder) BuildType() string { return f.savedValues().Value(model.ConfigurationVariable) }

// defaultBuildType is BuildType for the configuration that a build gets when it names none.
func (f *Folder) defaultBuildType() string {
	first, _, _ := strings.Cut(f.savedValues().Value(model.ConfigurationsVariable), ";")
	return first
}

// Choose makes the names of targets stand for a configuration, or for "" the generator's default.
// As under CMake, it does nothing if the generator has only one.
func (f *Folder) Choose(ctx context.Context, config string) error {
	reason, err := f.askFor(config)
	if reason == "" {
		return err
	}
	inform(f.events, "configuring again: %s", reason)
	return f.configure(ctx)
}

// askFor puts a configuration into the folder's request. It says why that takes a configure, or returns "".
func (f *Folder) askFor(config string) (reason string, err error) {
	saved := f.savedValues()
	present, choices := saved.Value(model.ConfigurationVariable), value.Split(saved.Value(model.ConfigurationsVariable))
	if present == "" || len(choices) == 0 || config == "" && engine.IsNested(f.Dir()) {
		return "", nil
	}
	chosen, err := chooseAmong(choices, config)
	switch {
	case err != nil || chosen == present:
		return "", err
	case engine.IsNested(f.Dir()):
		return "", diag.Errorf(nil, "cannot build %s in %s, whose %s build started this one", chosen, f.Dir(), present).
			WithHint("a folder builds one configuration at a time; pass --config $<CONFIG>, or use another build folder")
	}
	if f.config.CMake != nil {
		f.config.CMake = &request.CMakeMode{BuildType: chosen}
	} else {
		f.config.BuildType = chosen
		f.config.Defines = slices.DeleteFunc(slices.Clone(f.config.Defines), func(d request.Define) bool { return d.Name == "CMAKE_BUILD_TYPE" })
	}
	return "for " + chosen + " in place of " + present, nil
}

// CleanConfiguration is Clean as cmake --build does it: of several configurations, it takes only the one that Choose would.
func (s *Session) CleanConfiguration(ctx context.Context, dir, config string) error {
	if cache, _ := ReadCache(dir); !model.IsMultiConfig(cache.Value) {
		return s.Clean(ctx, request.Configuration{BuildDir: dir})
	}
	f, err := s.Reopen(ctx, dir)
	if err != nil {
		return err
	}
	defer f.Close()
	if err := f.Choose(ctx, config); err != nil {
		return err
	}
	return f.clean(f.otherConfigurations())
}
