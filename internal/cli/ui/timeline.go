package ui

import (
	"slices"
	"sync"
	"time"

	"ortbuild/internal/api/action"
	"ortbuild/internal/api/event"
)

// Timeline collects what ran when, for traces and timing pages.
type Timeline struct {
	mu     sync.Mutex
	slices []slice
}

// slice is one stretch of work.
type slice struct {
	name, category string
	start, end     time.Time
	lane           int
	finished       *event.ActionFinished // nil for work that is no action
}

// Record is the timeline's event.Sink.
func (t *Timeline) Record(e event.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch e := e.(type) {
	case event.Span:
		t.slices = append(t.slices, slice{name: e.Name, category: e.Category, start: e.Start, end: e.End})
	case event.ActionFinished:
		if e.Outcome != event.UpToDate && e.Action.Kind != action.Phony && !e.Start.IsZero() {
			t.slices = append(t.slices, slice{
				name: e.Action.Description, category: string(e.Action.Kind), start: e.Start, end: e.End, finished: &e,
			})
		}
	}
}

// arranged returns the slices by start, each in the first lane that was free.
func (t *Timeline) arranged() []slice {
	t.mu.Lock()
	defer t.mu.Unlock()
	arranged := slices.SortedStableFunc(slices.Values(t.slices), func(a, b slice) int { return a.start.Compare(b.start) })
	var busyUntil []time.Time
	for i := range arranged {
		s := &arranged[i]
		s.lane = slices.IndexFunc(busyUntil, func(until time.Time) bool { return !until.After(s.start) })
		if s.lane < 0 {
			s.lane, busyUntil = len(busyUntil), append(busyUntil, s.end)
		}
		busyUntil[s.lane] = s.end
	}
	return arranged
}

// ChromeTrace returns the timeline in the Trace Event format, to be written as JSON.
func (t *Timeline) ChromeTrace() any {
	type traceEvent struct {
		Name     string         `json:"name"`
		Category string         `json:"cat"`
		Phase    string         `json:"ph"`
		Start    int64          `json:"ts"`
		Duration int64          `json:"dur"`
		Process  int            `json:"pid"`
		Thread   int            `json:"tid"`
		Args     map[string]any `json:"args,omitempty"`
	}
	arranged := t.arranged()
	events := make([]traceEvent, len(arranged))
	for i, s := range arranged {
		events[i] = traceEvent{
			Name: s.name, Category: s.category, Phase: "X", Process: 1, Thread: s.lane,
			Start: s.start.Sub(arranged[0].start).Microseconds(), Duration: s.end.Sub(s.start).Microseconds(),
		}
		if f := s.finished; f != nil {
			events[i].Args = map[string]any{"target": f.Action.Target, "outcome": outcomeName(f.Outcome), "peak_memory": f.PeakMemory}
		}
	}
	return map[string]any{"traceEvents": events, "displayTimeUnit": "ms"}
}

func outcomeName(outcome event.Outcome) string {
	return [...]string{
		event.Ran: "ran", event.Remote: "remote", event.Cached: "cached", event.UpToDate: "up_to_date", event.Failed: "failed",
	}[outcome]
}
