package engine

import (
	"slices"
	"strings"

	"ortbuild/internal/actor"
	"ortbuild/internal/base/wire"
	"ortbuild/internal/observe"
	"ortbuild/internal/store"
)

// An action's key covers its discovered inputs, which only running it reveals. So
// the store holds, under the key of all the rest, a manifest: the lists of inputs that
// such an action has had before. Each gives a key to try.
const (
	manifestFormat = "ortbuild manifest 4"
	maxVariants    = 32
)

// variant is one entry of a manifest. Its paths have marks for the roots.
type variant struct {
	pins     actor.Pins
	at       place // of the latest result, if it has pins
	reported []string
	traced   []tracedInput
}

type tracedInput struct {
	aspect observe.Aspect
	name   string
	hashes string // the rest of a hidden absence's name
}

func tracedInputOf(subject *observe.Subject, roots actor.Roots) tracedInput {
	name, hashes, _ := strings.Cut(subject.Name, "\x00")
	return tracedInput{subject.Aspect, roots.Abstract(name), hashes}
}

func (t tracedInput) subject(view *observe.View, roots actor.Roots) *observe.Subject {
	if t.aspect == observe.HiddenAbsence {
		return view.Subject(t.aspect, roots.Concrete(t.name)+"\x00"+t.hashes)
	}
	return view.Subject(t.aspect, roots.Concrete(t.name))
}

func (h *hit) variant(roots actor.Roots) variant {
	v := variant{pins: h.pinned, reported: make([]string, len(h.Discovered))}
	if h.pinned != 0 {
		v.at = placeOf(roots)
	}
	for i, f := range h.Discovered {
		v.reported[i] = roots.Abstract(f.Subject.Name)
	}
	for _, f := range h.traced {
		v.traced = append(v.traced, tracedInputOf(f.Subject, roots))
	}
	return v
}

func (v variant) subjects(view *observe.View, roots actor.Roots) (reported, traced []*observe.Subject) {
	reported = make([]*observe.Subject, len(v.reported))
	for i, name := range v.reported {
		reported[i] = view.File(roots.Concrete(name))
	}
	for _, input := range v.traced {
		traced = append(traced, input.subject(view, roots))
	}
	return reported, traced
}

func encodeManifest(variants []variant) *store.Result {
	e := wire.NewFrame(manifestFormat)
	e.Len(len(variants))
	for _, v := range variants {
		e.Uint(uint64(v.pins))
		e.Digest(v.at[0])
		e.Digest(v.at[1])
		e.Strings(v.reported)
		e.Len(len(v.traced))
		for _, input := range v.traced {
			e.Uint(uint64(input.aspect))
			e.String(input.name)
			e.String(input.hashes)
		}
	}
	return &store.Result{Output: string(e.Seal())}
}

func decodeManifest(manifest *store.Result, found bool) []variant {
	if !found {
		return nil
	}
	d := wire.OpenFrame(manifestFormat, []byte(manifest.Output))
	input := func() tracedInput { return tracedInput{observe.DecodeAspect(d), d.String(), d.String()} }
	variants := wire.List(d, func() variant {
		return variant{actor.Pins(d.Uint()), place{d.Digest(), d.Digest()}, d.Strings(), wire.List(d, input)}
	})
	if d.Err() != nil {
		return nil
	}
	return variants
}

// MergeManifests returns old, which may be nil, with the entries that only added has; nil if there are none.
func MergeManifests(old, added *store.Result) *store.Result {
	known := decodeManifest(old, old != nil)
	novel := slices.DeleteFunc(decodeManifest(added, true), func(v variant) bool {
		return slices.ContainsFunc(known, func(other variant) bool { return v.at == other.at && v.sameInputs(other) })
	})
	if len(novel) == 0 {
		return nil
	}
	known = slices.DeleteFunc(known, func(v variant) bool { return slices.ContainsFunc(novel, v.sameInputs) })
	merged := append(novel, known...)
	return encodeManifest(merged[:min(len(merged), maxVariants)])
}

func (v variant) sameInputs(other variant) bool {
	return v.pins == other.pins && slices.Equal(v.reported, other.reported) && slices.Equal(v.traced, other.traced)
}
