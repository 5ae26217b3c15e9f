package rules

import (
	"path"
	"strings"

	"ortbuild/internal/cmake/vars"
)

const assemblerDefaults vars.Table = `
CMAKE_INCLUDE_FLAG_{L} ?= -I
CMAKE_{L}_COMPILE_OBJECT ?= <CMAKE_{L}_COMPILER> <DEFINES> <INCLUDES> <FLAGS> -o <OBJECT> -c <SOURCE>
CMAKE_{L}_CREATE_STATIC_LIBRARY ?= <CMAKE_AR> cr <TARGET> <LINK_FLAGS> <OBJECTS> ;<CMAKE_RANLIB> <TARGET>
CMAKE_{L}_LINK_EXECUTABLE ?= <CMAKE_{L}_COMPILER> <FLAGS> <CMAKE_{L}_LINK_FLAGS> <LINK_FLAGS> <OBJECTS> -o <TARGET> <LINK_LIBRARIES>
`

// microsoftAssembler accepts every runtime library and debug format, and needs no flag for any.
const microsoftAssembler vars.Table = `
CMAKE_{L}_COMPILE_OPTIONS_MSVC_RUNTIME_LIBRARY_MultiThreaded =
CMAKE_{L}_COMPILE_OPTIONS_MSVC_RUNTIME_LIBRARY_MultiThreadedDLL =
CMAKE_{L}_COMPILE_OPTIONS_MSVC_RUNTIME_LIBRARY_MultiThreadedDebug =
CMAKE_{L}_COMPILE_OPTIONS_MSVC_RUNTIME_LIBRARY_MultiThreadedDebugDLL =
CMAKE_{L}_COMPILE_OPTIONS_MSVC_DEBUG_INFORMATION_FORMAT_Embedded =
CMAKE_{L}_COMPILE_OPTIONS_MSVC_DEBUG_INFORMATION_FORMAT_ProgramDatabase =
CMAKE_{L}_COMPILE_OPTIONS_MSVC_DEBUG_INFORMATION_FORMAT_EditAndContinue =
CMAKE_{L}_CREATE_STATIC_LIBRARY = <CMAKE_AR> /nologo <LINK_FLAGS> /out:<TARGET> <OBJECTS>
`

// assembler describes the assemblers that are no C compiler.
func (c compiler) assembler() {
	switch c.language {
	case "ASM-ATT":
		c.setOwn("COMPILE_OBJECT", "<CMAKE_ASM-ATT_COMPILER> <INCLUDES> <FLAGS> -o <OBJECT> <SOURCE>")
	case "ASM_MASM":
		c.apply(microsoftAssembler)
		c.setOwn("COMPILE_OBJECT", "<CMAKE_ASM_MASM_COMPILER> <DEFINES> <INCLUDES> <FLAGS> /c /Fo <OBJECT> <SOURCE>")
	case "ASM_MARMASM":
		c.apply(microsoftAssembler)
		c.setOwn("COMPILE_OBJECT", "<CMAKE_ASM_MARMASM_COMPILER> <INCLUDES> <FLAGS> -o <OBJECT> <SOURCE>")
	case "ASM_NASM":
		format := "elf"
		if c.Truthy("WIN32") {
			format = "win"
		} else if c.Truthy("APPLE") {
			format = "macho"
		}
		if c.Get("CMAKE_SIZEOF_VOID_P") != "4" {
			format += "64"
		} else if format == "win" {
			format += "32"
		}
		c.apply(vars.Table("CMAKE_{L}_OBJECT_FORMAT ?= " + format + `
CMAKE_{L}_COMPILE_OBJECT ?= <CMAKE_{L}_COMPILER> <DEFINES> <INCLUDES> <FLAGS> -f ${CMAKE_{L}_OBJECT_FORMAT} -o <OBJECT> <SOURCE>`))
		if c.id == "NASM" {
			c.apply("CMAKE_DEPFILE_FLAGS_{L} = -MD <DEP_FILE> -MT <DEP_TARGET>\nCMAKE_{L}_DEPFILE_FORMAT = gcc")
		}
	}
}

func (c compiler) resourceCompiler() {
	c.apply(`
CMAKE_RC_OUTPUT_EXTENSION = .res
CMAKE_RC_FLAG_REGEX = ^[-/](D|I)
CMAKE_INCLUDE_FLAG_RC = '-I '`)
	if strings.Contains(path.Base(c.own("COMPILER")), "windres") {
		c.apply("CMAKE_RC_COMPILE_OBJECT ?= <CMAKE_RC_COMPILER> -O coff <DEFINES> <INCLUDES> <FLAGS> <SOURCE> <OBJECT>")
	}
	c.apply("CMAKE_RC_COMPILE_OBJECT ?= <CMAKE_RC_COMPILER> <DEFINES> <INCLUDES> <FLAGS> /fo <OBJECT> <SOURCE>")
}
