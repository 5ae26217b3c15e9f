package ctest

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"ortbuild/internal/cmake/genex"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/modules/kit"
	"ortbuild/internal/cmake/syntax"
	"ortbuild/internal/cmake/value"
)

// skipPattern is what GoogleTest prints for GTEST_SKIP().
const skipPattern = `\[  SKIPPED \]`

const disabledPrefix = "DISABLED_"

// testMacro also matches a project's own macro whose name ends as one of these.
var testMacro = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(TYPED_TEST_P|TYPED_TEST|TEST_P|TEST_F|TEST)\s*\(\s*(\w+)\s*,\s*(\w+)\s*\)`)
})

func includeGoogleTest(s *kit.Script) {
	s.Define("gtest_add_tests", addTests)
	s.Define("gtest_discover_tests", discoverTests)
}

// arguments returns the values of a keyword as a command line: CMP0178 keeps the empty ones.
func arguments(call *interp.Call, words []string) []string {
	if call.Policies().IsNew(178) {
		return words
	}
	return kit.Expand(words)
}

// addTests declares a test for each test macro in a program's sources.
func addTests(call *interp.Call) error {
	keywords := interp.Keywords{
		Flags: "SKIP_DEPENDENCY", Single: "TARGET WORKING_DIRECTORY TEST_PREFIX TEST_SUFFIX TEST_LIST", Multi: "SOURCES EXTRA_ARGS",
	}
	args := call.Args
	if options := keywords.Parse(args); !options.Has("TARGET") {
		if len(args) < 3 {
			return call.Errorf("gtest_add_tests() needs a TARGET, or a program, its arguments and its sources")
		}
		sources := slices.DeleteFunc(slices.Clone(args[2:]), func(word string) bool { return word == "AUTO" })
		args = slices.Concat([]string{"TARGET", args[0], "EXTRA_ARGS"}, value.Split(args[1]), []string{"SOURCES"}, sources)
	}
	options := keywords.Parse(args)
	program, sources := options.Value("TARGET"), kit.Expand(options.Values("SOURCES"))
	if len(sources) == 0 {
		target := call.Dir().FindTarget(program)
		if target == nil {
			return call.Errorf("gtest_add_tests() needs SOURCES, since %s is not a target", program)
		}
		sources = value.Split(genex.Strip(target.Props.Get("SOURCES")))
	}
	var added []string
	for _, source := range sources {
		text, err := call.Host.ReadFile(call.SourcePath(source))
		if err != nil {
			return call.Errorf("gtest_add_tests() cannot read a source: %w", err).WithHint("gtest_discover_tests() needs no sources")
		}
		for _, at := range testMacro().FindAllSubmatchIndex(text, -1) {
			filter := gtestFilter(string(text[at[2]:at[3]]), string(text[at[4]:at[5]]), string(text[at[6]:at[7]]))
			name, disabled := withoutDisabled(filter)
			name = options.Value("TEST_PREFIX") + name + options.Value("TEST_SUFFIX")
			if slices.Contains(added, name) { // as in both branches of an #if
				continue
			}
			command, property := []string{"--gtest_filter=" + filter}, []string{"SKIP_REGULAR_EXPRESSION", skipPattern}
			if disabled {
				command, property = append([]string{"--gtest_also_run_disabled_tests"}, command...), []string{"DISABLED", "TRUE"}
			}
			property = append(property, "DEF_SOURCE_LINE", fmt.Sprint(source, ":", 1+bytes.Count(text[:at[0]], []byte("\n"))))
			if dir := options.Value("WORKING_DIRECTORY"); dir != "" {
				property = append(property, "WORKING_DIRECTORY", dir)
			}
			err := call.Invoke("add_test",
				slices.Concat([]string{"NAME", name, "COMMAND", program}, command, arguments(call, options.Values("EXTRA_ARGS")))...)
			if err == nil {
				err = call.Invoke("set_tests_properties", append([]string{name, "PROPERTIES"}, property...)...)
			}
			added = append(added, name)
			if err != nil {
				return err
			}
		}
	}
	if variable := options.Value("TEST_LIST"); variable != "" {
		call.Set(variable, value.Join(added))
	}
	return nil
}

// gtestFilter returns the pattern for all instances of a test.
func gtestFilter(macro, suite, name string) string {
	switch macro {
	case "TEST_P":
		return "*/" + suite + "." + name + "/*"
	case "TYPED_TEST":
		return suite + "/*." + name
	case "TYPED_TEST_P":
		return "*/" + suite + "/*." + name
	}
	return suite + "." + name
}

// withoutDisabled takes the marks of a disabled test out of its name.
func withoutDisabled(name string) (plain string, disabled bool) {
	plain = strings.NewReplacer("."+disabledPrefix, ".", "/"+disabledPrefix, "/").Replace(strings.TrimPrefix(name, disabledPrefix))
	return plain, plain != name
}

// discoveryHook is what the test file includes. Its operands: the program, cmake, the script, its output, and the target.
const discoveryHook = `if(EXISTS %s)
  execute_process(COMMAND %s -P %s COMMAND_ERROR_IS_FATAL ANY)
  include(%s)
else()
  add_test(%[5]s %[5]s)
endif()
`

// discoveryCounts numbers the calls for each target, whose files must not collide.
type discoveryCounts map[string]int

// discoverTests arranges that the program is asked for its tests whenever
// they are to be run, in either DISCOVERY_MODE: the list is then never stale.
func discoverTests(call *interp.Call) error {
	if len(call.Args) == 0 || call.Dir().FindTarget(call.Args[0]) == nil {
		return call.Errorf("gtest_discover_tests() needs the name of a target first")
	}
	name, options := call.Args[0], discoveryKeywords().Parse(call.Args[1:])
	if mode := options.Value("DISCOVERY_MODE"); mode != "" && mode != "POST_BUILD" && mode != "PRE_TEST" {
		return call.Errorf("DISCOVERY_MODE is POST_BUILD or PRE_TEST, not %s", mode)
	}
	target := call.Dir().FindTarget(name)
	counts := interp.MapState[discoveryCounts](call.Interp)
	counts[name]++
	base := call.BinaryPath(fmt.Sprintf("%s[%d]", value.CIdentifier(name), counts[name]))
	if model.IsMultiConfig(call.Get) {
		base += "-$<CONFIG>"
	}
	hook, script, output := base+"_include.cmake", base+"_discover.cmake", base+"_tests.cmake"
	launcher := target.Props.Get("TEST_LAUNCHER")
	if !call.Policies().IsNew(158) || call.Truthy("CMAKE_CROSSCOMPILING") {
		launcher += ";" + target.Props.Get("CROSSCOMPILING_EMULATOR")
	}
	// The generator expressions in these files are evaluated first, and what they give must then survive parsing.
	program := bracket("$<TARGET_FILE:" + name + ">")
	words := []string{"OUTPUT", bracket(output), "PROGRAM", program, "LAUNCHER", bracket(launcher)}
	given := []string{"WORKING_DIRECTORY", call.Dir().BinaryDir, "TEST_LIST", name + "_TESTS"}
	for _, word := range append(given, arguments(call, call.Args[1:])...) {
		words = append(words, bracket(word))
	}
	for file, content := range map[string]string{
		hook: fmt.Sprintf(discoveryHook, program, bracket(call.Get("CMAKE_COMMAND")), bracket(script), bracket(output),
			syntax.Quote(name+"_NOT_BUILT")),
		script: fmt.Sprintf("include(%s)\n%s(%s)\n", discoveryModule, discoveryCommand, strings.Join(words, " ")),
	} {
		if err := call.Invoke("file", "GENERATE", "OUTPUT", file, "CONTENT", content); err != nil {
			return err
		}
	}
	return call.Invoke("set_property", "DIRECTORY", "APPEND", "PROPERTY", "TEST_INCLUDE_FILES", hook)
}

func bracket(text string) string { return "[====[" + text + "]====]" }
