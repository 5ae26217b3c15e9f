package engine

import (
	"slices"

	"ortbuild/internal/base/quickio"
	"ortbuild/internal/observe"
)

// showsClock reports whether a file that a command has just written spells the present day or time.
func showsClock(r *record, project extent) bool {
	const maxFiles, maxSize = 64, 256 << 10 // a note of the time is small, and alone
	signs := observe.SignsOfClock(r.duration)
	files := slices.Concat(r.outputs, r.undeclared, r.overwritten, r.edited)
	for _, f := range files[:min(len(files), maxFiles)] {
		stamp, _ := f.Subject.Stamp()
		if !f.Kind.IsFile() || f.Kind == observe.Device || stamp.Size > maxSize || !project.holds(f.Subject.Name) {
			continue
		}
		text, _ := quickio.Head(f.Subject.Name, stamp.Size)
		if signs.In(text) {
			return true
		}
	}
	return false
}
