package cli

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"ortbuild/internal/cli/ui"
	"ortbuild/orchestrator"
)

func (a *app) undeclaredCommand() *cli.Command {
	return &cli.Command{
		Name: "undeclared", Usage: "Build, then list the files that commands read and write without declaring them", ArgsUsage: "[TARGET...]",
		Description: "ortbuild follows such files by itself, but under CMake they give stale or racy builds. The status is 1 if there are any.\n\n" +
			examples("ortbuild undeclared", "ortbuild undeclared --json --preset token_api_only"),
		Flags: []cli.Flag{jsonFlag()},
		Action: func(c *cli.Context) error {
			return a.withFolder(c, func(folder *orchestrator.Folder) error {
				list, err := folder.Undeclared(a.ctx, c.Args().Slice()...)
				switch {
				case err != nil:
				case c.Bool("json"):
					err = ui.WriteJSON(a.stdout, list)
				default:
					err = ui.WriteUndeclared(a.stdout, list, a.workDir)
				}
				if err == nil && list.Count() > 0 {
					return fmt.Errorf("undeclared files: %d", list.Count())
				}
				return err
			})
		},
	}
}
