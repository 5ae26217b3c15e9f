// Package remote is a client of the Bazel Remote Execution API: a cache that
// machines share, and workers that compile for them.
//
// A server can save time but never decides what a build makes, and never fails
// one. Every blob is checked against its digest, only declared outputs are
// written, and whatever goes wrong is a miss or a compile that runs here. A
// server that stops answering is given up for the rest of the run, with one warning.
package remote

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"ortbuild/internal/api/event"
	"ortbuild/internal/api/report"
	"ortbuild/internal/api/request"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/store"
)

const (
	defaultTimeout = 5 * time.Second
	defaultJobs    = 200
)

// Client serves one run. It is safe for concurrent use.
type Client struct {
	settings request.Remote
	store    *store.Store
	events   event.Sink
	id       string // of this run, by which servers group its calls

	cache   *server
	workers *server // nil without remote execution; may be the cache
	uploads uploads

	differing sync.Map // the files that a worker had otherwise
	warned    sync.Map // topics
	held      sync.Map // a topic to the function that shows its warning

	hits, sent, received atomic.Int64
}

// New returns a client that keeps what it fetches in local. It connects when first used.
func New(settings request.Remote, local *store.Store, events event.Sink) *Client {
	settings.Timeout, settings.Jobs = cmp.Or(settings.Timeout, defaultTimeout), cmp.Or(settings.Jobs, defaultJobs)
	c := &Client{settings: settings, store: local, events: events, id: newUUID()}
	c.cache = newServer(c, cmp.Or(settings.Cache, settings.Exec))
	if settings.Exec == c.cache.url {
		c.workers = c.cache
	} else if settings.Exec != "" {
		c.workers = newServer(c, settings.Exec)
	}
	return c
}

// Jobs returns how many compiles may be with the workers at once; 0 if there are none.
func (c *Client) Jobs() int {
	if c.workers == nil {
		return 0
	}
	return c.settings.Jobs
}

// TakeTraffic returns what has moved since the last call.
func (c *Client) TakeTraffic() *report.Remote {
	return &report.Remote{Hits: int(c.hits.Swap(0)), BytesSent: c.sent.Swap(0), BytesReceived: c.received.Swap(0)}
}

// Close gives the uploads that nobody has waited for a moment to end, and disconnects.
func (c *Client) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), c.settings.Timeout)
	defer cancel()
	c.Flush(ctx)
	c.cache.close()
	if c.workers != nil {
		c.workers.close()
	}
}

// warn shows the first warning on a topic.
func (c *Client) warn(topic, hint, format string, args ...any) {
	if _, repeated := c.warned.LoadOrStore(topic, nil); !repeated {
		warning := diag.Warningf(nil, "%s", c.redact(fmt.Sprintf(format, args...)))
		c.events(event.Diagnostic{Diagnostic: warning.WithHint("%s", hint)})
	}
}

// warnUnlessDying is warn for the failure of a single call. A server that is shutting down fails its
// last calls in any manner, and its end has a warning of its own. So this one waits for a timeout,
// or for Flush, and is dropped if the server has been given up by then.
func (s *server) warnUnlessDying(topic, hint, format string, args ...any) {
	show := func() {
		if s.life.Err() == nil {
			s.warn(topic, hint, format, args...)
		}
	}
	if _, repeated := s.held.LoadOrStore(topic, show); !repeated {
		time.AfterFunc(s.settings.Timeout, show)
	}
}

func (c *Client) showHeldWarnings() {
	for _, show := range c.held.Range {
		show.(func())()
	}
}

// note says something under -v.
func (c *Client) note(format string, args ...any) {
	c.events(event.Message{Level: event.Verbose, Text: c.redact(fmt.Sprintf(format, args...))})
}

// redact hides the headers' values, which servers like to quote in their refusals.
func (c *Client) redact(text string) string {
	const shortest = 4 // a value such as "1" is no secret, and hiding it would garble the message
	for _, value := range c.settings.Headers {
		// The last word of "Bearer TOKEN" may be quoted alone.
		for _, secret := range []string{value, value[strings.LastIndexByte(value, ' ')+1:]} {
			if len(secret) >= shortest {
				text = strings.ReplaceAll(text, secret, "***")
			}
		}
	}
	return text
}

// newUUID returns a random one, of version 4.
func newUUID() string {
	var id [16]byte
	rand.Read(id[:])
	id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
}
