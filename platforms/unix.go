package platforms

import "ortbuild/internal/cmake/vars"

const elf vars.Table = `
CMAKE_SHARED_LIBRARY_C_FLAGS = -fPIC
CMAKE_SHARED_LIBRARY_RUNTIME_C_FLAG = -Wl,-rpath,
CMAKE_SHARED_LIBRARY_RUNTIME_C_FLAG_SEP = :
CMAKE_SHARED_LIBRARY_RPATH_ORIGIN_TOKEN = $ORIGIN
CMAKE_SHARED_LIBRARY_RPATH_LINK_C_FLAG = -Wl,-rpath-link,
CMAKE_SHARED_LIBRARY_SONAME_C_FLAG = -Wl,-soname,
CMAKE_EXE_EXPORTS_C_FLAG = -Wl,--export-dynamic
CMAKE_PLATFORM_USES_PATH_WHEN_NO_SONAME = 1
`

// gnuLinker holds for every linker that takes the options of GNU ld.
const gnuLinker vars.Table = `
CMAKE_SHARED_LIBRARY_LINK_STATIC_C_FLAGS = -Wl,-Bstatic
CMAKE_SHARED_LIBRARY_LINK_DYNAMIC_C_FLAGS = -Wl,-Bdynamic
CMAKE_SHARED_MODULE_LINK_STATIC_C_FLAGS = -Wl,-Bstatic
CMAKE_SHARED_MODULE_LINK_DYNAMIC_C_FLAGS = -Wl,-Bdynamic
CMAKE_EXE_LINK_STATIC_C_FLAGS = -Wl,-Bstatic
CMAKE_EXE_LINK_DYNAMIC_C_FLAGS = -Wl,-Bdynamic
CMAKE_LINK_GROUP_USING_RESCAN = LINKER:--start-group;LINKER:--end-group
CMAKE_LINK_GROUP_USING_RESCAN_SUPPORTED = TRUE
CMAKE_LINK_LIBRARY_USING_WHOLE_ARCHIVE = LINKER:--push-state,--whole-archive;<LINK_ITEM>;LINKER:--pop-state
CMAKE_LINK_LIBRARY_USING_WHOLE_ARCHIVE_SUPPORTED = TRUE
CMAKE_LINK_LIBRARY_WHOLE_ARCHIVE_ATTRIBUTES = LIBRARY_TYPE=STATIC;DEDUPLICATION=YES;OVERRIDE=DEFAULT
`

func describeLinux(s vars.Scope) {
	(elf + gnuLinker).Apply(s, "")
	s.Set("CMAKE_LIBRARY_ARCHITECTURE_REGEX", "[a-z0-9_]+(-[a-z0-9_]+)?-linux-[a-z0-9_]*")
	addUnixPaths(s)
	debian := s.Exists("/etc/debian_version")
	noExecute := "0"
	if debian {
		noExecute = "1"
	}
	if given, ok := s.Lookup("CMAKE_INSTALL_SO_NO_EXE"); ok {
		noExecute = given
	}
	s.Declare("CMAKE_INSTALL_SO_NO_EXE", noExecute, "INTERNAL", "Install shared libraries without permission to execute.")
	// These distributions keep lib32 and lib64 only for compatibility.
	if !s.Truthy("CMAKE_CROSSCOMPILING") && (debian || s.Exists("/etc/arch-release")) {
		s.SetGlobalProperty("FIND_LIBRARY_USE_LIB32_PATHS", "FALSE")
		s.SetGlobalProperty("FIND_LIBRARY_USE_LIB64_PATHS", "FALSE")
	}
}

func describeBSD(s vars.Scope) {
	(elf + gnuLinker + "CMAKE_DL_LIBS =").Apply(s, "")
	addUnixPaths(s)
}

func describeAndroid(s vars.Scope) {
	describeLinux(s)
	if s.Get("CMAKE_HOST_SYSTEM_NAME") == "Android" {
		return
	}
	// An application's libraries are unpacked into one folder, under names that end in .so.
	vars.Table(`
CMAKE_PLATFORM_NO_VERSIONED_SONAME ?= 1
CMAKE_SHARED_LIBRARY_RUNTIME_C_FLAG =`).Apply(s, "")
}

func addUnixPaths(s vars.Scope) {
	vars.Table("UNIX = 1\nCMAKE_SYSTEM_PREFIX_PATH += /usr/local;/usr;/").Apply(s, "")
	addInstallPrefixes(s)
	vars.Table(`
CMAKE_SYSTEM_PREFIX_PATH += /usr/X11R6;/usr/pkg;/opt
CMAKE_SYSTEM_INCLUDE_PATH += /usr/include/X11
CMAKE_SYSTEM_LIBRARY_PATH += /usr/lib/X11
CMAKE_PLATFORM_IMPLICIT_LINK_DIRECTORIES += /lib;/lib32;/lib64;/usr/lib;/usr/lib32;/usr/lib64`).Apply(s, "")
	for _, width := range []string{"32", "64", "X32"} {
		s.SetGlobalProperty("FIND_LIBRARY_USE_LIB"+width+"_PATHS", "TRUE")
	}
}
