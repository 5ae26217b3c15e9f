package remote

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/parallel"
	"ortbuild/internal/store"
)

const (
	maxPublishers = 4
	// entriesAtOnce share their calls for blobs.
	entriesAtOnce = 64
	callsAtOnce   = 8
)

// uploads is the entries that wait to be published.
type uploads struct {
	stopped  atomic.Bool
	failures atomic.Int32 // in a row

	mu         sync.Mutex
	queue      []*entry
	publishers int
	idle       chan struct{} // closed when the last publisher ends; nil before the first
}

type entry struct {
	key    digest.Digest
	result *store.Result
	amend  func(old *store.Result) *store.Result // if not nil, it gives the result
}

// Uploading reports whether anything will come of Publish and Amend.
func (c *Client) Uploading() bool {
	return c.settings.Upload && !c.uploads.stopped.Load() && c.cache.life.Err() == nil
}

// Publish uploads, in the background, a result whose blobs are in the local store.
func (c *Client) Publish(key digest.Digest, result *store.Result) {
	c.enqueue(&entry{key: key, result: result})
}

// Amend is Publish for a list that many machines add to. In the background,
// change is given the server's copy or nil, and returns the new one, or nil to
// leave it. Of two that race one may be lost, which only costs a later miss.
func (c *Client) Amend(key digest.Digest, change func(old *store.Result) *store.Result) {
	c.enqueue(&entry{key: key, amend: change})
}

func (c *Client) enqueue(e *entry) {
	if !c.Uploading() {
		return
	}
	u := &c.uploads
	u.mu.Lock()
	defer u.mu.Unlock()
	u.queue = append(u.queue, e)
	if u.publishers == 0 {
		u.idle = make(chan struct{})
	}
	if u.publishers < maxPublishers {
		u.publishers++
		go func() {
			for entries := u.take(); len(entries) > 0; entries = u.take() {
				c.cache.publish(c.cache.life, entries)
			}
		}()
	}
}

// take returns a publisher's next entries. With none, it must end.
func (u *uploads) take() []*entry {
	u.mu.Lock()
	defer u.mu.Unlock()
	count := min(len(u.queue), entriesAtOnce)
	taken := slices.Clone(u.queue[:count])
	u.queue = u.queue[count:]
	if count == 0 {
		u.publishers--
		if u.publishers == 0 {
			close(u.idle)
		}
	}
	return taken
}

// Flush waits for the uploads, and shows the warnings that were held back.
// If ctx ends first, the uploads that are left are dropped.
func (c *Client) Flush(ctx context.Context) {
	defer c.showHeldWarnings()
	c.uploads.mu.Lock()
	idle := c.uploads.idle
	c.uploads.mu.Unlock()
	if idle == nil {
		return
	}
	select {
	case <-idle:
	case <-ctx.Done():
		c.cache.end()
	}
}

// publish sends the blobs first, so that no reader finds a result without them.
func (s *server) publish(ctx context.Context, entries []*entry) {
	defer diag.RecoverTo(s.broke) // here, so that the publisher lives to empty the queue that Flush waits for
	if !s.ready(ctx) || !s.Uploading() {
		return
	}
	each := func(work func(i int, e *entry) error) {
		parallel.For(len(entries), callsAtOnce, func(i int) bool {
			s.uploadFailed(work(i, entries[i]))
			return true
		})
	}
	parcels, updates := make([]parcel, len(entries)), make([]*repb.UpdateActionResultRequest, len(entries))
	each(func(i int, e *entry) error {
		if e.amend != nil {
			old, err := s.fetch(ctx, e.key)
			if err != nil {
				old = nil
			}
			e.result = e.amend(old)
		}
		if p := &parcels[i]; e.result != nil {
			updates[i] = &repb.UpdateActionResultRequest{
				InstanceName: s.settings.Instance, ActionDigest: p.addEntry(e.key), ActionResult: p.addResult(e.result, s.store),
			}
		}
		return nil
	})
	var all []offered
	for _, p := range parcels {
		all = append(all, p.blobs...)
	}
	together := s.upload(ctx, all)
	each(func(i int, _ *entry) error {
		if updates[i] == nil || !s.Uploading() {
			return nil
		}
		if together != nil { // one bad blob must not cost the others their place
			if err := s.upload(ctx, parcels[i].blobs); err != nil {
				return err
			}
		}
		return s.call(ctx, int64(len(updates[i].ActionResult.StdoutRaw)), func(ctx context.Context, _ progress) error {
			_, err := s.results.UpdateActionResult(ctx, updates[i])
			if err == nil {
				s.uploads.failures.Store(0)
			}
			return err
		})
	})
}

func (s *server) uploadFailed(err error) {
	switch code := status.Code(err); {
	case err == nil || s.life.Err() != nil || errors.Is(err, store.ErrMiss):
	case code == codes.Unavailable && s.isGone(s.life, err):
	case code == codes.Unavailable, code == codes.Unauthenticated, code == codes.PermissionDenied, code == codes.ResourceExhausted, code == codes.Unimplemented:
		s.stopUploading(describe(err))
	case s.uploads.failures.Add(1) >= maxErrors:
		s.stopUploading(describe(err))
	default:
		s.warnUnlessDying("upload", "other machines will build those themselves", "some results were not uploaded to %s: %s", s.url, describe(err))
	}
}

func (s *server) stopUploading(reason string) {
	s.uploads.stopped.Store(true)
	s.warn("upload", "use credentials that may write, or leave out --remote-upload", "nothing more is uploaded to %s: %s", s.url, reason)
}
