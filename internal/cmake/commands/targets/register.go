// Package targets holds the commands that declare targets, tests and their properties.
package targets

import "ortbuild/internal/cmake/interp"

// Register adds this package's part to a library.
func Register(lib *interp.Library) {}
