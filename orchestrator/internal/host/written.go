package host

import (
	"maps"
	"slices"
)

// Written lists the paths that configuring wrote or removed.
func (h *Host) Written() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Sorted(maps.Keys(h.ledger.own))
}
