package engine

import (
	"bytes"
	"slices"
	"strconv"
	"time"

	"ortbuild/internal/actor"
	"ortbuild/internal/base/quickio"
	"ortbuild/internal/observe"
)

// showsClock reports whether a file that a command has just written spells the present day, time or
// Unix time. Programs read the clock without a system call, so this is all the evidence that there is.
func showsClock(r *record, roots actor.Roots) bool {
	const maxFiles, maxSize = 64, 256 << 10 // a note of the time is small, and alone
	var spellings [][]byte
	now := time.Now()
	for _, moment := range []time.Time{now, now.UTC(), now.Add(-r.duration), now.Add(-r.duration).UTC()} {
		for _, layout := range []string{"2006-01-02", "20060102", "2006/01/02", "2006.01.02", "01/02/", "02.01.", "Jan _2", "Jan 02", "_2 Jan", "15:04"} {
			spellings = append(spellings, []byte(moment.Format(layout)))
		}
		spellings = append(spellings, []byte(strconv.FormatInt(moment.Unix()/100, 10)))
	}
	spellings = slices.CompactFunc(slices.SortedFunc(slices.Values(spellings), bytes.Compare), bytes.Equal)
	files := slices.Concat(r.outputs, r.undeclared, r.overwritten, r.edited)
	for _, f := range files[:min(len(files), maxFiles)] {
		stamp, _ := f.Subject.Stamp()
		if !f.Kind.IsFile() || f.Kind == observe.Device || stamp.Size > maxSize || roots.Holding(f.Subject.Name) == 0 {
			continue
		}
		text, _ := quickio.Head(f.Subject.Name, stamp.Size)
		if slices.ContainsFunc(spellings, func(spelling []byte) bool { return bytes.Contains(text, spelling) }) {
			return true
		}
	}
	return false
}
