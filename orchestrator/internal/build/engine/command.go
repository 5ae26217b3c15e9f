package engine

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"

	"ortbuild/internal/api/action"
	"ortbuild/internal/api/event"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/proc"
	"ortbuild/toolchain/inputs"
)

// commandError is a command that did not succeed.
type commandError struct {
	step        action.Step
	program     string
	exit        proc.Exit
	outOfMemory bool
	alone       bool // it had the machine to itself
	diskFull    bool
}

func (e *commandError) Error() string {
	text := fmt.Sprintf("%s exited with status %d", e.program, e.exit.Code)
	if e.exit.Signal != "" {
		text = fmt.Sprintf("%s was ended by a signal: %s", e.program, e.exit.Signal)
	}
	switch {
	case e.diskFull:
		text += ": the disk is full"
	case e.outOfMemory && e.alone:
		text += "; it seems to have run out of memory even when run alone"
	case e.outOfMemory:
		text += "; it seems to have run out of memory"
	}
	switch e.step {
	case action.PostBuild:
		return "the post-build step failed, after the target itself was built: " + text
	case action.PreLink:
		return "the pre-link step failed: " + text
	}
	return text
}

// launch runs the main commands, elsewhere if it can, and again alone if they
// run out of memory. It returns when the attempt that counts began.
func (x *execution) launch(s *survey) (start time.Time, err error) {
	j, printed := x.job, x.printed.mark()
	if start, done := x.launchElsewhere(s); done {
		return start, nil
	}
	for {
		if err := x.enterPool(); err != nil || x.stopped() && !x.ticket.alone {
			return start, errStopped
		}
		x.removeOutputs(j, x.next.owned)
		if start = time.Now(); !hasSteps(j.Action) {
			x.outcome.Start = start
		}
		x.Events(event.ActionStarted{Action: j.Action})
		err = x.runCommands(action.Main)
		failure, _ := errors.AsType[*commandError](err)
		if failure == nil || !failure.outOfMemory || x.ticket.alone {
			return start, err
		}
		x.Events(event.Diagnostic{Diagnostic: diag.Warningf(nil, "%s was killed, probably for lack of memory; retrying it alone", j.Description).
			WithHint("a lower --memory or -j leaves each job more room")})
		x.leavePool()
		x.ticket.alone = true
		x.printed.rewind(printed)
	}
}

// runStep runs the commands of a step around the main ones, which may write anything.
func (x *execution) runStep(step action.Step) error {
	if !slices.ContainsFunc(x.job.Commands, func(c action.Command) bool { return c.Step == step }) {
		return nil
	}
	if err := x.enterPool(); err != nil {
		return err
	}
	defer x.files.endEpoch()
	defer x.folders.Clear()
	return x.runCommands(step)
}

func (x *execution) runCommands(step action.Step) error {
	for _, command := range x.job.Commands {
		if command.Step == step && !inputs.Redundant(x.job.Action, command) && !inputs.AlreadyIndexed(x.job.Action, command) {
			if err := x.runCommand(command); err != nil {
				return err
			}
		}
	}
	return nil
}

func (x *execution) runCommand(command action.Command) error {
	j, before := x.job, x.printed.mark()
	spec := proc.Spec{Args: command.Args, Dir: commandDir(j.Action, command), Stdout: x, Stderr: x}
	spec.Env = append(x.Env, "PWD="+spec.Dir) // compilers take the folder's spelling from it
	if j.Kind == action.Custom || j.Kind == action.Link || command.Step != action.Main {
		held := append(filepath.SplitList(os.Getenv(heldVariable)), x.BuildDir)
		spec.Env = append(append(spec.Env, x.Pool.Env()...), heldVariable+"="+strings.Join(held, string(filepath.ListSeparator)))
	}
	if j.Pool == consolePool && term.IsTerminal(int(os.Stdin.Fd())) {
		spec.Stdin = os.Stdin
	}
	responseFile := j.output.path + ".rsp"
	if short, text := inputs.ResponseFile(j.Action, spec.Args, responseFile); text != "" && command.Step == action.Main {
		if err := os.WriteFile(responseFile, []byte(text), 0o666); err != nil {
			return writeError(responseFile, err)
		}
		defer os.Remove(responseFile)
		spec.Args = short
	}
	exit, err := proc.Run(x.ctx, spec)
	x.outcome.PeakMemory = max(x.outcome.PeakMemory, exit.PeakMemory)
	if err != nil && x.ctx.Err() == nil {
		err = startError(spec, err)
		if command.Step != action.Main {
			err = fmt.Errorf("the %s step failed: %w", command.Step, err)
		}
	}
	if err != nil || exit.Code == 0 {
		return err
	}
	const killedUnderShell = 128 + 9
	printed := x.printed.since(before)
	return &commandError{
		step: command.Step, program: filepath.Base(spec.Args[0]), exit: exit, alone: x.ticket.alone,
		outOfMemory: exit.Signal == proc.Killed || exit.Code == killedUnderShell || j.Kind != action.Custom && inputs.OutOfMemory(printed),
		diskFull:    strings.Contains(printed, "No space left on device"),
	}
}

// Write takes what a command prints: at once for the console's job, else to be shown in one piece.
func (x *execution) Write(data []byte) (int, error) {
	if x.job.Pool == consolePool && x.job.Kind == action.Custom {
		x.Events(event.Message{Level: event.Stdout, Text: string(data)})
		return len(data), nil
	}
	return x.printed.Write(data)
}

func startError(spec proc.Spec, err error) error {
	program := spec.Args[0]
	switch {
	case stat(spec.Dir).kind != folder && spec.Dir != "":
		return fmt.Errorf("cannot run %s: its working folder %s does not exist", program, spec.Dir)
	case strings.HasSuffix(program, "-NOTFOUND"):
		return fmt.Errorf("cannot run %s: configuring did not find that program; install it, or set %s to its path",
			program, strings.TrimSuffix(program, "-NOTFOUND"))
	case errors.Is(err, exec.ErrNotFound):
		return fmt.Errorf("cannot run %s: no program of that name is on the PATH", program)
	}
	if inner, ok := errors.AsType[*os.PathError](err); ok {
		err = inner.Err
	}
	return fmt.Errorf("cannot run %s: %w", program, err)
}
