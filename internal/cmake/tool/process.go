package tool

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"ortbuild/internal/base/proc"
)

// run runs a program with the invocation's streams. It stays in this process's
// group, so that whatever ends the group ends it too.
func (in *invocation) run(args []string, dir string, env []string) error {
	exit, err := proc.Run(in.ctx, proc.Spec{
		Args: args, Dir: dir, Env: env, Stdin: in.stdin, Stdout: in.stdout, Stderr: in.stderr, Interactive: true,
	})
	switch {
	case err != nil:
		return err
	case exit.Signal != "":
		return fmt.Errorf("%s: %s", args[0], exit.Signal)
	}
	return exitStatus(exit.Code)
}

func chdir(in *invocation) error {
	dir := in.path(in.args[0])
	if !isFolder(dir) {
		return fmt.Errorf("%s is not a folder", in.args[0])
	}
	return in.run(in.args[1:], dir, in.env)
}

func env(in *invocation) error {
	changed := NewEnvironment(in.env)
	args := in.args
options:
	for ; len(args) > 0; args = args[1:] {
		switch name, unset := strings.CutPrefix(args[0], "--unset="); {
		case args[0] == "--":
			args = args[1:]
			break options
		case unset:
			changed.Assign(name)
		case args[0] == "--modify" && len(args) > 1:
			args = args[1:]
			if err := changed.Modify(args[0]); err != nil {
				return err
			}
		case strings.HasPrefix(args[0], "-"):
			return fmt.Errorf("unknown option %s", args[0])
		case strings.Contains(args[0], "="):
			changed.Assign(args[0])
		default:
			break options
		}
	}
	if len(args) == 0 {
		return errors.New("no command was given")
	}
	return in.run(args, in.dir, changed.Pairs())
}

func timeCommand(in *invocation) error {
	start := time.Now()
	err := in.run(in.args, in.dir, in.env)
	fmt.Fprintf(in.stdout, "Elapsed time (seconds): %g\n", time.Since(start).Seconds())
	return err
}

func sleep(in *invocation) error {
	var total time.Duration
	for _, arg := range in.args {
		if _, err := strconv.ParseFloat(arg, 64); err == nil {
			arg += "s"
		}
		pause, err := time.ParseDuration(arg)
		if err != nil {
			return fmt.Errorf("%q is not a number of seconds", arg)
		}
		total += pause
	}
	select {
	case <-time.After(total):
		return nil
	case <-in.ctx.Done():
		return in.ctx.Err()
	}
}
