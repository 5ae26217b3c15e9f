package engine

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/term"

	"ortbuild/internal/api/action"
	"ortbuild/internal/api/event"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/observe"
)

// commandError is a command that did not succeed.
type commandError struct {
	step        action.Step
	program     string
	exit        proc.Exit
	outOfMemory bool
	alone       bool // it had the machine to itself
	retried     bool // as a step, so that the action need not be
	diskFull    bool
}

const diskFullText = "No space left on device"

func seemsKilled(exit proc.Exit) bool {
	const killedUnderShell = 128 + 9
	return exit.Signal == proc.Killed || exit.Code == killedUnderShell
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

// mainRun is a run of a job's main commands. It is the actor.Runner of their Call.
type mainRun struct {
	execution   *execution
	description *description
	observer    *observe.Observer // nil for commands that need none
	mark        int               // where their output starts
	start       time.Time         // of the attempt that counts
	earliest    time.Time         // before any stamp that a file can have got since
	changed     string            // an input that changed while they ran
	steps       stepGroup
}

// launch runs the commands, elsewhere if it can, and again alone if they run out of memory.
func (m *mainRun) launch() error {
	x, j := m.execution, m.execution.job
	if m.launchElsewhere() {
		return nil
	}
	for {
		if err := x.enterPool(); err != nil || x.stopped() && !x.ticket.alone {
			return errStopped
		}
		x.removeOutputs(j, x.next.owned && (!x.next.keepsState || x.next.appends))
		m.noteStart()
		if !j.HasSteps() {
			x.outcome.Start = m.start
		}
		x.generation = m.newGeneration()
		if x.generation.replay() {
			return nil
		}
		x.Events(event.ActionStarted{Action: j.Action})
		err := m.description.call.Run(m)
		m.listSteps()
		failure, _ := errors.AsType[*commandError](err)
		if failure == nil || !failure.outOfMemory || failure.retried || x.ticket.alone {
			return err
		}
		x.Events(event.Diagnostic{Diagnostic: diag.Warningf(nil, "%s was killed, probably for lack of memory; retrying it alone", j.Description).
			WithHint("a lower --memory or -j leaves each job more room")})
		x.leavePool()
		x.ticket.alone = true
		x.printed.rewind(m.mark)
	}
}

func (m *mainRun) Run(command action.Command) error {
	x, before := m.execution, m.execution.printed.mark()
	if x.enterPool() != nil {
		return errStopped
	}
	if x.outcome.Outcome == event.Remote {
		x.outcome.Outcome, x.outcome.keptLocal = event.Ran, "what came back could not be used here"
	}
	err := x.runCommand(command, m.observer, m.description.Parallel || x.job.Kind == action.Custom, m.description.Env...)
	if failure, ok := errors.AsType[*commandError](err); ok {
		failure.outOfMemory = failure.outOfMemory || m.description.call.OutOfMemory(x.printed.since(before))
	}
	return err
}

func (m *mainRun) Printed() (text string, whole bool) {
	return m.execution.printed.since(m.mark), m.execution.printed.spilled == 0
}

func (m *mainRun) Reprint(text string) { m.execution.printed.replace(m.mark, text) }

// runCommand runs one process, under an observer unless that is nil. parallel lets it share the job slots.
func (x *execution) runCommand(command action.Command, observer *observe.Observer, parallel bool, env ...string) error {
	j, before := x.job, x.printed.mark()
	spec := proc.Spec{Args: command.Args, Dir: j.DirOf(command), Stdout: x, Stderr: x}
	spec.Env = append(x.Env, "PWD="+spec.Dir) // programs take the folder's spelling from it
	spec.Env = append(spec.Env, env...)
	if parallel {
		held := append(filepath.SplitList(os.Getenv(heldVariable)), x.BuildDir)
		spec.Env = append(append(spec.Env, x.Pool.Env()...), heldVariable+"="+strings.Join(held, string(filepath.ListSeparator)))
	}
	if j.Pool == consolePool && term.IsTerminal(int(os.Stdin.Fd())) {
		spec.Stdin = os.Stdin
	}
	exit, err := x.start(spec, observer)
	if observer == x.effects.project && observer != nil {
		x.folders.Clear()
		x.view.EndEpoch()
	}
	x.outcome.PeakMemory = max(x.outcome.PeakMemory, exit.PeakMemory)
	if err != nil && x.ctx.Err() == nil {
		err = x.startError(spec, err)
		if command.Step != action.Main {
			err = fmt.Errorf("the %s step failed: %w", command.Step, err)
		}
	}
	if err != nil || exit.Code == 0 {
		return err
	}
	return &commandError{
		step: command.Step, program: filepath.Base(spec.Args[0]), exit: exit, alone: x.ticket.alone,
		outOfMemory: seemsKilled(exit),
		diskFull:    strings.Contains(x.printed.since(before), diskFullText),
	}
}

// disturbed is why a command is not observed that would not work under the tracer.
const disturbed = "it cannot run while it is observed"

func (x *execution) start(spec proc.Spec, observer *observe.Observer) (proc.Exit, error) {
	if observer == nil {
		return proc.Run(x.ctx, spec)
	}
	before := x.printed.mark()
	exit, err := observer.Run(x.ctx, spec)
	if err != nil || observer.Off != "" || !observer.Disturbed() {
		return exit, err
	}
	x.printed.rewind(before)
	observer.Off = disturbed
	return observer.Run(x.ctx, spec)
}

// Write takes what a command prints: at once for the console's job, else to be shown in one piece.
func (x *execution) Write(data []byte) (int, error) {
	if x.job.Pool == consolePool && x.job.Kind == action.Custom {
		x.Events(event.Message{Level: event.Stdout, Text: string(data)})
		return len(data), nil
	}
	return x.printed.Write(data)
}

func (x *execution) startError(spec proc.Spec, err error) error {
	program := spec.Args[0]
	switch why := x.tools.WhyMissing(program); {
	case observe.Stat(spec.Dir).Kind != observe.Folder && spec.Dir != "":
		return fmt.Errorf("cannot run %s: its working folder %s does not exist", program, spec.Dir)
	case why != "":
		return fmt.Errorf("cannot run %s: %s", program, why)
	case errors.Is(err, exec.ErrNotFound):
		return fmt.Errorf("cannot run %s: no program of that name is on the PATH", program)
	}
	if inner, ok := errors.AsType[*os.PathError](err); ok {
		err = inner.Err
	}
	return fmt.Errorf("cannot run %s: %w", program, err)
}
