package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/request"
)

// commands lists ortbuild's commands in the order of the help page. Each gets the common flags too.
func (a *app) commands() []*cli.Command {
	return []*cli.Command{
		a.buildCommand(),
		a.configureCommand(),
		a.planCommand(),
		a.testCommand(),
		a.installCommand(),
		a.packageCommand(),
		a.cleanCommand(),
		a.optionsCommand(),
		a.depsCommand(),
		a.whyCommand(),
		a.matrixCommand(),
		standIn("cmake", "Answer to CMake's command line", "ortbuild cmake -S . -B build && ortbuild cmake --build build"),
		standIn("ctest", "Answer to CTest's command line", "ortbuild ctest --test-dir build --output-on-failure"),
		a.linksCommand(),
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
	return "Examples:\n\n    " + strings.Join(lines, "\n    ")
}

func (a *app) describe() *cli.App {
	program := &cli.App{
		Name:      "ortbuild",
		Usage:     "build a CMake project, its dependencies included, without CMake",
		UsageText: "ortbuild [COMMAND] [FLAGS] [TARGET...]",
		Description: "With no command, ortbuild builds. Flags may stand anywhere.\n\n" +
			examples("ortbuild --preset token_api_only --cuda", "ortbuild help matrix"),
		Version:  version(),
		Commands: a.commands(),
		Flags:    commonFlags(),
		Writer:   a.stdout, ErrWriter: a.stderr,

		HideVersion:               true, // its short form is -v, which means verbose here
		DisableSliceFlagSeparator: true,
		ExitErrHandler:            func(*cli.Context, error) {},
	}
	for _, command := range program.Commands {
		for _, leaf := range append([]*cli.Command{command}, command.Subcommands...) {
			leaf.HideHelpCommand = true // "help" may be a target
			leaf.OnUsageError = func(_ *cli.Context, err error, _ bool) error { return request.Usagef("%v", err) }
			if len(leaf.Subcommands) == 0 {
				leaf.Flags = slices.Concat(leaf.Flags, program.Flags)
			}
		}
	}
	return program
}

func (a *app) runOrtbuild(args []string) error {
	program := a.describe()
	if len(args) == 1 && (args[0] == "--version" || args[0] == "version") {
		_, err := fmt.Fprintf(a.stdout, "ortbuild %s (follows CMake %s)\n", program.Version, interp.Version)
		return err
	}
	arranged, err := arrange(program, args)
	if err != nil {
		return err
	}
	return program.RunContext(a.ctx, append([]string{program.Name}, arranged...))
}

// release is set by the linker in release builds.
var release string

func version() string { return cmp.Or(release, "devel") }
