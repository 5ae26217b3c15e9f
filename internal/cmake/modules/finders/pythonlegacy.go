package finders

import (
	"slices"
	"strings"

	"ortbuild/internal/cmake/modules/kit"
	"ortbuild/internal/cmake/value"
)

// legacyPythonSeries returns the series that FindPythonInterp or FindPythonLibs tries, and the one that was asked for.
func legacyPythonSeries(s *kit.Script, name, foundByOther string) (series, asked []string) {
	series = slices.Concat(pythonSeries("3"), pythonSeries("2"))
	if wanted := s.Get(name + "_FIND_VERSION"); wanted != "" {
		major := s.Get(name + "_FIND_VERSION_MAJOR")
		asked = kit.Expand([]string{majorMinor(wanted), major})
		series = slices.DeleteFunc(pythonSeries(major), func(version string) bool {
			order := value.CompareVersions(version, majorMinor(wanted))
			return order < 0 || order > 0 && majorMinor(wanted) != "" && s.Truthy(name+"_FIND_VERSION_EXACT")
		})
	}
	return kit.Expand(kit.Words(s.Get("Python_ADDITIONAL_VERSIONS"), majorMinor(foundByOther), series)), asked
}

func findPythonInterp(s *kit.Script) {
	series, asked := legacyPythonSeries(s, "PythonInterp", s.Get("PYTHONLIBS_VERSION_STRING"))
	names := slices.Concat(kit.Each("python", asked), []string{"python"}, kit.Each("python", series))
	if executable := s.FindProgram("PYTHON_EXECUTABLE", strings.Join(names, " ")); executable != "" {
		if facts := askPython(s, executable); facts != nil {
			s.Set("PYTHON_VERSION_STRING", strings.TrimSuffix(facts.Version, ".0"))
			s.SetVersionParts("PYTHON_VERSION", facts.Version)
		}
	}
	s.Conclude(kit.Verdict{
		Name: "PythonInterp", Required: []string{"PYTHON_EXECUTABLE"}, Version: s.Get("PYTHON_VERSION_STRING"),
		Hint: "install Python, or choose one with -DPYTHON_EXECUTABLE=PATH",
	})
}

func findPythonLibs(s *kit.Script) {
	series, _ := legacyPythonSeries(s, "PythonLibs", s.Get("PYTHON_VERSION_STRING"))
	prefix := kit.Capture(s.Get("PYTHON_EXECUTABLE"), `^(.*?)(?:/bin)?/[^/]*$`)
	for _, version := range series {
		name := "python" + version
		library := s.FindLibrary("PYTHON_LIBRARY", strings.Join([]string{strings.ReplaceAll(name, ".", ""), name + "m", name}, " "),
			"NAMES_PER_DIR", "HINTS", prefix, "PATH_SUFFIXES", "lib", "libs", "NO_SYSTEM_ENVIRONMENT_PATH")
		if library == "" {
			continue
		}
		home := kit.Capture(library, `^(.*)/lib(?:s|64)?/`)
		if s.FindPath("PYTHON_INCLUDE_DIR", "Python.h", "HINTS", home+"/include", "PATH_SUFFIXES", name+"m", name) != "" {
			break
		}
	}
	if s.Truthy("PYTHON_LIBRARY") {
		s.Set("PYTHON_LIBRARY_RELEASE", s.Get("PYTHON_LIBRARY"))
	}
	s.Set("PYTHON_LIBRARY_DEBUG", s.Get("PYTHON_DEBUG_LIBRARY"))
	s.Scoped(func() { s.SelectConfigurations("PYTHON") })
	if version := pythonHeaderVersion(s, s.Found("PYTHON_INCLUDE_DIR")); version != "" {
		s.Set("PYTHONLIBS_VERSION_STRING", version)
	}
	s.Set("PYTHON_INCLUDE_DIRS", s.Get("PYTHON_INCLUDE_DIR"))
	s.Set("PYTHON_INCLUDE_PATH", s.Get("PYTHON_INCLUDE_DIR"))
	s.Set("PYTHON_LIBRARIES", s.Get("PYTHON_LIBRARY"))
	s.Conclude(kit.Verdict{
		Name: "PythonLibs", Required: []string{"PYTHON_LIBRARIES", "PYTHON_INCLUDE_DIRS"}, Version: s.Get("PYTHONLIBS_VERSION_STRING"),
	})
	s.Function("python_add_module", 1, func(s *kit.Script, args []string) {
		s.Run("add_library", args[0], "MODULE", kit.Expand(args[1:]))
		s.Run("set_target_properties", args[0], "PROPERTIES", "PREFIX", s.Get("PYTHON_MODULE_PREFIX"))
		if s.Truthy("WIN32") {
			s.SetProperties(args[0], "SUFFIX", ".pyd")
		}
	})
}
