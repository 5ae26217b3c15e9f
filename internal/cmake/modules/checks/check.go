package checks

import (
	"slices"
	"strings"

	"ortbuild/internal/cmake/commands/languages"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/value"
	"ortbuild/toolchain"
)

// check is one question to the compiler, asked under the CMAKE_REQUIRED_* settings.
type check struct {
	*interp.Interp
	variable, language, source string
	extension                  string
	// title is what the user reads while it runs, and verdicts the words for a pass and a failure.
	title    string
	verdicts [2]string
	failure  string // the variable's value after a failure

	flags                                         string
	definitions, linkOptions, libraries, linkDirs []string
	// complaints are patterns that make a failure of a build that succeeded.
	complaints []string
}

func newCheck(in *interp.Interp, variable, language, source string) *check {
	return &check{
		Interp: in, variable: variable, language: language, source: source,
		title: "Performing Test " + variable, verdicts: [2]string{"Success", "Failed"},
		flags: in.Get("CMAKE_REQUIRED_FLAGS"), definitions: in.List("CMAKE_REQUIRED_DEFINITIONS"),
		linkOptions: required(in, "LINK_OPTIONS"), libraries: required(in, "LIBRARIES"),
		linkDirs: required(in, "LINK_DIRECTORIES"),
	}
}

// required returns a CMAKE_REQUIRED_ list. One that if() takes for false, as when it ends in a failed search, is left out whole.
func required(in *interp.Interp, ending string) []string {
	if !in.Truthy("CMAKE_REQUIRED_" + ending) {
		return nil
	}
	return in.List("CMAKE_REQUIRED_" + ending)
}

// lookingFor words a check as a search.
func (c *check) lookingFor(what string) *check {
	c.title, c.verdicts = "Looking for "+what, [2]string{"found", "not found"}
	return c
}

// isAnswered reports whether a check's variable already has its value.
func isAnswered(in *interp.Interp, variable string) bool {
	text, defined := in.Lookup(variable)
	return defined && text != variable
}

// options returns the arguments of try_compile that follow the source.
func (c *check) options() []string {
	// Flags that were given as a list lose all but their first element, as under CMake.
	flags, _, _ := strings.Cut(c.flags, ";")
	return slices.Concat(
		[]string{"COMPILE_DEFINITIONS"}, c.definitions, []string{"LINK_OPTIONS"}, c.linkOptions, []string{"LINK_LIBRARIES"}, c.libraries,
		[]string{
			"CMAKE_FLAGS", "-DCOMPILE_DEFINITIONS=" + flags, "-DINCLUDE_DIRECTORIES=" + value.Join(required(c.Interp, "INCLUDES")),
			"-DLINK_DIRECTORIES=" + value.Join(c.linkDirs),
		})
}

func (c *check) start() error {
	if toolchain.SourceExtension(c.language) == "" {
		return c.Errorf("%s is not a language that can be checked", c.language)
	}
	if !slices.Contains(c.Project.Languages, c.language) {
		return c.Errorf("the language %s is not enabled", c.language).WithHint("add it to project(), or call enable_language(%s) first", c.language)
	}
	c.say(c.title)
	return nil
}

func (c *check) say(text string) {
	if !c.Truthy("CMAKE_REQUIRED_QUIET") {
		c.Status("%s", text)
	}
}

func (c *check) build(keepProduct bool) (*interp.TrialResult, error) {
	if err := c.start(); err != nil {
		return nil, err
	}
	return languages.TrySource(c.Interp, languages.Source{
		Language: c.language, Extension: c.extension, Text: c.source + "\n", Options: c.options(), KeepProduct: keepProduct,
	})
}

// ask runs the check and stores its result. It returns what the build printed.
func (c *check) ask() (output string, err error) {
	if isAnswered(c.Interp, c.variable) {
		return "", nil
	}
	result, err := c.build(false)
	if err != nil {
		return "", err
	}
	passed := result.Built
	for _, pattern := range c.complaints {
		complaint, err := c.Regex(pattern)
		if err != nil {
			return "", err
		}
		passed = passed && !complaint.MatchString(result.Output)
	}
	c.conclude(passed)
	return result.Output, nil
}

func (c *check) run() error {
	_, err := c.ask()
	return err
}

func (c *check) conclude(passed bool) {
	text, verdict := c.failure, c.verdicts[1]
	if passed {
		text, verdict = "1", c.verdicts[0]
	}
	c.SetCache(c.variable, text, "INTERNAL", c.title, true)
	c.say(c.title + " - " + verdict)
}

// anyLanguage returns C if it is enabled, and otherwise C++.
func anyLanguage(in *interp.Interp) string {
	if slices.Contains(in.Project.Languages, "C") {
		return "C"
	}
	return "CXX"
}

func includeLines(headers []string) string {
	var text strings.Builder
	for _, header := range headers {
		text.WriteString("#include <" + header + ">\n")
	}
	return text.String()
}

// languageOption reads the arguments of a command that takes LANGUAGE and, besides, only flags.
func languageOption(call *interp.Call, args []string, flags, fallback string) (string, interp.Parsed, error) {
	parsed := interp.Keywords{Flags: flags, Single: "LANGUAGE"}.Parse(value.Split(value.Join(args)))
	switch language := parsed.Value("LANGUAGE"); {
	case len(parsed.Rest) > 0:
		return "", parsed, call.Errorf("%s() does not take the argument %s", call.Name, parsed.Rest[0])
	case !parsed.Has("LANGUAGE"):
		return fallback, parsed, nil
	case language != "C" && language != "CXX":
		return "", parsed, call.Errorf("LANGUAGE must be C or CXX, not %q", language)
	default:
		return language, parsed, nil
	}
}
