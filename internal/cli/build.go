package cli

import (
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"

	"ortbuild/internal/api/action"
	"ortbuild/internal/api/report"
	"ortbuild/internal/api/request"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/cli/ui"
	"ortbuild/orchestrator"
)

func (a *app) buildCommand() *cli.Command {
	return &cli.Command{
		Name: "build", Usage: "Resolve, fetch, configure, compile and link", ArgsUsage: "[TARGET|SOURCE...]",
		Description: examples("ortbuild --preset token_api_only --cuda", "ortbuild build --config Release -DWITH_TESTS=OFF mylib"),
		Flags:       []cli.Flag{switchFlag("", "dry-run", "list what is out of date and why, and change nothing", "n")},
		Action: func(c *cli.Context) error {
			err := a.withConfiguration(c, func(session *orchestrator.Session, config request.Configuration) error {
				if c.Bool("dry-run") {
					return a.showPending(session.Outdated(a.ctx, config, c.Args().Slice()))
				}
				return a.inFolder(session, config, func(folder *orchestrator.Folder) error { return a.build(folder, c.Args().Slice()...) })
			})
			if errors.Is(err, action.ErrUnknownTarget) {
				return a.suggestCommand(diag.From(err), c.Args().First())
			}
			return err
		},
	}
}

// suggestCommand is for a word that was taken for a target, since no command has its name.
func (a *app) suggestCommand(problem *diag.Diagnostic, word string) error {
	var names []string
	for _, command := range a.commands() {
		names = append(names, command.Name)
	}
	if near := diag.Nearest(word, names); near != "" && near != word {
		return problem.WithNote("%s is no command either, but `ortbuild %s` is", word, near)
	}
	return problem
}

// build builds targets and shows what came of it.
func (a *app) build(folder *orchestrator.Folder, targets ...string) error {
	built, err := folder.Build(a.ctx, targets...)
	if err == nil {
		a.console.ShowBuilt(built, a.workDir)
	}
	return err
}

// showPending shows the result of a dry run.
func (a *app) showPending(pending []report.Pending, err error) error {
	if err != nil {
		return err
	}
	return ui.WritePending(a.stdout, pending)
}

func (a *app) configureCommand() *cli.Command {
	return &cli.Command{
		Name: "configure", Usage: "Stop before compiling; leaves compile_commands.json and CMakeCache.txt",
		Description: examples("ortbuild configure --config Debug -B build", "ortbuild configure --preset token_api_only --clangd"),
		Flags:       []cli.Flag{switchFlag("", "clangd", "link compile_commands.json into the source folder, where clangd and editors look for it")},
		Before:      noOperands,
		Action: func(c *cli.Context) error {
			return a.withConfiguration(c, func(session *orchestrator.Session, config request.Configuration) error {
				session.Update()
				return a.inFolder(session, config, func(folder *orchestrator.Folder) error {
					if c.Bool("clangd") {
						if err := folder.LinkCompileDatabase(); err != nil {
							return err
						}
					}
					_, err := fmt.Fprintf(a.stdout, "Configured in %s\n", ui.Relative(a.workDir, folder.Dir()))
					return err
				})
			})
		},
	}
}

func jsonFlag() cli.Flag {
	return switchFlag("", "json", "print JSON, and nothing else, on standard output")
}

func (a *app) planCommand() *cli.Command {
	return &cli.Command{
		Name: "plan", Usage: "Configure, then print the actions without running them", ArgsUsage: "[TARGET...]",
		Description: examples("ortbuild plan", "ortbuild plan --json --preset no_ops"),
		Flags:       []cli.Flag{jsonFlag()},
		Action: func(c *cli.Context) error {
			return a.withFolder(c, func(folder *orchestrator.Folder) error {
				actions, err := folder.Actions(a.ctx, c.Args().Slice()...)
				if err != nil {
					return err
				}
				if c.Bool("json") {
					return ui.WriteJSON(a.stdout, report.NewPlan(actions))
				}
				return ui.WritePlan(a.stdout, actions)
			})
		},
	}
}

func (a *app) cleanCommand() *cli.Command {
	return &cli.Command{
		Name: "clean", Usage: "Remove what the build made, and nothing else",
		Description: examples("ortbuild clean --preset token_api_only", "ortbuild clean -B build"),
		Before:      noOperands,
		Action: func(c *cli.Context) error {
			return a.withConfiguration(c, func(session *orchestrator.Session, config request.Configuration) error {
				return session.Clean(a.ctx, config)
			})
		},
	}
}

func (a *app) linksCommand() *cli.Command {
	return &cli.Command{
		Name: "links", Usage: "Make a folder in which ortbuild is called cmake, ctest, cpack and ninja, and print it", ArgsUsage: "[DIR]",
		Description: examples(`PATH="$(ortbuild links):$PATH" ./build.sh`, "ortbuild links ~/.local/bin"),
		Action: func(c *cli.Context) error {
			return a.withSession(c, func(session *orchestrator.Session) error {
				dir, err := session.Links(a.absolute(c.Args().First()))
				if err == nil {
					_, err = fmt.Fprintln(a.stdout, dir)
				}
				return err
			})
		},
	}
}
