package targets

import (
	"cmp"
	"math"
	"slices"

	"ortbuild/internal/cmake/model"
	"ortbuild/orchestrator/internal/generate/filename"
)

// loaded sums up a hidden library and everything below it, once for all the targets that load it.
//
// A hidden library reaches a link line in two ways only: its folder is searched, and it
// orders the linked libraries that lie below it. So a deep graph need not be followed
// further where the rest of it has no new folder and nothing that is linked.
type loaded struct {
	// plain says that all the shared libraries are built in one folder, and that there is
	// no cycle and nothing that depends on who asks. The other fields mean nothing without it.
	plain  bool
	dir    string // "" if there is no shared library
	height int    // greater than that of anything below
}

func (k *Links) loads(library LinkItem) *loaded {
	t := k.t
	if known := t.p.loaded[library.key()]; known != nil {
		return known
	}
	sum, linked := &loaded{}, library.Target
	t.p.loaded[library.key()] = sum
	if linked == nil {
		sum.plain = !filename.IsAbs(library.Text)
		return sum
	}
	exposed := linked.Links.InterfaceFor(t, Linking)
	if exposed.headSensitive || linked.Type == model.SharedLibrary && linked.Imported {
		return sum
	}
	if linked.Type == model.SharedLibrary {
		sum.dir = NewSoughtFile(linked.Output.LinkerFile(), "", true).dir
	}
	for _, next := range slices.Concat(exposed.Libraries, linked.Links.hiddenLibraries(exposed)) {
		below := k.loads(next)
		sum.dir = cmp.Or(sum.dir, below.dir)
		if !below.plain || below.dir != "" && below.dir != sum.dir {
			return sum
		}
		sum.height = max(sum.height, below.height+1)
	}
	sum.plain = true
	return sum
}

// floor returns the height at which hidden shared libraries can stand for all below them,
// or 0 if none can. It is asked while the entries are just those that are linked.
func (g *linkGraph) floor() int {
	if len(g.hidden) == 0 || slices.ContainsFunc(g.hidden, func(need hiddenNeed) bool { return !g.t.Links.loads(*need.library).plain }) {
		return 0
	}
	floor := math.MaxInt
	for _, entry := range g.entries {
		if sum := g.t.p.loaded[entry.key()]; sum != nil && sum.plain {
			floor = min(floor, sum.height)
		}
	}
	return floor
}

// standsForRest reports whether what an entry loads can be left out.
func (g *linkGraph) standsForRest(entry *LinkEntry, floor int) bool {
	if floor == 0 || entry.Kind != HiddenEntry || entry.Target.Type != model.SharedLibrary {
		return false
	}
	height := g.t.Links.loads(entry.LinkItem).height
	return height > 0 && height <= floor
}
