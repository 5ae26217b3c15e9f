package support

import (
	"strings"

	"ortbuild/internal/cmake/modules/kit"
)

func fileDependenciesModule(command string) func(*kit.Script) {
	return func(s *kit.Script) {
		s.Function(command, 1, func(s *kit.Script, args []string) {
			s.Run("set_property", "SOURCE", args[0], "APPEND", "PROPERTY", "OBJECT_DEPENDS", kit.Expand(args[1:]))
		})
	}
}

func systemInformationModule(s *kit.Script) {
	for name := range strings.FieldsSeq("SYSTEM SYSTEM_NAME SYSTEM_VERSION SYSTEM_PROCESSOR C_COMPILER CXX_COMPILER C_FLAGS CXX_FLAGS " +
		"SHARED_LIBRARY_PREFIX SHARED_LIBRARY_SUFFIX STATIC_LIBRARY_PREFIX STATIC_LIBRARY_SUFFIX DL_LIBS") {
		s.Run("message", "CMAKE_"+name+" is "+s.Get("CMAKE_"+name))
	}
}

// fortranSubdirectoryModule adds the folder as any other. Building it with MinGW beside Visual C++ is refused.
func fortranSubdirectoryModule(s *kit.Script) {
	s.Include("CheckLanguage")
	s.Function("cmake_add_fortran_subdirectory", 1, func(s *kit.Script, args []string) {
		s.Run("check_language", "Fortran")
		if s.Truthy("MSVC") && !s.Truthy("CMAKE_Fortran_COMPILER") {
			s.Fail(s.Errorf("building %s with MinGW's gfortran beside Visual C++ is not supported", args[0]).
				WithHint("build the whole project with MinGW, or that folder by itself"))
		}
		s.Run("add_subdirectory", args[0])
	})
}
