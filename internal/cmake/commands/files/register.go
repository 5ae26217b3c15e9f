// Package files holds the commands that work on paths, files and processes.
package files

import "ortbuild/internal/cmake/interp"

// Register adds this package's part to a library.
func Register(lib *interp.Library) {}
