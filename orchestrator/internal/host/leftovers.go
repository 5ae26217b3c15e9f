package host

import (
	"maps"
	"os"
	"slices"
)

// Written lists the paths that configuring wrote or removed.
func (h *Host) Written() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Sorted(maps.Keys(h.ledger.own))
}

// RemoveLeftovers is given what an earlier configure wrote and this one has not, and removes
// the files among them that lie in the build folder: a clean build would not find them.
// It removes none if this configure saw anything there that it had not made itself,
// because it may have skipped writing them on that account.
func (h *Host) RemoveLeftovers(names []string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(names) == 0 || h.sawEarlierWork() {
		return
	}
	for _, name := range names {
		if mode, ok := diskMode(name, false); ok && !mode.IsDir() && h.isScratch(name) && !h.isOwn(name) {
			os.Remove(name) // one that stays is no worse than under CMake
		}
	}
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
