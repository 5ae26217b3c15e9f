// Package java holds the modules for Java and JNI.
package java

import "ortbuild/internal/cmake/interp"

// Register adds this package's part to a library.
func Register(lib *interp.Library) {}
