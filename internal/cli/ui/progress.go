package ui

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"ortbuild/internal/api/action"
	"ortbuild/internal/api/event"
)

// progress is how far the builds of a run have come.
type progress struct {
	finished, planned, jobs int

	start   time.Time
	running []runningAction // the oldest first
	// recorded holds what the unfinished actions took in an earlier build, where that is known.
	recorded map[string]time.Duration
	// samples counts the durations that are known, recorded or of this build, and sampled sums them.
	samples int
	sampled time.Duration
}

type runningAction struct {
	*action.Action
	since time.Time
}

func (p *progress) plan(e event.ActionsPlanned, now time.Time) {
	if p.recorded == nil {
		p.start, p.recorded = now, map[string]time.Duration{}
	}
	p.planned, p.jobs = p.planned+e.Count, e.Jobs
	for output, took := range e.Recorded {
		p.recorded[output], p.samples, p.sampled = took, p.samples+1, p.sampled+took
	}
}

// stop takes an action off the list. A matrix hands on copies, so it goes by the output.
func (p *progress) stop(a *action.Action) {
	p.running = slices.DeleteFunc(p.running, func(r runningAction) bool { return r.Outputs[0] == a.Outputs[0] })
}

func (p *progress) begin(a *action.Action, now time.Time) {
	p.stop(a) // it may be starting again
	p.running = append(p.running, runningAction{a, now})
}

func (p *progress) end(e event.ActionFinished) {
	p.finished++
	p.stop(e.Action)
	if _, known := p.recorded[e.Action.Outputs[0]]; !known && !e.Start.IsZero() && e.End.After(e.Start) {
		p.samples, p.sampled = p.samples+1, p.sampled+e.End.Sub(e.Start)
	}
	delete(p.recorded, e.Action.Outputs[0])
}

// left estimates the time to the end, or returns 0. An action that has no record counts as an average one.
func (p *progress) left(now time.Time) time.Duration {
	if p.samples == 0 {
		return 0
	}
	average := p.sampled / time.Duration(p.samples)
	work := average * time.Duration(max(p.planned-p.finished-len(p.recorded), 0))
	for _, took := range p.recorded {
		work += took
	}
	var longest time.Duration
	for _, r := range p.running {
		expected, known := p.recorded[r.Outputs[0]]
		if !known {
			expected = average
		}
		spent := min(now.Sub(r.since), expected)
		work, longest = work-spent, max(longest, expected-spent)
	}
	return max(work/time.Duration(max(min(p.jobs, p.planned-p.finished), 1)), longest)
}

// line gives the counts, the time so far, the estimate and what is running.
func (p *progress) line(now time.Time) string {
	text := fmt.Sprintf("[%d/%d] %s", p.finished, p.planned, clock(now.Sub(p.start)))
	if left := p.left(now); left >= time.Second {
		text += ", about " + clock(left) + " left"
	}
	var names []string
	for _, r := range p.running {
		if r.Source != "" && len(p.running) > 1 {
			names = append(names, path.Base(r.Source))
		} else {
			names = append(names, r.Description)
		}
	}
	if len(names) == 0 {
		return text
	}
	return text + ": " + strings.Join(names, ", ")
}

// hasConsoleJob reports whether a command is writing to the terminal as it goes.
func (p *progress) hasConsoleJob() bool {
	return slices.ContainsFunc(p.running, func(r runningAction) bool { return r.Pool == "console" })
}

func clock(d time.Duration) string {
	seconds := int(d.Round(time.Second).Seconds())
	return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
}
