package orchestrator

import (
	"os"
	"path"
	"slices"

	"ortbuild/internal/api/request"
	"ortbuild/internal/cmake/syntax"
	"ortbuild/orchestrator/internal/configure/options"
)

// IsBuildFolder reports whether ortbuild has configured in a folder.
func IsBuildFolder(dir string) bool {
	_, err := os.Stat(stateFile(dir))
	return err == nil
}

// enclosing completes a request that names no folder from the project or the build folder that the working folder
// lies in. It looks no further up than the top of a repository, and changes nothing at the top of a project.
func (s *Session) enclosing(config request.Configuration) request.Configuration {
	start := s.settings.WorkDir
	defaultDir := func(top string) string { return path.Join(top, "out", options.FolderName(config)) }
	if config.SourceDir != "" || config.BuildDir != "" || config.CMake != nil {
		return config
	}
	for dir := start; ; dir = path.Dir(dir) {
		source := ""
		if isProjectTop(dir, defaultDir(dir)) {
			source = dir
		} else if last, _ := loadState(dir); last != nil && len(config.Args()) == 0 {
			config.BuildDir = dir
			return config
		} else if last != nil {
			source = last.Config.SourceDir
		}
		switch {
		case source == start:
			return config
		case source != "":
			inform(s.events, "using the project in %s", source)
			config.SourceDir, config.BuildDir = source, defaultDir(source)
			return config
		case dir == path.Dir(dir) || exists(dir+"/.git") || dir == start && exists(dir+"/cmake/CMakeLists.txt"):
			return config
		}
	}
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}

// isProjectTop reports whether a folder's CMakeLists.txt is more than a part of another's.
func isProjectTop(dir, buildDir string) bool {
	file := path.Join(dir, "CMakeLists.txt")
	if IsBuildFolder(buildDir) { // spares each build the parsing
		return exists(file)
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return exists(file) // configuring will say what is wrong
	}
	parsed, err := syntax.Parse(file, data)
	return err != nil || slices.ContainsFunc(parsed.Body, func(s syntax.Statement) bool {
		return s.Name == "project" || s.Name == "cmake_minimum_required"
	})
}
