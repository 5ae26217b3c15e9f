package engine

import (
	"context"
	"errors"
	"math"
	"time"

	"ortbuild/internal/actor"
	"ortbuild/internal/api/event"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/proc"
)

// Executor runs actions on other machines.
type Executor interface {
	// Available reports whether it takes any.
	Available(ctx context.Context) bool
	// Execute leaves the action's outputs in place, as its command would make
	// them here, and returns what that printed. After an error, whose text is a
	// short reason, the engine runs the command itself.
	Execute(ctx context.Context, shipment *actor.Shipment) (output string, err error)
}

// NewRemotePool returns the slots of actions that are with an Executor, which need no memory here.
func NewRemotePool(jobs int) *Pool {
	return &Pool{jobs: jobs, budget: func() int64 { return math.MaxInt64 }, inFlight: map[digest.Digest]chan struct{}{}}
}

// launchElsewhere gives the commands to the Executor, and reports whether that made their outputs.
func (m *mainRun) launchElsewhere() bool {
	x := m.execution
	if x.leaveRemote == nil {
		return false
	}
	defer func() {
		if m.steps.ownRemote == nil {
			x.leaveRemote()
		}
	}()
	if x.VerifyHits || x.AuditInputs || x.stopped() || !x.Executor.Available(x.ctx) {
		return false
	}
	x.removeOutputs(x.job, true)
	m.noteStart()
	var output string
	shipment, err := m.description.call.Ship(m)
	if errors.Is(err, actor.ErrShipsSteps) {
		m.steps.shipSteps()
		return false
	}
	if err == nil {
		x.Events(event.ActionStarted{Action: x.job.Action})
		x.outcome.Start = time.Now()
		output, err = x.Executor.Execute(x.ctx, shipment)
	}
	if err != nil {
		x.outcome.keptLocal = err.Error()
		return false
	}
	x.outcome.Outcome = event.Remote
	x.printed.add(output)
	return true
}

// Ask takes a local slot for as long as the command runs.
func (m *mainRun) Ask(args []string) (ok bool, err error) {
	const memory = 200 << 20
	x := m.execution
	release, err := x.Pool.acquire(x.ctx, ticket{priority: x.ticket.priority, memory: func() int64 { return memory }})
	defer release()
	if err != nil || x.stopped() {
		return false, errStopped
	}
	if x.Executor != nil && !x.Executor.Available(x.ctx) {
		return false, errors.New("the server failed")
	}
	exit, err := proc.Run(x.ctx, proc.Spec{Args: args, Dir: x.job.Dir, Env: append(x.Env, "PWD="+x.job.Dir)})
	return err == nil && exit.Code == 0, nil
}
