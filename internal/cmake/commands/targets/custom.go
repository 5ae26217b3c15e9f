package targets

import (
	"slices"
	"strings"

	"ortbuild/internal/cmake/genex"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

const (
	customFlags  = "VERBATIM USES_TERMINAL COMMAND_EXPAND_LISTS "
	customValues = "COMMAND DEPENDS BYPRODUCTS WORKING_DIRECTORY COMMENT JOB_POOL JOB_SERVER_AWARE "
)

// parseCustom differs from Keywords.Parse in that a flag does not end the values of the keyword before it.
func parseCustom(args []string, flags, values string) interp.Parsed {
	flagWords := strings.Fields(flags)
	var given, others []string
	for _, arg := range args {
		if slices.Contains(flagWords, arg) {
			given = append(given, arg)
		} else {
			others = append(others, arg)
		}
	}
	return interp.Keywords{Flags: flags, Multi: values}.Parse(append(others, given...))
}

func newCustomCommand(call *interp.Call, args interp.Parsed) (*model.CustomCommand, error) {
	command := &model.CustomCommand{
		Dir: call.Dir(), Origin: call.Origin(), Policies: *call.Policies(),
		Outputs:        binaryPaths(call.Interp, slices.Concat(args.Values("OUTPUT"), args.Values("OUTPUTS"))),
		Byproducts:     binaryPaths(call.Interp, args.Values("BYPRODUCTS")),
		Depends:        rejoinExpressions(args.Values("DEPENDS")),
		MainDependency: args.Value("MAIN_DEPENDENCY"),
		WorkingDir:     args.Value("WORKING_DIRECTORY"),
		Comment:        args.Value("COMMENT"),
		Depfile:        args.Value("DEPFILE"),
		JobPool:        args.Value("JOB_POOL"),
		Verbatim:       args.Has("VERBATIM"),
		ExpandLists:    args.Has("COMMAND_EXPAND_LISTS"),
		UsesTerminal:   args.Has("USES_TERMINAL"),
		ExplicitOnly:   args.Has("DEPENDS_EXPLICIT_ONLY") || value.IsOn(call.Get("CMAKE_ADD_CUSTOM_COMMAND_DEPENDS_EXPLICIT_ONLY")),
	}
	for _, line := range args.Groups("COMMAND") {
		if len(line) == 0 {
			continue
		}
		if strings.HasPrefix(line[0], `"`) {
			return nil, call.Errorf("the program of a COMMAND may not hold literal quotes: %s", line[0]).WithHint("remove them; a path with spaces is quoted for you")
		}
		command.Commands = append(command.Commands, line)
	}
	if command.UsesTerminal && command.JobPool != "" {
		return nil, call.Errorf("JOB_POOL is shadowed by USES_TERMINAL: give only one of them")
	}
	for _, file := range slices.Concat(command.Outputs, command.Byproducts) {
		if !genex.Has(file) && strings.ContainsAny(file, "<>") {
			return nil, call.Errorf("the name of the output %s may not hold < or >", file)
		}
		markGenerated(call.Interp, call.Dir(), file)
	}
	return command, nil
}

func binaryPaths(in *interp.Interp, names []string) []string {
	paths := rejoinExpressions(names)
	for i, name := range paths {
		if !genex.Has(name) {
			paths[i] = in.BinaryPath(name)
		} else if !genex.IsAnchored(name) {
			paths[i] = in.Dir().BinaryDir + "/" + name
		}
	}
	return paths
}

func addCustomCommand(call *interp.Call) error {
	args := parseCustom(call.Args,
		customFlags+"ARGS APPEND CODEGEN DEPENDS_EXPLICIT_ONLY PRE_BUILD PRE_LINK POST_BUILD",
		customValues+"OUTPUT OUTPUTS TARGET SOURCE MAIN_DEPENDENCY IMPLICIT_DEPENDS DEPFILE")
	if len(args.Rest) > 0 {
		return call.Errorf("add_custom_command: %q follows no keyword", args.Rest[0])
	}
	if (args.Value("SOURCE") != "" || len(args.Values("OUTPUTS")) > 0) && call.Policies().IsNew(50) {
		return call.Errorf("the SOURCE signatures of add_custom_command are no longer supported (policy CMP0050)")
	}
	if call.Policies().IsNew(175) {
		if err := checkCustomArguments(call, args); err != nil {
			return err
		}
	}
	command, err := newCustomCommand(call, args)
	if err != nil {
		return err
	}
	switch hasTarget := args.Value("TARGET") != ""; {
	case hasTarget && len(args.Values("OUTPUT")) > 0:
		return call.Errorf("add_custom_command takes an OUTPUT or a TARGET, not both")
	case hasTarget:
		return attachToTarget(call, args, command)
	case len(command.Outputs) == 0 && len(args.Values("OUTPUT")) > 0:
		return nil // nothing can ask for an output with an empty name
	case len(command.Outputs) == 0:
		return call.Errorf("add_custom_command needs an OUTPUT or a TARGET")
	case args.Has("APPEND"):
		return appendToCommand(call, command)
	}
	call.Dir().CustomCommands = append(call.Dir().CustomCommands, command)
	return nil
}

// checkCustomArguments refuses what add_custom_command passed over before CMP0175.
func checkCustomArguments(call *interp.Call, args interp.Parsed) error {
	comment := slices.DeleteFunc(slices.Clone(args.Values("COMMENT")), func(text string) bool { return text == "" })
	if len(comment) > 1 {
		return call.Errorf("add_custom_command takes one COMMENT, but %q follows it (policy CMP0175)", comment[1]).
			WithHint("quote the comment, or check the spelling of the keyword after it")
	}
	const events = "PRE_BUILD PRE_LINK POST_BUILD"
	given := func(keywords string) []string {
		return slices.DeleteFunc(strings.Fields(keywords), func(keyword string) bool { return !args.Has(keyword) })
	}
	form, refused := "OUTPUT", events
	switch {
	case args.Has("TARGET") && len(given(events)) != 1:
		return call.Errorf("add_custom_command(TARGET) needs PRE_BUILD, PRE_LINK or POST_BUILD, and only one of them (policy CMP0175)")
	case args.Has("TARGET") && len(args.Values("COMMAND")) == 0:
		return call.Errorf("add_custom_command(TARGET) needs a COMMAND (policy CMP0175)")
	case args.Has("TARGET"):
		form, refused = "TARGET", "DEPENDS DEPENDS_EXPLICIT_ONLY DEPFILE IMPLICIT_DEPENDS MAIN_DEPENDENCY JOB_POOL JOB_SERVER_AWARE"
	case args.Has("APPEND"):
		form, refused = "OUTPUT ... APPEND", events+" BYPRODUCTS DEPENDS_EXPLICIT_ONLY DEPFILE JOB_POOL JOB_SERVER_AWARE "+customFlags
	}
	if keywords := given(refused); len(keywords) > 0 {
		return call.Errorf("add_custom_command(%s) takes no %s (policy CMP0175)", form, keywords[0])
	}
	return nil
}

func appendToCommand(call *interp.Call, more *model.CustomCommand) error {
	// An output may be named for this configuration in one call, and by an expression in the other.
	ctx := genex.Context{Dir: call.Dir(), Config: model.Configurations(call.Get)[0]}
	evaluated := func(output string) []string {
		names, err := genex.EvalList(ctx, output)
		if err != nil {
			return []string{output} // the planner reports it, if it is more than a question about targets
		}
		for i, name := range names {
			names[i] = call.BinaryPath(name)
		}
		return names
	}
	wanted := evaluated(more.Outputs[0])
	same := func(output string) bool {
		return output == more.Outputs[0] || len(wanted) > 0 && (output == wanted[0] || genex.Has(output) && slices.Contains(evaluated(output), wanted[0]))
	}
	for _, command := range slices.Backward(call.Dir().CustomCommands) {
		if slices.ContainsFunc(command.Outputs, same) {
			command.Commands = append(command.Commands, more.Commands...)
			command.Depends = append(command.Depends, more.Depends...)
			return nil
		}
	}
	return call.Errorf("cannot APPEND: no custom command of this directory has the output %s", more.Outputs[0])
}

func attachToTarget(call *interp.Call, args interp.Parsed, command *model.CustomCommand) error {
	name := args.Value("TARGET")
	if known := call.Dir().FindTarget(name); (known == nil || known.Dir != call.Dir()) && !call.Policies().IsNew(40) {
		call.Warnf("the custom command is ignored: no target %q was created in this directory (policy CMP0040)", name)
		return nil
	}
	target, err := FindThroughAlias(call.Interp, name)
	event := lastEvent(call.Args)
	switch {
	case err != nil:
		return err
	case target.Imported || target.Dir != call.Dir():
		return call.Errorf("target %q is not built in this directory, so no build event can be added to it here", name)
	case target.Type == model.ObjectLibrary || target.Type == model.InterfaceLibrary:
		return call.Errorf("target %q is of type %s and cannot have PRE_BUILD, PRE_LINK or POST_BUILD commands", name, target.Type)
	case len(command.Outputs) > 0:
		command.MainDependency = args.Value("SOURCE")
		call.Dir().CustomCommands = append(call.Dir().CustomCommands, command)
		target.Props.Append("SOURCES", entry(call.Interp, value.Join(command.Outputs)))
	case event == "PRE_BUILD":
		target.PreBuild = append(target.PreBuild, command)
	case event == "PRE_LINK":
		target.PreLink = append(target.PreLink, command)
	default:
		target.PostBuild = append(target.PostBuild, command)
	}
	return nil
}

// lastEvent returns the last of PRE_BUILD, PRE_LINK and POST_BUILD among args, or "".
func lastEvent(args []string) string {
	for _, arg := range slices.Backward(args) {
		if arg == "PRE_BUILD" || arg == "PRE_LINK" || arg == "POST_BUILD" {
			return arg
		}
	}
	return ""
}

func addCustomTarget(call *interp.Call) error {
	if len(call.Args) == 0 {
		return UsageError(call, "<name> [ALL] [COMMAND <command>...]...")
	}
	name, rest := call.Args[0], call.Args[1:]
	if strings.ContainsAny(name, `/\#<>`) {
		return call.Errorf("the target name %q is not valid", name).WithHint("to make a file, use add_custom_command(OUTPUT)")
	}
	if err := checkNewName(call, name, false); err != nil {
		return err
	}
	all := len(rest) > 0 && rest[0] == "ALL"
	if all {
		rest = rest[1:]
	}
	args := interp.Keywords{Flags: customFlags, Multi: customValues + "SOURCES"}.Parse(append([]string{"COMMAND"}, rest...))
	if len(args.Rest) > 0 {
		return call.Errorf("add_custom_target: %q follows no keyword that takes a value", args.Rest[0]).
			WithHint("VERBATIM, USES_TERMINAL and COMMAND_EXPAND_LISTS end the list before them")
	}
	command, err := newCustomCommand(call, args)
	if err != nil {
		return err
	}
	if len(command.Commands) == 0 && (len(command.Byproducts) > 0 || command.UsesTerminal || command.ExpandLists) {
		return call.Errorf("BYPRODUCTS, USES_TERMINAL and COMMAND_EXPAND_LISTS need a COMMAND")
	}
	target := &model.Target{Name: name, Type: model.Utility, Command: command}
	addTarget(call.Interp, target)
	if !all {
		target.Props.Set("EXCLUDE_FROM_ALL", "TRUE", call.Origin())
	}
	target.Props.Append("SOURCES", entry(call.Interp, joinNonEmpty(args.Values("SOURCES"))))
	return nil
}
