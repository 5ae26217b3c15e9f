package engine

import (
	"context"
	"slices"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/store"
)

// RemoteCache is a store beyond this machine, consulted after the local one.
// It deals in the same keys and results; lists of headers travel as results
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
func (b *build) lookUpRemotely(s *survey) *hit {
	if _, asked := b.askedRemotely.LoadOrStore(s.base, nil); asked {
		return nil
	}
	h := b.lookIn(s, func(key digest.Digest) (*store.Result, bool) { return b.RemoteCache.Fetch(b.ctx, key) })
	if h != nil {
		h.remote = true
		b.remember(s, h, false)
	}
	return h
}

func (b *build) hasBlobs(result *store.Result) bool {
	return !slices.ContainsFunc(result.Files, func(file store.File) bool { return !b.Store.Has(file.Blob) })
}

// publish offers a result, and adds its headers to the lists that other machines have left.
func (b *build) publish(s *survey, h *hit) {
	if b.RemoteCache == nil || !b.RemoteCache.Uploading() {
		return
	}
	own := encodeManifest([]variant{h.variant()})
	b.RemoteCache.Publish(h.key, h.result)
	b.RemoteCache.Amend(s.base, func(old *store.Result) *store.Result { return MergeManifests(old, own) })
}

// MergeManifests returns old, which may be nil, with the lists of headers that only added has; nil if there are none.
func MergeManifests(old, added *store.Result) *store.Result {
	known := decodeManifest(old, old != nil)
	novel := slices.DeleteFunc(decodeManifest(added, true), func(v variant) bool {
		return slices.ContainsFunc(known, func(other variant) bool { return v.pins == other.pins && slices.Equal(v.deps, other.deps) })
	})
	if len(novel) == 0 {
		return nil
	}
	merged := append(novel, known...)
	return encodeManifest(merged[:min(len(merged), maxVariants)])
}

// Used returns the keys, of results and of manifests, by which a store would
// serve what a folder's builds have made. request needs BuildDir, Env and Store.
func Used(ctx context.Context, request Request) (results, manifests []digest.Digest, err error) {
	b := newBuild(ctx, request)
	if savedGraphDigest(b.BuildDir) == (digest.Digest{}) {
		return nil, nil, ErrNoGraph
	}
	loadSnapshot(b.BuildDir, b.files)
	if err := b.load(); err != nil {
		return nil, nil, err
	}
	jobs := b.attach()
	for i := range jobs {
		j := &jobs[i]
		if j.output == nil || j.output.record == nil || j.output.record.status != succeeded {
			continue
		}
		if s, err := b.survey(j); err == nil && b.cacheable(s) {
			results, manifests = append(results, j.output.record.key), append(manifests, s.base)
		}
	}
	return results, manifests, ctx.Err()
}
