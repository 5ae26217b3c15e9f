// Package languages holds project(), enable_language() and the commands that try the compiler.
package languages

import "ortbuild/internal/cmake/interp"

// Register adds this package's part to a library.
func Register(lib *interp.Library) {}
