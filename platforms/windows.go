package platforms

import (
	"slices"
	"strings"

	"ortbuild/internal/cmake/value"
	"ortbuild/internal/cmake/vars"
)

const windowsNames vars.Table = `
CMAKE_STATIC_LIBRARY_PREFIX =
CMAKE_STATIC_LIBRARY_SUFFIX = .lib
CMAKE_SHARED_LIBRARY_PREFIX =
CMAKE_SHARED_LIBRARY_SUFFIX = .dll
CMAKE_IMPORT_LIBRARY_PREFIX =
CMAKE_IMPORT_LIBRARY_SUFFIX = .lib
CMAKE_EXECUTABLE_SUFFIX = .exe
CMAKE_LINK_LIBRARY_SUFFIX = .lib
CMAKE_DL_LIBS =
CMAKE_EXTRA_LINK_EXTENSIONS = .targets
CMAKE_FIND_LIBRARY_PREFIXES = ;lib
CMAKE_FIND_LIBRARY_SUFFIXES = .dll.lib;.lib;.a
`

const mingwNames vars.Table = `
MINGW = 1
CMAKE_STATIC_LIBRARY_PREFIX = lib
CMAKE_STATIC_LIBRARY_SUFFIX = .a
CMAKE_SHARED_LIBRARY_PREFIX = lib
CMAKE_IMPORT_LIBRARY_PREFIX = lib
CMAKE_IMPORT_LIBRARY_SUFFIX = .dll.a
CMAKE_LINK_LIBRARY_SUFFIX =
CMAKE_LINK_DEF_FILE_FLAG =
CMAKE_EXTRA_LINK_EXTENSIONS = .lib
CMAKE_FIND_LIBRARY_PREFIXES = lib;
CMAKE_FIND_LIBRARY_SUFFIXES = .dll.a;.a;.lib
CMAKE_SHARED_MODULE_PREFIX = lib
CMAKE_SHARED_MODULE_SUFFIX = .dll
`

// DescribeMinGW replaces the names of Windows with those of its GNU tools.
func DescribeMinGW(s vars.Scope) { (mingwNames + gnuLinker).Apply(s, "") }

func describeWindows(s vars.Scope) {
	windowsNames.Apply(s, "")
	addWindowsPaths(s)
}

func addWindowsPaths(s vars.Scope) {
	prefixes := value.Split(s.Get("CMAKE_SYSTEM_PREFIX_PATH"))
	for _, name := range []string{"ProgramW6432", "ProgramFiles", "ProgramFiles(x86)"} {
		if folder := strings.ReplaceAll(s.Getenv(name), `\`, "/"); folder != "" && !slices.Contains(prefixes, folder) {
			prefixes = append(prefixes, folder)
		}
	}
	s.Set("CMAKE_SYSTEM_PREFIX_PATH", value.Join(prefixes))
	addInstallPrefixes(s)
	if !s.Truthy("CMAKE_FIND_NO_INSTALL_PREFIX") {
		vars.Table("CMAKE_SYSTEM_LIBRARY_PATH += ${CMAKE_INSTALL_PREFIX}/bin").Apply(s, "")
	}
	vars.Table("CMAKE_SYSTEM_LIBRARY_PATH += /bin").Apply(s, "")
	if s.Truthy("CMAKE_CROSSCOMPILING") && s.Get("CMAKE_HOST_SYSTEM_NAME") != "Windows" {
		vars.Table("CMAKE_SYSTEM_PREFIX_PATH += /").Apply(s, "")
	}
}
