package testrun

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"ortbuild/internal/base/proc"
	"ortbuild/internal/cmake/regex"
	"ortbuild/internal/cmake/value"
	"ortbuild/internal/observe"
)

// errTimeout ends a test that used up its time.
var errTimeout = errors.New("timeout")

// timeLimit is how long a test may run, and how it is ended after that.
type timeLimit struct {
	timeout time.Duration // 0 is none
	// The first line of output that matches restart leaves the test afterRestart more.
	restart      []*regex.Regexp
	afterRestart time.Duration
	// signal, unless nil, asks the test to end by itself within grace.
	signal os.Signal
	grace  time.Duration
}

// limitOf reads a test's TIMEOUT properties. fallback is for a test that sets no TIMEOUT.
func limitOf(t *test, fallback time.Duration) (timeLimit, error) {
	limit := timeLimit{timeout: fallback, grace: time.Second}
	if t.properties["TIMEOUT"] != "" {
		limit.timeout = duration(t.numeric("TIMEOUT"))
	}
	if name := t.properties["TIMEOUT_SIGNAL_NAME"]; name != "" {
		limit.signal = timeoutSignal(name)
		if limit.signal == nil {
			return limit, fmt.Errorf("TIMEOUT_SIGNAL_NAME %q is not supported; POSIX systems have SIGINT, SIGQUIT, SIGTERM, SIGUSR1 and SIGUSR2", name)
		}
	}
	if text := t.properties["TIMEOUT_SIGNAL_GRACE_PERIOD"]; text != "" {
		limit.grace = duration(t.numeric("TIMEOUT_SIGNAL_GRACE_PERIOD"))
		if limit.grace <= 0 || limit.grace > time.Minute {
			return limit, fmt.Errorf("TIMEOUT_SIGNAL_GRACE_PERIOD %q must be more than 0 and at most 60 seconds", text)
		}
	}
	f := &filter{}
	if words := t.list("TIMEOUT_AFTER_MATCH"); len(words) > 1 {
		seconds, _ := value.LeadingFloat(words[0])
		limit.restart, limit.afterRestart = f.compile(words[1:]...), duration(seconds)
	}
	return limit, f.err
}

// run runs a process within the limit, with its output in printed, and tells relay of each line that it prints.
// Once the time is up the error is errTimeout, however the process then ends. observer may be nil, and must be if there is a signal.
func (l timeLimit) run(ctx context.Context, spec proc.Spec, observer *observe.Observer, printed *capture, relay func(line string)) (exit proc.Exit, err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var started atomic.Pointer[proc.Running]
	var expired atomic.Bool
	const never = 1<<63 - 1
	clock := time.AfterFunc(cmp.Or(l.timeout, never), func() {
		expired.Store(true)
		if running := started.Load(); l.signal != nil && running != nil && running.Signal(l.signal) == nil {
			time.AfterFunc(l.grace, stop)
		} else {
			stop()
		}
	})
	defer clock.Stop()
	restart := l.restart
	printed.line = func(line string) {
		relay(line)
		if anyMatches(restart, line) && clock.Stop() {
			restart = nil
			clock.Reset(l.afterRestart)
		}
	}
	spec.Stdout, spec.Stderr = printed, printed
	var running *proc.Running
	if observer != nil {
		exit, err = observer.Run(ctx, spec)
	} else {
		running, err = proc.Start(ctx, spec)
	}
	if running != nil && err == nil {
		started.Store(running)
		exit, err = running.Wait()
	}
	if expired.Load() {
		err = errTimeout
	}
	return exit, err
}
