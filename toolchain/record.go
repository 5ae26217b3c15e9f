package toolchain

import (
	"strconv"
	"strings"

	"ortbuild/internal/cmake/value"
	"ortbuild/internal/cmake/vars"
)

// Record sets the variables that say which compiler a language has. compiler
// is nil for one that was not asked, whose identity stays as the scope has it.
func Record(s vars.Scope, language string, command []string, compiler *Compiler) {
	spec := Describe(language)
	set := func(name, text string) { s.Set("CMAKE_"+language+"_"+name, text) }
	set("COMPILER", command[0])
	arguments := strings.Join(command[1:], " ")
	if arguments != "" {
		arguments = " " + arguments
	}
	set("COMPILER_ARG1", arguments)
	set("COMPILER_ENV_VAR", spec.CompilerEnv)
	set("COMPILER_LOADED", "1")
	set("SOURCE_FILE_EXTENSIONS", value.Join(spec.Sources))
	if language != "RC" {
		set("IGNORE_EXTENSIONS", "inl;h;hpp;HPP;H;o;O;obj;OBJ;def;DEF;rc;RC")
		set("LINKER_PREFERENCE", spec.LinkerPreference)
	}
	if spec.Propagates {
		set("LINKER_PREFERENCE_PROPAGATES", "1")
	}
	if compiler != nil {
		recordIdentity(s, language, compiler)
	} else if Compiles(language) {
		recordVouched(s, language)
	}
	if s.Get("CMAKE_"+language+"_COMPILER_ID") == "GNU" {
		switch language {
		case "C":
			s.Set("CMAKE_COMPILER_IS_GNUCC", "1")
		case "CXX", "OBJC", "OBJCXX":
			s.Set("CMAKE_COMPILER_IS_GNU"+language, "1")
		case "Fortran":
			s.Set("CMAKE_COMPILER_IS_GNUG77", "1")
			set("COMPILER_SUPPORTS_F90", "1")
		}
	}
}

// recordVouched completes what a toolchain file says of a compiler that is not asked. A list that it does not give is empty.
func recordVouched(s vars.Scope, language string) {
	if size := s.Get("CMAKE_" + language + "_SIZEOF_DATA_PTR"); size != "" {
		s.Set("CMAKE_SIZEOF_VOID_P", size)
	}
	for _, list := range []string{"INCLUDE_DIRECTORIES", "LINK_DIRECTORIES", "LINK_LIBRARIES", "LINK_FRAMEWORK_DIRECTORIES"} {
		name := "CMAKE_" + language + "_IMPLICIT_" + list
		s.Set(name, s.Get(name))
	}
}

func recordIdentity(s vars.Scope, language string, c *Compiler) {
	set := func(name, text string) { s.Set("CMAKE_"+language+"_"+name, text) }
	set("COMPILER_ID", c.ID)
	set("COMPILER_ID_RUN", "1")
	set("COMPILER_FRONTEND_VARIANT", c.Frontend)
	set("SIMULATE_ID", c.SimulateID)
	if !Compiles(language) {
		return
	}
	set("COMPILER_VERSION", c.Version)
	set("SIMULATE_VERSION", c.SimulateVersion)
	set("PLATFORM_ID", c.Platform)
	set("COMPILER_ARCHITECTURE_ID", c.Architecture)
	s.Set("MSVC_"+language+"_ARCHITECTURE_ID", c.Architecture)
	set("STANDARD_COMPUTED_DEFAULT", c.Standard)
	set("EXTENSIONS_COMPUTED_DEFAULT", c.Extensions)
	set("BYTE_ORDER", c.ByteOrder)
	set("CL_SHOWINCLUDES_PREFIX", c.IncludesPrefix)
	if c.IncludesPrefix != "" {
		s.Set("CMAKE_CL_SHOWINCLUDES_PREFIX", c.IncludesPrefix)
	}
	if c.PointerSize != 0 {
		set("SIZEOF_DATA_PTR", strconv.Itoa(c.PointerSize))
		set("ABI_COMPILED", "TRUE")
		s.Set("CMAKE_SIZEOF_VOID_P", strconv.Itoa(c.PointerSize))
	}
	set("COMPILER_ABI", c.ABI)
	if c.ABI != "" {
		s.Set("CMAKE_INTERNAL_PLATFORM_ABI", c.ABI)
	}
	if c.Format != "" {
		s.Declare("CMAKE_EXECUTABLE_FORMAT", c.Format, "INTERNAL", "The format of programs.")
		s.Set("CMAKE_EXECUTABLE_FORMAT", c.Format)
	}
	set("IMPLICIT_INCLUDE_DIRECTORIES", value.Join(c.IncludeDirs))
	set("IMPLICIT_LINK_DIRECTORIES", value.Join(c.LinkDirs))
	set("IMPLICIT_LINK_LIBRARIES", value.Join(c.LinkLibraries))
	set("IMPLICIT_LINK_FRAMEWORK_DIRECTORIES", value.Join(c.FrameworkDirs))
	set("LIBRARY_ARCHITECTURE", c.LibraryArchitecture)
	if c.LibraryArchitecture != "" {
		s.Set("CMAKE_LIBRARY_ARCHITECTURE", c.LibraryArchitecture)
	}
	set("COMPILER_LINKER", c.Linker.Path)
	set("COMPILER_LINKER_ID", c.Linker.ID)
	if c.Linker.ID != "" {
		set("COMPILER_LINKER_VERSION", c.Linker.Version)
		set("COMPILER_LINKER_FRONTEND_VARIANT", "GNU")
	}
	if c.CUDA != nil {
		recordToolkit(s, c)
	}
}
