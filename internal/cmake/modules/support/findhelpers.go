package support

import (
	"slices"
	"strings"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/modules/kit"
)

func findPackageMessageModule(s *kit.Script) {
	s.Function("find_package_message", 3, func(s *kit.Script, args []string) { s.ReportFound(args[0], args[1], args[2]) })
}

func selectConfigurationsModule(s *kit.Script) {
	s.Function("select_library_configurations", 1, func(s *kit.Script, args []string) { s.SelectConfigurations(args[0]) })
}

func standardArgsModule(s *kit.Script) {
	findPackageMessageModule(s)
	s.Function("find_package_handle_standard_args", 2, handleStandardArgs)
	s.Function("find_package_check_version", 2, checkVersion)
}

func handleStandardArgs(s *kit.Script, args []string) {
	keywords := interp.Keywords{
		Flags:  "CONFIG_MODE HANDLE_COMPONENTS HANDLE_VERSION_RANGE NAME_MISMATCHED",
		Single: "FAIL_MESSAGE REASON_FAILURE_MESSAGE VERSION_VAR FOUND_VAR",
		Multi:  "REQUIRED_VARS",
	}
	verdict := kit.Verdict{Name: args[0], IgnoreRange: true}
	if slices.Contains(strings.Fields(keywords.Flags+" "+keywords.Single+" "+keywords.Multi), args[1]) {
		parsed := s.Parse("find_package_handle_standard_args", keywords, args[1:])
		verdict.Required = parsed.Values("REQUIRED_VARS")
		verdict.Version, verdict.HasVersion = s.Lookup(parsed.Value("VERSION_VAR"))
		verdict.IgnoreRange = !parsed.Has("HANDLE_VERSION_RANGE")
		verdict.Components, verdict.ConfigMode = parsed.Has("HANDLE_COMPONENTS"), parsed.Has("CONFIG_MODE")
		verdict.Headline, verdict.Reason = parsed.Value("FAIL_MESSAGE"), parsed.Value("REASON_FAILURE_MESSAGE")
		result := parsed.Value("FOUND_VAR")
		if result != "" && result != args[0]+"_FOUND" && result != strings.ToUpper(args[0])+"_FOUND" {
			s.Failf("FOUND_VAR is %s, but only %s_FOUND and its upper-case form are valid", result, args[0])
		}
	} else {
		verdict.Headline, verdict.Required = args[1], kit.Expand(args[2:])
	}
	if verdict.Headline == "DEFAULT_MSG" {
		verdict.Headline = ""
	}
	if len(verdict.Required) == 0 && !verdict.Components && !verdict.ConfigMode {
		s.Failf("no REQUIRED_VARS given to find_package_handle_standard_args")
	}
	s.Conclude(verdict)
}

func checkVersion(s *kit.Script, args []string) {
	parsed := s.Parse("find_package_check_version",
		interp.Keywords{Flags: "HANDLE_VERSION_RANGE", Single: "RESULT_MESSAGE_VARIABLE"}, args[2:])
	name := s.Get("CMAKE_FIND_PACKAGE_NAME")
	if name == "" {
		s.Failf("find_package_check_version can only be used in a Find module")
	}
	suitable, note := s.CheckVersion(name, args[0], !parsed.Has("HANDLE_VERSION_RANGE"))
	s.SetBool(args[1], suitable && (args[0] != "" || !s.Defined(name+"_FIND_VERSION")))
	if variable := parsed.Value("RESULT_MESSAGE_VARIABLE"); variable != "" {
		s.Set(variable, note)
	}
}

// findDependency is a macro because a missing dependency returns from the config file that asked for it.
const findDependency = `macro(find_dependency _dependency)
  _ortbuild_find_dependency(${_dependency} ${ARGN})
  if(NOT ${_dependency}_FOUND)
    return()
  endif()
endmacro()`

func findDependencyModule(s *kit.Script) {
	s.Function("_ortbuild_find_dependency", 1, forwardDependency)
	s.Fail(s.Eval("CMakeFindDependencyMacro", findDependency))
}

// runningDependencies holds the arguments of the find_dependency calls in progress.
type runningDependencies []string

func forwardDependency(s *kit.Script, args []string) {
	asker, name := s.Get("CMAKE_FIND_PACKAGE_NAME"), args[0]
	running, key := interp.State[runningDependencies](s.Interp), strings.Join(args, ";")
	// Not every config file can be read twice, so a call that has succeeded in this scope is not repeated.
	found := "_ortbuild_found_dependency_" + digest.Strings(key, s.Get(asker+"_FIND_REQUIRED")).String()
	if s.Truthy(found) && s.Truthy(name+"_FOUND") {
		return
	}
	if slices.Contains(*running, key) { // packages that need each other
		s.SetBool(name+"_FOUND", true)
		return
	}
	*running = append(*running, key)
	defer func() { *running = (*running)[:len(*running)-1] }()

	options := slices.Clone(args)
	if s.Truthy(asker + "_FIND_QUIETLY") {
		options = append(options, "QUIET")
	}
	if s.Truthy(asker + "_FIND_REQUIRED") {
		options = append(options, "REQUIRED")
	}
	transitive := "_CMAKE_" + name + "_TRANSITIVE_DEPENDENCY"
	direct := s.Project.Props.Has(transitive) && !s.Project.Props.Bool(transitive)
	s.Run("find_package", options)
	s.SetBool(found, s.Truthy(name+"_FOUND"))
	if !direct {
		s.Project.Props.Set(transitive, "TRUE", s.Origin())
	}
	if !s.Truthy(name + "_FOUND") {
		s.Set(asker+"_NOT_FOUND_MESSAGE", asker+" could not be found because dependency "+name+" could not be found.")
		s.Set(asker+"_FOUND", "False")
	}
}
