package finders

import (
	"ortbuild/internal/cmake/modules/kit"
	"ortbuild/internal/cmake/value"
)

// probeLanguage returns the language that probes are written in: C or, failing that, CXX; or "".
func probeLanguage(s *kit.Script) string {
	for _, language := range []string{"C", "CXX"} {
		if s.Enabled(language) {
			return language
		}
	}
	return ""
}

// builds reports whether a program compiles and links, and caches that in
// variable. Each of settings is the ending and value of a CMAKE_REQUIRED_ variable.
func builds(s *kit.Script, language, variable, source string, settings map[string]string) bool {
	s.Include("CheckSourceCompiles")
	s.Scoped(func() {
		s.SetBool("CMAKE_REQUIRED_QUIET", true)
		for ending, text := range settings {
			s.Set("CMAKE_REQUIRED_"+ending, text)
		}
		s.Run("check_source_compiles", language, source, variable)
	})
	return s.Truthy(variable)
}

// links is builds for C code that needs only some libraries or link flags.
func links(s *kit.Script, variable, source string, libraries ...string) bool {
	all := kit.Expand(kit.Words(s.Get("CMAKE_REQUIRED_LIBRARIES"), libraries))
	return probeLanguage(s) != "" && builds(s, probeLanguage(s), variable, source, map[string]string{"LIBRARIES": value.Join(all)})
}

// hasFunction is links for a program that calls one C function.
func hasFunction(s *kit.Script, variable, function string, libraries ...string) bool {
	const declaration = "#ifdef __cplusplus\nextern \"C\"\n#endif\nchar "
	return links(s, variable, declaration+function+"(void);\nint main(void) { return "+function+"(); }\n", libraries...)
}

// hasProcedure is hasFunction for one of Fortran's, which is called from that language if it is enabled.
func hasProcedure(s *kit.Script, variable, procedure string, libraries ...string) bool {
	if !s.Enabled("Fortran") {
		return hasFunction(s, variable, procedure+"_", libraries...)
	}
	all := kit.Expand(kit.Words(s.Get("CMAKE_REQUIRED_LIBRARIES"), libraries))
	return builds(s, "Fortran", variable, "      call "+procedure+"\n      end", map[string]string{"LIBRARIES": value.Join(all)})
}
