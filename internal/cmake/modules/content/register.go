// Package content holds FetchContent and ExternalProject. Both read the same
// download options into an interp.Dependency and leave getting it to the Host:
// FetchContent while configuring, ExternalProject from a step of the build.
package content

import "ortbuild/internal/cmake/interp"

// Register adds this package's part to a library.
func Register(lib *interp.Library) {
	lib.Modules["FetchContent"] = includeFetchContent
	lib.Modules["ExternalProject"] = includeExternalProject
}
