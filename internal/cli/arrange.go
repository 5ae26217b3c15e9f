package cli

import (
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"ortbuild/internal/api/request"
	"ortbuild/internal/base/diag"
)

// arrange rewrites a command line into the only order that the flag parser
// takes (command, flags, operands), and parts -DX=1 and -j8 from their values.
// A request for help comes back as "help" and its topic.
func arrange(program *cli.App, args []string) ([]string, error) {
	flags, operands, passed, err := separate(args, knownFlags(program.Commands))
	if err != nil {
		return nil, err
	}
	help := slices.Contains(flags, "--help")
	if len(operands) > 0 && operands[0] == "help" {
		help, operands = true, operands[1:]
	}
	var command []string
	choices := program.Commands
	for len(choices) > 0 && len(operands) > 0 {
		i := slices.IndexFunc(choices, func(c *cli.Command) bool { return c.HasName(operands[0]) })
		if i < 0 {
			break
		}
		command, operands, choices = append(command, operands[0]), operands[1:], choices[i].Subcommands
	}
	switch {
	case help && command == nil && len(operands) > 0:
		return nil, request.Unknown("command", operands[0], commandNames(choices))
	case help:
		return append([]string{"help"}, command...), nil
	case command == nil:
		command = []string{"build"}
	case len(choices) > 0 && len(operands) > 0:
		return nil, request.Unknown(command[0]+" command", operands[0], commandNames(choices))
	case len(choices) > 0:
		return nil, request.Usagef("%s needs one of: %s", command[0], strings.Join(commandNames(choices), ", "))
	}
	if passesArguments(command[0]) && len(passed) > 0 {
		operands = append(operands, "--")
	}
	return slices.Concat(command, flags, []string{"--"}, operands, passed), nil
}

func commandNames(commands []*cli.Command) []string {
	names := make([]string, len(commands))
	for i, command := range commands {
		names[i] = command.Name
	}
	return names
}

// knownFlags maps each flag of any command to whether it takes a value.
func knownFlags(commands []*cli.Command) map[string]bool {
	known, seen := map[string]bool{}, map[cli.Flag]bool{}
	for queue := slices.Clone(commands); len(queue) > 0; queue = append(queue[1:], queue[0].Subcommands...) {
		for _, flag := range queue[0].Flags {
			if seen[flag] { // the commands share most flags, and Names is slow
				continue
			}
			seen[flag] = true
			_, isSwitch := flag.(*cli.BoolFlag)
			for _, name := range flag.Names() {
				known[name] = !isSwitch
			}
		}
	}
	return known
}

// separate returns the flags, each as one "--name" or "--name=value", the other words, and those after "--".
func separate(args []string, known map[string]bool) (flags, operands, passed []string, err error) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		switch {
		case arg == "--":
			return flags, operands, args[i+1:], nil
		case arg == "-h" || arg == "--help":
			flags = append(flags, "--help")
			continue
		case len(arg) < 2 || arg[0] != '-':
			operands = append(operands, arg)
			continue
		}
		name, value, attached := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		if _, whole := known[name]; !whole && known[arg[1:2]] {
			name, value, attached = arg[1:2], arg[2:], true
		}
		takesValue, ok := known[name]
		if !ok {
			return nil, nil, nil, unknownFlag(arg, name, known)
		}
		if takesValue && !attached {
			i++
			if i == len(args) {
				return nil, nil, nil, request.Usagef("%s needs a value", arg)
			}
			value, attached = args[i], true
		}
		if attached {
			name += "=" + value
		}
		flags = append(flags, "--"+name)
	}
	return flags, operands, nil, nil
}

func unknownFlag(arg, name string, known map[string]bool) error {
	if nearest := diag.Nearest(name, slices.Collect(maps.Keys(known))); len(nearest) > 2 {
		return request.Usagef("unknown flag %s (did you mean --%s?)", arg, nearest)
	}
	return request.Usagef("unknown flag %s; `ortbuild --help` lists the flags", arg)
}
