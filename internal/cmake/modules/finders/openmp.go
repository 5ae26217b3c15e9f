package finders

import (
	"cmp"
	"slices"
	"strings"

	"ortbuild/internal/cmake/modules/kit"
	"ortbuild/internal/cmake/value"
	"ortbuild/internal/distinct"
)

const openMPProgram = `#include <omp.h>
#ifndef _OPENMP
#error the flag did not enable OpenMP
#endif
int main(void) { return omp_get_max_threads() < 1; }
`

func findOpenMP(s *kit.Script) {
	version := ""
	var required []string
	for _, language := range languageComponents(s, "OpenMP", "C", "CXX") {
		if findOpenMPFor(s, language) {
			if own := s.Get("OpenMP_" + language + "_VERSION"); version == "" || value.CompareVersions(own, version) < 0 {
				version = own
			}
		}
		if s.Truthy("OpenMP_FIND_REQUIRED_" + language) {
			required = append(required, "OpenMP_"+language+"_FOUND")
		}
	}
	s.Set("OpenMP_VERSION", version)
	s.Conclude(kit.Verdict{
		Name: "OpenMP", Required: required, Version: version, Components: true,
		Hint: "install the compiler's OpenMP runtime (libomp for Clang)",
	})
}

func openMPFlag(s *kit.Script, language string) string {
	compiler := "CMAKE_" + language + "_COMPILER_"
	switch id := s.Get(compiler + "ID"); {
	case id == "MSVC" && s.Truthy("OpenMP_RUNTIME_MSVC"):
		return "-openmp:" + s.Get("OpenMP_RUNTIME_MSVC")
	case id == "MSVC":
		return "-openmp"
	case id == "AppleClang" || s.Get(compiler+"FRONTEND_VARIANT") == "MSVC":
		return "-Xclang -fopenmp"
	case id == "Clang":
		return "-fopenmp=libomp"
	}
	return "-fopenmp"
}

// askOpenMP returns the libraries that the flags add to a link, and the date of the specification.
func askOpenMP(s *kit.Script, language string, flags []string) (link flagSet, date string) {
	prefix := "CMAKE_" + language + "_"
	if s.Get(prefix+"COMPILER_ID") == "MSVC" {
		return link, "200203"
	}
	source := s.Project.BinaryDir + "/CMakeFiles/FindOpenMP/empty.c"
	s.Write(source, "\n")
	compiler := kit.Words(s.List(prefix+"COMPILER"), value.SplitUnixCommand(s.Get(prefix+"COMPILER_ARG1")+" "+s.Get(prefix+"FLAGS")), flags)
	date = kit.Macro(s.Exec(compiler, "-dM", "-E", source).Stdout, "_OPENMP")
	if flags[0] == "-Xclang" { // the driver does not know, so it adds no runtime
		return flagSet{libraries: []string{"omp"}}, date
	}
	steps := strings.Split(s.Exec(compiler, "-###", source).Stderr, "\n")
	for _, step := range steps {
		if set := sortFlags(value.SplitUnixCommand(step)); strings.HasPrefix(step, " ") && len(set.libraries) > 0 {
			link = set
		}
	}
	implicit := s.List(prefix + "IMPLICIT_LINK_LIBRARIES")
	link.libraries = slices.DeleteFunc(distinct.Of(link.libraries), func(name string) bool {
		return slices.Contains(implicit, name) || slices.Contains([]string{"c", "m", "gcc", "gcc_s", "stdc++"}, name)
	})
	return link, date
}

func findOpenMPFor(s *kit.Script, language string) bool {
	prefix := "OpenMP_" + language + "_"
	flags := cmp.Or(s.Found(prefix+"FLAGS"), openMPFlag(s, language))
	link, date := askOpenMP(s, language, strings.Fields(flags))
	if s.Truthy(prefix + "LIB_NAMES") {
		link.libraries = s.List(prefix + "LIB_NAMES")
	}
	required := []string{prefix + "FLAGS"}
	var libraries []string
	for _, name := range link.libraries {
		required = append(required, "OpenMP_"+name+"_LIBRARY")
		libraries = append(libraries, s.FindLibrary("OpenMP_"+name+"_LIBRARY", name, "HINTS", link.libraryDirs, "CMAKE_FIND_ROOT_PATH_BOTH"))
	}
	if flags == "-Xclang -fopenmp" {
		s.FindPath(prefix+"INCLUDE_DIR", "omp.h")
	}
	s.Set(prefix+"INCLUDE_DIRS", s.Found(prefix+"INCLUDE_DIR"))
	s.SetList(prefix+"LIBRARIES", libraries)
	names := value.Join(link.libraries)
	if !builds(s, language, "OpenMP_COMPILE_RESULT_"+language, openMPProgram, map[string]string{
		"FLAGS": flags, "LIBRARIES": s.Get(prefix + "LIBRARIES"), "INCLUDES": s.Get(prefix + "INCLUDE_DIRS"),
	}) {
		flags, names, date = "NOTFOUND", "NOTFOUND", ""
	}
	s.SetCache(prefix+"FLAGS", flags, "STRING", language+" flags for OpenMP", true)
	s.SetCache(prefix+"LIB_NAMES", names, "STRING", language+" libraries for OpenMP", true)
	s.Advance(prefix+"FLAGS", prefix+"LIB_NAMES")
	s.Set(prefix+"SPEC_DATE", date)
	version := map[string]string{
		"200203": "2.0", "200505": "2.5", "200805": "3.0", "201107": "3.1", "201307": "4.0",
		"201511": "4.5", "201611": "5.0", "201811": "5.0", "202011": "5.1", "202111": "5.2",
	}[date]
	if !concludeLanguage(s, "OpenMP", language, version, required...) {
		return false
	}
	s.Import(kit.Imported{
		Name: "OpenMP::OpenMP_" + language, Options: "$<$<COMPILE_LANGUAGE:" + language + ">:SHELL:" + flags + ">",
		Includes: s.Get(prefix + "INCLUDE_DIRS"), Links: s.Get(prefix + "LIBRARIES"),
	})
	return true
}
