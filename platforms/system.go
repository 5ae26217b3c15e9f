package platforms

import (
	"ortbuild/internal/cmake/vars"
)

// System is one value of CMAKE_SYSTEM_NAME.
type System struct {
	// Initialize runs before the compilers are identified. It sets UNIX, WIN32 and their kin.
	Initialize func(vars.Scope)
	// Describe runs after them. It sets file names, linker flags and search paths.
	Describe func(vars.Scope)
}

// Lookup returns a system by its CMAKE_SYSTEM_NAME. For an unknown one the functions do nothing.
// "UnixPaths" and "WindowsPaths" are the search paths alone, for a project's own platform file.
func Lookup(name string) (system System, known bool) {
	table := func(t vars.Table) func(vars.Scope) { return func(s vars.Scope) { t.Apply(s, "") } }
	switch name {
	case "Linux":
		return System{table("LINUX = 1\nUNIX = 1"), describeLinux}, true
	case "Android":
		return System{table("ANDROID = 1\nUNIX = 1"), describeAndroid}, true
	case "FreeBSD", "NetBSD", "OpenBSD", "DragonFly":
		return System{table(vars.Table("UNIX = 1\nBSD = " + name)), describeBSD}, true
	case "Darwin", "iOS", "tvOS", "watchOS", "visionOS":
		return System{initializeApple, describeApple}, true
	case "Windows":
		return System{table("WIN32 = 1"), describeWindows}, true
	case "WindowsStore":
		return System{table("WIN32 = 1\nWINDOWS_STORE = 1"), describeWindows}, true
	case "WASI":
		return System{table("WASI = 1"), table("")}, true
	case "Generic":
		return System{table(""), describeBareMetal}, true
	case "Generic-ELF":
		return System{table(""), func(s vars.Scope) {
			describeBareMetal(s)
			s.Set("CMAKE_EXECUTABLE_SUFFIX", ".elf")
		}}, true
	case "UnixPaths":
		return System{table(""), addUnixPaths}, true
	case "WindowsPaths":
		return System{table(""), addWindowsPaths}, true
	}
	return System{table(""), table("")}, false
}

// DescribeCommon sets what every system starts from, before its own Describe.
func DescribeCommon(s vars.Scope) {
	common.Apply(s, "")
	s.SetGlobalProperty("TARGET_SUPPORTS_SHARED_LIBS", "TRUE")
	s.Declare("CMAKE_SKIP_RPATH", "NO", "BOOL", "Leave run paths out of everything that is linked.")
	s.Declare("CMAKE_SKIP_INSTALL_RPATH", "NO", "BOOL", "Leave run paths out of what is installed.")
	s.Declare("CMAKE_VERBOSE_MAKEFILE", "FALSE", "BOOL", "Show each command as it runs.")
	if _, chosen := s.Lookup("CMAKE_EXPORT_COMPILE_COMMANDS"); !chosen {
		s.Declare("CMAKE_EXPORT_COMPILE_COMMANDS", s.Getenv("CMAKE_EXPORT_COMPILE_COMMANDS"), "BOOL", "Write compile_commands.json.")
	}
	if _, chosen := s.Lookup("CMAKE_COLOR_DIAGNOSTICS"); !chosen && s.Getenv("CMAKE_COLOR_DIAGNOSTICS") != "" {
		s.Declare("CMAKE_COLOR_DIAGNOSTICS", s.Getenv("CMAKE_COLOR_DIAGNOSTICS"), "BOOL", "Ask compilers for coloured diagnostics.")
	}
}

const common vars.Table = `
CMAKE_SHARED_LIBRARY_C_FLAGS =
CMAKE_SHARED_LIBRARY_CREATE_C_FLAGS = -shared
CMAKE_SHARED_LIBRARY_LINK_C_FLAGS =
CMAKE_SHARED_LIBRARY_RUNTIME_C_FLAG =
CMAKE_SHARED_LIBRARY_RUNTIME_C_FLAG_SEP =
CMAKE_INCLUDE_FLAG_C = -I
CMAKE_LIBRARY_PATH_FLAG = -L
CMAKE_LIBRARY_PATH_TERMINATOR =
CMAKE_LINK_LIBRARY_FLAG = -l
CMAKE_LINK_LIBRARY_SUFFIX =
CMAKE_LINK_LIBRARY_USING_DEFAULT_SUPPORTED = TRUE
CMAKE_STATIC_LIBRARY_PREFIX = lib
CMAKE_STATIC_LIBRARY_SUFFIX = .a
CMAKE_SHARED_LIBRARY_PREFIX = lib
CMAKE_SHARED_LIBRARY_SUFFIX = .so
CMAKE_EXECUTABLE_SUFFIX =
CMAKE_DL_LIBS = dl
CMAKE_FIND_LIBRARY_PREFIXES = lib
CMAKE_FIND_LIBRARY_SUFFIXES = .so;.a
CMAKE_INSTALL_DEFAULT_COMPONENT_NAME = Unspecified
`

func describeBareMetal(s vars.Scope) {
	s.SetGlobalProperty("TARGET_SUPPORTS_SHARED_LIBS", "FALSE")
	vars.Table(`
CMAKE_SYSTEM_INCLUDE_PATH = /include
CMAKE_SYSTEM_LIBRARY_PATH = /lib
CMAKE_SYSTEM_PROGRAM_PATH = /bin`).Apply(s, "")
}

// addInstallPrefixes lets a project find what an earlier one installed beside it.
func addInstallPrefixes(s vars.Scope) {
	if !s.Truthy("CMAKE_FIND_NO_INSTALL_PREFIX") {
		vars.Table(`
CMAKE_SYSTEM_PREFIX_PATH += ${CMAKE_INSTALL_PREFIX}
CMAKE_SYSTEM_PREFIX_PATH += ${CMAKE_STAGING_PREFIX}`).Apply(s, "")
	}
}
