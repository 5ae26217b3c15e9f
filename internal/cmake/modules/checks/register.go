// Package checks holds the standard modules that put a question to the
// compiler: Check*, Test* and their helpers.
//
// A check whose result variable is defined does nothing. A module also defines
// the commands that CMake's copy of it happens to, because projects call them.
package checks

import (
	"strings"

	"ortbuild/internal/cmake/interp"
)

// command is a command that a module defines, and the fewest arguments that it takes.
type command struct {
	name  string
	least int
	run   interp.Command
}

// Register adds this package's part to a library.
func Register(lib *interp.Library) {
	add := func(name, includes string, commands ...command) { lib.Modules[name] = module(includes, commands...) }
	add("Internal/CheckSourceCompiles", "", command{"cmake_check_source_compiles", 3, sourceCompiles})
	add("Internal/CheckSourceRuns", "", command{"cmake_check_source_runs", 3, sourceRuns})
	add("CMakeCheckCompilerFlagCommonPatterns", "", command{"check_compiler_flag_common_patterns", 1, commonPatterns})
	const forFlags = "Internal/CheckSourceCompiles CMakeCheckCompilerFlagCommonPatterns"
	add("Internal/CheckCompilerFlag", forFlags, command{"cmake_check_compiler_flag", 3, compilerFlag})
	add("Internal/CheckLinkerFlag", forFlags, command{"cmake_check_linker_flag", 3, linkerFlag})

	add("CheckSourceCompiles", "Internal/CheckSourceCompiles", command{"check_source_compiles", 3, sourceCompiles})
	add("CheckSourceRuns", "Internal/CheckSourceRuns", command{"check_source_runs", 3, sourceRuns})
	add("CheckCompilerFlag", "Internal/CheckCompilerFlag", command{"check_compiler_flag", 3, compilerFlag})
	add("CheckLinkerFlag", "Internal/CheckLinkerFlag", command{"check_linker_flag", 3, linkerFlag})
	for _, language := range []string{"C", "CXX", "OBJC", "OBJCXX", "Fortran"} {
		stem := "Check" + language
		lib.Modules[stem+"SourceCompiles"] = forLanguage(language, "SourceCompiles", "source_compiles")
		lib.Modules[stem+"SourceRuns"] = forLanguage(language, "SourceRuns", "source_runs")
		lib.Modules[stem+"CompilerFlag"] = forLanguage(language, "CompilerFlag", "compiler_flag", stem+"SourceCompiles")
	}

	add("CheckIncludeFile", "", command{"check_include_file", 2, includeFile("C")})
	add("CheckIncludeFileCXX", "", command{"check_include_file_cxx", 2, includeFile("CXX")})
	add("CheckIncludeFiles", "", command{"check_include_files", 2, includeFiles})
	add("CheckFunctionExists", "", command{"check_function_exists", 2, functionExists})
	add("CheckFortranFunctionExists", "", command{"check_fortran_function_exists", 2, fortranFunctionExists})
	add("CheckLibraryExists", "", command{"check_library_exists", 4, libraryExists})
	add("CheckVariableExists", "", command{"check_variable_exists", 2, variableExists})
	add("CheckSymbolExists", "", command{"check_symbol_exists", 3, symbolExists("")})
	add("CheckCXXSymbolExists", "CheckSymbolExists", command{"check_cxx_symbol_exists", 3, symbolExists("CXX")})
	add("CheckPrototypeDefinition", "", command{"check_prototype_definition", 5, prototypeDefinition})
	add("CheckStructHasMember", "CheckSourceCompiles CheckCSourceCompiles CheckCXXSourceCompiles",
		command{"check_struct_has_member", 4, structHasMember})
	add("CheckTypeSize", "CheckIncludeFile CheckIncludeFileCXX", command{"check_type_size", 2, typeSize})
	add("TestBigEndian", "CheckTypeSize", command{"test_big_endian", 1, bigEndian})

	add("CheckLanguage", "", command{"check_language", 1, language})
	add("CheckIPOSupported", "", command{"check_ipo_supported", 0, ipoSupported})
	add("CheckPIESupported", "Internal/CheckLinkerFlag", command{"check_pie_supported", 0, pieSupported})
	add("CMakePushCheckState", "", command{"cmake_push_check_state", 0, pushState},
		command{"cmake_pop_check_state", 0, popState}, command{"cmake_reset_check_state", 0, resetState})
	add("CMakeForceCompiler", "", command{"cmake_force_c_compiler", 2, forceCompiler("C")},
		command{"cmake_force_cxx_compiler", 2, forceCompiler("CXX")})

	add("TestCXXAcceptsFlag", "", command{"check_cxx_accepts_flag", 2, acceptsFlag})
	registerDialectTests(lib)
	lib.Modules["FortranCInterface"] = fortranInterface
}

// module returns a module that includes others and defines commands, once.
func module(includes string, commands ...command) interp.Module {
	return func(in *interp.Interp) error {
		for name := range strings.FieldsSeq(includes) {
			if err := in.IncludeFile(interp.Root+"/Modules/"+name+".cmake", true); err != nil {
				return err
			}
		}
		for _, c := range commands {
			if !firstDefinition(in, c.name) {
				continue
			}
			in.Define(c.name, func(call *interp.Call) error {
				if len(call.Args) < c.least {
					return call.Errorf("%s() takes at least %d arguments, not %d", c.name, c.least, len(call.Args))
				}
				return c.run(call)
			})
		}
		return nil
	}
}

// defined holds the commands that this package has defined in a run.
type defined map[string]bool

// firstDefinition keeps a second include from undoing a project's own wrapper of a command.
func firstDefinition(in *interp.Interp, name string) bool {
	names := interp.MapState[defined](in)
	first := !names[name]
	names[name] = true
	return first
}

// forLanguage returns a module such as CheckCSourceCompiles. Its command must be
// a true macro: projects escape their sources for the second evaluation that brings.
func forLanguage(language, kind, suffix string, includes ...string) interp.Module {
	name := "check_" + strings.ToLower(language) + "_" + suffix
	load := module("Internal/Check" + kind + " " + strings.Join(includes, " "))
	return func(in *interp.Interp) error {
		if err := load(in); err != nil || !firstDefinition(in, name) {
			return err
		}
		code := "macro(" + name + " _subject _result)\ncmake_check_" + suffix + "(" + language + ` "${_subject}" ${_result} ${ARGN})` + "\nendmacro()\n"
		return in.Eval(interp.Root+"/Modules/Check"+language+kind+".cmake", code)
	}
}
