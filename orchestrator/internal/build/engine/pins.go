package engine

import (
	"slices"

	"ortbuild/internal/actor"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/store"
)

// place stands for the paths of the source folder and the build folder.
type place [2]digest.Digest

// rootPins are the pins of a place's two paths.
var rootPins = [2]actor.Pins{actor.PinSource, actor.PinBuild}

func placeOf(roots actor.Roots) place {
	return place{digest.Strings(roots.Source), digest.Strings(roots.Build)}
}

// pinnedAt returns the parts of a reading, and then those for the paths that its result is pinned to.
func (r *reading) pinnedAt(at place, pinned actor.Pins) []actor.Part {
	parts := slices.Clip(r.Parts)
	for i, name := range []string{"source", "build"} {
		switch {
		case pinned&rootPins[i] != 0:
			parts = append(parts, actor.Part{Role: actor.Other, Name: "the " + name + " folder's path, which the output embeds,", Digest: at[i]})
		case pinned.Feared()&rootPins[i] != 0:
			parts = append(parts, actor.Part{Role: actor.Other, Name: "the " + name + " folder's path, which the output may embed,", Digest: at[i]})
		}
	}
	return parts
}

// candidate is an entry of a manifest that has no result for this build's paths.
type candidate struct {
	variant
	reading *reading
}

// adopt takes a result that was made at other paths, if it proves not to depend on those. The store then has it for all.
func (c *cache) adopt(d *description, other candidate, get func(digest.Digest) (*store.Result, bool)) *hit {
	var moved actor.Pins
	for i, path := range placeOf(c.roots) {
		if path != other.at[i] {
			moved |= rootPins[i]
		}
	}
	feared := other.pins.Feared()
	if moved&feared == 0 || moved&other.pins != 0 {
		return nil
	}
	key := actor.Key(d.base, other.reading.pinnedAt(other.at, other.pins))
	if _, tried := c.unshared.Load(key); tried {
		return nil
	}
	result, ok := get(key)
	if !ok || !c.fits(d.job, result) {
		return nil
	}
	proven := d.call.DependsOn() & feared
	if proven&moved != 0 {
		c.unshared.Store(key, nil)
		return nil
	}
	h := &hit{reading: other.reading, pinned: other.pins&actor.PinBoth | proven, result: result}
	h.key = d.key(h.reading, h.pinned)
	c.remember(d, h, !d.loose)
	return h
}

// hasForOtherPaths reports whether the store has a result that differs from a new one only in the paths that it is pinned to.
func (c *cache) hasForOtherPaths(d *description, h *hit) bool {
	if h.pinned == 0 {
		return false
	}
	own := h.variant(c.roots)
	return slices.ContainsFunc(decodeManifest(c.Store.GetResult(d.base)), func(other variant) bool {
		if !own.sameInputs(other) {
			return false
		}
		key := actor.Key(d.base, h.pinnedAt(other.at, other.pins))
		_, stored := c.Store.GetResult(key)
		return stored && key != h.key
	})
}
