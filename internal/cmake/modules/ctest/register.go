// Package ctest holds the modules that declare tests.
package ctest

import "ortbuild/internal/cmake/interp"

// Register adds this package's part to a library.
func Register(lib *interp.Library) {}
