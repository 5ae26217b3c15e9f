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
