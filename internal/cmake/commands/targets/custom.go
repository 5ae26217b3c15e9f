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
		if len(line) > 0 {
			command.Commands = append(command.Commands, line)
		}
	}
	if command.UsesTerminal && command.JobPool != "" {
		return nil, call.Errorf("JOB_POOL is shadowed by USES_TERMINAL: give only one of them")
	}
	for _, file := range slices.Concat(command.Outputs, command.Byproducts) {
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
	if (args.Has("SOURCE") || args.Has("OUTPUTS")) && call.Policies().IsNew(50) {
		return call.Errorf("the SOURCE signatures of add_custom_command are no longer supported (policy CMP0050)")
	}
	comment := slices.DeleteFunc(args.Values("COMMENT"), func(text string) bool { return text == "" })
	if len(comment) > 1 && call.Policies().IsNew(175) {
		return call.Errorf("add_custom_command takes one COMMENT, but %q follows it (policy CMP0175)", comment[1]).
			WithHint("quote the comment, or check the spelling of the keyword after it")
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

func appendToCommand(call *interp.Call, more *model.CustomCommand) error {
	for _, command := range slices.Backward(call.Dir().CustomCommands) {
		if slices.Contains(command.Outputs, more.Outputs[0]) {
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
	target, err := Find(call.Interp, name)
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
	case args.Has("PRE_BUILD"):
		target.PreBuild = append(target.PreBuild, command)
	case args.Has("PRE_LINK"):
		target.PreLink = append(target.PreLink, command)
	case !args.Has("POST_BUILD") && call.Policies().IsNew(175):
		return call.Errorf("add_custom_command(TARGET) needs PRE_BUILD, PRE_LINK or POST_BUILD (policy CMP0175)")
	default:
		target.PostBuild = append(target.PostBuild, command)
	}
	return nil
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
	target := &model.Target{Name: name, Type: model.Utility, Command: command}
	addTarget(call.Interp, target)
	if !all {
		target.Props.Set("EXCLUDE_FROM_ALL", "TRUE", call.Origin())
	}
	target.Props.Append("SOURCES", entry(call.Interp, joinNonEmpty(args.Values("SOURCES"))))
	return nil
}
