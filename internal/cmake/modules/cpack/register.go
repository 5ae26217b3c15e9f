// Package cpack holds the modules that describe packages.
package cpack

import "ortbuild/internal/cmake/interp"

// Register adds this package's part to a library.
func Register(lib *interp.Library) {}
