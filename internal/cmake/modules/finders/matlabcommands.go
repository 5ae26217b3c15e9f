package finders

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/modules/kit"
)

func defineMatlabCommands(s *kit.Script) {
	s.Function("matlab_add_mex", 1, addMex)
	s.Function("matlab_add_unit_test", 1, addMatlabTest)
	s.Function("matlab_get_mex_suffix", 2, func(s *kit.Script, args []string) { s.Set(args[1], mexSuffix(s, args[0])) })
	s.Function("matlab_get_version_from_release_name", 2, func(s *kit.Script, args []string) {
		s.Set(args[1], translateRelease(s, args[0], 0))
	})
	s.Function("matlab_get_release_name_from_version", 2, func(s *kit.Script, args []string) {
		s.Set(args[1], translateRelease(s, cmp.Or(kit.Capture(args[0], `^([0-9]+\.[0-9]+)`), args[0]), 1))
	})
	for _, name := range []string{
		"matlab_get_version_from_matlab_run", "matlab_extract_all_installed_versions_from_registry", "matlab_get_all_valid_matlab_roots_from_registry",
	} {
		s.Function(name, 0, func(s *kit.Script, _ []string) {
			s.Fail(s.Errorf("%s is not supported", name).WithHint("use Matlab_VERSION and Matlab_ROOT_DIR, which find_package(Matlab) sets"))
		})
	}
}

// translateRelease returns the other half of the pair of matlabReleases that has text in a column.
func translateRelease(s *kit.Script, text string, column int) string {
	for _, pair := range matlabReleases(s) {
		if pair[column] == text {
			return pair[1-column]
		}
	}
	s.Warnf("%s is no known release of Matlab: add it to MATLAB_ADDITIONAL_VERSIONS", text)
	return ""
}

func addMex(s *kit.Script, args []string) {
	parsed := interp.Keywords{
		Flags:  "EXECUTABLE MODULE SHARED R2017b R2018a EXCLUDE_FROM_ALL NO_IMPLICIT_LINK_TO_MATLAB_LIBRARIES",
		Single: "NAME OUTPUT_NAME DOCUMENTATION", Multi: "SRC LINK_TO",
	}.Parse(kit.Expand(args))
	name, manual := parsed.Value("NAME"), parsed.Value("DOCUMENTATION")
	switch {
	case name == "":
		s.Failf("matlab_add_mex needs a NAME")
	case !s.Truthy("Matlab_INCLUDE_DIRS"):
		s.Failf("matlab_add_mex needs Matlab, which was not found: call it under if(Matlab_FOUND)")
	}
	// This source tells Matlab which of its interfaces the file was compiled for.
	stamp := s.Get("Matlab_ROOT_DIR") + "/extern/version/c_mexapi_version.c"
	if !s.Enabled("C") {
		stamp = path.Dir(stamp) + "/cpp_mexapi_version.cpp"
	}
	command, options := "add_library", []string{"SHARED"}
	if parsed.Has("EXECUTABLE") {
		command, options = "add_executable", nil
	} else if parsed.Has("MODULE") {
		options = []string{"MODULE"}
	}
	if parsed.Has("EXCLUDE_FROM_ALL") {
		options = append(options, "EXCLUDE_FROM_ALL")
	}
	s.Run(command, name, kit.Expand(kit.Words(options, parsed.Values("SRC"), stamp, manual, parsed.Rest)))
	s.Run("set_source_files_properties", stamp, "PROPERTIES", "COMPILE_OPTIONS", "-w")
	release := "R2017b"
	if parsed.Has("R2018a") {
		release = "R2018a"
	}
	s.Run("target_include_directories", name, "SYSTEM", "PRIVATE", s.List("Matlab_INCLUDE_DIRS"))
	s.Run("target_compile_definitions", name, "PRIVATE", "MATLAB_DEFAULT_RELEASE="+release, "MATLAB_MEX_FILE")
	s.Run("target_compile_options", name, "PRIVATE", "-fvisibility=default")
	var libraries []string
	if !parsed.Has("NO_IMPLICIT_LINK_TO_MATLAB_LIBRARIES") {
		for library := range strings.FieldsSeq("ENGINE DATAARRAY MEX MX") {
			libraries = append(libraries, s.Found("Matlab_"+library+"_LIBRARY"))
		}
	}
	s.Run("target_link_libraries", name, kit.Expand(kit.Words(libraries, parsed.Values("LINK_TO"), "Threads::Threads")))
	output := cmp.Or(parsed.Value("OUTPUT_NAME"), name)
	s.Run("set_target_properties", name, "PROPERTIES", "PREFIX", "", "OUTPUT_NAME", output, "SUFFIX", "."+s.Get("Matlab_MEX_EXTENSION"),
		"DEFINE_SYMBOL", `DLL_EXPORT_SYM=__attribute__((visibility("default")))`,
		"LINK_FLAGS", " -Wl,--as-needed -Wl,--version-script,"+s.Get("Matlab_EXTERN_LIBRARY_DIR")+"/c_exportsmexfileversion.map")
	if manual != "" {
		s.Run("add_custom_command", "TARGET", name, "PRE_BUILD",
			"COMMAND", s.Get("CMAKE_COMMAND"), "-E", "copy_if_different", manual, "$<TARGET_FILE_DIR:"+name+">/"+output+".m")
	}
}

// addMatlabTest declares a test that starts Matlab in batch mode, in which an error ends it with a failure.
func addMatlabTest(s *kit.Script, args []string) {
	parsed := s.Parse("matlab_add_unit_test", interp.Keywords{
		Flags: "NO_UNITTEST_FRAMEWORK", Single: "NAME UNITTEST_FILE TIMEOUT WORKING_DIRECTORY",
		Multi: "CUSTOM_TEST_COMMAND UNITTEST_PRECOMMAND ADDITIONAL_PATH MATLAB_ADDITIONAL_STARTUP_OPTIONS TEST_ARGS",
	}, args)
	name, file := parsed.Value("NAME"), s.SourcePath(parsed.Value("UNITTEST_FILE"))
	switch {
	case name == "" || !parsed.Has("UNITTEST_FILE"):
		s.Failf("matlab_add_unit_test needs a NAME and a UNITTEST_FILE")
	case !s.Truthy("Matlab_MAIN_PROGRAM"):
		s.Failf("matlab_add_unit_test needs the program matlab: ask find_package(Matlab) for the component MAIN_PROGRAM")
	}
	quoted := func(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
	var statements []string
	for _, folder := range append(parsed.Values("ADDITIONAL_PATH"), path.Dir(file)) {
		statements = append(statements, "addpath("+quoted(folder)+")")
	}
	script, test := strings.TrimSuffix(path.Base(file), path.Ext(file)), parsed.Values("CUSTOM_TEST_COMMAND")
	if parsed.Has("NO_UNITTEST_FRAMEWORK") {
		test = []string{script}
	} else if len(test) == 0 {
		test = []string{"runtests(" + quoted(script) + ")", "exit(max([ans(1,:).Failed]))"}
	}
	statements = slices.Concat(statements, parsed.Values("UNITTEST_PRECOMMAND"), test)
	folder := s.BinaryPath(cmp.Or(parsed.Value("WORKING_DIRECTORY"), s.Project.BinaryDir+"/Matlab"))
	s.Run("file", "MAKE_DIRECTORY", folder)
	s.Run("add_test", "NAME", name, "COMMAND", s.Get("Matlab_MAIN_PROGRAM"), "-nosplash", "-nodesktop", "-nodisplay",
		parsed.Values("MATLAB_ADDITIONAL_STARTUP_OPTIONS"), "-batch", strings.Join(statements, ", "), "WORKING_DIRECTORY", folder, parsed.Values("TEST_ARGS"))
	s.Run("set_tests_properties", name, "PROPERTIES", "TIMEOUT", cmp.Or(parsed.Value("TIMEOUT"), "180"))
}
