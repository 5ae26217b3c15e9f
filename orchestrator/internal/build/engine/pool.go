package engine

import (
	"container/heap"
	"context"
	"math"
	"os"
	"runtime"
	"sync"
	"time"

	"ortbuild/internal/base/digest"
)

// Pool is the job slots and the memory that the builds of one process share.
// It takes part in make's jobserver protocol: as a client if this process was
// started under one, else as a server to the commands that it runs.
type Pool struct {
	jobs   int
	budget func() int64

	mu        sync.Mutex
	queue     queue[*ticket]
	running   int
	reserved  int64
	exclusive bool
	tokens    *jobserver // nil while the pool shares its slots with no other process
	held      int        // tokens taken; the first job needs none
	awaiting  bool       // a token is being waited for
	closed    bool
	inFlight  map[digest.Digest]chan struct{}
}

// ticket is a request for a slot.
type ticket struct {
	priority time.Duration
	memory   func() int64 // asked at the last moment, as estimates improve
	alone    bool
	start    func(release func()) // called in a goroutine of its own
}

// NewPool returns a pool of so many jobs and bytes of memory. Zero means what
// the machine, its control group and an outer jobserver allow.
func NewPool(jobs int, memory int64) *Pool {
	p := &Pool{jobs: jobs, budget: sync.OnceValue(availableMemory), inFlight: map[digest.Digest]chan struct{}{}}
	if memory > 0 {
		p.budget = func() int64 { return memory }
	}
	flags := os.Getenv("MAKEFLAGS")
	p.tokens = joinJobserver(flags)
	if p.tokens != nil && p.jobs <= 0 {
		p.jobs = jobsInFlags(flags)
	}
	if p.jobs <= 0 {
		p.jobs = runtime.GOMAXPROCS(0) // which heeds a control group's CPU limit
	}
	return p
}

// Jobs returns how many jobs may run at once.
func (p *Pool) Jobs() int { return p.jobs }

// Env returns the variables that let child processes share the pool.
func (p *Pool) Env() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.tokens == nil && !p.closed {
		p.held = max(p.running-1, 0)
		p.tokens = startJobserver(p.jobs, p.jobs-1-p.held)
	}
	if p.tokens == nil {
		return nil
	}
	return []string{"MAKEFLAGS=" + p.tokens.flags}
}

// Close ends the pool's part in the jobserver. No job may be running.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	p.dispatch()
}

// Acquire waits for a job slot and the memory, for work outside a build such as a probe or a test.
func (p *Pool) Acquire(ctx context.Context, memory int64) (release func(), err error) {
	return p.acquire(ctx, ticket{priority: math.MaxInt64, memory: func() int64 { return memory }})
}

// AcquireIdle is Acquire for work that nobody waits for yet. All other work comes first.
func (p *Pool) AcquireIdle(ctx context.Context, memory int64) (release func(), err error) {
	return p.acquire(ctx, ticket{priority: math.MinInt64, memory: func() int64 { return memory }})
}

// Occupy counts work that does not wait for a slot, so that no other job takes its processor.
func (p *Pool) Occupy() (release func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.running++
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.running--
		p.dispatch()
	}
}

func (p *Pool) acquire(ctx context.Context, t ticket) (release func(), err error) {
	admitted := make(chan func())
	t.start = func(release func()) {
		select {
		case admitted <- release:
		case <-ctx.Done():
			release()
		}
	}
	p.submit(&t)
	select {
	case release := <-admitted:
		return release, nil
	case <-ctx.Done():
		return func() {}, ctx.Err()
	}
}

func (p *Pool) submit(t *ticket) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.queue.push(t, t.priority)
	p.dispatch()
}

// dispatch admits tickets strictly in order, so that small jobs cannot starve
// a large one. One job is always admitted, whatever it needs.
func (p *Pool) dispatch() {
	for p.queue.Len() > 0 && p.running < p.jobs && !p.exclusive {
		t := p.queue.peek()
		memory := t.memory()
		if p.running > 0 && (t.alone || p.reserved+memory > p.budget()) {
			break
		}
		if p.tokens != nil && p.running > p.held {
			if !p.awaiting {
				p.awaiting = true
				go p.awaitToken()
			}
			break
		}
		p.queue.pop()
		p.running, p.reserved, p.exclusive = p.running+1, p.reserved+memory, t.alone
		go t.start(sync.OnceFunc(func() { p.release(memory) }))
	}
	for ; p.tokens != nil && p.held > max(p.running-1, 0); p.held-- {
		p.tokens.give()
	}
	if p.closed && p.tokens != nil && !p.awaiting {
		p.tokens.close()
		p.tokens = nil
	}
}

func (p *Pool) release(memory int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.running, p.reserved, p.exclusive = p.running-1, p.reserved-memory, false
	p.dispatch()
}

func (p *Pool) awaitToken() {
	taken := p.tokens.take(100 * time.Millisecond)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.awaiting = false
	if taken {
		p.held++
	}
	p.dispatch()
}

// claim reserves an action for the caller, who calls done once its result is
// stored. If another build has it in hand, claim returns a channel to wait on instead.
func (p *Pool) claim(key digest.Digest) (done func(), busy <-chan struct{}) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if other := p.inFlight[key]; other != nil {
		return nil, other
	}
	finished := make(chan struct{})
	p.inFlight[key] = finished
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.inFlight, key)
		close(finished)
	}, nil
}

// queue yields the highest priority first, and equal ones in their order of arrival.
type queue[T any] struct {
	entries  []queued[T]
	arrivals int
}

type queued[T any] struct {
	item     T
	priority time.Duration
	arrival  int
}

func (q *queue[T]) push(item T, priority time.Duration) {
	q.arrivals++
	heap.Push(q, queued[T]{item, priority, q.arrivals})
}

func (q *queue[T]) peek() T { return q.entries[0].item }
func (q *queue[T]) pop() T  { return heap.Pop(q).(queued[T]).item }

func (q *queue[T]) Len() int      { return len(q.entries) }
func (q *queue[T]) Swap(i, j int) { q.entries[i], q.entries[j] = q.entries[j], q.entries[i] }
func (q *queue[T]) Push(x any)    { q.entries = append(q.entries, x.(queued[T])) }

func (q *queue[T]) Less(i, j int) bool {
	a, b := &q.entries[i], &q.entries[j]
	return a.priority > b.priority || a.priority == b.priority && a.arrival < b.arrival
}

func (q *queue[T]) Pop() any {
	last := q.entries[len(q.entries)-1]
	q.entries = q.entries[:len(q.entries)-1]
	return last
}
