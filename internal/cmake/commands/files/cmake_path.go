package files

import (
	"hash/fnv"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/cmake/commands/form"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/value"
)

func pathForms() form.Table {
	const output = " [OUTPUT_VARIABLE <variable>]"
	forms := form.Table{
		"GET":               form.Of(3, form.Many, "<path-var> <component> [LAST_ONLY] <variable>", pathGet),
		"SET":               form.Of(2, 3, "<path-var> [NORMALIZE] <input>", pathSet),
		"APPEND":            form.Of(1, form.Many, "<path-var> <input>..."+output, pathEdit),
		"APPEND_STRING":     form.Of(1, form.Many, "<path-var> <input>..."+output, pathEdit),
		"REMOVE_FILENAME":   form.Of(1, 3, "<path-var>"+output, pathEdit),
		"REPLACE_FILENAME":  form.Of(1, 4, "<path-var> <input>"+output, pathEdit),
		"REMOVE_EXTENSION":  form.Of(1, form.Many, "<path-var> [LAST_ONLY]"+output, pathEdit),
		"REPLACE_EXTENSION": form.Of(1, form.Many, "<path-var> [LAST_ONLY] <input>"+output, pathEdit),
		"NORMAL_PATH":       form.Of(1, 3, "<path-var>"+output, pathEdit),
		"RELATIVE_PATH":     form.Of(1, 5, "<path-var> [BASE_DIRECTORY <input>]"+output, pathEdit),
		"ABSOLUTE_PATH":     form.Of(1, form.Many, "<path-var> [BASE_DIRECTORY <input>] [NORMALIZE]"+output, pathEdit),
		"NATIVE_PATH":       form.Of(2, 3, "<path-var> [NORMALIZE] <variable>", pathQuery),
		"HASH":              form.Of(2, 2, "<path-var> <variable>", pathQuery),
		"IS_ABSOLUTE":       form.Of(2, 2, "<path-var> <variable>", pathQuery),
		"IS_RELATIVE":       form.Of(2, 2, "<path-var> <variable>", pathQuery),
		"IS_PREFIX":         form.Of(3, 4, "<path-var> <input> [NORMALIZE] <variable>", pathQuery),
		"COMPARE":           form.Of(4, 4, "<input> {EQUAL | NOT_EQUAL} <input> <variable>", pathCompare),
		"CONVERT":           form.Of(3, 4, "<input> {TO_CMAKE_PATH_LIST | TO_NATIVE_PATH_LIST} <variable> [NORMALIZE]", pathConvert),
	}
	for _, component := range pathComponents() {
		forms["HAS_"+component] = form.Of(2, 2, "<path-var> <variable>", pathQuery)
	}
	return forms
}

func pathComponents() []string {
	return strings.Fields("ROOT_NAME ROOT_DIRECTORY ROOT_PATH FILENAME EXTENSION STEM RELATIVE_PART PARENT_PATH")
}

// inputPath returns the value of the variable that holds a path.
func inputPath(call *interp.Call, variable string) (string, error) {
	text, defined := call.Lookup(variable)
	if !defined {
		return "", failure(call, "needs the name of a variable that holds a path, but \"%s\" is not defined", variable)
	}
	return cmpath.Generic(text), nil
}

func setResult(call *interp.Call, variable, text string) error {
	if variable == "" {
		return failure(call, "needs a name for its output variable")
	}
	call.Set(variable, text)
	return nil
}

func onOff(on bool) string {
	if on {
		return "ON"
	}
	return "OFF"
}

// operands parses a subcommand's keywords, and checks that count other arguments are left.
func operands(call *interp.Call, keywords interp.Keywords, args []string, count int) (interp.Parsed, error) {
	parsed := keywords.Parse(args)
	if len(parsed.Rest) != count {
		return parsed, failure(call, "has unexpected arguments: %s", strings.Join(args, " "))
	}
	return parsed, nil
}

func pathGet(call *interp.Call, args []string) error {
	input, err := inputPath(call, args[0])
	if err != nil {
		return err
	}
	var keywords interp.Keywords
	if args[1] == "EXTENSION" || args[1] == "STEM" {
		keywords.Flags = "LAST_ONLY"
	}
	options, err := operands(call, keywords, args[2:], 1)
	if err != nil {
		return err
	}
	part, known := cmpath.Component(input, args[1], options.Has("LAST_ONLY"))
	if !known {
		return unknown(call, "component", args[1], pathComponents())
	}
	return setResult(call, options.Rest[0], part)
}

func pathSet(call *interp.Call, args []string) error {
	options, err := operands(call, interp.Keywords{Flags: "NORMALIZE"}, args[1:], 1)
	if err != nil {
		return err
	}
	return setResult(call, args[0], cmpath.NormalIf(options.Has("NORMALIZE"), cmpath.Generic(options.Rest[0])))
}

// pathEdit runs the subcommands that change a path, in place or into OUTPUT_VARIABLE.
func pathEdit(call *interp.Call, args []string) error {
	subcommand := call.Args[0]
	keywords, inputs := interp.Keywords{Single: "OUTPUT_VARIABLE"}, 0
	switch subcommand {
	case "APPEND", "APPEND_STRING":
		inputs = len(args)
	case "REPLACE_FILENAME":
		inputs = 1
	case "REPLACE_EXTENSION":
		keywords.Flags, inputs = "LAST_ONLY", 1
	case "REMOVE_EXTENSION":
		keywords.Flags = "LAST_ONLY"
	case "ABSOLUTE_PATH":
		keywords.Flags = "NORMALIZE"
		fallthrough
	case "RELATIVE_PATH":
		keywords.Single += " BASE_DIRECTORY"
	}
	options := keywords.Parse(args[1:])
	if len(options.Rest) > inputs {
		return failure(call, "has unexpected arguments: %s", strings.Join(options.Rest, " "))
	}
	if err := needValues(call, options, keywords.Single); err != nil {
		return err
	}
	name, err := inputPath(call, args[0])
	if err != nil && subcommand != "APPEND" {
		return err
	}
	base := call.Dir().SourceDir
	if options.Has("BASE_DIRECTORY") {
		base = options.Value("BASE_DIRECTORY")
	}
	input, lastOnly := strings.Join(options.Rest, ""), options.Has("LAST_ONLY")
	switch subcommand {
	case "APPEND":
		name = cmpath.Append(name, options.Rest...)
	case "APPEND_STRING":
		name += input
	case "REMOVE_FILENAME":
		name = cmpath.RemoveFilename(name)
	case "REPLACE_FILENAME":
		name = cmpath.ReplaceFilename(name, input)
	case "REMOVE_EXTENSION":
		name = cmpath.RemoveExtension(name, lastOnly)
	case "REPLACE_EXTENSION":
		name = cmpath.ReplaceExtension(name, input, lastOnly)
	case "NORMAL_PATH":
		name = cmpath.Normal(name)
	case "RELATIVE_PATH":
		name = cmpath.Relative(name, base)
	case "ABSOLUTE_PATH":
		name = cmpath.NormalIf(options.Has("NORMALIZE"), cmpath.Absolute(name, base))
	}
	if options.Has("OUTPUT_VARIABLE") {
		return setResult(call, options.Value("OUTPUT_VARIABLE"), name)
	}
	return setResult(call, args[0], name)
}

// pathQuery runs the subcommands that tell something of a path, in their last argument.
func pathQuery(call *interp.Call, args []string) error {
	subcommand, count := call.Args[0], 1
	if subcommand == "IS_PREFIX" {
		count = 2
	}
	options, err := operands(call, interp.Keywords{Flags: "NORMALIZE"}, args[1:], count)
	if err != nil {
		return err
	}
	name, err := inputPath(call, args[0])
	if err != nil {
		return err
	}
	name = cmpath.NormalIf(options.Has("NORMALIZE"), name)
	var result string
	switch subcommand {
	case "NATIVE_PATH":
		result = cmpath.Native(name)
	case "HASH":
		hash := fnv.New64a()
		hash.Write([]byte(cmpath.Normal(name)))
		result = strconv.FormatUint(hash.Sum64(), 16)
	case "IS_ABSOLUTE", "IS_RELATIVE":
		result = onOff(cmpath.IsAbsolute(name) == (subcommand == "IS_ABSOLUTE"))
	case "IS_PREFIX":
		result = onOff(cmpath.IsPrefix(name, cmpath.NormalIf(options.Has("NORMALIZE"), options.Rest[0])))
	default:
		part, _ := cmpath.Component(name, strings.TrimPrefix(subcommand, "HAS_"), false)
		result = onOff(part != "")
	}
	return setResult(call, options.Rest[count-1], result)
}

func pathCompare(call *interp.Call, args []string) error {
	if operators := []string{"EQUAL", "NOT_EQUAL"}; !slices.Contains(operators, args[1]) {
		return unknown(call, "comparison", args[1], operators)
	}
	return setResult(call, args[3], onOff(cmpath.Equal(args[0], args[2]) == (args[1] == "EQUAL")))
}

func pathConvert(call *interp.Call, args []string) error {
	options, err := operands(call, interp.Keywords{Flags: "NORMALIZE"}, args[3:], 0)
	if err != nil {
		return err
	}
	names, separator, convert := value.Split(args[0]), string(filepath.ListSeparator), cmpath.Native
	switch args[1] {
	case "TO_NATIVE_PATH_LIST":
	case "TO_CMAKE_PATH_LIST":
		names, separator, convert = filepath.SplitList(args[0]), ";", cmpath.Generic
	default:
		return unknown(call, "conversion", args[1], []string{"TO_CMAKE_PATH_LIST", "TO_NATIVE_PATH_LIST"})
	}
	for i, name := range names {
		names[i] = convert(cmpath.NormalIf(options.Has("NORMALIZE"), cmpath.Generic(name)))
	}
	return setResult(call, args[2], strings.Join(names, separator))
}
