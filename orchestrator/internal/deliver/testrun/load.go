package testrun

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/value"
)

// test is one add_test of the test files.
type test struct {
	number     int // from 1, in the order declared
	name       string
	command    []string
	dir        string // of its test file
	config     string // the one that is being tested, or ""
	properties map[string]string

	after  []*test // must end first
	setups []*test // must also pass
	grant  *grant  // nil until it starts
	result *result // nil until it has ended
}

func (t *test) list(property string) []string { return value.Split(t.properties[property]) }
func (t *test) is(property string) bool       { return value.IsOn(t.properties[property]) }

func (t *test) numeric(property string) float64 {
	number, _ := value.LeadingFloat(t.properties[property])
	return number
}

func (t *test) labels() []string {
	return slices.Compact(slices.Sorted(slices.Values(t.list("LABELS"))))
}

func (t *test) workingDir() string {
	return cmpath.Collapse(cmpath.Absolute(t.properties["WORKING_DIRECTORY"], t.dir), "")
}

// isList reports whether CTest takes a property as a list.
func isList(property string) bool {
	const lists = `ATTACHED_FILES ATTACHED_FILES_ON_FAIL DEPENDS ENVIRONMENT ENVIRONMENT_MODIFICATION LABELS RESOURCE_LOCK REQUIRED_FILES FIXTURES_SETUP
		FIXTURES_CLEANUP FIXTURES_REQUIRED PASS_REGULAR_EXPRESSION FAIL_REGULAR_EXPRESSION SKIP_REGULAR_EXPRESSION`
	return slices.Contains(strings.Fields(lists), property)
}

// set gives a test a property. Those that are lists grow.
func (t *test) set(property, text string) {
	if old := t.properties[property]; old != "" && isList(property) {
		text = old + ";" + text
	}
	t.properties[property] = text
}

// loader supplies the commands that test files have in place of a project's.
type loader struct {
	dir     string // of the file being read
	tests   []*test
	byName  map[string][]*test
	ignored []string
}

// load returns the tests, and the resource spec file that the project names.
func load(ctx context.Context, options Options) (tests []*test, resourceSpec string, err error) {
	l := &loader{dir: options.Dir, byName: map[string][]*test{}}
	config := options.Script
	config.SourceDir, config.BinaryDir = options.Dir, options.Dir
	config.Library = &interp.Library{Commands: maps.Clone(config.Library.Commands), Modules: config.Library.Modules}
	maps.Copy(config.Library.Commands, map[string]interp.Command{
		"add_test": l.addTest, "set_tests_properties": l.setTestsProperties, "set_directory_properties": l.setDirectoryProperties,
		"subdirs": l.subdirectories, "add_subdirectory": l.subdirectories,
	})
	in := interp.New(ctx, config)
	in.Set("CTEST_CONFIGURATION_TYPE", options.Config)
	if options.OwnConfig {
		in.Set(ownConfigVariable, "ON")
	}
	for _, name := range []string{"CTestCustom.cmake", "CTestCustom.ctest", FileName} {
		name = options.Dir + "/" + name
		if in.Exists(name) {
			if err := in.RunScript(name); err != nil {
				return nil, "", err
			}
		}
		l.ignored = in.List("CTEST_CUSTOM_TESTS_IGNORE")
	}
	for _, hook := range []string{"CTEST_CUSTOM_PRE_TEST", "CTEST_CUSTOM_POST_TEST"} {
		if in.Get(hook) != "" {
			return nil, "", in.Unsupported(hook + " in " + options.Dir + "/CTestCustom.cmake")
		}
	}
	return l.tests, in.Get(resourceSpecVariable), nil
}

func (l *loader) addTest(call *interp.Call) error {
	if len(call.Args) < 2 {
		return call.Errorf("add_test() needs a name and a command")
	}
	if slices.Contains(l.ignored, call.Args[0]) {
		return nil
	}
	t := &test{
		number: len(l.tests) + 1, name: call.Args[0], command: slices.Clone(call.Args[1:]),
		dir: l.dir, config: call.Get("CTEST_CONFIGURATION_TYPE"), properties: map[string]string{},
	}
	l.tests, l.byName[t.name] = append(l.tests, t), append(l.byName[t.name], t)
	return nil
}

// eachProperty calls set for the pairs after PROPERTIES, with the arguments before it.
func eachProperty(call *interp.Call, set func(names []string, property, text string)) error {
	at := slices.Index(call.Args, "PROPERTIES")
	if at < 0 {
		return call.Errorf("%s() needs PROPERTIES", call.Name)
	}
	for pairs := call.Args[at+1:]; len(pairs) >= 2; pairs = pairs[2:] {
		set(call.Args[:at], pairs[0], pairs[1])
	}
	return nil
}

func (l *loader) setTestsProperties(call *interp.Call) error {
	return eachProperty(call, func(names []string, property, text string) {
		for _, name := range names {
			// Directories may use one name; a file means its own test.
			named := l.byName[name]
			if last := len(named) - 1; last > 0 && named[last].dir == l.dir {
				named = named[last:]
			}
			for _, t := range named {
				t.set(property, text)
			}
		}
	})
}

func (l *loader) setDirectoryProperties(call *interp.Call) error {
	return eachProperty(call, func(_ []string, property, text string) {
		for _, t := range l.tests {
			if property == "LABELS" && t.dir == l.dir {
				t.set(property, text)
			}
		}
	})
}

func (l *loader) subdirectories(call *interp.Call) error {
	outer := l.dir
	defer func() { l.dir = outer }()
	for _, name := range slices.Clone(call.Args) {
		l.dir = cmpath.Collapse(name, outer)
		if call.Exists(l.dir + "/" + FileName) {
			if err := call.IncludeFile(l.dir+"/"+FileName, true); err != nil {
				return err
			}
		}
	}
	return nil
}

// folderTimeout returns the default that include(CTest) left in a build folder, or 0.
func folderTimeout(options Options) time.Duration {
	settings, _ := options.Script.Host.ReadFile(options.Dir + "/DartConfiguration.tcl") // absent without that module
	_, rest, _ := strings.Cut(string(settings), "\nTimeOut: ")
	seconds, _ := value.LeadingFloat(cmp.Or(options.FolderTimeout, rest))
	return duration(seconds)
}

func duration(seconds float64) time.Duration {
	const longest = 1e9 // some thirty years, which a Duration can still hold
	return time.Duration(min(max(seconds, 0), longest) * float64(time.Second))
}
