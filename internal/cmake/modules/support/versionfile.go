package support

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/modules/kit"
)

func versionFileModule(s *kit.Script) {
	s.Function("write_basic_config_version_file", 1, writeVersionFile)
}

// The pieces of a version file. It is read by any CMake, under whatever policies the consumer has set.
const (
	versionCode = `# Tells find_package whether this package suits a request (%s).
set(PACKAGE_VERSION "%s")
set(PACKAGE_VERSION_COMPATIBLE FALSE)
`
	orderedCode = `if(PACKAGE_VERSION VERSION_LESS PACKAGE_FIND_VERSION)
  # The package is too old.
elseif(PACKAGE_FIND_VERSION_RANGE_MAX MATCHES "^INCLUDE$" AND PACKAGE_VERSION VERSION_GREATER PACKAGE_FIND_VERSION_MAX)
  # It is too new.
elseif(PACKAGE_FIND_VERSION_RANGE_MAX MATCHES "^EXCLUDE$" AND NOT PACKAGE_VERSION VERSION_LESS PACKAGE_FIND_VERSION_MAX)
  # Likewise.
%selse()
  set(PACKAGE_VERSION_COMPATIBLE TRUE)
  if(NOT PACKAGE_FIND_VERSION_RANGE AND PACKAGE_FIND_VERSION STREQUAL PACKAGE_VERSION)
    set(PACKAGE_VERSION_EXACT TRUE)
  endif()
endif()
`
	seriesCode = `elseif(PACKAGE_FIND_VERSION VERSION_LESS "%[1]s")
  # The request starts in an earlier series.
elseif(PACKAGE_FIND_VERSION_RANGE_MAX MATCHES "^INCLUDE$" AND NOT PACKAGE_FIND_VERSION_MAX VERSION_LESS "%[2]s")
  # The request reaches into a later series.
elseif(PACKAGE_FIND_VERSION_RANGE_MAX MATCHES "^EXCLUDE$" AND PACKAGE_FIND_VERSION_MAX VERSION_GREATER "%[2]s")
  # Likewise.
`
	noMinorCode = `elseif(NOT "${PACKAGE_FIND_VERSION_MINOR}" STREQUAL "")
  # The package's version has no minor number to agree with.
`
	exactCode = `set(_requested "${PACKAGE_FIND_VERSION}")
if(_requested MATCHES "^([0-9]+[.][0-9]+[.][0-9]+)")
  string(REGEX REPLACE "[.]0*([0-9]+)" ".\\1" _requested ".${CMAKE_MATCH_1}")
  string(SUBSTRING "${_requested}" 1 -1 _requested)
endif()
if(_requested STREQUAL "%s")
  set(PACKAGE_VERSION_COMPATIBLE TRUE)
endif()
if(PACKAGE_FIND_VERSION STREQUAL PACKAGE_VERSION)
  set(PACKAGE_VERSION_EXACT TRUE)
endif()
`
	wordSizeCode = `if(CMAKE_SIZEOF_VOID_P AND NOT CMAKE_SIZEOF_VOID_P EQUAL %d)
  set(PACKAGE_VERSION "${PACKAGE_VERSION} (%dbit)")
  set(PACKAGE_VERSION_UNSUITABLE TRUE)
endif()
`
)

func writeVersionFile(s *kit.Script, args []string) {
	parsed := s.Parse("write_basic_package_version_file",
		interp.Keywords{Flags: "ARCH_INDEPENDENT", Single: "VERSION COMPATIBILITY"}, args[1:])
	version, rule := cmp.Or(parsed.Value("VERSION"), s.Get("PROJECT_VERSION")), parsed.Value("COMPATIBILITY")
	if version == "" {
		s.Failf("a package version file needs a VERSION, here or in project()")
	}
	var numbers [3]int
	count, _ := fmt.Sscanf(version, "%d.%d.%d", &numbers[0], &numbers[1], &numbers[2]) // fewer parts leave zeros
	major, minor := numbers[0], numbers[1]

	code := fmt.Sprintf(versionCode, rule, version)
	switch rule {
	case "AnyNewerVersion":
		code += fmt.Sprintf(orderedCode, "")
	case "SameMajorVersion":
		code += fmt.Sprintf(orderedCode, fmt.Sprintf(seriesCode, strconv.Itoa(major), strconv.Itoa(major+1)))
	case "SameMinorVersion":
		series := fmt.Sprintf(seriesCode, dotted(major, minor), dotted(major, minor+1))
		if count < 2 {
			series += noMinorCode
		}
		code += fmt.Sprintf(orderedCode, series)
	case "ExactVersion":
		if count == len(numbers) {
			version = dotted(numbers[:]...)
		}
		code += fmt.Sprintf(exactCode, version)
	default:
		s.Failf("COMPATIBILITY is %q; it must be AnyNewerVersion, SameMajorVersion, SameMinorVersion or ExactVersion", rule)
	}
	if size, err := strconv.Atoi(s.Get("CMAKE_SIZEOF_VOID_P")); err == nil && !parsed.Has("ARCH_INDEPENDENT") {
		code += fmt.Sprintf(wordSizeCode, size, size*8)
	}
	s.Write(s.BinaryPath(args[0]), code)
}

func dotted(numbers ...int) string {
	parts := make([]string, len(numbers))
	for i, number := range numbers {
		parts[i] = strconv.Itoa(number)
	}
	return strings.Join(parts, ".")
}
