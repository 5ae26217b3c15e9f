// Package core holds the commands of the language itself: variables, lists, strings, messages.
package core

import "ortbuild/internal/cmake/interp"

// Register adds this package's part to a library.
func Register(lib *interp.Library) {}
