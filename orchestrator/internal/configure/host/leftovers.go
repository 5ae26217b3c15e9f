package host

import (
	"maps"
	"slices"

	"ortbuild/internal/observe/owned"
)

// Written lists the paths that configuring wrote or removed.
func (h *Host) Written() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Sorted(maps.Keys(h.ledger.own))
}

// Leftovers lists the files in the build folder that an earlier configure wrote and this one
// has not: a clean build would not find them. It lists none if this configure saw anything
// there that it had not made itself, because it may have skipped writing them on that account.
func (h *Host) Leftovers() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.sawEarlierWork() {
		return nil
	}
	return slices.DeleteFunc(h.options.Owned.Files(owned.Configure), func(name string) bool { return !h.isScratch(name) || h.isOwn(name) })
}

func (h *Host) sawEarlierWork() bool {
	for key, f := range h.ledger.facts {
		found := f.value != absent && f.value != pending && key.kind != realPathFact
		if found && key.name != h.scratch && h.isScratch(key.name) && !h.ledger.ensured[key.name] {
			return true
		}
	}
	return false
}
