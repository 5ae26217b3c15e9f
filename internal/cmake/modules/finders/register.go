// Package finders holds the Find modules. Each gives the variables, cache
// entries and imported targets that CMake documents for the module of its name.
package finders

import (
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/modules/kit"
)

// Register adds this package's part to a library.
func Register(lib *interp.Library) {
	for name, body := range map[string]func(*kit.Script){
		"CUDAToolkit":  findCUDAToolkit,
		"Doxygen":      findDoxygen,
		"Git":          findGit,
		"Python":       python{prefix: "Python"}.find,
		"Python2":      python{prefix: "Python2", major: "2"}.find,
		"Python3":      python{prefix: "Python3", major: "3"}.find,
		"PythonInterp": findPythonInterp,
		"PythonLibs":   findPythonLibs,
		"Threads":      findThreads,
	} {
		lib.Modules["Find"+name] = kit.Finder(body)
	}
}
