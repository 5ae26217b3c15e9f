package rules

import "ortbuild/internal/cmake/vars"

// clangForHIP follows what holds for all of Clang.
const clangForHIP vars.Table = `
CMAKE_HIP_COMPILE_OBJECT = <CMAKE_HIP_COMPILER> <DEFINES> <INCLUDES> <FLAGS> -o <OBJECT> -x hip -c <SOURCE>
CMAKE_HIP_COMPILE_OPTIONS_EXPLICIT_LANGUAGE unset
CMAKE_HIP_FLAGS_DEBUG_INIT .= -O
CMAKE_HIP_RUNTIME_LIBRARY_DEFAULT = SHARED
_CMAKE_HIP_ARCHITECTURE_FLAG = --offload-arch=
`
