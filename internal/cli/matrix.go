package cli

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"ortbuild/internal/api/report"
	"ortbuild/internal/api/request"
	"ortbuild/internal/cli/ui"
	"ortbuild/orchestrator"
)

// axisFlags describe a matrix, for every command that takes one.
func axisFlags() []cli.Flag {
	return []cli.Flag{
		listFlag("", "axis", "a flag or CMake variable with its values, `NAME=A,B` (default: [matrix] of ortbuild.toml)"),
		listFlag("", "exclude", "leave out the cells with all of `NAME=A,NAME=B`"),
		listFlag("", "include", "add the cell `NAME=A,NAME=B`"),
		switchFlag("", "pairwise", "only enough cells to show every pair of values"),
		textFlag("", "shard", "only part `K/N` of the cells"),
	}
}

func (a *app) matrixCommand() *cli.Command {
	return &cli.Command{
		Name: "matrix", Usage: "List, check or build many configurations", ArgsUsage: "[TARGET...]",
		Description: examples(
			"ortbuild matrix --axis preset=token_api_only,ort_genai --axis config=Debug,Release --test",
			"ortbuild matrix --check --axis cuda=ON,OFF --axis WITH_MATH=ON,OFF",
			"ortbuild matrix --list --format github --pairwise"),
		Flags: append(axisFlags(),
			switchFlag("", "list", "print the cells"),
			textFlag("", "format", "print as `json`, or with --list as github or azure"),
			switchFlag("", "check", "only configure and plan; reduce each failure to the options that cause it"),
			switchFlag("", "test", "run each cell's tests too"),
			jsonFlag(),
			textFlag("", "junit", "write the cells' results to `FILE` as JUnit"),
			textFlag("", "summary", "write the cells' results to `FILE` as Markdown (on GitHub Actions: the job summary)"),
		),
		Action: func(c *cli.Context) error {
			format, err := matrixFormat(c)
			if err != nil {
				return err
			}
			return a.withConfiguration(c, func(session *orchestrator.Session, base request.Configuration) error {
				matrix, err := a.matrix(c, session, base)
				if err != nil {
					return err
				}
				return a.runMatrix(c, matrix, format)
			})
		},
	}
}

func matrixFormat(c *cli.Context) (string, error) {
	format := strings.ToLower(c.String("format"))
	switch {
	case c.Bool("list") && c.Bool("check") || c.Bool("test") && (c.Bool("list") || c.Bool("check")):
		return "", request.Usagef("give only one of --list, --check and --test")
	case (format == "github" || format == "azure") && !c.Bool("list"):
		return "", request.Usagef("--format %s goes with --list", format)
	case format != "" && format != "json" && format != "github" && format != "azure":
		return "", request.Unknown("format", format, []string{"json", "github", "azure"})
	case format == "" && c.Bool("json"):
		return "json", nil
	}
	return format, nil
}

// matrix expands the flags of axisFlags.
func (a *app) matrix(c *cli.Context, session *orchestrator.Session, base request.Configuration) (*orchestrator.Matrix, error) {
	asked := request.Matrix{Base: base, Pairwise: c.Bool("pairwise")}
	var errs [4]error
	asked.Axes, errs[0] = parseEach(c.StringSlice("axis"), request.ParseAxis)
	asked.Exclude, errs[1] = parseEach(c.StringSlice("exclude"), request.ParseChoices)
	asked.Include, errs[2] = parseEach(c.StringSlice("include"), request.ParseChoices)
	if c.IsSet("shard") {
		asked.Shard, asked.Shards, errs[3] = request.ParseShard(c.String("shard"))
	}
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	return session.Matrix(a.ctx, asked)
}

func parseEach[T any](texts []string, parse func(string) (T, error)) ([]T, error) {
	var all []T
	for _, text := range texts {
		one, err := parse(text)
		if err != nil {
			return nil, err
		}
		all = append(all, one)
	}
	return all, nil
}

func (a *app) runMatrix(c *cli.Context, matrix *orchestrator.Matrix, format string) (err error) {
	outcome, show := matrix.List(), ui.WriteCells
	switch {
	case format == "github" && len(outcome.Cells) > ui.GitHubCells:
		err = request.Usagef("the matrix has %d cells, and GitHub runs at most %d: give --pairwise, --exclude or --shard", len(outcome.Cells), ui.GitHubCells)
	case c.Bool("list"):
	case c.Bool("check"):
		outcome, err = matrix.Check(a.ctx)
		show = func(to io.Writer, m report.Matrix) error { return ui.WriteCheck(to, m, a.workDir, c.Bool("verbose")) }
	case c.Bool("test"):
		outcome, err = matrix.Build(a.ctx, c.Args().Slice(), a.testCell)
		show = ui.WriteMatrix
	default:
		outcome, err = matrix.Build(a.ctx, c.Args().Slice(), nil)
		show = ui.WriteMatrix
	}
	if err != nil {
		return err
	}
	a.console.Close()
	a.console.AnnotateCauses(outcome.Causes)
	switch format {
	case "github":
		err = json.NewEncoder(a.stdout).Encode(ui.GitHubMatrix(outcome)) // one line, as a step's output must be
	case "azure":
		err = json.NewEncoder(a.stdout).Encode(ui.AzureMatrix(outcome))
	case "json":
		err = ui.WriteJSON(a.stdout, outcome)
	default:
		var text strings.Builder
		if err = show(&text, outcome); err == nil {
			_, err = io.WriteString(a.stdout, a.console.Inert(text.String()))
		}
	}
	if err != nil || c.Bool("list") {
		return err
	}
	if err = a.saveMatrix(c, outcome); err == nil && outcome.Failed() > 0 {
		return exitStatus(exitFailed)
	}
	return err
}

func (a *app) saveMatrix(c *cli.Context, outcome report.Matrix) error {
	markdown := func(to io.Writer) error { return ui.WriteMarkdown(to, outcome, a.workDir) }
	var errs []error
	if file := c.String("junit"); file != "" {
		errs = append(errs, ui.Save(a.absolute(file), func(to io.Writer) error { return ui.WriteJUnit(to, outcome) }))
	}
	if file := c.String("summary"); file != "" {
		errs = append(errs, ui.Save(a.absolute(file), markdown))
	} else if file := os.Getenv("GITHUB_STEP_SUMMARY"); file != "" {
		summary, err := os.OpenFile(file, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
		if err == nil {
			err = errors.Join(markdown(summary), summary.Close())
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// testCell passes a cell that has no tests: an axis may well switch them off.
func (a *app) testCell(folder *orchestrator.Folder) error {
	return folder.Test(a.ctx, request.Tests{OutputOnFailure: true})
}
