package platforms

import (
	"strings"

	"ortbuild/internal/cmake/vars"
)

func initializeApple(s vars.Scope) {
	vars.Table("APPLE = 1\nUNIX = 1\nCMAKE_EFFECTIVE_SYSTEM_NAME = Apple").Apply(s, "")
	s.Declare("CMAKE_OSX_ARCHITECTURES", s.Getenv("CMAKE_OSX_ARCHITECTURES"), "STRING", "The processors to build for.")
	switch s.Get("CMAKE_SYSTEM_NAME") {
	case "Darwin":
		s.Declare("CMAKE_OSX_DEPLOYMENT_TARGET", s.Getenv("MACOSX_DEPLOYMENT_TARGET"), "STRING", "The oldest system to run on.")
	case "iOS":
		s.Set("IOS", "1")
	}
}

const machO vars.Table = `
CMAKE_SHARED_LIBRARY_SUFFIX = .dylib
CMAKE_EXTRA_SHARED_LIBRARY_SUFFIXES = .tbd;.so
CMAKE_SHARED_MODULE_PREFIX = lib
CMAKE_SHARED_MODULE_SUFFIX = .so
CMAKE_APPLE_IMPORT_FILE_PREFIX = lib
CMAKE_APPLE_IMPORT_FILE_SUFFIX = .tbd
CMAKE_MODULE_EXISTS = 1
CMAKE_DL_LIBS =
CMAKE_PLATFORM_HAS_INSTALLNAME = 1
CMAKE_LINK_DEPENDENT_LIBRARY_FILES = 1
CMAKE_FIND_LIBRARY_SUFFIXES = .tbd;.dylib;.so;.a
CMAKE_FIND_FRAMEWORK ?= FIRST
CMAKE_FIND_APPBUNDLE ?= FIRST
CMAKE_CREATE_TEXT_STUBS = <CMAKE_TAPI> stubify -isysroot <CMAKE_OSX_SYSROOT> -o <TARGET_IMPLIB> <TARGET>
CMAKE_SYSTEM_FRAMEWORK_PATH = ~/Library/Frameworks
`

const appleSDK vars.Table = `
CMAKE_SYSTEM_PREFIX_PATH += ${CMAKE_OSX_SYSROOT}/usr
CMAKE_PLATFORM_IMPLICIT_LINK_DIRECTORIES += ${CMAKE_OSX_SYSROOT}/usr/lib
CMAKE_SYSTEM_FRAMEWORK_PATH += ${CMAKE_OSX_SYSROOT}/Library/Frameworks;${CMAKE_OSX_SYSROOT}/Network/Library/Frameworks;${CMAKE_OSX_SYSROOT}/System/Library/Frameworks
`

const appleSearch vars.Table = `
CMAKE_SYSTEM_FRAMEWORK_PATH += /Library/Frameworks;/Network/Library/Frameworks;/System/Library/Frameworks
CMAKE_PLATFORM_IMPLICIT_LINK_FRAMEWORK_DIRECTORIES = ${CMAKE_OSX_SYSROOT}/Library/Frameworks;${CMAKE_OSX_SYSROOT}/System/Library/Frameworks;/System/Library/Frameworks;${CMAKE_OSX_SYSROOT}/Network/Library/Frameworks
`

// appleDevice holds for the systems that cannot use the host's libraries.
const appleDevice vars.Table = `
CMAKE_MACOSX_BUNDLE ?= ON
CMAKE_FIND_ROOT_PATH += ${CMAKE_OSX_SYSROOT}
CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ?= ONLY
CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ?= ONLY
CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ?= ONLY
`

func describeApple(s vars.Scope) {
	machO.Apply(s, "")
	// As under CMake, run paths are assumed only where sw_vers can vouch for a system that has them.
	if s.Truthy("CMAKE_MACOSX_RPATH") || s.FindProgram([]string{"sw_vers"}) != "" {
		s.Set("CMAKE_SHARED_LIBRARY_RUNTIME_C_FLAG", "-Wl,-rpath,")
	}
	if s.Get("CMAKE_SYSTEM_NAME") != "Darwin" {
		appleDevice.Apply(s, "")
	}
	if s.Get("CMAKE_OSX_SYSROOT") != "" {
		appleSDK.Apply(s, "")
	}
	appleSearch.Apply(s, "")
	if s.Get("CMAKE_SYSTEM_NAME") == "Darwin" && s.Get("CMAKE_SYSTEM_PROCESSOR") == "arm64" {
		vars.Table("CMAKE_SYSTEM_PREFIX_PATH += /opt/homebrew").Apply(s, "")
	}
	addUnixPaths(s)
	vars.Table("CMAKE_SYSTEM_PREFIX_PATH += /sw;/opt/local").Apply(s, "")
	addLinkFeature(s, "FRAMEWORK", "LINKER:-framework,<LIBRARY>", "STATIC,SHARED")
	for _, kind := range []string{"needed", "reexport", "weak"} {
		name := strings.ToUpper(kind)
		addLinkFeature(s, name+"_FRAMEWORK", "LINKER:-"+kind+"_framework,<LIBRARY>", "STATIC,SHARED")
		types := "STATIC,SHARED"
		if kind == "needed" {
			types = "SHARED"
		}
		addLinkFeature(s, name+"_LIBRARY", "PATH{LINKER:-"+kind+"_library,<LIBRARY>}NAME{LINKER:-"+kind+"-l<LIBRARY>}", types)
	}
}

// addLinkFeature defines a feature of $<LINK_LIBRARY>.
func addLinkFeature(s vars.Scope, feature, pattern, libraryTypes string) {
	s.Set("CMAKE_LINK_LIBRARY_USING_"+feature, pattern)
	s.Set("CMAKE_LINK_LIBRARY_USING_"+feature+"_SUPPORTED", "TRUE")
	s.Set("CMAKE_LINK_LIBRARY_"+feature+"_ATTRIBUTES", "LIBRARY_TYPE="+libraryTypes+";DEDUPLICATION=DEFAULT;OVERRIDE=DEFAULT")
}
