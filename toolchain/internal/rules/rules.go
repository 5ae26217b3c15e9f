// Package rules holds the flags and command templates of each compiler on each
// system, under the names of CMake's variables. It reads the compiler's
// identity from the scope, and runs nothing.
package rules

import (
	"strings"

	"ortbuild/internal/cmake/value"
	"ortbuild/internal/cmake/vars"
)

// compiler is one language's compiler in one scope.
type compiler struct {
	vars.Scope
	language, id, version string
}

func newCompiler(s vars.Scope, language string) compiler {
	c := compiler{Scope: s, language: language}
	c.id, c.version = c.own("COMPILER_ID"), c.own("COMPILER_VERSION")
	return c
}

// own returns CMAKE_<LANG>_<name>.
func (c compiler) own(name string) string { return c.Get("CMAKE_" + c.language + "_" + name) }

func (c compiler) setOwn(name, text string) { c.Set("CMAKE_"+c.language+"_"+name, text) }

func (c compiler) apply(tables ...vars.Table) {
	for _, table := range tables {
		table.Apply(c.Scope, c.language)
	}
}

// atLeast compares the compiler's version. One that was declared without a version counts as recent.
func (c compiler) atLeast(version string) bool {
	return c.version == "" || value.CompareVersions(c.version, version) >= 0
}

func (c compiler) isClang() bool { return strings.HasSuffix(c.id, "Clang") || c.id == "IntelLLVM" }

func (c compiler) isCXX() bool { return strings.HasSuffix(c.language, "CXX") || c.language == "HIP" }

func (c compiler) takesMicrosoftFlags() bool {
	return c.id == "MSVC" || c.own("COMPILER_FRONTEND_VARIANT") == "MSVC"
}

// Set sets what is particular to a language's compiler and system.
func Set(s vars.Scope, language string) {
	c := newCompiler(s, language)
	if s.Truthy("UNIX") {
		c.setOwn("OUTPUT_EXTENSION", ".o")
	} else {
		c.setOwn("OUTPUT_EXTENSION", ".obj")
	}
	switch {
	case language == "RC":
		c.resourceCompiler()
	case strings.HasPrefix(language, "ASM") && language != "ASM":
		c.assembler()
	case c.id == "NVIDIA":
		c.nvcc()
	case c.takesMicrosoftFlags():
		c.microsoft()
	case c.id == "GNU" || c.isClang():
		c.gnu()
	}
	c.standards()
}

// SetDefaults fills in what neither Set nor the user's files did.
func SetDefaults(s vars.Scope, language string) {
	c := newCompiler(s, language)
	switch {
	case language == "RC":
	case strings.HasPrefix(language, "ASM"):
		c.apply(assemblerDefaults)
	default:
		c.apply(asForC, modulesAsLibraries, templates)
		if c.Get("CMAKE_EXECUTABLE_FORMAT") == "ELF" {
			c.apply(linkWhatYouUse)
		}
	}
	c.setOwn("INFORMATION_LOADED", "1")
}

// asForC carries over what a system states for C alone.
const asForC vars.Table = `
CMAKE_INCLUDE_FLAG_{L} ?= ${CMAKE_INCLUDE_FLAG_C}
CMAKE_{L}_COMPILE_OPTIONS_PIC ?= ${CMAKE_C_COMPILE_OPTIONS_PIC}
CMAKE_{L}_COMPILE_OPTIONS_PIE ?= ${CMAKE_C_COMPILE_OPTIONS_PIE}
CMAKE_{L}_LINK_OPTIONS_PIE ?= ${CMAKE_C_LINK_OPTIONS_PIE}
CMAKE_{L}_LINK_OPTIONS_NO_PIE ?= ${CMAKE_C_LINK_OPTIONS_NO_PIE}
CMAKE_SHARED_LIBRARY_{L}_FLAGS ?= ${CMAKE_SHARED_LIBRARY_C_FLAGS}
CMAKE_SHARED_LIBRARY_CREATE_{L}_FLAGS ?= ${CMAKE_SHARED_LIBRARY_CREATE_C_FLAGS}
CMAKE_SHARED_LIBRARY_LINK_{L}_FLAGS ?= ${CMAKE_SHARED_LIBRARY_LINK_C_FLAGS}
CMAKE_SHARED_LIBRARY_RUNTIME_{L}_FLAG ?= ${CMAKE_SHARED_LIBRARY_RUNTIME_C_FLAG}
CMAKE_SHARED_LIBRARY_RUNTIME_{L}_FLAG_SEP ?= ${CMAKE_SHARED_LIBRARY_RUNTIME_C_FLAG_SEP}
CMAKE_SHARED_LIBRARY_RPATH_LINK_{L}_FLAG ?= ${CMAKE_SHARED_LIBRARY_RPATH_LINK_C_FLAG}
CMAKE_SHARED_LIBRARY_SONAME_{L}_FLAG ?= ${CMAKE_SHARED_LIBRARY_SONAME_C_FLAG}
CMAKE_EXE_EXPORTS_{L}_FLAG ?= ${CMAKE_EXE_EXPORTS_C_FLAG}
CMAKE_EXECUTABLE_RUNTIME_{L}_FLAG ?= ${CMAKE_SHARED_LIBRARY_RUNTIME_{L}_FLAG}
CMAKE_EXECUTABLE_RUNTIME_{L}_FLAG_SEP ?= ${CMAKE_SHARED_LIBRARY_RUNTIME_{L}_FLAG_SEP}
CMAKE_EXECUTABLE_RPATH_LINK_{L}_FLAG ?= ${CMAKE_SHARED_LIBRARY_RPATH_LINK_{L}_FLAG}
CMAKE_SHARED_LIBRARY_LINK_STATIC_{L}_FLAGS ?= ${CMAKE_SHARED_LIBRARY_LINK_STATIC_C_FLAGS}
CMAKE_SHARED_LIBRARY_LINK_DYNAMIC_{L}_FLAGS ?= ${CMAKE_SHARED_LIBRARY_LINK_DYNAMIC_C_FLAGS}
CMAKE_SHARED_MODULE_LINK_STATIC_{L}_FLAGS ?= ${CMAKE_SHARED_MODULE_LINK_STATIC_C_FLAGS}
CMAKE_SHARED_MODULE_LINK_DYNAMIC_{L}_FLAGS ?= ${CMAKE_SHARED_MODULE_LINK_DYNAMIC_C_FLAGS}
CMAKE_EXE_LINK_STATIC_{L}_FLAGS ?= ${CMAKE_EXE_LINK_STATIC_C_FLAGS}
CMAKE_EXE_LINK_DYNAMIC_{L}_FLAGS ?= ${CMAKE_EXE_LINK_DYNAMIC_C_FLAGS}
`

const modulesAsLibraries vars.Table = `
CMAKE_SHARED_MODULE_{L}_FLAGS ?= ${CMAKE_SHARED_LIBRARY_{L}_FLAGS}
CMAKE_SHARED_MODULE_CREATE_{L}_FLAGS ?= ${CMAKE_SHARED_LIBRARY_CREATE_{L}_FLAGS}
`

const templates vars.Table = `
CMAKE_{L}_COMPILE_OBJECT ?= <CMAKE_{L}_COMPILER> <DEFINES> <INCLUDES> <FLAGS> -o <OBJECT> -c <SOURCE>
CMAKE_{L}_CREATE_SHARED_LIBRARY ?= <CMAKE_{L}_COMPILER> <CMAKE_SHARED_LIBRARY_{L}_FLAGS> <LANGUAGE_COMPILE_FLAGS> <LINK_FLAGS> <CMAKE_SHARED_LIBRARY_CREATE_{L}_FLAGS> <SONAME_FLAG><TARGET_SONAME> -o <TARGET> <OBJECTS> <LINK_LIBRARIES>
CMAKE_{L}_CREATE_SHARED_MODULE ?= ${CMAKE_{L}_CREATE_SHARED_LIBRARY}
CMAKE_{L}_LINK_EXECUTABLE ?= <CMAKE_{L}_COMPILER> <FLAGS> <CMAKE_{L}_LINK_FLAGS> <LINK_FLAGS> <OBJECTS> -o <TARGET> <LINK_LIBRARIES>
CMAKE_{L}_ARCHIVE_CREATE ?= <CMAKE_AR> qc <TARGET> <LINK_FLAGS> <OBJECTS>
CMAKE_{L}_ARCHIVE_APPEND ?= <CMAKE_AR> q <TARGET> <LINK_FLAGS> <OBJECTS>
CMAKE_{L}_ARCHIVE_FINISH ?= <CMAKE_RANLIB> <TARGET>
`

const linkWhatYouUse vars.Table = `
CMAKE_{L}_LINK_WHAT_YOU_USE_FLAG ?= LINKER:--no-as-needed
CMAKE_LINK_WHAT_YOU_USE_CHECK ?= ldd;-u;-r
`
