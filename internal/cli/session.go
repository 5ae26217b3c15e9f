package cli

import (
	"cmp"
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"ortbuild/internal/api/event"
	"ortbuild/internal/api/request"
	"ortbuild/internal/cli/ui"
	"ortbuild/orchestrator"
)

// withSession runs work with the settings of an ortbuild command line, and then
// writes the reports it asked for, whether or not work failed.
func (a *app) withSession(c *cli.Context, work func(*orchestrator.Session) error) error {
	settings, err := a.settings(c)
	if err != nil {
		return err
	}
	a.openConsole(c.Bool("verbose"), printsData(c))
	events, timeline := event.Sink(a.console.Show), &ui.Timeline{}
	if c.String("trace") != "" || c.String("timings") != "" {
		events = func(e event.Event) {
			timeline.Record(e)
			a.console.Show(e)
		}
	}
	session := orchestrator.NewSession(settings, events)
	defer session.Close()
	err = work(session)
	var reportErr, traceErr, timingsErr error
	if file := c.String("report"); file != "" {
		reportErr = ui.SaveJSON(a.absolute(file), session.Report(err == nil))
	}
	if file := c.String("trace"); file != "" {
		traceErr = ui.SaveJSON(a.absolute(file), timeline.ChromeTrace())
	}
	if file := c.String("timings"); file != "" {
		timingsErr = ui.Save(a.absolute(file), timeline.WriteTimings)
	}
	unsaved := errors.Join(reportErr, traceErr, timingsErr)
	if err != nil && unsaved != nil {
		a.console.ShowError(unsaved)
	}
	return cmp.Or(err, unsaved)
}

// printsData reports whether a command's standard output is an answer that may be piped.
func printsData(c *cli.Context) bool {
	return c.Bool("json") || !slices.Contains([]string{"build", "configure", "test", "watch", "install", "package"}, c.Command.Name)
}

// withConfiguration is withSession for work on the one configuration that the flags describe.
func (a *app) withConfiguration(c *cli.Context, work func(*orchestrator.Session, request.Configuration) error) error {
	config, err := a.configuration(c)
	if err != nil {
		return err
	}
	return a.withSession(c, func(session *orchestrator.Session) error { return work(session, config) })
}

// withFolder runs work on the configured, locked build folder that the flags describe.
func (a *app) withFolder(c *cli.Context, work func(*orchestrator.Folder) error) error {
	return a.withConfiguration(c, func(session *orchestrator.Session, config request.Configuration) error {
		return a.inFolder(session, config, work)
	})
}

func (a *app) inFolder(session *orchestrator.Session, config request.Configuration, work func(*orchestrator.Folder) error) error {
	folder, err := session.Configure(a.ctx, config)
	if err != nil {
		return err
	}
	defer folder.Close()
	return work(folder)
}

// withPlainSession is withSession for the cmake, ctest and ninja command lines:
// settings come from the environment, and adjust may change them.
func (a *app) withPlainSession(adjust func(*request.Settings), work func(*orchestrator.Session) error) error {
	settings, err := a.settings(nil)
	if err != nil {
		return err
	}
	if adjust != nil {
		adjust(&settings)
	}
	session := orchestrator.NewSession(settings, a.console.Show)
	defer session.Close()
	return work(session)
}

// noOperands refuses words that a command has no use for.
func noOperands(c *cli.Context) error {
	if c.NArg() > 0 {
		return request.Usagef("%s takes no %q; folders are given with -S and -B", c.Command.Name, c.Args().First())
	}
	return nil
}
