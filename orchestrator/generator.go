package orchestrator

import (
	"cmp"
	"context"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"

	"ortbuild/internal/api/request"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/cmake/cachefile"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
	"ortbuild/orchestrator/internal/build/engine"
	"ortbuild/orchestrator/internal/configure/options"
	"ortbuild/platforms"
	"ortbuild/toolchain"
)

// A multi-configuration generator leaves the choice of configuration to cmake --build. A folder
// holds one at a time: asking for another cleans it and configures it again, so that its
// programs are never of two. The install script and the test files refuse any other.

// inUseVariable tells tests and install code which folder they are part of.
const inUseVariable = "ORTBUILD_FOLDER_IN_USE"

// outerVariable names a folder's multi-configuration generator to the programs that it starts. The project
// hands on "Ninja" in its place, so in a nested folder with no build type, --config asks for that one.
const outerVariable = "ORTBUILD_OUTER_GENERATOR"

func (f *Folder) outerGenerator() string { return proc.Getenv(f.session.settings.Env, outerVariable) }

// isNinjaMultiConfig allows for an editor's name in front, as in "Kate - Ninja Multi-Config".
func isNinjaMultiConfig(name string) bool {
	return strings.HasSuffix(strings.ToLower(name), "ninja multi-config")
}

func isMultiConfig(name string) bool {
	return isNinjaMultiConfig(name) || strings.EqualFold(name, "Xcode") || strings.HasPrefix(strings.ToLower(name), "visual studio")
}

func setOwnEntry(cache model.Cache, name, text string) {
	cache[name] = &model.CacheEntry{Name: name, Value: text, Type: "INTERNAL", Help: "Set by ortbuild."}
}

// settleGenerator notes in a starting cache which generator was asked for and, if that has several, the configuration to hold.
func (e *evaluation) settleGenerator(cache model.Cache) {
	name := e.askedGenerator(cache)
	setOwnEntry(cache, model.GeneratorVariable, name)
	if !isMultiConfig(name) {
		delete(cache, model.ConfigurationVariable)
		delete(cache, model.ConfigurationsVariable)
		return
	}
	e.world.Setenv(outerVariable, name)
	config := cache.Value("CMAKE_BUILD_TYPE")
	if mode := e.config.CMake; mode != nil {
		// Only a build changes it, even under --fresh. Before the first, CMAKE_BUILD_TYPE is a good guess at what will be asked for.
		guess := request.BuildType(config)
		if !slices.Contains(request.BuildTypes(), guess) {
			guess = ""
		}
		config = cmp.Or(mode.BuildType, model.BuildType(e.savedValues().Value), guess)
	}
	if _, given := cache["CMAKE_CONFIGURATION_TYPES"]; !given && cache.Value(model.ConfigurationsVariable) == "" {
		types, _ := e.world.LookupEnv("CMAKE_CONFIGURATION_TYPES")
		setOwnEntry(cache, environmentTypes, types)
	}
	config = cmp.Or(config, configurations(name, cache.Value)[0])
	setOwnEntry(cache, model.ConfigurationVariable, config)
	cache["CMAKE_BUILD_TYPE"] = &model.CacheEntry{Name: "CMAKE_BUILD_TYPE", Value: config, Type: "STRING", Help: "Chosen by cmake --build --config."}
}

// environmentTypes keeps the environment's CMAKE_CONFIGURATION_TYPES. Under its own name it would
// make projects look for their programs in a folder for each configuration.
const environmentTypes = "ORTBUILD_CONFIGURATION_TYPES"

// askedGenerator chooses as CMake does: -G or the preset, the folder's own, the environment, the system's default.
func (e *evaluation) askedGenerator(cache model.Cache) string {
	given, _ := e.resolved.Lookup("CMAKE_GENERATOR")
	kept := cache.Value(model.GeneratorVariable)
	if given.Value == generator && isMultiConfig(kept) && kept == e.outerGenerator() {
		return kept
	}
	name := cmp.Or(given.Value, kept)
	if name != "" || e.config.CMake == nil || !e.config.CMake.Rerun {
		return cmp.Or(name, generator)
	}
	name, _ = e.world.LookupEnv("CMAKE_GENERATOR")
	isOpen := name == "" && cache["CMAKE_CACHEFILE_DIR"] == nil
	if isOpen && runtime.GOOS != "windows" && e.outerGenerator() == "" && e.findMake() != "" {
		return makeGenerator
	}
	if isOpen && runtime.GOOS == "windows" {
		target, _ := platforms.FindTarget("windows-" + platforms.CPU(platforms.Host().Processor))
		if _, err := toolchain.FindKit(interp.Searcher{Machine: e.world}, target, func(string) string { return "" }); err == nil {
			return "Visual Studio"
		}
	}
	return cmp.Or(name, generator)
}

// savedValues returns the folder's CMakeCache.txt; nothing if it has none that can be read.
func (f *Folder) savedValues() model.Cache {
	file := path.Join(f.Dir(), options.CacheFile)
	data, _ := os.ReadFile(file)
	cache, _ := cachefile.Parse(file, data)
	return cache
}

// configurations returns those that a multi-configuration generator can be asked for, its default first.
func configurations(generator string, get func(name string) string) []string {
	listed, standard := value.Split(cmp.Or(get("CMAKE_CONFIGURATION_TYPES"), get(environmentTypes))), request.BuildTypes()
	all := slices.Concat(listed, standard)
	if isNinjaMultiConfig(generator) {
		defaults := slices.DeleteFunc(value.Split(get("CMAKE_DEFAULT_CONFIGS")), func(config string) bool { return config == "all" })
		all = slices.Concat(defaults, value.Split(get("CMAKE_DEFAULT_BUILD_TYPE")), all)
	} else if len(listed) == 0 || slices.Contains(listed, "Debug") {
		all = slices.Insert(all, 0, "Debug")
	}
	return distinct.InPlace(all)
}

// noteConfigurations keeps for cmake --build what the project has made of the list of configurations.
func (e *evaluation) noteConfigurations() {
	cache, top := e.project.Cache, e.project.Top()
	if cache[model.ConfigurationVariable] == nil {
		return
	}
	get := func(name string) string {
		text := top.Get(name)
		// A project that appends its own expects the generator's to be there already.
		if name == "CMAKE_CONFIGURATION_TYPES" && text != cache.Value(name) &&
			!slices.ContainsFunc(value.Split(text), func(config string) bool { return slices.Contains(request.BuildTypes(), config) }) {
			return "Debug;" + text
		}
		return text
	}
	setOwnEntry(cache, model.ConfigurationsVariable, value.Join(configurations(cache.Value(model.GeneratorVariable), get)))
}

// BuildType returns the configuration that the folder holds if its generator has several, and else "".
func (f *Folder) BuildType() string { return f.savedValues().Value(model.ConfigurationVariable) }

// Choose makes the folder hold a configuration, or for "" its generator's default.
// As under CMake, it does nothing if the generator has only one.
func (f *Folder) Choose(ctx context.Context, config string) error {
	saved := f.savedValues()
	held, known := saved.Value(model.ConfigurationVariable), value.Split(saved.Value(model.ConfigurationsVariable))
	inUse := engine.IsNested(f.Dir()) || paths.Within(proc.Getenv(f.session.settings.Env, inUseVariable), f.Dir())
	isOpen := f.config.CMake != nil && saved.Value(model.GeneratorVariable) == generator && saved.Value("CMAKE_BUILD_TYPE") == ""
	if outer := f.outerGenerator(); outer != "" && config != "" && isOpen && !inUse {
		f.config.CMake = &request.CMakeMode{BuildType: request.BuildType(config)}
		f.config.Defines = []request.Define{{Name: "CMAKE_GENERATOR", Type: "INTERNAL", Value: outer}}
		return f.configure(ctx)
	}
	if held == "" || len(known) == 0 || config == "" && inUse {
		return nil
	}
	at := slices.IndexFunc(known, func(name string) bool { return config == "" || strings.EqualFold(name, config) })
	switch {
	case at < 0:
		return request.Unknown("configuration", config, known)
	case strings.EqualFold(known[at], held):
		return nil
	case inUse:
		return diag.Errorf(nil, "cannot build %s in %s, whose %s build, tests or install started this one", known[at], f.Dir(), held).
			WithHint("a folder holds one configuration at a time; pass --config $<CONFIG>, or use another build folder")
	}
	inform(f.events, "configuring again: for %s in place of %s", known[at], held)
	if _, err := engine.Clean(f.config.SourceDir, f.Dir()); err != nil {
		return err
	}
	if f.config.CMake != nil {
		f.config.CMake = &request.CMakeMode{BuildType: known[at]}
	} else {
		f.config.BuildType = known[at]
		f.config.Defines = slices.DeleteFunc(slices.Clone(f.config.Defines), func(d request.Define) bool { return d.Name == "CMAKE_BUILD_TYPE" })
	}
	return f.configure(ctx)
}

// namingGenerator returns env with outerVariable, if the folder's generator has several configurations.
func (f *Folder) namingGenerator(env []string) []string {
	if f.config.CMake == nil {
		return env
	}
	name := f.savedValues().Value(model.GeneratorVariable)
	if !isMultiConfig(name) {
		return env
	}
	return request.Overlay(env, map[string]*string{outerVariable: &name})
}

// usingFolder returns env for the programs that a folder's tests or install code start.
func usingFolder(env []string, dir string) []string {
	return request.Overlay(env, map[string]*string{inUseVariable: &dir})
}
