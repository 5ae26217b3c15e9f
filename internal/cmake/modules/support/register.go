// Package support holds the standard modules that neither probe nor search.
package support

import "ortbuild/internal/cmake/interp"

// Register adds this package's part to a library.
func Register(lib *interp.Library) {}
