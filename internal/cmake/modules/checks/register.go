// Package checks holds the Check* family and the other modules that probe the compiler.
package checks

import "ortbuild/internal/cmake/interp"

// Register adds this package's part to a library.
func Register(lib *interp.Library) {}
