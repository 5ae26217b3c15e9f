package targets

import (
	"cmp"
	"slices"
	"strings"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/value"
)

// definitions holds what define_property declared.
type definitions struct {
	byKey        map[definitionKey]definition
	initializers []initializer
}

type definitionKey struct{ scope, name string }

type definition struct {
	inherited   bool
	brief, full string
}

func (d *definitions) inherited(scope, name string) bool {
	return d.byKey[definitionKey{scope, name}].inherited || strings.HasPrefix(name, "RULE_LAUNCH_")
}

func defineProperty(call *interp.Call) error {
	args := interp.Keywords{Flags: "INHERITED", Single: "PROPERTY INITIALIZE_FROM_VARIABLE", Multi: "BRIEF_DOCS FULL_DOCS"}.Parse(call.Args)
	name := args.Value("PROPERTY")
	if len(args.Rest) != 1 || name == "" ||
		!slices.Contains(strings.Fields("GLOBAL DIRECTORY TARGET SOURCE TEST VARIABLE CACHED_VARIABLE"), args.Rest[0]) {
		return UsageError(call, "<scope> PROPERTY <name> [INHERITED] [BRIEF_DOCS <doc>...] [FULL_DOCS <doc>...]")
	}
	defined, key := interp.State[definitions](call.Interp), definitionKey{args.Rest[0], name}
	if _, again := defined.byKey[key]; again {
		return nil
	}
	if variable := args.Value("INITIALIZE_FROM_VARIABLE"); variable != "" {
		if key.scope != "TARGET" || !strings.HasSuffix(variable, name) || !strings.Contains(name, "_") ||
			strings.HasPrefix(strings.TrimPrefix(variable, "_"), "CMAKE_") {
			return call.Errorf("property %s cannot be initialized from %s", name, variable).
				WithHint("it must be a TARGET property with an underscore, and the variable must end with its name and not start with CMAKE_")
		}
		defined.initializers = append(defined.initializers, initializer{property: name, variable: variable})
	}
	if defined.byKey == nil {
		defined.byKey = map[definitionKey]definition{}
	}
	defined.byKey[key] = definition{args.Has("INHERITED"), strings.Join(args.Values("BRIEF_DOCS"), ""), strings.Join(args.Values("FULL_DOCS"), "")}
	return nil
}

func setProperty(call *interp.Call) error {
	var words, values []string
	change, named := edit{}, false
	for i, arg := range call.Args {
		switch {
		case arg == "APPEND":
			change.mode = appendItem
		case arg == "APPEND_STRING":
			change.mode = appendString
		case arg == "PROPERTY" && i > 0:
			named, change.name = true, ""
		case !named:
			words = append(words, arg)
		case change.name == "":
			change.name = arg
		default:
			values = append(values, arg)
		}
	}
	if len(words) == 0 || change.name == "" {
		return UsageError(call, "<scope> [<name>...] [APPEND|APPEND_STRING] PROPERTY <name> [<value>...]")
	}
	change.text = value.Join(values)
	if len(values) == 0 && change.mode == replace {
		change.mode = remove
	}
	return applyEdits(call.Interp, words[0], words[1:], []edit{change})
}

func applyEdits(in *interp.Interp, scope string, words []string, changes []edit) error {
	if len(words) > 1 && scope != "SOURCE" && scope != "TEST" {
		words = slices.Compact(slices.Sorted(slices.Values(words)))
	}
	holders, err := selectHolders(in, scope, words, true)
	if err != nil {
		return err
	}
	for i, change := range changes {
		changes[i].name, changes[i].text = in.Detach(change.name), in.Detach(change.text)
	}
	for _, h := range holders {
		for _, change := range changes {
			if err := h.set(in, change); err != nil {
				return err
			}
		}
	}
	return nil
}

// setPairs is a set_*_properties command: names, then PROPERTIES and pairs.
func setPairs(call *interp.Call, scope string, args []string) error {
	at := slices.Index(args, "PROPERTIES")
	if at < 0 || (len(args)-at)%2 == 0 {
		return call.Errorf("%s called with incorrect number of arguments", call.Name).
			WithHint(`PROPERTIES is followed by pairs of a name and a value; quote a value that may be empty or a list`)
	}
	var changes []edit
	for pair := range slices.Chunk(args[at+1:], 2) {
		changes = append(changes, edit{name: pair[0], text: pair[1]})
	}
	return applyEdits(call.Interp, scope, args[:at:at], changes)
}

func setTargetProperties(call *interp.Call) error { return setPairs(call, "TARGET", call.Args) }
func setTestsProperties(call *interp.Call) error  { return setPairs(call, "TEST", call.Args) }

// setDirectoryProperties takes any first word for PROPERTIES, as CMake does.
func setDirectoryProperties(call *interp.Call) error {
	if len(call.Args) == 0 {
		return UsageError(call, "PROPERTIES <name> <value>...")
	}
	return setPairs(call, "DIRECTORY", append([]string{"PROPERTIES"}, call.Args[1:]...))
}

// setSourceFilesProperties also takes the old form, in which a few properties stand before PROPERTIES or without it.
func setSourceFilesProperties(call *interp.Call) error {
	var files, pairs []string
	for rest := call.Args; len(rest) > 0; rest = rest[1:] {
		switch word := rest[0]; {
		case word == "PROPERTIES":
			return setPairs(call, "SOURCE", slices.Concat(files, rest[:1], pairs, rest[1:]))
		case word == "GENERATED" || word == "ABSTRACT" || word == "WRAP_EXCLUDE":
			pairs = append(pairs, word, "1")
		case (word == "COMPILE_FLAGS" || word == "OBJECT_DEPENDS") && len(rest) > 1:
			pairs, rest = append(pairs, word, rest[1]), rest[1:]
		default:
			files = append(files, word)
		}
	}
	return setPairs(call, "SOURCE", slices.Concat(files, []string{"PROPERTIES"}, pairs))
}

func readProperty(in *interp.Interp, scope string, words []string, name string) (string, bool, error) {
	if scope == "VARIABLE" {
		if len(words) > 0 {
			return "", false, in.Errorf("the VARIABLE scope takes no name, but %q was given", words[0])
		}
		text, ok := in.Lookup(name)
		return text, ok, nil
	}
	holders, err := selectHolders(in, scope, slices.Clip(words), false)
	if err != nil {
		return "", false, err
	}
	if len(holders) != 1 {
		return "", false, in.Errorf("reading a property of the %s scope needs exactly one name", scope)
	}
	return holders[0].get(in, name)
}

func getProperty(call *interp.Call) error {
	args := interp.Keywords{Flags: "SET DEFINED BRIEF_DOCS FULL_DOCS", Single: "PROPERTY"}.Parse(call.Args)
	name := args.Value("PROPERTY")
	if len(args.Rest) < 2 || name == "" {
		return UsageError(call, "<variable> <scope> [<name>] PROPERTY <name> [SET|DEFINED|BRIEF_DOCS|FULL_DOCS]")
	}
	variable, scope := args.Rest[0], args.Rest[1]
	described, defined := interp.State[definitions](call.Interp).byKey[definitionKey{scope, name}]
	switch {
	case args.Has("DEFINED"):
		call.Set(variable, value.Bit(defined))
	case args.Has("BRIEF_DOCS"):
		call.Set(variable, cmp.Or(described.brief, "NOTFOUND"))
	case args.Has("FULL_DOCS"):
		call.Set(variable, cmp.Or(described.full, "NOTFOUND"))
	default:
		text, ok, err := readProperty(call.Interp, scope, args.Rest[2:], name)
		if args.Has("SET") {
			call.Set(variable, value.Bit(ok))
		} else if ok {
			call.Set(variable, text)
		} else {
			call.Unset(variable)
		}
		return err
	}
	return nil
}

// storeProperty sets a variable to a property, or to missing if that is not set.
func storeProperty(in *interp.Interp, variable, missing, scope string, words []string, name string) error {
	text, ok, err := readProperty(in, scope, words, name)
	if !ok {
		text = missing
	}
	in.Set(variable, text)
	return err
}

func getTargetProperty(call *interp.Call) error {
	if len(call.Args) != 3 {
		return UsageError(call, "<variable> <target> <property>")
	}
	variable := call.Args[0]
	if call.Dir().FindTarget(call.Args[1]) == nil && !call.Policies().IsNew(45) {
		call.Set(variable, variable+"-NOTFOUND")
		return nil
	}
	return storeProperty(call.Interp, variable, variable+"-NOTFOUND", "TARGET", call.Args[1:2], call.Args[2])
}

func getSourceFileProperty(call *interp.Call) error {
	last := len(call.Args) - 1
	if last != 2 && last != 4 {
		return UsageError(call, "<variable> <file> [DIRECTORY <dir>|TARGET_DIRECTORY <target>] <property>")
	}
	return storeProperty(call.Interp, call.Args[0], "NOTFOUND", "SOURCE", call.Args[1:last], call.Args[last])
}

func getTestProperty(call *interp.Call) error {
	args := interp.Keywords{Single: "DIRECTORY"}.Parse(call.Args)
	if len(args.Rest) != 3 {
		return UsageError(call, "<test> <property> [DIRECTORY <dir>] <variable>")
	}
	dir, err := findDirectory(call.Interp, args.Value("DIRECTORY"))
	if err != nil || findTest(call.Interp, dir, args.Rest[0]) == nil {
		call.Set(args.Rest[2], "NOTFOUND")
		return err
	}
	return storeProperty(call.Interp, args.Rest[2], "NOTFOUND", "TEST", []string{args.Rest[0], "DIRECTORY", dir.BinaryDir}, args.Rest[1])
}

// getDirectoryProperty goes by position, and overlooks what follows the name.
func getDirectoryProperty(call *interp.Call) error {
	var folder []string
	rest := call.Args[min(1, len(call.Args)):]
	if len(rest) > 1 && rest[0] == "DIRECTORY" {
		folder, rest = rest[1:2], rest[2:]
	}
	if len(rest) == 0 || rest[0] == "" || len(rest) == 1 && (rest[0] == "DEFINITION" || rest[0] == "DIRECTORY" && folder == nil) {
		return UsageError(call, "<variable> [DIRECTORY <dir>] <property>|DEFINITION <name>")
	}
	if rest[0] != "DEFINITION" {
		return storeProperty(call.Interp, call.Args[0], "", "DIRECTORY", folder, rest[0])
	}
	dir, err := findDirectory(call.Interp, value.Join(folder))
	if err == nil {
		text, _ := call.LookupIn(dir, rest[1])
		call.Set(call.Args[0], text)
	}
	return err
}

func getCMakeProperty(call *interp.Call) error {
	if len(call.Args) < 2 {
		return UsageError(call, "<variable> <property>")
	}
	switch variable, name := call.Args[0], call.Args[1]; name {
	case "VARIABLES", "MACROS":
		return storeProperty(call.Interp, variable, "", "DIRECTORY", nil, name)
	case "COMPONENTS":
		call.Set(variable, value.Join(call.Project.InstallComponents()))
		return nil
	default:
		return storeProperty(call.Interp, variable, "NOTFOUND", "GLOBAL", nil, name)
	}
}
