package cli

import (
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"ortbuild/internal/api/request"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/cli/ui"
	"ortbuild/orchestrator"
)

// passesArguments reports whether a command hands the words after "--" to another program.
func passesArguments(command string) bool {
	return slices.Contains([]string{"run", "test", "exec", "watch"}, command)
}

// splitOperands returns such a command's own operands, and those words.
func splitOperands(c *cli.Context) (own, passed []string) {
	operands := c.Args().Slice()
	if at := slices.Index(operands, "--"); at >= 0 {
		return operands[:at], operands[at+1:]
	}
	return operands, nil
}

func (a *app) targetsCommand() *cli.Command {
	return &cli.Command{
		Name: "targets", Usage: "List what can be built, with kinds and files",
		Description: examples("ortbuild targets", "ortbuild targets --json --preset token_api_only"),
		Flags:       []cli.Flag{jsonFlag()},
		Before:      noOperands,
		Action: func(c *cli.Context) error {
			return a.withFolder(c, func(folder *orchestrator.Folder) error {
				listed, err := folder.Targets()
				if err != nil {
					return err
				}
				if c.Bool("json") {
					return ui.WriteJSON(a.stdout, listed)
				}
				return ui.WriteTargets(a.stdout, listed, a.workDir)
			})
		},
	}
}

func (a *app) runCommand() *cli.Command {
	return &cli.Command{
		Name: "run", Usage: "Build a program, then run it here, under its emulator if it has one", ArgsUsage: "TARGET [-- ARGS]",
		Description: "Standard output and the exit status are the program's.\n\n" + examples("ortbuild run app -- --input data.txt"),
		Action: func(c *cli.Context) error {
			own, passed := splitOperands(c)
			if len(own) != 1 {
				return request.Usagef("run takes one target, and the program's arguments after --; `ortbuild targets` lists the targets")
			}
			var command, env []string
			err := a.withFolder(c, func(folder *orchestrator.Folder) (err error) {
				if _, _, err = folder.Program(own[0]); err == nil {
					_, err = folder.Build(a.ctx, own[0])
				}
				if err == nil { // the build may have configured again
					command, env, err = folder.Program(own[0])
				}
				return err
			})
			if err != nil {
				return err
			}
			a.console.Close()
			return handOver(a.workDir, append(command, passed...), env)
		},
	}
}

func (a *app) execCommand() *cli.Command {
	return &cli.Command{
		Name: "exec", Usage: "Run a command with ortbuild standing in for cmake, ctest, cpack and ninja", ArgsUsage: "-- COMMAND [ARGS]",
		Description: examples("ortbuild exec -- ./build.sh", "ortbuild exec --offline -- pip install ."),
		Action: func(c *cli.Context) error {
			command := c.Args().Slice()
			if slices.Index(command, "--") == 0 { // one after the command's name is the command's
				command = command[1:]
			}
			if len(command) == 0 {
				return request.Usagef("exec needs a command after --")
			}
			config, err := a.configuration(c)
			if err != nil {
				return err
			}
			if config.SourceDir+config.BuildDir != "" || len(config.Args()) > 0 {
				return request.Usagef("exec takes no flag that says what to build; its command decides that")
			}
			var env []string
			err = a.withSession(c, func(session *orchestrator.Session) (err error) {
				env, err = session.StandInEnv()
				return err
			})
			if err != nil {
				return err
			}
			return handOver(a.workDir, command, env)
		},
	}
}

// handOver gives the terminal to a program, and ends as that does.
func handOver(workDir string, command, env []string) error {
	program, err := proc.LookPath(command[0], workDir, env)
	status := 0
	if err == nil {
		status, err = proc.Become(program, command, env)
	}
	if err != nil {
		return fmt.Errorf("cannot run %s: %w", command[0], err)
	}
	return exitStatus(status)
}
