//go:build linux && (amd64 || arm64)

package trace

import (
	"maps"
	"slices"
	"strings"
)

// finish returns the log, once the command has ended.
func (r *recorder) finish() *Log {
	temporary := map[string]bool{}
	for real, f := range r.changed {
		exists := lstat(real) != nil
		temporary[real] = !exists && !f.Existed()
		f.Changes = netChanges(f, exists)
	}
	var kept []*File
	for _, f := range r.files {
		if changed := r.changed[f.Real]; changed != nil {
			changed.Uses |= f.Uses
		}
		if (f.Uses != 0 || f.Changes != 0) && !isVirtual(f.Real) && !isBelow(f.Real, temporary) {
			kept = append(kept, f)
		}
	}
	if len(r.changed) > 0 {
		respell(kept)
	}
	return &Log{
		Files:        merge(kept),
		Network:      slices.Sorted(maps.Keys(r.network)),
		Daemons:      slices.Sorted(maps.Keys(r.daemons)),
		Signed:       slices.Sorted(maps.Keys(r.signed)),
		Random:       r.random,
		Devices:      r.devices,
		Gaps:         r.gaps,
		Unprivileged: slices.Sorted(maps.Keys(r.unprivileged)),
		Interrupted:  r.signals.mayHaveInterrupted(),
	}
}

// netChanges corrects what the calls set out to do by what has come of it.
func netChanges(f *File, exists bool) Change {
	changes := f.Changes &^ Removed
	switch {
	case !exists:
		return changes | Removed
	case !f.Existed():
		return changes | Created
	case changes&Wrote == 0:
		return changes &^ Renamed // moving it away has failed
	}
	return changes
}

// isBelow reports whether a path, or a folder above it, is in the set.
func isBelow(path string, set map[string]bool) bool {
	for ; path != "/"; path = parent(path) {
		if set[path] {
			return true
		}
	}
	return false
}

// respell gives its real path to each file whose spelling led through a link that the command has since changed.
func respell(files []*File) {
	now := newRecorder(nil)
	for _, f := range files {
		if f.Path == f.Real {
			continue
		}
		if at, _ := now.resolve(f.Path, noFollow); at.real != f.Real {
			f.Path = f.Real
		}
	}
}

// merge sorts files by path, and makes one of those that respell has given the same.
func merge(files []*File) (merged []File) {
	slices.SortFunc(files, func(a, b *File) int { return strings.Compare(a.Path, b.Path) })
	for _, f := range files {
		if len(merged) == 0 || merged[len(merged)-1].Path != f.Path {
			merged = append(merged, *f)
			continue
		}
		last := &merged[len(merged)-1]
		uses := last.Uses | f.Uses
		if f.Changes != 0 {
			*last = *f
		}
		last.Uses = uses
	}
	return merged
}
