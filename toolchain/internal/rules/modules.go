package rules

import "ortbuild/internal/cmake/vars"

// A C++ source is scanned for its modules in what the preprocessor makes of it, which takes no further tool.

const clangModules vars.Table = `
CMAKE_CXX_SCANDEP_SOURCE = <CMAKE_CXX_COMPILER> <DEFINES> <INCLUDES> <FLAGS> -w -E -P -x c++ <SOURCE> -MD -MT <DYNDEP_FILE> -MF <DEP_FILE> -o <PREPROCESSED_SOURCE>
CMAKE_CXX_MODULE_MAP_FORMAT = clang
CMAKE_CXX_MODULE_MAP_FLAG = @<MODULE_MAP_FILE>
`

const gccModules vars.Table = `
CMAKE_CXX_SCANDEP_SOURCE = <CMAKE_CXX_COMPILER> <DEFINES> <INCLUDES> <FLAGS> -w -E -P -fmodules-ts -x c++ <SOURCE> -MD -Mno-modules -MT <DYNDEP_FILE> -MF <DEP_FILE> -o <PREPROCESSED_SOURCE>
CMAKE_CXX_MODULE_MAP_FORMAT = gcc
CMAKE_CXX_MODULE_MAP_FLAG = -fmodules-ts -fmodule-mapper=<MODULE_MAP_FILE> -Mno-modules -x c++
`

func (c compiler) modules() {
	switch {
	case c.id == "Clang" && c.atLeast("16"):
		c.apply(clangModules)
	case c.id == "GNU" && c.atLeast("14"):
		c.apply(gccModules)
	}
}
