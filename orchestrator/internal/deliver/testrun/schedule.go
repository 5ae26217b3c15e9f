package testrun

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"

	"ortbuild/internal/base/diag"
)

// scheduler starts each test as soon as the order, the locks and the job count allow.
type scheduler struct {
	Options
	runner  *runner
	out     *printer
	waiting []*test // by priority

	running, busy int // tests, and the job slots that they take
	exclusive     bool
	locked        map[string]bool
	resources     resources // nil without a resource spec file
}

type ending struct {
	test   *test
	result *result
}

func newScheduler(options Options, tests []*test, past *history, out *printer) *scheduler {
	options.Jobs = max(options.Jobs, 1)
	s := &scheduler{Options: options, runner: newRunner(options, out), out: out, locked: map[string]bool{}}
	byPriority := slices.Clone(tests)
	if options.Shuffle {
		rand.Shuffle(len(byPriority), func(i, j int) { byPriority[i], byPriority[j] = byPriority[j], byPriority[i] })
	} else {
		priorities := make(map[*test]float64, len(tests))
		for _, t := range tests {
			priorities[t] = t.numeric("COST")
			if options.Jobs > 1 {
				priorities[t] = past.priority(t)
			}
		}
		slices.SortStableFunc(byPriority, func(a, b *test) int { return cmp.Compare(priorities[b], priorities[a]) })
	}
	// What a test waits for is as urgent as the test.
	queued := map[*test]bool{}
	var enqueue func(t *test)
	enqueue = func(t *test) {
		if !queued[t] {
			queued[t] = true
			for _, other := range t.after {
				enqueue(other)
			}
			s.waiting = append(s.waiting, t)
		}
	}
	for _, t := range byPriority {
		enqueue(t)
	}
	return s
}

func (s *scheduler) run(ctx context.Context) error {
	endings := make(chan ending)
	for stopped := false; ; {
		for i := 0; i < len(s.waiting) && s.busy < s.Jobs && !s.exclusive && !stopped && ctx.Err() == nil; {
			t := s.waiting[i]
			if s.canStart(t) {
				t.grant = s.resources.reserve(t, s.running == 0)
			}
			if t.grant == nil {
				i++
				continue
			}
			s.waiting = slices.Delete(s.waiting, i, i+1)
			s.occupy(t, 1)
			go func() { endings <- ending{t, s.attempt(ctx, t)} }()
		}
		if s.running == 0 {
			return ctx.Err()
		}
		ended := <-endings
		s.occupy(ended.test, -1)
		giveBack(ended.test.grant.demands)
		s.adoptResources(ended.test, ended.result)
		ended.test.result = ended.result
		if ctx.Err() == nil {
			s.out.finished(ended.test, ended.result, true)
			stopped = stopped || s.StopOnFailure && ended.result.failed()
		}
	}
}

// adoptResources reads the resource spec file that a test has generated. One that cannot be used fails the test.
func (s *scheduler) adoptResources(t *test, outcome *result) {
	file := t.properties["GENERATED_RESOURCE_SPEC_FILE"]
	if file == "" || outcome.status != passed {
		return
	}
	err := errors.New("GENERATED_RESOURCE_SPEC_FILE: there is a resource spec file already")
	if s.resources == nil {
		s.resources, err = loadResources(file)
	}
	if err != nil {
		outcome.status, outcome.reason = failed, err.Error()
	}
}

func (s *scheduler) slots(t *test) int { return min(max(int(t.numeric("PROCESSORS")), 1), s.Jobs) }

func (s *scheduler) canStart(t *test) bool {
	return s.busy+s.slots(t) <= s.Jobs && (s.running == 0 || !t.is("RUN_SERIAL")) &&
		!slices.ContainsFunc(t.after, func(other *test) bool { return other.result == nil }) &&
		!slices.ContainsFunc(t.list("RESOURCE_LOCK"), func(name string) bool { return s.locked[name] })
}

// occupy takes what a test needs while it runs, or with sign -1 gives it back.
func (s *scheduler) occupy(t *test, sign int) {
	s.running += sign
	s.busy += sign * s.slots(t)
	s.exclusive = sign > 0 && t.is("RUN_SERIAL")
	for _, name := range t.list("RESOURCE_LOCK") {
		s.locked[name] = sign > 0
	}
}

// attempt runs a test as often as Repeat asks, and returns the last result.
func (s *scheduler) attempt(ctx context.Context, t *test) (outcome *result) {
	defer diag.RecoverTo(func(problem *diag.Diagnostic) { outcome = notRun("Internal error", problem.Error()) })
	if s.Acquire != nil {
		release, err := s.Acquire(ctx, 0)
		if err != nil {
			return notRun("Failed to start", err.Error())
		}
		defer release()
	}
	var broken []string
	for _, setup := range t.setups {
		if setup.result.failed() {
			broken = append(broken, setup.name)
		}
	}
	for runs := 1; ; runs++ {
		s.out.started(t)
		switch {
		case t.is("DISABLED"):
			return &result{status: disabled, output: "Disabled"}
		case t.grant.refusal != nil:
			return t.grant.refusal
		case len(broken) > 0:
			return notRun("Fixture dependency failed", "Failed test dependencies: "+strings.Join(broken, " "))
		}
		outcome = s.runner.run(ctx, t)
		if outcome.failed() {
			s.runner.passes.forget(t)
		}
		again := s.Repeat == "until-fail" && outcome.status == passed || s.Repeat == "until-pass" && outcome.failed() ||
			s.Repeat == "after-timeout" && outcome.status == timedOut
		if !again || runs >= s.Runs || ctx.Err() != nil {
			return outcome
		}
		s.out.finished(t, outcome, false)
	}
}
