package support

import (
	"strings"

	"ortbuild/internal/cmake/modules/kit"
)

// systemLibrariesModule installs what CMAKE_INSTALL_SYSTEM_RUNTIME_LIBS lists. Only Microsoft's compiler brings any of its own.
func systemLibrariesModule(s *kit.Script) {
	if s.Truthy("MSVC") && !s.Truthy("CMAKE_INSTALL_SYSTEM_RUNTIME_LIBS_NO_WARNINGS") {
		s.Warnf("InstallRequiredSystemLibraries does not look for Microsoft's runtime libraries; list them in CMAKE_INSTALL_SYSTEM_RUNTIME_LIBS")
	}
	files := s.List("CMAKE_INSTALL_SYSTEM_RUNTIME_LIBS")
	if len(files) == 0 || s.Truthy("CMAKE_INSTALL_SYSTEM_RUNTIME_LIBS_SKIP") {
		return
	}
	destination := s.Get("CMAKE_INSTALL_SYSTEM_RUNTIME_DESTINATION")
	if destination == "" {
		destination = map[bool]string{true: "bin", false: "lib"}[s.Truthy("WIN32")]
	}
	s.Run("install", "PROGRAMS", files, "DESTINATION", destination, kit.Expand(kit.Each("COMPONENT;", s.List("CMAKE_INSTALL_SYSTEM_RUNTIME_COMPONENT"))))
}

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
