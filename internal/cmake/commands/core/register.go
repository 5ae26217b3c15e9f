// Package core holds the commands of the language itself: variables, lists, strings, messages.
package core

import (
	"maps"

	"ortbuild/internal/cmake/interp"
)

// Register adds this package's part to a library.
func Register(lib *interp.Library) {
	maps.Copy(lib.Commands, map[string]interp.Command{
		"set":                    set,
		"unset":                  unset,
		"option":                 option,
		"mark_as_advanced":       markAsAdvanced,
		"variable_watch":         variableWatch,
		"site_name":              siteName,
		"message":                message,
		"include":                include,
		"include_guard":          interp.Fatal(includeGuard),
		"cmake_minimum_required": interp.Fatal(minimumRequired),
		"cmake_policy":           policyCommands().Run,
		"cmake_parse_arguments":  parseArguments,
		"cmake_language":         interp.Fatal(languageCommands().Run),
		"list":                   listCommand(),
		"string":                 stringCommands().Run,
		"math":                   mathCommand,
		"separate_arguments":     separateArguments,
		"cmake_file_api":         fileAPI,
		"load_cache":             loadCache,
		"build_command":          buildCommand,
		"remove":                 remove,
		"build_name":             removedBy(36, buildName),
		"variable_requires":      removedBy(35, variableRequires),
		"subdir_depends":         removedBy(29, func(*interp.Call) error { return nil }), // it does nothing in CMake either

		"use_mangled_mesa":            removedBy(30, unsupported),
		"load_command":                removedBy(31, unsupported),
		"output_required_files":       removedBy(32, unsupported),
		"export_library_dependencies": removedBy(33, unsupported),
		"utility_source":              removedBy(34, unsupported),
	})
	// These are known so that a call says why it fails, rather than that the name is unknown.
	for _, name := range []string{"fltk_wrap_ui", "qt_wrap_cpp", "qt_wrap_ui"} {
		lib.Commands[name] = unsupported
	}
}
