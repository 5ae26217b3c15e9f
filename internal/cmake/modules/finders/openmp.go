package finders

import (
	"cmp"
	"slices"
	"strings"

	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/commands/languages"
	"ortbuild/internal/cmake/modules/kit"
	"ortbuild/internal/cmake/value"
)

// openMPProgram spells the date of the specification into its own binary.
const openMPProgram = `#include <omp.h>
#ifndef _OPENMP
#error the flag did not enable OpenMP
#endif
#define QUOTED(text) #text
#define EXPANDED(macro) QUOTED(macro)
static const char date[] = "<openmp " EXPANDED(_OPENMP) ">";
int main(void) { return date[omp_get_max_threads()]; }
`

// openMPInFortran does the same, after a line that brings in the declarations.
const openMPInFortran = `
#define DIGIT(place) achar(48 + mod(_OPENMP / place, 10))
      character(*), parameter :: date = '<openmp ' //
     & DIGIT(100000) //
     & DIGIT(10000) //
     & DIGIT(1000) //
     & DIGIT(100) //
     & DIGIT(10) //
     & DIGIT(1)
      print *, date, omp_get_max_threads()
      end
`

func findOpenMP(s *kit.Script) {
	version := ""
	var required []string
	known := []string{"C", "CXX", "CUDA", "Fortran"}
	asked := languageComponents(s, "OpenMP", slices.Clone(known)...)
	// Projects read the cached flags of languages that they did not name.
	for _, language := range known {
		if s.Enabled(language) && !slices.Contains(asked, language) {
			s.Scoped(func() { settleOpenMP(s, language) })
		}
	}
	for _, language := range asked {
		if findOpenMPFor(s, language) {
			if own := s.Get("OpenMP_" + language + "_VERSION"); version == "" || value.CompareVersions(own, version) < 0 {
				version = own
			}
		}
		if s.Truthy("OpenMP_FIND_REQUIRED_" + language) {
			required = append(required, "OpenMP_"+language+"_FOUND")
		}
	}
	s.Conclude(kit.Verdict{
		Name: "OpenMP", Required: required, Version: version, Components: true,
		Hint: "install the compiler's OpenMP runtime (libomp for Clang)",
	})
}

func openMPFlag(s *kit.Script, language string) string {
	compiler := "CMAKE_" + language + "_COMPILER_"
	if s.Get(compiler+"ID") == "NVIDIA" { // nvcc passes the flag on
		compiler = "CMAKE_CUDA_HOST_COMPILER_"
	}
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

// openMPRuntime returns the libraries that flags add to a link, and the folders that hold them.
func openMPRuntime(s *kit.Script, language, flags string) flagSet {
	switch {
	case s.Get("CMAKE_"+language+"_COMPILER_ID") == "MSVC": // objects name the runtime themselves
		return flagSet{}
	case strings.HasPrefix(flags, "-Xclang"): // the driver does not know, so it adds no runtime
		return flagSet{libraries: []string{"omp"}}
	}
	compiler, err := languages.IdentifyWith(s.Interp, language, strings.Fields(flags))
	s.Fail(err)
	if err != nil {
		return flagSet{}
	}
	anyway := kit.Words("c", "m", "gcc", "gcc_s", "stdc++", s.List("CMAKE_"+language+"_IMPLICIT_LINK_LIBRARIES"))
	added := slices.DeleteFunc(distinct.Of(compiler.LinkLibraries), func(name string) bool { return slices.Contains(anyway, name) })
	return flagSet{libraries: added, libraryDirs: compiler.LinkDirs}
}

// tryOpenMP reports whether a program builds, and returns the date of the specification.
func tryOpenMP(s *kit.Script, language, flags string) (date string, works bool) {
	if language != "Fortran" {
		return tryOpenMPProgram(s, language, flags, openMPProgram)
	}
	for _, way := range [][2]string{{"HEADER", "      include 'omp_lib.h'"}, {"MODULE", "      use omp_lib"}} {
		found, has := tryOpenMPProgram(s, language, flags, way[1]+openMPInFortran)
		s.SetBool("OpenMP_Fortran_HAVE_OMPLIB_"+way[0], has)
		date, works = cmp.Or(date, found), works || has
	}
	return date, works
}

func tryOpenMPProgram(s *kit.Script, language, flags, program string) (date string, works bool) {
	prefix := "OpenMP_" + language + "_"
	result, err := languages.TrySource(s.Interp, languages.Source{
		Language: language, Text: program, KeepProduct: true,
		Options: kit.Words("LINK_LIBRARIES", s.List(prefix+"LIBRARIES"),
			"CMAKE_FLAGS", "-DCOMPILE_DEFINITIONS="+flags, "-DINCLUDE_DIRECTORIES="+s.Get(prefix+"INCLUDE_DIRS")),
	})
	s.Fail(err)
	if err != nil {
		return "", false
	}
	return kit.Capture(string(result.Product), `<openmp ([0-9]+)`), result.Built
}

// settleOpenMP caches a language's flags and libraries. It returns the date of the specification, and the variables that must be true.
func settleOpenMP(s *kit.Script, language string) (date string, required []string) {
	prefix := "OpenMP_" + language + "_"
	flags := cmp.Or(s.Found(prefix+"FLAGS"), openMPFlag(s, language))
	link := openMPRuntime(s, language, flags)
	if s.Truthy(prefix + "LIB_NAMES") {
		link.libraries = s.List(prefix + "LIB_NAMES")
	}
	required = []string{prefix + "FLAGS"}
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
	date, works := tryOpenMP(s, language, flags)
	if vouchedFor := s.Truthy(prefix+"FLAGS") && s.Truthy(prefix+"LIB_NAMES"); !works && !vouchedFor {
		flags, names = "NOTFOUND", "NOTFOUND"
	}
	s.SetCache(prefix+"FLAGS", flags, "STRING", language+" flags for OpenMP", true)
	s.SetCache(prefix+"LIB_NAMES", names, "STRING", language+" libraries for OpenMP", true)
	s.Advance(prefix+"FLAGS", prefix+"LIB_NAMES")
	return date, required
}

func findOpenMPFor(s *kit.Script, language string) bool {
	prefix := "OpenMP_" + language + "_"
	date, required := settleOpenMP(s, language)
	s.Set(prefix+"SPEC_DATE", date)
	version := map[string]string{
		"200203": "2.0", "200505": "2.5", "200805": "3.0", "201107": "3.1", "201307": "4.0",
		"201511": "4.5", "201611": "5.0", "201811": "5.0", "202011": "5.1", "202111": "5.2",
	}[date]
	if !concludeLanguage(s, "OpenMP", language, version, required...) {
		return false
	}
	s.Import(kit.Imported{
		Name: "OpenMP::OpenMP_" + language, Options: "$<$<COMPILE_LANGUAGE:" + language + ">:SHELL:" + s.Get(prefix+"FLAGS") + ">",
		Includes: s.Get(prefix + "INCLUDE_DIRS"), Links: s.Get(prefix + "LIBRARIES"),
	})
	return true
}
