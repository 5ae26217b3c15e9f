package host

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"ortbuild/internal/base/paths"
)

// ledger collects what one configuration read and changed.
type ledger struct {
	facts    map[factKey]*fact
	searches map[string]*searched
	rosters  map[string]*roster
	// changes counts the occasions on which any folder may have changed.
	changes int
	// own holds the paths that configuring wrote or removed, with all below them.
	own map[string]bool
	// made holds the folders that it made.
	made map[string]bool
	// ensured holds the folders that it asked to have before it had looked at them.
	ensured map[string]bool
	// assigned holds the variables of the environment that it set or unset.
	assigned map[string]bool
	// arguments holds the paths that the arguments of its processes may stand for.
	arguments map[string]bool
	// ranProcess says that anything in the build folder may be configuring's work.
	ranProcess bool
	// unsettled is why the next build must configure again, or "".
	unsettled string
}

// searched is a glob and what it first found.
type searched struct {
	search
	found []string
	// skip is a folder whose content does not count, or "".
	skip string
}

func newLedger() ledger {
	return ledger{
		facts: map[factKey]*fact{}, searches: map[string]*searched{}, rosters: map[string]*roster{},
		own: map[string]bool{}, made: map[string]bool{}, ensured: map[string]bool{}, assigned: map[string]bool{},
		arguments: map[string]bool{},
	}
}

// Observe adds files, present or absent, to the inputs of the configuration.
func (h *Host) Observe(paths ...string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, name := range paths {
		h.note(contentFact, h.clean(name))
	}
}

// Adopt says that configuring changed paths, and anything below them, behind the host's back.
func (h *Host) Adopt(paths ...string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, name := range paths {
		name = h.clean(name)
		h.adoptMade(name)
		h.forgetAuthored(name)
		h.note(contentFact, name)
		if n := h.held.nodes[name]; n != nil && !n.mode.IsDir() && h.pendingMount(name) == nil {
			h.held.drop(name)
		}
	}
}

// Unsettle says that the next build must configure again, whatever changes, and why.
func (h *Host) Unsettle(reason string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.ledger.unsettled = reason
}

func (h *Host) adopt(name string) {
	h.ledger.changes++
	if !h.options.Dry {
		h.ledger.own[name] = true
	}
}

// adoptMade is adopt for a file that has been written already.
func (h *Host) adoptMade(name string) {
	h.adopt(name)
	if h.altered[name] == nil {
		h.altered[name] = &alteration{mine: true}
	}
}

func (h *Host) isOwn(name string) bool {
	for at := name; ; at = parent(at) {
		if h.ledger.own[at] {
			return true
		}
		if parent(at) == at {
			return false
		}
	}
}

// isNews reports whether the caller should enter a fact from the disk now. It
// is not so for one that is known, or that will be taken when configuring ends.
func (h *Host) isNews(key factKey) bool {
	if h.options.Dry || key.name == "" || h.ledger.facts[key] != nil {
		return false
	}
	if h.pendingMount(key.name) != nil || h.isOwn(key.name) {
		h.ledger.facts[key] = &fact{factKey: key, value: pending}
		return false
	}
	return true
}

func (h *Host) note(kind factKind, name string) {
	if key := (factKey{kind, name}); h.isNews(key) {
		h.ledger.facts[key] = ask(key, hashLimit)
	}
}

// isScratch reports whether a path is in the build folder and is no part of a dependency's sources.
func (h *Host) isScratch(name string) bool {
	return paths.Within(name, h.scratch) && h.mountAt(name) == nil
}

// noteSearch records a glob. In the build folder it matters only that what was
// found stays: what the build adds there, a clean build would not have seen.
func (h *Host) noteSearch(s search, found []string) {
	key := fmt.Sprint(s.base, s.parts, s.recurse, s.follow, s.directories)
	if h.options.Dry || h.ledger.searches[key] != nil {
		return
	}
	if h.isScratch(s.base) {
		for _, name := range found {
			h.note(ownModeFact, name)
		}
		return
	}
	entry := &searched{search: s, found: found}
	if !paths.Within(s.base, h.scratch) {
		entry.skip = h.scratch
	}
	h.ledger.searches[key] = entry
}

// isLeftByConfiguring reports whether a path's final state counts, rather than the one first seen.
func (h *Host) isLeftByConfiguring(name string) bool {
	return h.ledger.made[name] || h.isOwn(name) || h.ledger.ranProcess && h.isScratch(name)
}

// isBuildsToChange reports whether a fact is about something that the build
// is going to make. A clean build configures before that exists, so its coming
// is no reason to configure again. built holds the outputs and their folders.
func (h *Host) isBuildsToChange(f *fact, built map[string]bool) bool {
	if f.value == absent {
		return built[f.name] || h.isScratch(f.name) && h.isOwn(f.name)
	}
	isOutput := built[f.name] && !isFolder(f.name)
	return isOutput && (h.ledger.own[f.name] || f.kind != contentFact)
}

// Record returns all that the configuration read, for Changed. What it wrote
// or removed is recorded as it now is, so call Materialize first. outputs are
// the files that the build will make, and secrets are texts that the record must not hold.
func (h *Host) Record(outputs, secrets []string) []byte {
	h.mu.Lock()
	defer h.mu.Unlock()
	r := record{void: h.ledger.unsettled}
	if h.options.Dry || slices.ContainsFunc(h.mounts, func(m *mount) bool { return !m.real }) {
		r.void = "the last configure did not put its files on disk"
		return r.encode()
	}
	built := make(map[string]bool, len(outputs))
	for _, name := range outputs {
		for at := name; !built[at]; at = parent(at) {
			built[at] = true
		}
	}
	for key, f := range h.ledger.facts {
		isFile := key.kind != variableFact && key.kind != gitAnswerFact
		if isFile && (f.value == pending || h.isLeftByConfiguring(key.name)) {
			f = ask(key, 0)
		}
		if f.kind == contentFact && f.value == absent { // the same answer, and quicker to check
			f = &fact{factKey: factKey{modeFact, f.name}}
		}
		if !isFile || !h.isBuildsToChange(f, built) {
			r.facts = append(r.facts, f)
		}
	}
	for dir, roster := range h.ledger.rosters {
		if f := roster.fact(dir, built); f.value != "" {
			r.facts = append(r.facts, f)
		}
	}
	slices.SortFunc(r.facts, func(a, b *fact) int { return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.kind, b.kind)) })
	// Content, which sorts first, tells the mode too.
	r.facts = slices.CompactFunc(r.facts, func(a, b *fact) bool {
		return a.name == b.name && min(a.kind, b.kind) == contentFact && max(a.kind, b.kind) == modeFact &&
			(a.value == absent) == (b.value == absent)
	})
	for _, key := range slices.Sorted(maps.Keys(h.ledger.searches)) {
		first := h.ledger.searches[key]
		final, found := survey(first.search, first.skip, h.options.Shared)
		for _, name := range difference(first.found, found) {
			if !paths.Within(name, first.skip) && !h.isLeftByConfiguring(name) {
				r.void = name + " came or went while configuring"
			}
		}
		r.surveys = append(r.surveys, final)
	}
	h.conceal(&r, secrets)
	return r.encode()
}

// difference returns what is in only one of two sorted lists.
func difference(a, b []string) []string {
	var only []string
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0] == b[0]:
			a, b = a[1:], b[1:]
		case a[0] < b[0]:
			only, a = append(only, a[0]), a[1:]
		default:
			only, b = append(only, b[0]), b[1:]
		}
	}
	return slices.Concat(only, a, b)
}
