package cli

import (
	"github.com/urfave/cli/v2"

	"ortbuild/internal/api/request"
	"ortbuild/orchestrator"
)

func (a *app) testCommand() *cli.Command {
	return &cli.Command{
		Name: "test", Usage: "Build, then run the project's tests in parallel", ArgsUsage: "[TARGET...] [-- ARGS]",
		Description: "Targets, if any, are built in place of the default ones. ARGS go to each test that is chosen.\n\n" +
			examples("ortbuild test --preset token_api_only", "ortbuild test -R tokenizer --junit results.xml"),
		Flags: testFlags(),
		Action: func(c *cli.Context) error {
			tests, err := a.testRequest(c)
			if err != nil {
				return err
			}
			targets, passed := splitOperands(c)
			tests.Args = passed
			return a.withFolder(c, func(folder *orchestrator.Folder) error {
				if err := a.build(folder, targets...); err != nil {
					return err
				}
				return folder.Test(a.ctx, tests)
			})
		},
	}
}

func (a *app) testRequest(c *cli.Context) (tests request.Tests, err error) {
	tests = request.Tests{
		Include: c.String("R"), Exclude: c.String("E"), Labels: c.StringSlice("L"), ExcludeLabels: c.StringSlice("exclude-label"),
		Affected: c.Bool("affected"), RerunFailed: c.Bool("rerun-failed"), StopOnFailure: c.Bool("stop-on-failure"), JUnitFile: a.absolute(c.String("junit")),
		Verbose: c.Bool("verbose"), OutputOnFailure: true, RequireTests: true,
	}
	if c.Bool("list") {
		tests.List = "human"
	}
	if c.IsSet("timeout") {
		tests.Timeout, err = parseSeconds(c.String("timeout"))
	}
	if c.IsSet("repeat") && err == nil {
		tests.Repeat, tests.Runs, err = parseRepeat(c.String("repeat"))
	}
	return tests, err
}

func testFlags() []cli.Flag {
	return []cli.Flag{
		textFlag("", "R", "run the tests whose names match `REGEX`"),
		textFlag("", "E", "leave out the tests whose names match `REGEX`"),
		listFlag("", "L", "run the tests with a label that matches `REGEX`"),
		listFlag("", "exclude-label", "leave out the tests with a label that matches `REGEX`"),
		switchFlag("", "affected", "skip the tests that passed under this flag before, with the same programs, files and environment"),
		switchFlag("", "rerun-failed", "run the tests that failed last time"),
		switchFlag("", "stop-on-failure", "start no test after one has failed"),
		switchFlag("", "list", "print the tests' names and run none"),
		textFlag("", "timeout", "end a test that sets no limit after `SECONDS`"),
		textFlag("", "repeat", "`MODE:N`, where MODE is until-fail, until-pass or after-timeout"),
		textFlag("", "junit", "write the results to `FILE` as JUnit XML"),
	}
}
