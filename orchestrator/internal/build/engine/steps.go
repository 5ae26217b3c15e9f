package engine

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"ortbuild/internal/actor"
	"ortbuild/internal/api/action"
	"ortbuild/internal/api/event"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/proc"
)

// begun puts the steps of actions that have started before all that have not. That
// keeps few actions open at a time, and with them few intermediate files.
const begun = 10000 * time.Hour

// stepGroup is what the steps of one run of an action share.
type stepGroup struct {
	mu   sync.Mutex // guards the execution, and keys
	keys []digest.Digest
	// turn is held by a running step if they must run one at a time.
	turn sync.Mutex
	// ownRemote has a value while no step uses the action's slot of the RemotePool. It is nil if steps run here.
	ownRemote chan struct{}
}

// stepRun is one step from its request to its end.
type stepRun struct {
	*actor.Step
	main *mainRun
	// observed says that it runs under the action's observer, which sees nothing of a stored result.
	observed bool
	report   event.Step
}

func (m *mainRun) RunsWhole(reason string) { m.execution.outcome.unsplit = reason }

func (m *mainRun) Step(step *actor.Step) (result actor.StepResult, err error) {
	x, keyed := m.execution, len(step.Parts) > 0
	m.steps.mu.Lock()
	x.leavePool()
	m.steps.mu.Unlock()

	s := &stepRun{Step: step, main: m, report: event.Step{Kind: step.Kind, Variant: step.Variant, Args: step.Args, Keyed: keyed}}
	// A project's command is observed because nothing is known of it, which a step's key amends.
	s.observed = m.observer != nil && (!keyed || x.job.Kind != action.Custom)
	if keyed && !s.observed && x.Store != nil {
		result, err = s.restoreOrRun()
	} else {
		result, err = s.run()
	}
	if errors.Is(err, errStopped) {
		return result, err
	}
	if err != nil {
		s.report.Outcome = event.Failed
	}
	m.steps.mu.Lock()
	defer m.steps.mu.Unlock()
	o := &x.outcome
	o.Steps, o.PeakMemory, o.End = append(o.Steps, s.report), max(o.PeakMemory, s.report.PeakMemory), time.Now()
	x.notePeak(x.job, o.PeakMemory)
	return result, err
}

// run runs the process, elsewhere if it can, and again alone if it runs out of memory.
func (s *stepRun) run() (actor.StepResult, error) {
	x := s.main.execution
	if printed, done := s.runElsewhere(); done {
		return actor.StepResult{Printed: printed}, nil
	}
	t := s.ticket()
	for {
		printed, exit, err := s.runOnce(t)
		result := actor.StepResult{Printed: printed, Failed: exit.Code != 0}
		if err != nil || !result.Failed || s.MayFail {
			return result, err
		}
		failure := s.failure(exit, printed)
		failure.alone = t.alone
		if !failure.outOfMemory || t.alone {
			return result, failure
		}
		x.Events(event.Diagnostic{Diagnostic: diag.Warningf(nil, "%s: %s was killed, probably for lack of memory; retrying it alone", x.job.Description, s.Kind).
			WithHint("a lower --memory or -j leaves each job more room")})
		t.alone = true
	}
}

func (s *stepRun) runOnce(t ticket) (string, proc.Exit, error) {
	m, x := s.main, s.main.execution
	if s.observed || x.job.Pool != "" { // a project's pool counts on one process for a job
		m.steps.turn.Lock()
		defer m.steps.turn.Unlock()
	}
	release, err := x.Pool.acquire(x.ctx, t)
	defer release()
	if err != nil || x.stopped() && !t.alone {
		return "", proc.Exit{}, errStopped
	}
	printed := &transcript{spill: func(text string) {
		m.steps.mu.Lock()
		defer m.steps.mu.Unlock()
		x.printed.add(text)
		s.Parts = nil // it can no longer be replayed
	}}
	spec := proc.Spec{Args: s.Args, Dir: s.Dir, Env: slices.Concat(x.Env, m.description.Env, s.Env, []string{"PWD=" + s.Dir}), Stdout: printed, Stderr: printed}
	run := proc.Run
	if s.observed {
		run = m.observer.Run
	}
	start := time.Now()
	exit, err := run(x.ctx, spec)
	if x.job.Kind == action.Custom {
		x.view.EndEpoch()
	}
	if err != nil && x.ctx.Err() == nil {
		err = x.startError(spec, err)
	}
	s.report.Duration, s.report.PeakMemory = time.Since(start), exit.PeakMemory
	x.Events(event.Span{Category: "step", Name: strings.TrimSpace(s.Kind+" "+s.Variant) + ": " + x.job.Description, Start: start, End: time.Now()})
	if err == nil && exit.Code == 0 {
		raise(s.familyPeak(), exit.PeakMemory)
	}
	return printed.since(0), exit, err
}

// failure blames the action's own program for an exit status, as if that had run, and the step for a signal.
func (s *stepRun) failure(exit proc.Exit, printed string) *commandError {
	failure := &commandError{
		program: s.Kind, exit: exit, retried: true,
		outOfMemory: seemsKilled(exit) || s.main.description.call.OutOfMemory(printed),
		diskFull:    strings.Contains(printed, diskFullText),
	}
	for _, command := range s.main.execution.job.Commands {
		if command.Step == action.Main && len(command.Args) > 0 && exit.Signal == "" {
			failure.program = filepath.Base(command.Args[0])
		}
	}
	return failure
}

// StepCounts says what became of the steps of one kind that have keys.
type StepCounts struct{ Ran, Cached, Remote int }

func (c *Counts) countSteps(steps []event.Step) {
	for _, step := range steps {
		if !step.Keyed || step.Outcome == event.Failed {
			continue
		}
		if c.Steps == nil {
			c.Steps = map[string]StepCounts{}
		}
		counts := c.Steps[step.Kind]
		switch step.Outcome {
		case event.Cached:
			counts.Cached++
		case event.Remote:
			counts.Remote++
		default:
			counts.Ran++
		}
		c.Steps[step.Kind] = counts
	}
}
