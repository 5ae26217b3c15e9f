// Package search holds the find_* commands. They look at the world only through
// the Host, one candidate at a time, so that a recorded configure depends on the
// files that could change a result and not on whole system folders.
package search

import "ortbuild/internal/cmake/interp"

// Register adds this package's part to a library.
func Register(lib *interp.Library) {
	lib.Commands["find_file"] = itemKind{
		entryType: "FILEPATH", help: "Path to a file.", category: "INCLUDE", subdir: "include", env: "INCLUDE",
		locate: locateFile,
	}.command
	lib.Commands["find_path"] = itemKind{
		entryType: "PATH", help: "Path to a file.", category: "INCLUDE", subdir: "include", env: "INCLUDE",
		locate: locateFolder,
	}.command
	lib.Commands["find_library"] = itemKind{
		entryType: "FILEPATH", help: "Path to a library.", category: "LIBRARY", subdir: "lib", env: "LIB",
		locate: locateLibrary,
	}.command
	lib.Commands["find_program"] = itemKind{
		entryType: "FILEPATH", help: "Path to a program.", category: "PROGRAM", subdir: "bin",
		locate: locateProgram,
	}.command
	lib.Commands["find_package"] = interp.Fatal(findPackage)
}
