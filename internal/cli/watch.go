package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"ortbuild/internal/api/event"
	"ortbuild/internal/api/request"
	"ortbuild/internal/base/proc"
	"ortbuild/orchestrator"
)

// watchLoop repeats one command.
type watchLoop struct {
	*app
	c               *cli.Context
	command         string // build, test or run
	targets, passed []string
	tests           request.Tests
	watcher         *orchestrator.Watcher
}

func watchCommand(a *app) *cli.Command {
	return &cli.Command{
		Name: "watch", Usage: "Repeat a build, test or run when one of the build's inputs changes",
		ArgsUsage:   "[build|test|run] [TARGET...] [-- ARGS]",
		Description: "A change ends the tests or the program, which gets no standard input.\n\n" + examples("ortbuild watch", "ortbuild watch test -R tokenizer", "ortbuild watch run server -- --port 8080"),
		Flags:       testFlags(),
		Action: func(c *cli.Context) error {
			loop := &watchLoop{app: a, c: c, command: "build"}
			if err := loop.readOperands(); err != nil {
				return err
			}
			config, err := a.configuration(c)
			if err != nil {
				return err
			}
			settings, err := a.settings(c)
			if err != nil {
				return err
			}
			session := orchestrator.NewSession(settings, event.Discard)
			defer session.Close()
			if loop.watcher, err = session.Watch(a.ctx, config); err != nil {
				return err
			}
			defer loop.watcher.Close()
			for err == nil {
				err = loop.round(config)
				config.Fresh = false
			}
			return err
		},
	}
}

func (l *watchLoop) readOperands() (err error) {
	l.targets, l.passed = splitOperands(l.c)
	if len(l.targets) > 0 && slices.Contains([]string{"build", "test", "run"}, l.targets[0]) {
		l.command, l.targets = l.targets[0], l.targets[1:]
	}
	switch {
	case l.command == "run" && len(l.targets) != 1:
		return request.Usagef("watch run takes one target, and the program's arguments after --")
	case l.command == "build" && len(l.passed) > 0:
		return request.Usagef("the words after -- go with watch test or watch run")
	}
	l.tests, err = l.testRequest(l.c)
	l.tests.Args = l.passed
	return err
}

// round carries out the command, and returns nil when it is time for the next.
func (l *watchLoop) round(config request.Configuration) error {
	unchanged, cancel := context.WithCancel(l.ctx)
	defer cancel()
	waited, idle, isBuilt := make(chan error, 1), make(chan struct{}), false
	wait := func(failed bool) {
		waited <- l.watcher.Wait(l.ctx, l.targets, failed, func() { close(idle) })
		cancel()
	}
	var program proc.Spec
	err := l.withSession(l.c, func(session *orchestrator.Session) error {
		return l.inFolder(session, config, func(folder *orchestrator.Folder) (err error) {
			if err := l.build(folder, l.targets...); err != nil {
				return err
			}
			isBuilt = true
			go wait(false)
			switch l.command {
			case "test":
				err = folder.Test(unchanged, l.tests)
			case "run":
				program.Args, program.Env, err = folder.Program(l.targets[0])
			}
			return err
		})
	})
	l.console.Close()
	if err == nil && program.Args != nil {
		err = l.runProgram(unchanged, program)
	}
	if _, isUsage := errors.AsType[*request.UsageError](err); isUsage {
		return err
	}
	if err != nil && unchanged.Err() == nil {
		l.console.ShowError(err)
	}
	if !isBuilt {
		go wait(true)
	}
	select {
	case <-idle:
	case <-unchanged.Done():
	}
	if unchanged.Err() == nil {
		fmt.Fprintln(l.stderr, "ortbuild: waiting for a change; Ctrl-C ends")
	}
	return <-waited
}

func (l *watchLoop) runProgram(ctx context.Context, program proc.Spec) error {
	program.Args, program.Stdout, program.Stderr = append(program.Args, l.passed...), os.Stdout, os.Stderr
	switch exit, err := proc.Run(ctx, program); {
	case err != nil:
		return err
	case exit.Signal != "":
		return fmt.Errorf("%s was ended by a signal: %s", l.targets[0], exit.Signal)
	case exit.Code != 0:
		return fmt.Errorf("%s exited with status %d", l.targets[0], exit.Code)
	}
	return nil
}
