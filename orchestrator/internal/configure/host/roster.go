package host

import (
	"slices"
	"strings"

	"ortbuild/internal/cmake/interp"
)

// listingPaysOff is how many files of one folder are asked about before the folder is listed.
const listingPaysOff = 4

// roster is the regular files of one folder that Exists has confirmed from its listing.
// It is one fact, where a large project's sources would be tens of thousands.
type roster struct {
	asked   int
	stamp   stamp             // from before the first listing
	entries []interp.DirEntry // as of listedAt
	// listedAt is the ledger's count of changes when the folder was listed.
	listedAt int
	names    []string
}

// Exists is Stat for a caller that asks about many files, and only whether they are there.
func (h *Host) Exists(name string) bool {
	h.mu.Lock()
	listed := h.isListed(h.clean(name))
	h.mu.Unlock()
	if listed {
		return true
	}
	_, exists := h.Stat(name)
	return exists
}

func (h *Host) isListed(name string) bool {
	dir := parent(name)
	r := h.ledger.rosters[dir]
	if r == nil {
		r = &roster{}
		h.ledger.rosters[dir] = r
	}
	// What is in the build folder is judged file by file when configuring ends.
	if r.asked++; r.asked < listingPaysOff || h.isScratch(dir) {
		return false
	}
	if r.asked == listingPaysOff && h.pendingMount(dir) == nil {
		r.stamp = new(folderStamps).of(dir)
	}
	if r.asked == listingPaysOff || r.listedAt != h.ledger.changes {
		r.entries, _ = h.listing(dir) // Stat answers for a folder that cannot be listed
		r.listedAt = h.ledger.changes
	}
	base := strings.TrimPrefix(name[len(dir):], "/")
	if !hasRegular(r.entries, base) {
		return false
	}
	r.names = append(r.names, base)
	return true
}

func hasRegular(entries []interp.DirEntry, name string) bool {
	i, found := slices.BinarySearchFunc(entries, name, func(entry interp.DirEntry, name string) int { return strings.Compare(entry.Name, name) })
	return found && entries[i].Type.IsRegular()
}

// fact leaves out the files that the build makes, whose going is no reason to configure again.
func (r *roster) fact(dir string, built map[string]bool) *fact {
	names := r.names
	if built[dir] {
		names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return built[join(dir, name)] })
	}
	return &fact{factKey: factKey{rosterFact, dir}, value: strings.Join(names, "/"), stamp: r.stamp}
}

// missingFromRoster returns a file of a roster's fact that is no longer there, or "".
func missingFromRoster(f *fact, shared *Shared) string {
	entries, _, _ := shared.listing(f.name) // what cannot be listed may still be reached
	for name := range strings.SplitSeq(f.value, "/") {
		if !hasRegular(entries, name) {
			if _, exists := diskMode(join(f.name, name), true); !exists {
				return join(f.name, name)
			}
		}
	}
	return ""
}
