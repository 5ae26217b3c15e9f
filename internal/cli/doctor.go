package cli

import (
	"errors"

	"github.com/urfave/cli/v2"

	"ortbuild/internal/api/request"
	"ortbuild/internal/cli/ui"
	"ortbuild/orchestrator"
)

func (a *app) doctorCommand() *cli.Command {
	return &cli.Command{
		Name: "doctor", Usage: "Show the toolchains found, what is missing for the given flags, and how to get it",
		Description: examples("ortbuild doctor", "ortbuild doctor --cuda --cuda-arch 90", "ortbuild doctor --platform android-arm64-v8a"),
		Flags:       []cli.Flag{jsonFlag()},
		Before:      noOperands,
		Action: func(c *cli.Context) error {
			return a.withConfiguration(c, func(session *orchestrator.Session, config request.Configuration) error {
				doctor, err := session.Doctor(a.ctx, config)
				if err != nil {
					return err
				}
				if c.Bool("json") {
					err = ui.WriteJSON(a.stdout, doctor)
				} else {
					err = ui.WriteDoctor(a.stdout, doctor)
				}
				if err == nil && !doctor.OK {
					err = errors.New("a build with these flags would not succeed")
				}
				return err
			})
		},
	}
}
