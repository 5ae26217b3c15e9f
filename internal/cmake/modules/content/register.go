// Package content holds FetchContent and ExternalProject.
package content

import "ortbuild/internal/cmake/interp"

// Register adds this package's part to a library.
func Register(lib *interp.Library) {}
