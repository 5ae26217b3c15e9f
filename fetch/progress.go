package fetch

import (
	"context"
	"fmt"
	"time"

	"ortbuild/internal/api/event"
)

// reporter tells the user of one transfer, which holds one of the Fetcher's slots.
type reporter struct {
	fetcher       *Fetcher
	state         event.Download
	start, latest time.Time
}

func (f *Fetcher) begin(ctx context.Context, name string, at place) (*reporter, error) {
	select {
	case f.slots <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	r := &reporter{fetcher: f, state: event.Download{Name: name, URL: at.shown()}, start: time.Now()}
	f.options.Events(r.state)
	return r, nil
}

func (r *reporter) progress(done, total int64) {
	const interval = 50 * time.Millisecond
	r.state.Done, r.state.Total = done, total
	if now := time.Now(); now.Sub(r.latest) >= interval {
		r.latest = now
		r.fetcher.options.Events(r.state)
	}
}

func (r *reporter) retrying(reason string) {
	r.fetcher.say(event.Info, "%s: %s; trying again", r.state.Name, reason)
}

func (r *reporter) end(err error) {
	<-r.fetcher.slots
	r.state.Finished, r.state.Failed = true, err != nil
	r.fetcher.options.Events(r.state)
	r.fetcher.options.Events(event.Span{Category: "fetch", Name: r.state.Name, Start: r.start, End: time.Now()})
}

func (f *Fetcher) say(level event.Level, format string, args ...any) {
	f.options.Events(event.Message{Level: level, Text: fmt.Sprintf(format, args...)})
}
