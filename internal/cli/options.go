package cli

import (
	"slices"

	"github.com/urfave/cli/v2"

	"ortbuild/internal/api/request"
	"ortbuild/internal/base/shell"
	"ortbuild/internal/cli/ui"
	"ortbuild/orchestrator"
)

func (a *app) optionsCommand() *cli.Command {
	return &cli.Command{
		Name: "options", Usage: "List every option: its value, default, help, and what set it",
		Description: examples("ortbuild options --preset token_api_only", "ortbuild options --preset no_ops --diff '--preset ort_genai --cuda'"),
		Flags:       []cli.Flag{jsonFlag(), textFlag("", "diff", "show what changes when `FLAGS` are added to the others")},
		Before:      noOperands,
		Action: func(c *cli.Context) error {
			return a.withConfiguration(c, func(session *orchestrator.Session, config request.Configuration) error {
				if c.IsSet("diff") {
					return a.showDifference(c, session, config)
				}
				options, err := session.Options(a.ctx, config)
				if err != nil {
					return err
				}
				if c.Bool("json") {
					return ui.WriteJSON(a.stdout, options)
				}
				return ui.WriteOptions(a.stdout, options.Options, a.workDir)
			})
		},
	}
}

func (a *app) showDifference(c *cli.Context, session *orchestrator.Session, first request.Configuration) error {
	second, err := a.parseConfiguration(slices.Concat(first.ArgsFrom(a.workDir), shell.POSIX.Words(c.String("diff"))))
	if err != nil {
		return err
	}
	difference, err := session.Difference(a.ctx, first, second)
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return ui.WriteJSON(a.stdout, difference)
	}
	return ui.WriteDifference(a.stdout, difference, a.workDir)
}

// parseConfiguration reads a second set of flags.
func (a *app) parseConfiguration(args []string) (config request.Configuration, err error) {
	program := a.describe()
	program.Command("configure").Action = func(c *cli.Context) error {
		config, err = a.configuration(c)
		return err
	}
	arranged, err := arrange(program, append([]string{"configure"}, args...))
	if err != nil {
		return config, err
	}
	if arranged[0] == "help" {
		return config, request.Usagef("--diff takes flags that say what to build, as in --diff '--config Debug -DNAME=ON'")
	}
	err = program.RunContext(a.ctx, append([]string{program.Name}, arranged...))
	return config, err
}
