package rules

import (
	"path"
	"strings"

	"ortbuild/internal/cmake/vars"
)

const apple vars.Table = `
CMAKE_{L}_VERBOSE_FLAG = -v -Wl,-v
CMAKE_{L}_LINK_FLAGS = -Wl,-headerpad_max_install_names
CMAKE_{L}_LINK_OPTIONS_PIE = -fPIE;-Xlinker;-pie
CMAKE_{L}_LINK_OPTIONS_NO_PIE = -Xlinker;-no_pie
CMAKE_SHARED_LIBRARY_CREATE_{L}_FLAGS = -dynamiclib -Wl,-headerpad_max_install_names
CMAKE_SHARED_MODULE_CREATE_{L}_FLAGS = -bundle -Wl,-headerpad_max_install_names
CMAKE_SHARED_MODULE_LOADER_{L}_FLAG = -Wl,-bundle_loader,
CMAKE_SHARED_LIBRARY_SONAME_{L}_FLAG = -install_name
CMAKE_{L}_SYSROOT_FLAG = -isysroot
CMAKE_{L}_FRAMEWORK_SEARCH_FLAG = -F
CMAKE_{L}_SYSTEM_FRAMEWORK_SEARCH_FLAG = '-iframework '
CMAKE_{L}_OSX_COMPATIBILITY_VERSION_FLAG = '-compatibility_version '
CMAKE_{L}_OSX_CURRENT_VERSION_FLAG = '-current_version '
CMAKE_{L}_CREATE_SHARED_LIBRARY = <CMAKE_{L}_COMPILER> <LANGUAGE_COMPILE_FLAGS> <CMAKE_SHARED_LIBRARY_CREATE_{L}_FLAGS> <LINK_FLAGS> -o <TARGET> <SONAME_FLAG> <TARGET_INSTALLNAME_DIR><TARGET_SONAME> <OBJECTS> <LINK_LIBRARIES>
CMAKE_{L}_CREATE_MACOSX_FRAMEWORK = ${CMAKE_{L}_CREATE_SHARED_LIBRARY}
CMAKE_{L}_CREATE_SHARED_MODULE = <CMAKE_{L}_COMPILER> <LANGUAGE_COMPILE_FLAGS> <CMAKE_SHARED_MODULE_CREATE_{L}_FLAGS> <LINK_FLAGS> -o <TARGET> <OBJECTS> <LINK_LIBRARIES>
CMAKE_{L}_LINK_LIBRARIES_PROCESSING = ORDER=REVERSE;DEDUPLICATION=ALL
CMAKE_{L}_LINK_LIBRARY_USING_FRAMEWORK = -framework <LIBRARY>
CMAKE_{L}_LINK_LIBRARY_USING_FRAMEWORK_SUPPORTED = TRUE
CMAKE_{L}_LINK_LIBRARY_FRAMEWORK_ATTRIBUTES = ${CMAKE_LINK_LIBRARY_FRAMEWORK_ATTRIBUTES}
CMAKE_{L}_LINK_LIBRARY_USING_WHOLE_ARCHIVE = LINKER:-force_load,<LIB_ITEM>
CMAKE_{L}_LINK_LIBRARY_USING_WHOLE_ARCHIVE_SUPPORTED = TRUE
CMAKE_{L}_LINK_LIBRARY_WHOLE_ARCHIVE_ATTRIBUTES = LIBRARY_TYPE=STATIC;DEDUPLICATION=YES;OVERRIDE=DEFAULT
CMAKE_{L}_USING_LINKER_SYSTEM = -fuse-ld=ld
CMAKE_{L}_USING_LINKER_APPLE_CLASSIC = -fuse-ld=ld;LINKER:-ld_classic
CMAKE_{L}_USING_LINKER_LLD = -fuse-ld=lld
CMAKE_{L}_USING_LINKER_MOLD = -fuse-ld=mold
CMAKE_{L}_USING_LINKER_SOLD = -fuse-ld=sold
`

func (c compiler) apple() {
	c.apply(apple)
	if c.Get("CMAKE_SYSTEM_NAME") == "Darwin" && c.Get("CMAKE_SYSTEM_VERSION") != "" {
		c.setOwn("LINK_FLAGS", "-Wl,-search_paths_first "+c.own("LINK_FLAGS"))
	}
	c.setOwn("OSX_DEPLOYMENT_TARGET_FLAG", deploymentFlag(c.Get("CMAKE_OSX_SYSROOT"), c.Get("CMAKE_SYSTEM_NAME")))
}

// deploymentFlag returns the flag for the oldest system to run on, which depends on the SDK.
func deploymentFlag(sdk, system string) string {
	switch strings.TrimRight(strings.TrimSuffix(strings.ToLower(path.Base(sdk)), ".sdk"), "0123456789.") {
	case "iphoneos":
		return "-miphoneos-version-min="
	case "iphonesimulator":
		return "-mios-simulator-version-min="
	case "appletvos":
		return "-mtvos-version-min="
	case "appletvsimulator":
		return "-mtvos-simulator-version-min="
	case "watchos":
		return "-mwatchos-version-min="
	case "watchsimulator":
		return "-mwatchos-simulator-version-min="
	case "xros":
		return "--target=<ARCH>-apple-xros<VERSION_MIN>"
	case "xrsimulator":
		return "--target=<ARCH>-apple-xros<VERSION_MIN>-simulator"
	case "macosx":
		if system == "iOS" { // Catalyst
			return "--target=<ARCH>-apple-ios<VERSION_MIN>-macabi"
		}
	}
	return "-mmacosx-version-min="
}
