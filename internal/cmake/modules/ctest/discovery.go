package ctest

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"ortbuild/internal/base/proc"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/modules/kit"
	"ortbuild/internal/cmake/syntax"
	"ortbuild/internal/cmake/value"
)

// The script that gtest_discover_tests leaves includes this module and calls this command.
const (
	discoveryModule  = "OrtbuildGoogleTestDiscovery"
	discoveryCommand = "ortbuild_discover_google_tests"
)

func discoveryKeywords() interp.Keywords {
	return interp.Keywords{
		Flags: "NO_PRETTY_TYPES NO_PRETTY_VALUES",
		Single: `WORKING_DIRECTORY TEST_PREFIX TEST_SUFFIX TEST_FILTER TEST_LIST DISCOVERY_TIMEOUT XML_OUTPUT_DIR DISCOVERY_MODE
			OUTPUT PROGRAM LAUNCHER`,
		Multi: "EXTRA_ARGS PROPERTIES DISCOVERY_EXTRA_ARGS",
	}
}

func includeDiscovery(s *kit.Script) { s.Define(discoveryCommand, discover) }

// discover asks a program for its tests, and writes the code that declares them.
func discover(call *interp.Call) error {
	options := discoveryKeywords().Parse(call.Args)
	program, dir := append(value.Split(options.Value("LAUNCHER")), options.Value("PROGRAM")), options.Value("WORKING_DIRECTORY")
	query := slices.Concat(program, []string{"--gtest_list_tests"}, options.Values("DISCOVERY_EXTRA_ARGS"))
	if filter := options.Value("TEST_FILTER"); filter != "" {
		query = append(query, "--gtest_filter="+filter)
	}
	seconds, _ := value.LeadingFloat(cmp.Or(options.Value("DISCOVERY_TIMEOUT"), "5"))
	var listing, complaints bytes.Buffer
	exits, err := call.Host.Run([]proc.Spec{{Args: query, Dir: dir, Stdout: &listing, Stderr: &complaints}}, time.Duration(seconds*float64(time.Second)))
	if err == nil && exits[0].Code != 0 {
		err = fmt.Errorf("it ended with %s", cmp.Or(exits[0].Signal, fmt.Sprint("status ", exits[0].Code)))
	}
	if err != nil {
		return call.Errorf("cannot list the tests of %s: %w", options.Value("PROGRAM"), err).
			WithNote("it printed: %s", strings.TrimSpace(listing.String()+complaints.String())).
			WithHint("a slow program needs a larger DISCOVERY_TIMEOUT, and one for another platform a CROSSCOMPILING_EMULATOR")
	}
	var code strings.Builder
	var names []string
	for _, found := range parseListing(listing.String(), !options.Has("NO_PRETTY_TYPES"), !options.Has("NO_PRETTY_VALUES")) {
		name := options.Value("TEST_PREFIX") + found.shown + options.Value("TEST_SUFFIX")
		command := slices.Concat(program, []string{"--gtest_filter=" + found.id, "--gtest_also_run_disabled_tests"})
		if reports := options.Value("XML_OUTPUT_DIR"); reports != "" {
			command = append(command, "--gtest_output=xml:"+reports+"/"+options.Value("TEST_PREFIX")+found.id+options.Value("TEST_SUFFIX")+".xml")
		}
		properties := []string{"WORKING_DIRECTORY", dir, "SKIP_REGULAR_EXPRESSION", skipPattern}
		if found.disabled {
			properties = append(properties, "DISABLED", "TRUE")
		}
		fmt.Fprintf(&code, "add_test(%s %s)\nset_tests_properties(%[1]s PROPERTIES %[3]s)\n", syntax.Quote(name),
			syntax.Quote(append(command, options.Values("EXTRA_ARGS")...)...), syntax.Quote(append(properties, options.Values("PROPERTIES")...)...))
		if !strings.ContainsAny(name, "[]") {
			names = append(names, strings.ReplaceAll(name, ";", `\;`))
		}
	}
	fmt.Fprintf(&code, "set(%s)\n", syntax.Quote(options.Value("TEST_LIST"), value.Join(names)))
	return call.Host.WriteFile(options.Value("OUTPUT"), []byte(code.String()), 0)
}

type googleTest struct {
	id       string // as --gtest_filter takes it
	shown    string
	disabled bool
}

// parseListing reads the output of --gtest_list_tests: suites that end in a
// dot, each followed by its indented tests, either with a comment that tells its parameter.
func parseListing(listing string, prettyTypes, prettyValues bool) []googleTest {
	var tests []googleTest
	var suite, typeName string
	for line := range strings.Lines(listing) {
		word, comment, _ := strings.Cut(line, "#")
		_, parameter, _ := strings.Cut(strings.TrimRight(comment, "\r\n"), " = ")
		word = strings.TrimSpace(word)
		if !strings.HasPrefix(line, "  ") {
			suite, typeName = "", parameter
			if strings.HasSuffix(word, ".") && !strings.Contains(word, " ") {
				suite = strings.TrimSuffix(word, ".")
			}
			continue
		}
		if suite == "" || word == "" {
			continue
		}
		shownSuite, shownName := suite, word
		if stem := strings.TrimRight(word, "0123456789"); prettyValues && parameter != "" && strings.HasSuffix(stem, "/") {
			shownName = stem + parameter
		}
		if at := strings.LastIndexByte(suite, '/'); typeName != "" && at >= 0 {
			shownType := suite[at+1:]
			if prettyTypes {
				shownType = typeName
			}
			shownSuite, shownName = suite[:at], shownName+"<"+shownType+">"
		}
		shown, disabled := withoutDisabled(shownSuite + "." + shownName)
		tests = append(tests, googleTest{id: suite + "." + word, shown: shown, disabled: disabled})
	}
	return tests
}
