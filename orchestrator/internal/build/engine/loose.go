package engine

import (
	"slices"

	"ortbuild/internal/observe"
)

// An action may have a second, looser key; see actor.Call.Loose. The local store has the
// result under both. The looser is tried after a miss, and a hit is then entered under the exact one.

// loosened returns the description for that key, or nil.
func (d *description) loosened() *description {
	call := d.call.Loose()
	if call == nil {
		return nil
	}
	loose := &description{build: d.build, job: d.job, call: call, Inputs: *call.Inputs(), Traits: d.Traits, loose: true}
	loose.seal()
	return loose
}

func (c *cache) lookUpLoosely(d *description) *hit {
	loose := d.loosened()
	if loose == nil {
		return nil
	}
	found := c.lookIn(loose, c.Store.GetResult)
	if found == nil || !c.hasBlobs(found.result) {
		return nil
	}
	h := &hit{reading: d.read(observe.Subjects(found.Discovered), nil), pinned: found.pinned, result: found.result}
	if !slices.Equal(h.Discovered, found.Discovered) {
		return nil
	}
	h.key = d.key(h.reading, h.pinned)
	c.remember(d, h, true)
	return h
}

func (c *cache) rememberLoosely(d *description, h *hit) {
	loose := d.loosened()
	if loose == nil || len(h.traced) > 0 {
		return
	}
	r := loose.read(observe.Subjects(h.Discovered), nil)
	if r.Uncacheable == "" && slices.Equal(r.Discovered, h.Discovered) {
		c.remember(loose, &hit{reading: r, key: loose.key(r, h.pinned), pinned: h.pinned, result: h.result}, false)
	}
}
