package probe

import (
	"context"
	"sync"

	"ortbuild/internal/cmake/interp"
)

// scout is the world of a fork that looks for the test builds to come.
type scout struct {
	readOnly
	ahead  *lookahead
	prober *Prober
	start  question // which the real run is seeing to

	mu sync.Mutex
	// met numbers the questions without a stored answer that it has come to, and reached is the number of the real run's latest.
	met     map[question]int
	reached int
	moved   chan struct{} // says that reached has changed
}

var _ interp.Host = (*scout)(nil)

func newScout(ctx context.Context, cancel context.CancelFunc, l *lookahead, start question) *scout {
	return &scout{
		readOnly: newReadOnly(l.quiet.host, cancel), ahead: l, prober: l.prober(ctx), start: start,
		met: map[question]int{start: 0}, moved: make(chan struct{}, 1),
	}
}

// Try gives a test build's result if it is known. Any other it starts, and calls a success. It runs no program.
func (s *scout) Try(trial interp.Trial) (*interp.TrialResult, error) {
	if trial.Sources == nil {
		return nil, s.end()
	}
	t, err := s.prober.newAttempt(trial)
	if err != nil {
		return nil, err
	}
	q := t.question(t.words()...)
	found := t.shared.load(q.ticket()).opened(q)
	if q != s.start && t.recordIfHolds(found, t.at) == nil {
		found = s.guess(t, q)
	}
	if found == nil {
		found = &answer{result: result{Built: true}}
	}
	result := t.resultOf(found)
	result.Exited = true
	return result, nil
}

// guess returns the answer of a guess that is done. Otherwise it sees that one is under way, and returns nil.
func (s *scout) guess(t *attempt, q question) *answer {
	s.keepPace(q)
	switch g := s.ahead.guessAt(q); {
	case g == nil:
		s.ahead.start(*t, q)
	case g.isDone():
		return g.found
	}
	return nil
}

// keepPace notes a question, and waits until the real run is near. The further ahead, the likelier a guess is wrong.
func (s *scout) keepPace(q question) {
	lead := min(3*s.prober.shared.Pool.Jobs(), 32)
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, known := s.met[q]; !known {
		s.met[q] = len(s.met)
	}
	for s.met[q] > s.reached+lead && s.prober.ctx.Err() == nil {
		s.mu.Unlock()
		select {
		case <-s.moved:
		case <-s.prober.ctx.Done():
		}
		s.mu.Lock()
	}
}

// isFollowedTo tells the scout that the real run has come to a question, and reports whether it had come there too.
func (s *scout) isFollowedTo(q question) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	number, met := s.met[q]
	s.reached = max(s.reached, number)
	select {
	case s.moved <- struct{}{}:
	default:
	}
	return met
}
