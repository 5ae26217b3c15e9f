// Package java holds the modules for Java and JNI. They take the JDK from
// JAVA_HOME or else from where javac really lies, so that the compiler and the
// JNI headers always belong together.
package java

import (
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/modules/kit"
)

// Register adds this package's part to a library.
func Register(lib *interp.Library) {
	lib.Modules["FindJava"] = kit.Finder(findJava)
	lib.Modules["FindJNI"] = kit.Finder(findJNI)
	lib.Modules["UseJava"] = kit.Module(useJava)
}
