package orchestrator

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/orchestrator/internal/generate/buildfile"
	"ortbuild/orchestrator/internal/generate/filename"
)

// makeGenerator is CMake's default wherever make is the usual tool.
const makeGenerator = "Unix Makefiles"

// UsesMake reports whether a generator's files are for GNU make and a POSIX shell. An editor's name may be in front.
func UsesMake(generator string) bool {
	return strings.HasSuffix(generator, makeGenerator) || strings.HasSuffix(generator, "MSYS Makefiles")
}

func (e *evaluation) findMake() string {
	return interp.Searcher{Machine: e.world}.FindProgram([]string{"gmake", "make"})
}

// settleBuildTool gives a starting cache the generator and the make program that the project is to see.
// ninja is this binary under that name.
func (e *evaluation) settleBuildTool(cache model.Cache, ninja string) {
	asked, program := cache.Value(model.GeneratorVariable), ""
	if e.config.CMake != nil && UsesMake(asked) {
		program = cache.Value("CMAKE_MAKE_PROGRAM")
		if program == "" || strings.HasPrefix(path.Base(program), "ninja") {
			program = e.findMake()
		}
	}
	if program == "" {
		setOwnEntry(cache, "CMAKE_GENERATOR", generator)
		if isMultiConfig(asked) {
			cache["CMAKE_GENERATOR"].Value = multiConfigGenerator
		}
		setOwnEntry(cache, "CMAKE_MAKE_PROGRAM", ninja)
		return
	}
	setOwnEntry(cache, "CMAKE_GENERATOR", makeGenerator)
	if !strings.HasSuffix(asked, makeGenerator) {
		cache["CMAKE_GENERATOR"].Value = asked
	}
	entry := &model.CacheEntry{Name: "CMAKE_MAKE_PROGRAM", Value: program, Type: "FILEPATH", Help: "The make program."}
	entry.Props.Set("ADVANCED", "1", nil)
	cache[entry.Name] = entry
}

// generateBuildFiles lets the tool of the generator that was asked for start a build.
func (e *evaluation) generateBuildFiles() error {
	if e.config.CMake == nil {
		return nil
	}
	files, cmake := map[string]string{}, e.cmakeCommand()
	switch asked := e.project.Cache.Value(model.GeneratorVariable); {
	case UsesMake(asked):
		for _, dir := range e.project.Directories {
			top, err := filepath.Rel(dir.BinaryDir, e.Dir())
			if err != nil {
				continue // it is on another drive
			}
			scope := ""
			if dir.Parent != nil {
				scope = strings.TrimPrefix(dir.BinaryDir, e.Dir()+"/") + "/"
			}
			files[dir.BinaryDir+"/Makefile"] = buildfile.Makefile(cmake, filepath.ToSlash(top), scope)
		}
	case strings.HasSuffix(asked, generator) || isNinjaMultiConfig(asked):
		files[e.Dir()+"/"+buildfile.NinjaName("")] = buildfile.Ninja(cmake, e.goals(), "")
		for _, planner := range e.planners {
			files[e.Dir()+"/"+buildfile.NinjaName(planner.Config)] = buildfile.Ninja(cmake, e.goals(), planner.Config)
		}
	}
	for _, file := range e.world.Written() {
		delete(files, file) // the project has its own use for the name
	}
	for _, file := range outputsOf(e.planned) {
		delete(files, file)
	}
	for file, text := range files {
		if err := e.writeBuildFile(file, text); err != nil {
			return err
		}
	}
	return nil
}

// writeBuildFile leaves alone a file that somebody else wrote or changed, as a project's own Makefile in an in-source build.
func (e *evaluation) writeBuildFile(file, text string) error {
	if _, err := os.Lstat(file); err == nil && !e.world.ledger.Removable(file) {
		if present, _ := os.ReadFile(file); string(present) != text {
			e.warn([]*diag.Diagnostic{diag.Warningf(nil, "%s is not ortbuild's, and stays as it is", file).
				WithHint("build with `cmake --build`, or remove the file and run cmake again")})
		}
		return nil
	}
	return e.world.WriteFile(file, []byte(text), 0)
}

// cmakeCommand starts this binary as cmake, if possible without the links of the store, which may be deleted.
func (e *evaluation) cmakeCommand() []string {
	program := e.session.settings.Program
	if slices.Contains(StandIns(), strings.TrimSuffix(strings.ToLower(filepath.Base(program)), ".exe")) {
		return []string{e.project.Cache.Value("CMAKE_COMMAND")}
	}
	return []string{filepath.ToSlash(program), "cmake"}
}

// goals returns all that cmake --build takes for a target, but for the objects.
func (e *evaluation) goals() []string {
	goals := slices.Concat([]string{"all", "clean", "help"}, folderSteps(), packageSteps())
	for _, target := range e.planned.Targets {
		goals = append(goals, target.Name)
		if folder, isFolders := strings.CutSuffix(target.Name, "/all"); isFolders {
			for _, kind := range folderSteps() {
				goals = append(goals, folder+"/"+kind)
			}
		}
		for _, artifact := range target.Artifacts {
			if e.planner.Config == "" { // else the file would change with each choice of configuration
				goals = append(goals, filename.Relative(e.Dir(), artifact), path.Base(artifact))
			}
		}
	}
	for i, goal := range goals {
		goals[i] = path.Clean(goal) // as Ninja does, which refuses two rules for one name
	}
	return distinct.InPlace(goals)
}

// ConfigurationOfNinjaFile returns the configuration that a file such as build-Release.ninja builds; "" for the default.
func ConfigurationOfNinjaFile(name string) (config string, known bool) {
	config = strings.TrimPrefix(strings.TrimSuffix(strings.TrimPrefix(name, "build"), ".ninja"), "-")
	return config, buildfile.NinjaName(config) == name
}
