package cli

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"ortbuild/internal/api/report"
	"ortbuild/internal/api/request"
	"ortbuild/orchestrator"
)

func (a *app) cacheExportCommand() *cli.Command {
	return &cli.Command{
		Name: "export", Usage: "Write what a build used to one file", ArgsUsage: "FILE", Before: oneFile,
		Description: examples("ortbuild cache export --preset token_api_only ci.cache", "ortbuild cache export -B build ci.cache"),
		Action: func(c *cli.Context) error {
			return a.withFolder(c, func(folder *orchestrator.Folder) error {
				bundle, err := folder.ExportCache(a.ctx, a.absolute(c.Args().First()))
				return a.showBundle("Exported", bundle, err)
			})
		},
	}
}

func (a *app) cacheImportCommand() *cli.Command {
	return &cli.Command{
		Name: "import", Usage: "Check an exported file and add it to the store", ArgsUsage: "FILE", Before: oneFile,
		Description: examples("ortbuild cache import ci.cache"),
		Action: func(c *cli.Context) error {
			return a.withSession(c, func(session *orchestrator.Session) error {
				bundle, err := session.ImportCache(a.ctx, a.absolute(c.Args().First()))
				return a.showBundle("Imported", bundle, err)
			})
		},
	}
}

func oneFile(c *cli.Context) error {
	if c.NArg() != 1 {
		return request.Usagef("cache %s takes one FILE", c.Command.Name)
	}
	return nil
}

func (a *app) showBundle(verb string, bundle report.Bundle, err error) error {
	if err == nil {
		_, err = fmt.Fprintf(a.stdout, "%s %d results (%s unpacked) and %d probes\n", verb, bundle.Results, byteSize(bundle.Bytes), bundle.Probes)
	}
	return err
}
