package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"ortbuild/internal/api/request"
	"ortbuild/internal/cmake/interp"
)

// commands lists ortbuild's commands in the order of the help page. Each gets the common flags too.
func (a *app) commands() []*cli.Command {
	return []*cli.Command{
		a.buildCommand(),
		a.configureCommand(),
		a.planCommand(),
		a.targetsCommand(),
		a.runCommand(),
		a.testCommand(),
		watchCommand(a),
		a.installCommand(),
		a.packageCommand(),
		a.cleanCommand(),
		a.optionsCommand(),
		a.depsCommand(),
		a.whyCommand(),
		a.undeclaredCommand(),
		a.matrixCommand(),
		a.doctorCommand(),
		a.cacheCommand(),
		standIn("cmake", "Answer to CMake's command line", "ortbuild cmake -S . -B build && ortbuild cmake --build build"),
		standIn("ctest", "Answer to CTest's command line", "ortbuild ctest --test-dir build --output-on-failure"),
		a.linksCommand(),
		a.execCommand(),
		a.completionCommand(),
		a.manualCommand(),
	}
}

// standIn describes a command that dispatch runs before any flag is parsed.
func standIn(name, usage, example string) *cli.Command {
	return &cli.Command{
		Name: name, Usage: usage, ArgsUsage: "ARGS", Description: examples(example),
		Action: func(*cli.Context) error {
			return request.Usagef("%s must come first, and takes %s's own flags after it", name, name)
		},
	}
}

// examples formats command lines as the end of a command's description.
func examples(lines ...string) string {
	return examplesHeading + strings.Join(lines, "\n")
}

const examplesHeading = "Examples:\n"

func (a *app) describe() *cli.App {
	program := &cli.App{
		Name: "ortbuild", Commands: a.commands(), Writer: a.stdout, ErrWriter: a.stderr,

		HideHelp:                  true, // showHelp does it
		DisableSliceFlagSeparator: true,
		ExitErrHandler:            func(*cli.Context, error) {},
	}
	common := commonFlags()
	for _, command := range program.Commands {
		for _, leaf := range append([]*cli.Command{command}, command.Subcommands...) {
			leaf.HideHelp = true
			leaf.OnUsageError = func(_ *cli.Context, err error, _ bool) error { return request.Usagef("%v", err) }
			if len(leaf.Subcommands) == 0 {
				leaf.Flags = slices.Concat(leaf.Flags, common)
			}
		}
	}
	return program
}

func (a *app) runOrtbuild(args []string) error {
	program := a.describe()
	if len(args) == 1 && (args[0] == "--version" || args[0] == "version") {
		_, err := fmt.Fprintf(a.stdout, "ortbuild %s (follows CMake %s)\n", version(), interp.Version)
		return err
	}
	arranged, err := arrange(program, args)
	if err != nil {
		return err
	}
	if arranged[0] == "help" {
		return a.showHelp(arranged[1:])
	}
	// The library prepares help for all that it is given, which would be a tenth of a run with nothing to do.
	program.Flags = nil
	program.Commands = slices.DeleteFunc(program.Commands, func(c *cli.Command) bool { return !c.HasName(arranged[0]) })
	for _, command := range program.Commands {
		for i, flag := range command.Flags {
			if _, isList := flag.(*cli.StringSliceFlag); !isList { // the library must recognise these to leave their commas alone
				command.Flags[i] = namedFlag{flag, flag.Names()}
			}
		}
	}
	return program.RunContext(a.ctx, append([]string{program.Name}, arranged...))
}

// namedFlag remembers a flag's names. The library derives them with a regular
// expression each time that it looks a flag up, which took a fifteenth of a run with nothing to do.
type namedFlag struct {
	cli.Flag
	names []string
}

func (f namedFlag) Names() []string { return f.names }

// release is set by the linker in release builds.
var release string

func version() string { return cmp.Or(release, "devel") }
