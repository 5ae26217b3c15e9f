package engine

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"ortbuild/internal/api/action"
	"ortbuild/internal/api/event"
	"ortbuild/internal/base/diag"
)

// ErrFailed is the cause of Build's error when an action failed.
var ErrFailed = errors.New("the build failed")

// consolePool is the job pool whose one job has the terminal.
const consolePool = "console"

// scheduler moves jobs through two stages. A few workers check ready jobs
// against their records and the store; what they cannot settle waits for the Pool.
type scheduler struct {
	stopping atomic.Bool
	unended  sync.WaitGroup                  // jobs that are ready or further on
	panicked atomic.Pointer[diag.Diagnostic] // outside a stage, so that it is no job's failure

	mu         sync.Mutex
	ready      queue[*job]
	workers    int
	maxWorkers int
	lanes      map[string]*lane
	counts     Counts
	firstError string

	peaks sync.Map // a family to the *atomic.Int64 of its largest measured peak
}

// lane is one of the project's job pools.
type lane struct {
	free    int
	waiting queue[*ticket]
}

// family is jobs that probably need as much memory as each other.
type family struct {
	target string
	kind   action.Kind
	tool   *action.Tool
}

func (b *build) execute(p *plan) error {
	if b.Pool == nil {
		b.Pool = NewPool(0, 0)
		defer b.Pool.Close()
	}
	if b.maxWorkers = runtime.GOMAXPROCS(0); b.RemoteCache != nil {
		b.maxWorkers = 64 // they wait for the network
	}
	b.lanes = map[string]*lane{consolePool: {free: 1}}
	for name, depth := range b.Graph.Pools {
		if depth > 0 {
			b.lanes[name] = &lane{free: depth}
		}
	}
	for _, j := range p.jobs {
		if j.Kind != action.Phony {
			if b.counts.Total++; !j.dirty {
				b.counts.UpToDate++
			}
		}
	}
	if planned := b.counts.Total - b.counts.UpToDate; planned > 0 {
		b.Events(event.ActionsPlanned{Count: planned})
	}
	b.mu.Lock()
	for _, j := range p.jobs {
		if j.dirty && j.waiting == 0 {
			b.enqueue(j)
		}
	}
	b.mu.Unlock()
	b.unended.Wait()

	switch failures := b.counts.Failed; {
	case b.panicked.Load() != nil:
		return b.panicked.Load()
	case b.ctx.Err() != nil:
		return b.ctx.Err()
	case failures == 1:
		return fmt.Errorf("%w: %s", ErrFailed, b.firstError)
	case failures > 1:
		return fmt.Errorf("%w in %d actions, first: %s", ErrFailed, failures, b.firstError)
	}
	return nil
}

func (b *build) stopped() bool { return b.stopping.Load() || b.ctx.Err() != nil }

// enqueue is called with the lock held.
func (b *build) enqueue(j *job) {
	b.unended.Add(1)
	b.ready.push(j, j.tail+j.expectedDuration(0))
	if b.workers < b.maxWorkers {
		b.workers++
		go b.work()
	}
}

func (b *build) work() {
	for {
		b.mu.Lock()
		if b.ready.Len() == 0 {
			b.workers--
			b.mu.Unlock()
			return
		}
		j := b.ready.pop()
		b.mu.Unlock()
		b.attempt(j, b.check)
	}
}

// outcome is how a stage left a job.
type outcome struct {
	event.ActionFinished
	uncacheable string
	keptLocal   string
	handedOn    bool // to the next stage
	abandoned   bool // because the build is stopping
}

func failure(err error) outcome {
	return outcome{ActionFinished: event.ActionFinished{Outcome: event.Failed, Err: err}}
}

// attempt takes a job through a stage, and ends it unless the stage handed it on.
func (b *build) attempt(j *job, stage func(*job) outcome) {
	o := outcome{abandoned: true}
	func() {
		defer diag.RecoverTo(func(problem *diag.Diagnostic) { o = failure(problem) })
		if !b.stopped() {
			o = stage(j)
		}
	}()
	if !o.handedOn {
		b.end(j, o)
	}
}

func (b *build) end(j *job, o outcome) {
	defer b.unended.Done()
	defer diag.RecoverTo(func(problem *diag.Diagnostic) {
		b.panicked.CompareAndSwap(nil, problem)
		b.stopping.Store(true)
	})
	if o.abandoned || o.Outcome == event.Failed && b.ctx.Err() != nil {
		return
	}
	if o.Outcome == event.Failed && !b.KeepGoing {
		b.stopping.Store(true)
	}
	if j.Kind != action.Phony {
		o.Action = j.Action
		b.Events(o.ActionFinished)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if j.Kind != action.Phony {
		b.count(j, o)
	}
	for _, next := range j.dependents {
		if o.Outcome != event.Failed {
			if next.waiting--; next.waiting == 0 {
				b.enqueue(next)
			}
		}
	}
}

func (b *build) count(j *job, o outcome) {
	switch o.Outcome {
	case event.Ran:
		b.counts.Ran++
	case event.Remote:
		b.counts.Remote++
	case event.Cached:
		b.counts.Cached++
	case event.UpToDate:
		b.counts.UpToDate++
	case event.Failed:
		if b.counts.Failed++; b.counts.Failed == 1 {
			b.firstError = j.Description
			if step, ok := errors.AsType[*commandError](o.Err); ok && step.step != action.Main {
				b.firstError = fmt.Sprintf("the %s step of %s", step.step, j.Target)
			}
		}
	}
	countReason(&b.counts.Uncacheable, o.uncacheable)
	countReason(&b.counts.KeptLocal, o.keptLocal)
}

func countReason(counts *map[string]int, reason string) {
	if reason != "" {
		if *counts == nil {
			*counts = map[string]int{}
		}
		(*counts)[reason]++
	}
}

// submit hands a job to the Pool, once its lane has room.
func (b *build) submit(j *job, duration time.Duration, measuredMemory, guessedMemory int64) {
	t := &ticket{priority: j.tail + duration}
	peak := b.familyPeak(j)
	t.memory = func() int64 {
		switch seen := peak.Load(); {
		case b.stopped():
			return 0
		case measuredMemory > 0:
			return measuredMemory + measuredMemory/10
		case seen > 0:
			return max(seen+seen/4, guessedMemory/4)
		}
		return guessedMemory
	}
	l := b.lanes[j.Pool]
	elsewhere := b.Executor != nil && j.Kind == action.Compile && l == nil
	t.start = func(release func()) {
		x := &execution{build: b, ticket: *t, release: release}
		if elsewhere {
			x.release, x.leaveRemote = nil, release
			defer release()
		}
		b.unended.Add(1) // so that Build returns only after the slot is back
		defer b.unended.Done()
		b.attempt(j, x.run)
		x.leavePool()
		b.leaveLane(l)
	}
	if elsewhere {
		b.RemotePool.submit(t)
		return
	}
	if l != nil {
		b.mu.Lock()
		defer b.mu.Unlock()
		if l.free == 0 {
			l.waiting.push(t, t.priority)
			return
		}
		l.free--
	}
	b.Pool.submit(t)
}

func (b *build) leaveLane(l *lane) {
	if l == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if l.waiting.Len() > 0 {
		b.Pool.submit(l.waiting.pop())
	} else {
		l.free++
	}
}

func (b *build) familyPeak(j *job) *atomic.Int64 {
	peak, _ := b.peaks.LoadOrStore(family{j.Target, j.Kind, j.Tool}, new(atomic.Int64))
	return peak.(*atomic.Int64)
}

func (b *build) notePeak(j *job, memory int64) {
	peak := b.familyPeak(j)
	for seen := peak.Load(); memory > seen && !peak.CompareAndSwap(seen, memory); {
		seen = peak.Load()
	}
}
