// Package finders holds the Find modules. Each gives the variables, cache
// entries and imported targets that CMake documents for the module of its name.
package finders

import (
	"slices"
	"strings"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/modules/kit"
)

// Register adds this package's part to a library.
func Register(lib *interp.Library) {
	for name, body := range map[string]func(*kit.Script){
		"BISON":        findBison,
		"BLAS":         findBLAS,
		"Backtrace":    findBacktrace,
		"Boost":        findBoost,
		"CUDA":         findCUDA,
		"CUDAToolkit":  findCUDAToolkit,
		"CURL":         findCURL,
		"Curses":       findCurses,
		"Doxygen":      findDoxygen,
		"FLEX":         findFlex,
		"GLEW":         findGLEW,
		"GTest":        findGTest,
		"Gettext":      findGettext,
		"HDF5":         findHDF5,
		"Vulkan":       findVulkan,
		"ICU":          findICU,
		"Iconv":        findIconv,
		"Intl":         findIntl,
		"LAPACK":       findLAPACK,
		"LATEX":        findLATEX,
		"Lua":          findLua,
		"MPI":          findMPI,
		"Matlab":       findMatlab,
		"OpenACC":      findOpenACC,
		"OpenCL":       findOpenCL,
		"OpenGL":       findOpenGL,
		"OpenMP":       findOpenMP,
		"OpenSSL":      findOpenSSL,
		"PNG":          findPNG,
		"PkgConfig":    findPkgConfig,
		"Protobuf":     findProtobuf,
		"Python":       python{prefix: "Python"}.find,
		"Python2":      python{prefix: "Python2", major: "2"}.find,
		"Python3":      python{prefix: "Python3", major: "3"}.find,
		"PythonInterp": findPythonInterp,
		"PythonLibs":   findPythonLibs,
		"Qt4":          findQt4,
		"Subversion":   findSubversion,
		"TCL":          findTCL,
		"TIFF":         findTIFF,
		"Threads":      findThreads,
		"UnixCommands": findUnixCommands,
		"Wish":         findWish,
		"X11":          findX11,
	} {
		lib.Modules["Find"+name] = finder(name, body)
	}
	lib.Parts = map[string]interp.Module{"FindCUDA/select_compute_arch": kit.Module(architecturesModule)}
	for _, row := range simpleLibraries() {
		lib.Modules["Find"+row.name] = finder(row.name, row.find)
	}
	for _, row := range simplePrograms() {
		lib.Modules["Find"+row.name] = finder(row.name, row.find)
	}
}

// helperModules has a line for each module that Find modules leave included, and their packages.
// Projects call its commands without including it themselves.
const helperModules = `CheckCSourceCompiles Iconv Intl
CheckCXXSymbolExists Qt4
CheckFunctionExists X11
CheckLibraryExists Curses LibLZMA X11
CheckStructHasMember GIF
CheckSymbolExists BZip2 Backtrace OpenCL Qt4
CMakeFindFrameworks PythonLibs TCL
CMakeParseImplicitLinkInfo CUDAToolkit OpenMP
CMakePushCheckState BZip2 Backtrace GIF Iconv Intl OpenCL Qt4
MacroAddFileDependencies Qt4
SelectLibraryConfigurations BZip2 CURL EXPAT Freetype GLEW GLUT HDF5 ICU JPEG Jasper LibLZMA PNG PostgreSQL Protobuf PythonLibs TIFF X11 XercesC ZLIB`

func finder(name string, body func(*kit.Script)) interp.Module {
	return kit.Finder(func(s *kit.Script) {
		for line := range strings.Lines(helperModules) {
			words := strings.Fields(line)
			retired := words[0] == "CMakeFindFrameworks" && s.Policies().IsNew(173)
			if slices.Contains(words[1:], name) && !retired {
				s.Include(words[0])
			}
		}
		body(s)
	})
}
