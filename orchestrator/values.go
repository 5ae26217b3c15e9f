package orchestrator

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/api/request"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/cmake/cachefile"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/orchestrator/internal/configure/options"
)

// startingCache returns the cache variables that the project's first line sees.
func (e *evaluation) startingCache(ctx context.Context) (model.Cache, error) {
	cache, err := e.keptCache()
	if err != nil {
		return nil, err
	}
	for _, setting := range e.resolved.Settings {
		entry := options.NewEntry(setting, e.world)
		if kept := cache[setting.Name]; kept != nil && setting.Type == "" {
			entry.Help, entry.Props = kept.Help, kept.Props
			if !model.HoldsPaths(kept.Type) { // a path is made absolute when the project gives it its type
				entry.Type = kept.Type
			}
		}
		cache[setting.Name], e.given = entry, append(e.given, setting.Name)
	}
	if e.config.CMake != nil {
		for _, script := range e.config.CMake.CacheScripts {
			if err := e.runCacheScript(ctx, script, cache); err != nil {
				return nil, err
			}
		}
	}
	e.forgetDropped(cache)
	e.settleGenerator(cache)
	if mode := e.config.CMake; mode != nil && mode.TolerateWarnings {
		setOwnEntry(cache, model.TolerateWarningsVariable, "ON")
	} else if mode != nil && mode.Rerun {
		delete(cache, model.TolerateWarningsVariable)
	}
	programs, err := e.session.programs()
	for name, text := range map[string]string{
		"CMAKE_HOME_DIRECTORY": e.config.SourceDir, "CMAKE_CACHEFILE_DIR": e.Dir(),
		"CMAKE_COMMAND": executable(programs, "cmake"), "CMAKE_CTEST_COMMAND": executable(programs, "ctest"),
		"CMAKE_CPACK_COMMAND": executable(programs, "cpack"),
	} {
		setOwnEntry(cache, name, text)
	}
	e.settleBuildTool(cache, executable(programs, "ninja"))
	return cache, err
}

// keptCache is empty but for CMake's command line, which keeps values from run to run.
func (e *evaluation) keptCache() (model.Cache, error) {
	file := path.Join(e.Dir(), options.CacheFile)
	if e.config.CMake == nil || e.config.Fresh {
		return model.Cache{}, nil
	}
	if _, exists := e.world.Stat(file); !exists {
		return model.Cache{}, nil
	}
	data, err := e.world.ReadFile(file)
	if err != nil {
		return nil, err
	}
	cache, err := cachefile.Parse(file, data)
	if err != nil {
		return nil, err
	}
	for name, present := range map[string]string{"CMAKE_HOME_DIRECTORY": e.config.SourceDir, "CMAKE_CACHEFILE_DIR": e.Dir()} {
		if kept := cache[name]; kept != nil && e.world.RealPath(kept.Value) != e.world.RealPath(present) {
			return nil, diag.Errorf(kept.Origin, "these values were made for %s, not for %s", kept.Value, present).
				WithHint("start again with --fresh, or use another build folder")
		}
	}
	e.forgetVanished(cache)
	for _, pattern := range e.config.CMake.Undefine {
		maps.DeleteFunc(cache, func(name string, _ *model.CacheEntry) bool {
			matches, _ := path.Match(pattern, name) // a malformed pattern matches nothing
			return matches
		})
	}
	return cache, nil
}

func (e *evaluation) runCacheScript(ctx context.Context, script string, cache model.Cache) error {
	config, err := e.session.interpreterConfig(e.world, e.events, cache)
	if err != nil {
		return err
	}
	config.SourceDir, config.BinaryDir = e.config.SourceDir, e.Dir()
	config.Watch = func(a interp.Assignment) {
		if a.Cache {
			e.given = append(e.given, a.Name)
		}
	}
	return interp.New(ctx, config).RunScript(script)
}

// repeatable returns the request that configures the folder the same way again.
// Under CMake's command line the values are in the cache, where the user may edit them.
func (e *evaluation) repeatable() request.Configuration {
	if e.config.CMake == nil {
		return e.config
	}
	return request.Configuration{SourceDir: e.config.SourceDir, CMake: &request.CMakeMode{}}
}

// foundValues returns the cache values that are paths which a search found, in this configure or an earlier one.
func (e *evaluation) foundValues() map[string]string {
	found := map[string]string{}
	for name, entry := range e.project.Cache {
		_, given := e.resolved.Lookup(name)
		searched := entry.Origin != nil && strings.HasPrefix(strings.ToLower(entry.Origin.Command), "find_")
		kept := e.state != nil && e.state.Found[name] == entry.Value
		isOutside := paths.IsAbs(entry.Value) && !paths.Within(entry.Value, e.Dir()) // the build may make any other
		if !given && (searched || kept) && isOutside && (entry.Type == "FILEPATH" || entry.Type == "PATH") {
			if _, exists := e.world.Stat(entry.Value); exists {
				found[name] = entry.Value
			}
		}
	}
	return found
}

// forgetVanished has the project search again for what it had found and is gone. CMake would keep the path, and fail later.
func (e *evaluation) forgetVanished(cache model.Cache) {
	if e.state == nil {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(e.state.Found)) {
		file := e.state.Found[name]
		if _, exists := e.world.Peek(file, true); !exists && cache.Value(name) == file {
			inform(e.events, "searching again for %s: %s is gone", name, file)
			delete(cache, name)
		}
	}
}

// forgetDropped takes from an external project's cache the values that its configure step no longer gives.
func (e *evaluation) forgetDropped(cache model.Cache) {
	var before []string
	if e.state != nil {
		before = e.state.Given
	}
	delete(cache, model.AllGivenVariable)
	if !slices.Contains(e.given, model.AllGivenVariable) {
		e.given = before
		return
	}
	for _, name := range before {
		if !slices.Contains(e.given, name) {
			delete(cache, name)
		}
	}
}
