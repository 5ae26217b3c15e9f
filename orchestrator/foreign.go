package orchestrator

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/api/request"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/filetree"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/base/shell"
	"ortbuild/internal/cmake/cachefile"
	"ortbuild/internal/cmake/model"
	"ortbuild/orchestrator/internal/configure/options"
)

// This file is about build folders that are somebody else's: CMake's, or those of the project that this one was copied from.

// ReadCache returns the values in a build folder's CMakeCache.txt.
func ReadCache(buildDir string) (model.Cache, error) {
	file := path.Join(buildDir, options.CacheFile)
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	return cachefile.Parse(file, data)
}

// checkNotCMakes refuses a folder that CMake itself configured last: its values would be lost, and its build files broken.
func checkNotCMakes(dir string) error {
	_, notOurs := os.Stat(stateFile(dir))
	_, neverCMakes := os.Stat(path.Join(dir, "CMakeFiles", "cmake.check_cache"))
	if notOurs == nil && neverCMakes != nil { // spares each build the reading of its own cache
		return nil
	}
	data, _ := os.ReadFile(path.Join(dir, options.CacheFile))
	if !cachefile.IsCMakes(data) {
		return nil
	}
	source := "SOURCE"
	if cache, _ := cachefile.Parse("", data); cache["CMAKE_HOME_DIRECTORY"] != nil {
		source = cache["CMAKE_HOME_DIRECTORY"].Value
	}
	other := dir + "-ortbuild"
	if dir == source {
		other = dir + "/out/default"
	}
	return diag.Errorf(nil, "%s is a build folder of CMake's, and ortbuild leaves it as it is", dir).
		WithHint("build with the same values in another folder: ortbuild %s", shell.Host().Join([]string{"-S", source, "-B", other, "--values-from", dir}))
}

// ValuesOf returns the values that a user could have set in a build folder's CMakeCache.txt.
// It leaves out those that only say where that folder is or which program built it.
func ValuesOf(buildDir string) ([]request.Define, error) {
	cache, err := ReadCache(buildDir)
	if err != nil {
		return nil, diag.Errorf(nil, "cannot take the values of %s: %w", buildDir, err).WithHint("name a configured build folder")
	}
	isHere := func(string) bool { return false }
	if home, place := cache["CMAKE_HOME_DIRECTORY"], cache["CMAKE_CACHEFILE_DIR"]; home != nil && place != nil && !paths.Within(home.Value, place.Value) {
		isHere = func(text string) bool { return paths.Within(text, place.Value) }
	}
	var defines []request.Define
	for _, name := range slices.Sorted(maps.Keys(cache)) {
		switch entry := cache[name]; {
		case entry.Type == "INTERNAL" || entry.Type == "STATIC" || name == "CMAKE_MAKE_PROGRAM" || entry.Value == name+"-NOTFOUND":
		case entry.Type == "UNINITIALIZED":
			defines = append(defines, request.Define{Name: name, Value: entry.Value})
		case !isHere(entry.Value) || name == "CMAKE_TOOLCHAIN_FILE" || name == "CMAKE_INSTALL_PREFIX":
			defines = append(defines, request.Define{Name: name, Type: entry.Type, Value: entry.Value})
		}
	}
	return defines, nil
}

// checkNotCopied refuses to repeat what a folder was last given, which may be nil, if
// the folder has since been put into another project, as by copying a project whole.
func (f *Folder) checkNotCopied(last *folderState) error {
	if last == nil || last.BuildDir == f.Dir() || filetree.Same(last.BuildDir, f.Dir()) {
		return nil
	}
	original := last.Config.SourceDir
	candidates := []string{f.session.settings.WorkDir}
	if relative, err := filepath.Rel(last.BuildDir, original); err == nil {
		candidates = slices.Insert(candidates, 0, path.Join(f.Dir(), filepath.ToSlash(relative)))
	}
	for dir := f.Dir(); dir != path.Dir(dir); dir = path.Dir(dir) {
		candidates = append(candidates, dir)
	}
	for _, project := range candidates {
		if filetree.Same(project, original) {
			return nil
		}
		if _, err := os.Stat(path.Join(project, "CMakeLists.txt")); err != nil || paths.Within(project, original) {
			continue
		}
		args := append([]string{"-S", project, "-B", f.Dir()}, last.Config.Args()...)
		for i := 4; i < len(args); i++ {
			args[i] = strings.ReplaceAll(args[i], original+"/", project+"/")
		}
		command := "ortbuild "
		if last.Config.CMake != nil {
			command = "cmake --fresh "
		}
		return diag.Errorf(nil, "%s was made for the project in %s, but now lies with the one in %s", f.Dir(), original, project).
			WithHint("say which to build: %s", command+shell.Host().Join(args))
	}
	return nil
}

// checkScriptsAreOwn is checkNotCopied for running a folder's install script or tests,
// which name the files of the folder that they were written for.
func (s *Session) checkScriptsAreOwn(dir string) error {
	last, _ := loadState(dir) // the scripts run without it
	f := &Folder{session: s, config: request.Configuration{BuildDir: dir}}
	return f.checkNotCopied(last)
}
