package engine

import (
	"context"
	"time"

	"ortbuild/internal/api/event"
)

// shipSteps lets the steps of an action that holds a slot of the RemotePool go to the Executor.
func (g *stepGroup) shipSteps() {
	g.ownRemote = make(chan struct{}, 1)
	g.ownRemote <- struct{}{}
}

// runElsewhere gives the step to the Executor if it may, and reports whether that made its outputs.
func (s *stepRun) runElsewhere() (printed string, done bool) {
	x, group := s.main.execution, &s.main.steps
	if group.ownRemote == nil || s.Ship == nil || s.observed {
		return "", false
	}
	defer s.remoteSlot()()
	if x.stopped() || !x.Executor.Available(x.ctx) {
		return "", false
	}
	start := time.Now()
	shipment, err := s.Ship()
	if err == nil {
		printed, err = x.Executor.Execute(x.ctx, shipment)
	}
	group.mu.Lock()
	defer group.mu.Unlock()
	if err != nil {
		x.outcome.keptLocal = err.Error()
		return "", false
	}
	x.outcome.Outcome, s.report.Outcome, s.report.Duration = event.Remote, event.Remote, time.Since(start)
	return printed, true
}

// remoteSlot waits for the action's own slot or for another, whichever is free first.
// The action keeps its own to the end, so that no more actions are open than there are slots.
func (s *stepRun) remoteSlot() (release func()) {
	x, own := s.main.execution, s.main.steps.ownRemote
	ctx, cancel := context.WithCancel(x.ctx)
	defer cancel()
	another := make(chan func(), 1)
	go func() {
		release, _ := x.RemotePool.acquire(ctx, ticket{priority: begun + x.ticket.priority, memory: func() int64 { return 0 }}) // the caller sees that the build has ended
		another <- release
	}()
	select {
	case release := <-another:
		return release
	case <-own:
		cancel()
		(<-another)()
		return func() { own <- struct{}{} }
	}
}
