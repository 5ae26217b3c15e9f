package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"
	"github.com/urfave/cli/v2"

	"ortbuild/internal/api/request"
	"ortbuild/internal/cli/ui"
	"ortbuild/orchestrator"
)

func (a *app) depsCommand() *cli.Command {
	update := switchFlag("", "update", "ignore the lock file, and ask again what each tag, branch and URL without a hash stands for")
	many := func() []cli.Flag {
		return append(axisFlags(), switchFlag("", "matrix", "cover every cell of the [matrix] in ortbuild.toml"))
	}
	return &cli.Command{
		Name: "deps", Usage: "List, fetch, lock or vendor the dependencies of a configuration",
		Description: examples("ortbuild deps lock --preset token_api_only", "ortbuild deps vendor ../mirror", "ortbuild deps sbom > sbom.json"),
		Subcommands: []*cli.Command{
			{
				Name: "list", Usage: "Show each dependency's origin, pin, patches and licence file, and who asked for it",
				Description: examples("ortbuild deps list", "ortbuild deps list --cuda --json"),
				Flags:       []cli.Flag{jsonFlag()}, Before: noOperands, Action: a.listDependencies,
			},
			{
				Name: "fetch", Usage: "Bring every dependency into the store, so that --offline works",
				Description: examples("ortbuild deps fetch && ortbuild --offline"),
				Flags:       append(many(), update), Before: noOperands, Action: a.withConfigurations(a.fetchDependencies),
			},
			{
				Name: "lock", Usage: "Pin every dependency in ortbuild.lock",
				Description: examples("ortbuild deps lock", "ortbuild deps lock --cuda --update"),
				Flags:       append(many(), update), Before: noOperands, Action: a.withConfigurations(a.lockDependencies),
			},
			{
				Name: "vendor", Usage: "Gather every dependency in a folder that --mirror can use", ArgsUsage: "DIR",
				Description: examples("ortbuild deps vendor ../mirror --axis cuda=ON,OFF", "ortbuild --mirror ../mirror --offline --locked"),
				Flags:       many(),
				Before: func(c *cli.Context) error {
					if c.NArg() != 1 || c.Args().First() == "" {
						return request.Usagef("deps vendor needs one folder to write to")
					}
					return nil
				},
				Action: a.withConfigurations(a.vendorDependencies),
			},
			{
				Name: "sbom", Usage: "Print a software bill of materials as CycloneDX JSON",
				Description: examples("ortbuild deps sbom --preset token_api_only > sbom.json"),
				Flags:       many(), Before: noOperands, Action: a.withConfigurations(a.printSBOM),
			},
		},
	}
}

// withConfigurations makes an action of work on all the configurations that the flags describe.
func (a *app) withConfigurations(work func(*cli.Context, *orchestrator.Session, []request.Configuration) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		return a.withConfiguration(c, func(session *orchestrator.Session, config request.Configuration) error {
			if !slices.ContainsFunc([]string{"matrix", "axis", "exclude", "include", "pairwise", "shard"}, c.IsSet) {
				return work(c, session, []request.Configuration{config})
			}
			matrix, err := a.matrix(c, session, config)
			if err != nil {
				return err
			}
			return work(c, session, matrix.Configurations())
		})
	}
}

func (a *app) listDependencies(c *cli.Context) error {
	return a.withConfiguration(c, func(session *orchestrator.Session, config request.Configuration) error {
		list, err := session.Dependencies(a.ctx, config)
		switch {
		case err != nil && (c.Bool("json") || len(list.Dependencies) == 0):
			return err
		case c.Bool("json"):
			return ui.WriteJSON(a.stdout, list)
		}
		return errors.Join(err, ui.WriteDependencies(a.stdout, list.Dependencies, a.workDir))
	})
}

func (a *app) fetchDependencies(_ *cli.Context, session *orchestrator.Session, configs []request.Configuration) error {
	count, err := session.FetchDependencies(a.ctx, configs...)
	if err == nil {
		_, err = fmt.Fprintf(a.stdout, "The store has all that is needed: %s\n", english.Plural(count, "dependency", ""))
	}
	return err
}

func (a *app) lockDependencies(_ *cli.Context, session *orchestrator.Session, configs []request.Configuration) error {
	file, count, changed, err := session.LockDependencies(a.ctx, configs...)
	if err != nil {
		return err
	}
	format := "%s is up to date: %s\n"
	if changed {
		format = "Wrote %s: %s\n"
	}
	_, err = fmt.Fprintf(a.stdout, format, file, english.Plural(count, "dependency", ""))
	return err
}

func (a *app) vendorDependencies(c *cli.Context, session *orchestrator.Session, configs []request.Configuration) error {
	count, err := session.VendorDependencies(a.ctx, a.absolute(c.Args().First()), configs...)
	if err == nil {
		_, err = fmt.Fprintf(a.stdout, "Vendored %s; build with --mirror %s --offline\n", english.Plural(count, "source", ""), c.Args().First())
	}
	return err
}

func (a *app) printSBOM(_ *cli.Context, session *orchestrator.Session, configs []request.Configuration) error {
	bill, err := session.SBOM(a.ctx, configs...)
	if err != nil {
		return err
	}
	return ui.WriteJSON(a.stdout, bill)
}
