package engine

import (
	"context"
	"slices"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/store"
)

// RemoteCache is a store beyond this machine, consulted after the local one.
// It deals in the same keys and results; manifests travel as results
// without files. Trouble is its own to report, and to the engine is a miss.
type RemoteCache interface {
	// Fetch returns the result under key, with its blobs put into the local store.
	Fetch(ctx context.Context, key digest.Digest) (*store.Result, bool)
	// Uploading reports whether it takes results.
	Uploading() bool
	// Publish offers a result whose blobs are in the local store. It must not block.
	Publish(key digest.Digest, result *store.Result)
	// Amend replaces the result under key, which may be nil, by what change
	// makes of it, unless that is nil. It must not block.
	Amend(key digest.Digest, change func(old *store.Result) *store.Result)
}

// lookUpRemotely asks once for an action: a second time would be while it holds a slot of the Pool.
func (c *cache) lookUpRemotely(d *description) *hit {
	if _, asked := c.askedRemotely.LoadOrStore(d.base, nil); asked {
		return nil
	}
	h := c.lookIn(d, func(key digest.Digest) (*store.Result, bool) { return c.RemoteCache.Fetch(c.ctx, key) })
	if h != nil {
		h.remote = true
		c.remember(d, h, false)
	}
	return h
}

func (c *cache) hasBlobs(result *store.Result) bool {
	return !slices.ContainsFunc(result.Files, func(file store.File) bool { return !c.Store.Has(file.Blob) })
}

// publish offers a result, and adds its inputs to the manifest that other machines have left.
func (c *cache) publish(d *description, h *hit) {
	if c.RemoteCache == nil || !c.RemoteCache.Uploading() {
		return
	}
	own := encodeManifest([]variant{h.variant(c.roots)})
	c.RemoteCache.Publish(h.key, h.result)
	c.RemoteCache.Amend(d.base, func(old *store.Result) *store.Result { return MergeManifests(old, own) })
}

// Used returns the keys, of results and of manifests, by which a store would
// serve what a folder's builds have made. request needs BuildDir, Env, Tools and Store.
func Used(ctx context.Context, request Request) (results, manifests []digest.Digest, err error) {
	b, err := inspect(ctx, request)
	if err != nil {
		return nil, nil, err
	}
	for i := range b.jobs.all {
		j := &b.jobs.all[i]
		if j.record == nil || j.record.status != succeeded {
			continue
		}
		d, err := b.describe(j)
		if err != nil {
			continue
		}
		results = append(results, b.cache.usedSteps(d)...)
		if b.cache.takes(d) {
			results, manifests = append(results, j.record.key), append(manifests, d.base)
		}
	}
	return results, manifests, ctx.Err()
}
