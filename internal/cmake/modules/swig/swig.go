// Package swig holds FindSWIG and UseSWIG, which wrap C and C++ for other languages.
package swig

import (
	"regexp"
	"strings"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/modules/kit"
)

// Register adds this package's part to a library.
func Register(lib *interp.Library) {
	lib.Modules["FindSWIG"] = kit.Finder(findSWIG)
	lib.Modules["UseSWIG"] = kit.Module(useSWIG)
}

func findSWIG(s *kit.Script) {
	program := s.FindProgram("SWIG_EXECUTABLE", "swig4.0 swig3.0 swig2.0 swig", "NAMES_PER_DIR")
	if program != "" {
		folders := strings.Split(strings.ReplaceAll(s.Describe(program, "-swiglib").Stdout, "\r", ""), "\n")
		s.FindPath("SWIG_DIR", "swig.swg", "PATHS", folders, "NO_CMAKE_FIND_ROOT_PATH")
		version := kit.Capture(s.Describe(program, "-version").Stdout, `SWIG Version ([0-9.]+)`)
		s.SetCache("SWIG_VERSION", version, "STRING", "The version of SWIG", true)
		s.Advance("SWIG_VERSION")
		s.Set("SWIG_USE_FILE", interp.Root+"/Modules/UseSWIG.cmake")
	}
	if program != "" && s.Truthy("SWIG_FIND_COMPONENTS") {
		offered := regexp.MustCompile(`(?m)^\s*-(\w+)\s+- Generate .* wrappers`)
		for _, match := range offered.FindAllStringSubmatch(s.Describe(program, "-help").Stdout, -1) {
			s.SetBool("SWIG_"+match[1]+"_FOUND", true)
		}
	}
	s.Conclude(kit.Verdict{
		Name: "SWIG", Required: []string{"SWIG_EXECUTABLE", "SWIG_DIR"}, Version: s.Get("SWIG_VERSION"), Components: true,
		Hint: "install swig, or put it on PATH",
	})
}

func useSWIG(s *kit.Script) {
	s.Function("swig_add_library", 1, addLibrary)
	s.Function("swig_add_module", 2, func(s *kit.Script, args []string) {
		addLibrary(s, kit.Words(args[0], "LANGUAGE", args[1], "SOURCES", args[2:]))
	})
	s.Function("swig_link_libraries", 1, func(s *kit.Script, args []string) {
		target := s.Get("SWIG_MODULE_" + args[0] + "_REAL_NAME")
		if target == "" {
			s.Failf("swig_link_libraries: there is no SWIG library %s", args[0])
		}
		s.Run("target_link_libraries", target, kit.Expand(args[1:]))
	})
}
