package orchestrator

import (
	"cmp"
	"os"
	"path"
	"runtime"
	"strings"

	"ortbuild/internal/cmake/cachefile"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/orchestrator/internal/configure/options"
	"ortbuild/platforms"
	"ortbuild/toolchain"
)

// multiConfigGenerator is what a project sees of any generator that has several configurations.
const multiConfigGenerator = "Ninja Multi-Config"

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

// settleGenerator notes in a starting cache which generator was asked for and, if that has several, the configuration to build.
func (e *evaluation) settleGenerator(cache model.Cache) {
	name := e.askedGenerator(cache)
	setOwnEntry(cache, model.GeneratorVariable, name)
	if !isMultiConfig(name) {
		delete(cache, model.ConfigurationVariable)
		delete(cache, model.ConfigurationsVariable)
		return
	}
	config := cache.Value("CMAKE_BUILD_TYPE")
	if mode := e.config.CMake; mode != nil {
		// Only a build changes it, even under --fresh. Before the first, CMAKE_BUILD_TYPE is a good guess at what will be asked for.
		config = cmp.Or(mode.BuildType, e.BuildType(), config)
	}
	setOwnEntry(cache, model.ConfigurationVariable, cmp.Or(config, "Debug"))
	e.wantedConfig = config
}

// askedGenerator chooses as CMake does: -G or the preset, the folder's own, the environment, the system's default.
func (e *evaluation) askedGenerator(cache model.Cache) string {
	given, _ := e.resolved.Lookup("CMAKE_GENERATOR")
	name := cmp.Or(given.Value, cache.Value(model.GeneratorVariable))
	if name != "" || e.config.CMake == nil || !e.config.CMake.Rerun {
		return cmp.Or(name, generator)
	}
	name, _ = e.world.LookupEnv("CMAKE_GENERATOR")
	isOpen := name == "" && cache["CMAKE_CACHEFILE_DIR"] == nil
	if isOpen && runtime.GOOS != "windows" && e.findMake() != "" {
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
