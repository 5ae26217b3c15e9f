package engine

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"ortbuild/internal/api/action"
	"ortbuild/internal/api/event"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/parallel"
)

// ErrFailed is the cause of Build's error when an action failed.
var ErrFailed = errors.New("the build failed")

// consolePool is the job pool whose one job has the terminal.
const consolePool = "console"

// scheduler moves jobs through two stages. A few workers check ready jobs
// against their records and the store; what they cannot settle waits for the Pool.
type scheduler struct {
	*build
	planned int // how many actions the targets need
	ownPool bool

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
	ran        []digest.Digest // see Request.Ran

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

func newScheduler(b *build) *scheduler {
	s := &scheduler{build: b, ownPool: b.Pool == nil, maxWorkers: runtime.GOMAXPROCS(0), lanes: map[string]*lane{consolePool: {free: 1}}}
	if s.ownPool {
		b.Pool = NewPool(0, 0)
	}
	if b.RemoteCache != nil {
		s.maxWorkers = 64 // they wait for the network
	}
	for name, depth := range b.Graph.Pools {
		if depth > 0 {
			s.lanes[name] = &lane{free: depth}
		}
	}
	return s
}

func (s *scheduler) close() {
	for _, action := range s.ran {
		s.Ran[action] = true
	}
	if s.ownPool {
		s.Pool.Close()
	}
}

// isDone reports whether a job has nothing to do. One that runs in every build runs only once in it.
func (s *scheduler) isDone(j *job) bool {
	if j.Kind == action.Phony || j.AlwaysRun && s.Ran[j.Digest] || j.wrote && (j.AlwaysRun || j.record.status == unreliable) {
		return true
	}
	return !s.outdatedAsDeclared(j) && (s.current(j) || s.currentAsDeclared(j))
}

// findWork marks the jobs whose records do not hold, and all that come after those. It returns how many actions that is.
func (s *scheduler) findWork(p *plan) (count int) {
	parallel.Batches(len(p.jobs), func(start, end int) bool {
		for _, j := range p.jobs[start:end] {
			j.dirty, j.dependents, j.waiting = !s.isDone(j), nil, 0
		}
		return true
	})
	s.planned = 0
	for _, j := range p.jobs {
		for _, up := range j.upstream {
			if up.dirty {
				j.dirty, up.dependents = true, append(up.dependents, j)
				j.waiting++
			}
		}
		j.verified = !j.dirty
		if j.dirty {
			s.markUnprompted(j)
		}
		if j.Kind != action.Phony {
			s.planned++
			if j.dirty {
				count++
			}
		}
	}
	for _, j := range slices.Backward(p.jobs) {
		for _, next := range j.dependents {
			j.tail = max(j.tail, next.tail+s.expectedDuration(next, 0))
		}
	}
	return count
}

// expectedDuration is what a job took last time, else a guess. What failed last time goes before everything.
func (s *scheduler) expectedDuration(j *job, sourceSize int64) time.Duration {
	switch r := j.record; {
	case j.Kind == action.Phony:
		return 0
	case r != nil && r.status == failed:
		return 1000 * time.Hour
	case r != nil && r.duration > 0:
		return r.duration
	}
	return s.tools.Duration(j.Action, sourceSize)
}

// execute makes one pass over a plan.
func (s *scheduler) execute(p *plan) error {
	work := s.findWork(p)
	for _, j := range p.jobs {
		if j.Kind != action.Phony && !j.planned {
			j.planned, j.counted = true, !j.dirty
			s.counts.Total++
			if !j.dirty {
				s.counts.UpToDate++
			}
		}
	}
	if work > 0 {
		s.Events(event.ActionsPlanned{Count: work, Recorded: p.recordedDurations(), Jobs: s.Pool.Jobs()})
	}
	s.mu.Lock()
	for _, j := range p.jobs {
		if j.dirty && j.waiting == 0 {
			s.enqueue(j)
		}
	}
	s.mu.Unlock()
	s.unended.Wait()

	switch failures := s.counts.Failed; {
	case s.panicked.Load() != nil:
		return s.panicked.Load()
	case s.ctx.Err() != nil:
		return s.ctx.Err()
	case failures == 1:
		return fmt.Errorf("%w: %s", ErrFailed, s.firstError)
	case failures > 1:
		return fmt.Errorf("%w in %d actions, first: %s", ErrFailed, failures, s.firstError)
	}
	return nil
}

func (s *scheduler) stopped() bool { return s.stopping.Load() || s.ctx.Err() != nil }

// enqueue is called with the lock held.
func (s *scheduler) enqueue(j *job) {
	s.unended.Add(1)
	s.ready.push(j, j.tail+s.expectedDuration(j, 0))
	if s.workers < s.maxWorkers {
		s.workers++
		go s.work()
	}
}

func (s *scheduler) work() {
	for {
		s.mu.Lock()
		if s.ready.Len() == 0 {
			s.workers--
			s.mu.Unlock()
			return
		}
		j := s.ready.pop()
		s.mu.Unlock()
		s.attempt(j, s.check)
	}
}

// outcome is how a stage left a job.
type outcome struct {
	event.ActionFinished
	uncacheable string
	keptLocal   string
	unsplit     string
	onlyForPath bool // it ran only because the stored result holds other paths
	handedOn    bool // to the next stage
	abandoned   bool // because the build is stopping
}

func failure(err error) outcome {
	return outcome{ActionFinished: event.ActionFinished{Outcome: event.Failed, Err: err}}
}

// attempt takes a job through a stage, and ends it unless the stage handed it on.
func (s *scheduler) attempt(j *job, stage func(*job) outcome) {
	o := outcome{abandoned: true}
	func() {
		defer diag.RecoverTo(func(problem *diag.Diagnostic) { o = failure(problem) })
		if !s.stopped() && !j.failed {
			o = stage(j)
		}
	}()
	if !o.handedOn {
		s.end(j, o)
	}
}

func (s *scheduler) end(j *job, o outcome) {
	defer s.unended.Done()
	defer diag.RecoverTo(func(problem *diag.Diagnostic) {
		s.panicked.CompareAndSwap(nil, problem)
		s.stopping.Store(true)
	})
	if o.abandoned || o.Outcome == event.Failed && s.ctx.Err() != nil {
		return
	}
	if o.Outcome == event.Failed && !s.KeepGoing {
		s.stopping.Store(true)
	}
	if j.Kind != action.Phony {
		o.Action = j.Action
		s.Events(o.ActionFinished)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if j.Kind != action.Phony {
		s.count(j, o)
	}
	j.verified, j.failed = o.Outcome != event.Failed, o.Outcome == event.Failed
	if j.AlwaysRun && j.verified && s.Ran != nil {
		s.ran = append(s.ran, j.Digest)
	}
	j.times.Store(nil)
	for _, next := range j.dependents {
		if o.Outcome != event.Failed {
			next.waiting--
			if next.waiting == 0 {
				s.enqueue(next)
			}
		}
	}
}

func (s *scheduler) count(j *job, o outcome) {
	if j.counted { // it counts again if it had more to do
		if o.Outcome == event.UpToDate {
			return
		}
		s.counts.Total++
	}
	j.counted = true
	switch o.Outcome {
	case event.Ran:
		s.counts.Ran++
	case event.Remote:
		s.counts.Remote++
	case event.Cached:
		s.counts.Cached++
	case event.UpToDate:
		s.counts.UpToDate++
	case event.Failed:
		s.counts.Failed++
		if s.counts.Failed == 1 {
			s.firstError = j.Description
			if step, ok := errors.AsType[*commandError](o.Err); ok && step.step != action.Main {
				s.firstError = fmt.Sprintf("the %s step of %s", step.step, j.Target)
			}
		}
	}
	countReason(&s.counts.Uncacheable, o.uncacheable)
	countReason(&s.counts.KeptLocal, o.keptLocal)
	countReason(&s.counts.Unsplit, o.unsplit)
	s.counts.countSteps(o.Steps)
	if o.onlyForPath {
		s.counts.ForPath, s.counts.ForPathTime = s.counts.ForPath+1, s.counts.ForPathTime+o.End.Sub(o.Start)
	}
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
func (s *scheduler) submit(j *job, duration time.Duration, measuredMemory, guessedMemory int64) {
	t := &ticket{priority: j.tail + duration, memory: s.expectedMemory(s.familyPeak(j), measuredMemory, guessedMemory)}
	l := s.lanes[j.Pool]
	elsewhere := s.Executor != nil && j.Source != "" && l == nil
	t.start = func(release func()) {
		x := &execution{scheduler: s, ticket: *t, release: release}
		if elsewhere {
			x.release, x.leaveRemote = nil, release
			defer release()
		}
		s.unended.Add(1) // so that Build returns only after the slot is back
		defer s.unended.Done()
		s.attempt(j, x.run)
		x.leavePool()
		s.leaveLane(l)
	}
	if elsewhere {
		s.RemotePool.submit(t)
		return
	}
	if l != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		if l.free == 0 {
			l.waiting.push(t, t.priority)
			return
		}
		l.free--
	}
	s.Pool.submit(t)
}

// expectedMemory goes by what a job took last time, else by the peak of its family, else by a guess.
func (s *scheduler) expectedMemory(peak *atomic.Int64, measured, guessed int64) func() int64 {
	return func() int64 {
		switch seen := peak.Load(); {
		case s.stopped():
			return 0
		case measured > 0:
			return measured + measured/10
		case seen > 0:
			return max(seen+seen/4, guessed/4)
		}
		return guessed
	}
}

func (s *scheduler) leaveLane(l *lane) {
	if l == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if l.waiting.Len() > 0 {
		s.Pool.submit(l.waiting.pop())
	} else {
		l.free++
	}
}

func (s *scheduler) familyPeak(j *job) *atomic.Int64 {
	return s.peakOf(family{j.Target, j.Kind, j.Tool})
}

func (s *scheduler) peakOf(f family) *atomic.Int64 {
	peak, _ := s.peaks.LoadOrStore(f, new(atomic.Int64))
	return peak.(*atomic.Int64)
}

func (s *scheduler) notePeak(j *job, memory int64) { raise(s.familyPeak(j), memory) }

func raise(peak *atomic.Int64, to int64) {
	for seen := peak.Load(); to > seen && !peak.CompareAndSwap(seen, to); {
		seen = peak.Load()
	}
}
