package host

import (
	"strings"

	"ortbuild/internal/observe"
)

// listingPaysOff is how many files of one folder are asked about before the folder is listed.
const listingPaysOff = 4

// members is the regular files of one folder that Exists has confirmed from its listing.
type members struct {
	asked   int
	stamp   observe.Answer  // of the folder, from before the first listing
	entries []observe.Entry // as of listedAt
	// listedAt is the count of changes when the folder was listed.
	listedAt int
	names    []string
}

// Exists is Stat for a caller that asks about many files, and only whether they are there.
func (f *Files) Exists(name string) bool {
	f.mu.Lock()
	listed := f.isListed(f.clean(name))
	f.mu.Unlock()
	if listed {
		return true
	}
	_, exists := f.Stat(name)
	return exists
}

func (f *Files) isListed(name string) bool {
	dir := parent(name)
	m := f.inputs.members[dir]
	if m == nil {
		m = &members{}
		f.inputs.members[dir] = m
	}
	m.asked++
	// What is in the build folder is judged file by file when configuring ends.
	if m.asked < listingPaysOff || f.inputs.isScratch(dir) {
		return false
	}
	if m.asked == listingPaysOff && f.mounts.pending(dir) == nil {
		m.stamp = observe.BeforeListing(dir)
	}
	if m.asked == listingPaysOff || m.listedAt != f.inputs.changes {
		m.entries, _ = f.layers.List(dir) // Stat answers for a folder that cannot be listed
		m.listedAt = f.inputs.changes
	}
	base := strings.TrimPrefix(name[len(dir):], "/")
	if !observe.HasRegular(m.entries, base) {
		return false
	}
	m.names = append(m.names, base)
	return true
}
