// Package targets holds the commands that declare targets, tests and their
// properties. They only record in the model; what needs the whole graph, or a
// generator expression's value, is left to the planner.
package targets

import "ortbuild/internal/cmake/interp"

// Register adds this package's part to a library.
func Register(lib *interp.Library) {
	for name, command := range map[string]interp.Command{
		"add_compile_definitions":     addCompileDefinitions,
		"add_compile_options":         appendToDirectory("COMPILE_OPTIONS"),
		"add_custom_command":          addCustomCommand,
		"add_custom_target":           addCustomTarget,
		"add_definitions":             addDefinitions,
		"add_dependencies":            addDependencies,
		"add_executable":              addExecutable,
		"add_library":                 addLibrary,
		"add_link_options":            appendToDirectory("LINK_OPTIONS"),
		"add_subdirectory":            addSubdirectory,
		"add_test":                    addTest,
		"aux_source_directory":        auxSourceDirectory,
		"create_test_sourcelist":      createTestSourcelist,
		"define_property":             defineProperty,
		"enable_testing":              enableTesting,
		"get_target_property":         getTargetProperty,
		"get_test_property":           getTestProperty,
		"include_directories":         includeDirectories,
		"include_external_msproject":  func(*interp.Call) error { return nil }, // only Visual Studio acts on it
		"include_regular_expression":  includeRegularExpression,
		"link_directories":            linkDirectories,
		"link_libraries":              linkLibraries,
		"remove_definitions":          removeDefinitions,
		"set_source_files_properties": setSourceFilesProperties,
		"set_target_properties":       setTargetProperties,
		"set_tests_properties":        setTestsProperties,
		"source_group":                sourceGroup,
		"subdirs":                     subdirs,
		"target_compile_definitions":  usage{property: "COMPILE_DEFINITIONS", convert: withoutDefineFlag}.run,
		"target_compile_features":     usage{property: "COMPILE_FEATURES", own: addFeatures}.run,
		"target_compile_options":      usage{property: "COMPILE_OPTIONS", ordered: true}.run,
		"target_include_directories":  usage{property: "INCLUDE_DIRECTORIES", ordered: true, convert: InSourceDir}.run,
		"target_link_directories":     usage{property: "LINK_DIRECTORIES", ordered: true, convert: tidyInSourceDir}.run,
		"target_link_libraries":       targetLinkLibraries,
		"target_link_options":         usage{property: "LINK_OPTIONS", ordered: true}.run,
		"target_precompile_headers":   targetPrecompileHeaders,
		"target_sources":              targetSources,
	} {
		lib.Commands[name] = ProjectOnly(command)
	}
	lib.Commands["get_cmake_property"] = getCMakeProperty
	lib.Commands["get_directory_property"] = getDirectoryProperty
	lib.Commands["get_property"] = getProperty
	lib.Commands["get_source_file_property"] = getSourceFileProperty
	lib.Commands["set_directory_properties"] = setDirectoryProperties
	lib.Commands["set_property"] = setProperty
}

// ProjectOnly returns command, refused in scripts.
func ProjectOnly(command interp.Command) interp.Command {
	return func(call *interp.Call) error {
		if call.ScriptMode() {
			return call.Errorf("%s is not scriptable: it needs a project", call.Name)
		}
		return command(call)
	}
}

// UsageError reports a call whose arguments do not fit the command's form.
func UsageError(call *interp.Call, form string) error {
	return call.Errorf("%s called with incorrect arguments", call.Name).WithHint("the form is %s(%s)", call.Name, form)
}
