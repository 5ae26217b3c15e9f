// Package cpack holds the modules that describe packages. They leave the
// project's settings in CPackConfig.cmake, which ortbuild package reads.
package cpack

import "ortbuild/internal/cmake/interp"

// Register adds this package's part to a library.
func Register(lib *interp.Library) {
	lib.Modules["CPack"] = includeCPack
	lib.Modules["CPackComponent"] = includeComponents
	lib.Modules["InstallRequiredSystemLibraries"] = installSystemLibraries
}
