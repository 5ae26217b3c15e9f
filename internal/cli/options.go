package cli

import (
	"github.com/urfave/cli/v2"

	"ortbuild/internal/request"
	"ortbuild/internal/ui"
	"ortbuild/orchestrator"
)

func (a *app) optionsCommand() *cli.Command {
	return &cli.Command{
		Name: "options", Usage: "List every option: its value, default, help, and what set it",
		Description: examples("ortbuild options --preset token_api_only", "ortbuild options --json"),
		Flags:       []cli.Flag{jsonFlag()},
		Before:      noOperands,
		Action: func(c *cli.Context) error {
			return a.withConfiguration(c, func(session *orchestrator.Session, config request.Configuration) error {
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
