package support

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"ortbuild/internal/base/paths"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/modules/kit"
)

func packageConfigModule(s *kit.Script) {
	versionFileModule(s)
	s.Function("write_basic_package_version_file", 1, writeVersionFile)
	s.Function("configure_package_config_file", 2, configurePackageFile)
	for _, name := range []string{"generate_apple_platform_selection_file", "generate_apple_architecture_selection_file"} {
		s.Function(name, 0, func(s *kit.Script, _ []string) { s.Fail(s.Unsupported(name)) })
	}
}

const prefixCode = `
# The installation prefix, from where this file lies.
get_filename_component(PACKAGE_PREFIX_DIR "${CMAKE_CURRENT_LIST_DIR}/%s" ABSOLUTE)
`

// mergedUsrCode serves a package installed under /usr/lib and found through the /lib link, or the reverse.
const mergedUsrCode = `get_filename_component(_package_here "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_package_home "%s" REALPATH)
if(_package_here STREQUAL _package_home)
  set(PACKAGE_PREFIX_DIR "%s")
endif()
unset(_package_here)
unset(_package_home)
`

const setAndCheckCode = `
macro(set_and_check _variable _path)
  if(NOT EXISTS "${_path}")
    message(FATAL_ERROR "${_variable} names ${_path}, which does not exist")
  endif()
  set(${_variable} "${_path}")
endmacro()
`

const checkComponentsCode = `
macro(check_required_components _package)
  foreach(_component IN LISTS ${_package}_FIND_COMPONENTS)
    if(${_package}_FIND_REQUIRED_${_component} AND NOT ${_package}_${_component}_FOUND)
      set(${_package}_FOUND FALSE)
    endif()
  endforeach()
endmacro()
`

func configurePackageFile(s *kit.Script, args []string) {
	parsed := s.Parse("configure_package_config_file", interp.Keywords{
		Flags:  "NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO",
		Single: "INSTALL_DESTINATION INSTALL_PREFIX", Multi: "PATH_VARS",
	}, args[2:])
	destination := parsed.Value("INSTALL_DESTINATION")
	if destination == "" {
		s.Failf("configure_package_config_file needs an INSTALL_DESTINATION")
	}
	if given := parsed.Value("INSTALL_PREFIX"); given != "" && !paths.IsAbs(given) {
		s.Failf("the INSTALL_PREFIX %s is not an absolute path", given)
	}
	prefix := s.BinaryPath(cmp.Or(parsed.Value("INSTALL_PREFIX"), s.Get("CMAKE_INSTALL_PREFIX")))
	if !paths.IsAbs(destination) {
		destination = path.Join(prefix, destination)
	}
	code := fmt.Sprintf(prefixCode, kit.Relative(destination, prefix))
	if strings.HasPrefix(strings.TrimPrefix(destination, "/usr"), "/lib") {
		code += fmt.Sprintf(mergedUsrCode, destination, prefix)
	}
	if !parsed.Has("NO_SET_AND_CHECK_MACRO") {
		code += setAndCheckCode
	}
	if !parsed.Has("NO_CHECK_REQUIRED_COMPONENTS_MACRO") {
		code += checkComponentsCode
	}
	s.Scoped(func() {
		for _, name := range parsed.Values("PATH_VARS") {
			place, defined := s.Lookup(name)
			if !defined {
				s.Failf("the variable %s of PATH_VARS is not defined", name)
			}
			if !paths.IsAbs(place) {
				place = prefix + "/" + place
			}
			if rest, inside := strings.CutPrefix(place, prefix); inside {
				place = "${PACKAGE_PREFIX_DIR}" + rest
			}
			s.Set("PACKAGE_"+name, place)
		}
		s.Set("PACKAGE_INIT", code)
		s.Run("configure_file", args[0], args[1], "@ONLY")
	})
}
