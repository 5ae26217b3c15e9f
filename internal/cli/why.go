package cli

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"ortbuild/internal/api/request"
	"ortbuild/internal/cli/ui"
	"ortbuild/orchestrator"
)

func (a *app) whyCommand() *cli.Command {
	return &cli.Command{
		Name: "why", Usage: "Explain an option's value, a dependency, target, source or flag, or why a file was rebuilt", ArgsUsage: "NAME",
		Description: "Give it the same flags as the build. A NAME that starts with a dash goes after --.\n\n" + examples(
			"ortbuild why WITH_MATH --preset no_ops -DWITH_MATH=ON", "ortbuild why src/tokenizer.cc", "ortbuild why -- -fno-rtti"),
		Flags: []cli.Flag{jsonFlag()},
		Action: func(c *cli.Context) error {
			if c.NArg() != 1 {
				return request.Usagef("why takes one name; a flag to ask about goes after --, as in: ortbuild why -- -DNDEBUG")
			}
			return a.withConfiguration(c, func(session *orchestrator.Session, config request.Configuration) error {
				answer, err := session.Why(a.ctx, config, c.Args().First())
				switch {
				case len(answer.Topics) == 0:
					return err
				case c.Bool("json"):
					return cmp.Or(ui.WriteJSON(a.stdout, answer), err)
				default:
					return cmp.Or(ui.WriteExplanation(a.stdout, answer, a.workDir), err)
				}
			})
		},
	}
}
