package probe

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"ortbuild/internal/api/action"
	"ortbuild/internal/api/event"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/observe"
	"ortbuild/orchestrator/internal/configure/host"
	"ortbuild/toolchain/inputs"
)

// When a test build has to be made, a scout goes on from there: a fork of the interpreter that can only
// read. It takes each test build that it meets for a success, and has it made on an idle processor.
// That is a guess. It stays out of the store and of the configuration's record until the real run asks the very
// same question, in the same environment, without having changed a file meanwhile. So it is what the run would find.

// errLeftToTheRun ends what a scout or a guess may not do.
var errLeftToTheRun = errors.New("this is not done ahead")

// lookahead holds the guesses for one state of the files and the environment.
type lookahead struct {
	revision int
	env      []string
	// quiet works on the disk and in that environment, and tells nobody of it.
	quiet *Prober
	// scout is the latest one. Only the real run uses the field.
	scout *scout

	working *sync.WaitGroup
	mu      sync.Mutex
	guesses map[question]*guess
}

// guess is a test build that nobody has asked for yet.
type guess struct {
	cancel context.CancelFunc
	done   chan struct{}
	// These are set when it is done.
	found *answer  // nil if it got none
	needs []string // what a real run would have put on disk for it
}

func (g *guess) isDone() bool {
	select {
	case <-g.done:
		return true
	default:
		return false
	}
}

// find returns the answer to a question that no store has: a guess's, or that of a build.
func (t *attempt) find(q question) (*answer, error) {
	pool := t.shared.Pool
	if pool == nil || pool.Jobs() < 2 || t.Asker == nil {
		return t.buildAside()
	}
	found, err := t.takeGuess(q)
	if found != nil || err != nil {
		return found, err
	}
	l := t.lookahead()
	l.halt()
	defer pool.Occupy()()
	l.sendScout(t, q)
	return t.buildAside()
}

// takeGuess waits for the guess at a question. It returns nil unless there is one that holds.
func (t *attempt) takeGuess(q question) (*answer, error) {
	l := t.lookahead()
	g := l.guessAt(q)
	if g == nil {
		return nil, nil
	}
	if !l.scout.isFollowedTo(q) {
		l.sendScout(t, q)
	}
	start := time.Now()
	<-g.done
	if g.found == nil {
		return nil, nil
	}
	if err := t.host.Expose(g.needs...); err != nil || t.host.Revision() != l.revision || t.recordIfHolds(g.found, t.at) == nil {
		return nil, err
	}
	t.span("take a test build that was made ahead", start)
	return new(*g.found), nil
}

// lookahead returns the one for the files and the environment as they are now.
func (p *Prober) lookahead() *lookahead {
	revision, env := p.host.Revision(), p.host.Environ()
	if l := p.ahead; l == nil || l.revision != revision || !slices.Equal(l.env, env) {
		l.halt()
		quiet := New(p.ctx, host.New(p.ctx, host.Options{Env: env, WorkDir: p.host.WorkDir(), Shared: p.host.Files.Shared, Dry: true}), p.shared, event.Discard)
		quiet.model = p.currentModel()
		p.ahead = &lookahead{revision: revision, env: env, quiet: quiet, working: &p.working, guesses: map[question]*guess{}}
	}
	return p.ahead
}

// Stop ends the work that is being done ahead, and waits until nothing is left of it.
func (p *Prober) Stop() {
	p.ahead.halt()
	p.working.Wait()
}

// halt tells the scout and the guesses that are not done to end, and forgets those. l may be nil.
func (l *lookahead) halt() {
	if l == nil || l.scout == nil {
		return
	}
	l.scout.cancel()
	l.mu.Lock()
	defer l.mu.Unlock()
	for q, g := range l.guesses {
		if !g.isDone() {
			g.cancel()
			delete(l.guesses, q)
		}
	}
}

func (l *lookahead) guessAt(q question) *guess {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.guesses[q]
}

// sendScout replaces the scout by one that starts at the attempt's question.
func (l *lookahead) sendScout(t *attempt, q question) {
	if l.scout != nil {
		l.scout.cancel()
	}
	ctx, cancel := context.WithCancel(t.ctx)
	l.scout = newScout(ctx, cancel, l, q)
	goOn := t.Asker.Fork(ctx, l.scout)
	l.working.Go(func() {
		defer diag.RecoverTo(ignore)
		goOn()
	})
}

// prober returns a prober like quiet, for one goroutine.
func (l *lookahead) prober(ctx context.Context) *Prober {
	return &Prober{
		ctx: ctx, host: l.quiet.host, shared: l.quiet.shared, view: l.quiet.view, model: l.quiet.model,
		events: event.Discard, realPaths: map[string]string{},
	}
}

// start makes a guess of a scout's attempt as soon as a processor is idle, unless the scout ends first.
func (l *lookahead) start(t attempt, q question) {
	const memory = 200 << 20
	if slices.ContainsFunc(t.actions, func(a *action.Action) bool { return !inputs.IsPlain(a, l.env, t.at) }) {
		return
	}
	release, err := t.shared.Pool.AcquireIdle(t.ctx, memory)
	l.mu.Lock()
	defer l.mu.Unlock()
	if err != nil || t.ctx.Err() != nil || l.guesses[q] != nil {
		release()
		return
	}
	ctx, cancel := context.WithCancel(l.quiet.ctx)
	g := &guess{cancel: func() { cancel(); release() }, done: make(chan struct{})}
	l.guesses[q], t.guess, t.Prober = g, g, l.prober(ctx)
	l.working.Go(func() {
		defer close(g.done)
		defer g.cancel()
		defer diag.RecoverTo(ignore)
		g.found, _ = t.buildAside()
	})
}

// ignore is for a fault in work that is done ahead. If it matters, the real run meets it too.
func ignore(*diag.Diagnostic) {}

// noteNeeds stands in for putting files on disk. It refuses what may be a program of the project's, such as an assembler on PATH.
func (t *attempt) noteNeeds(names ...string) error {
	t.guess.needs = append(t.guess.needs, names...)
	isProgram := func(name string) bool {
		return t.at.Holding(name) != 0 && observe.Stat(name).Kind == observe.Executable
	}
	if slices.ContainsFunc(names, isProgram) {
		return errLeftToTheRun
	}
	return nil
}
