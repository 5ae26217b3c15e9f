package observe

import (
	"bytes"
	"path"
	"slices"
	"strconv"
	"time"
)

// Programs read the clock without a system call, so this file has all the evidence that there is.

// ClockSigns are spellings of a day, a time and a Unix time.
type ClockSigns [][]byte

// SignsOfClock returns how work that has just ended, after a duration, might show when it ran.
func SignsOfClock(duration time.Duration) (signs ClockSigns) {
	now := time.Now()
	for _, moment := range []time.Time{now, now.UTC(), now.Add(-duration), now.Add(-duration).UTC()} {
		for _, layout := range []string{"2006-01-02", "20060102", "2006/01/02", "2006.01.02", "01/02/", "02.01.", "Jan _2", "Jan 02", "_2 Jan", "15:04"} {
			signs = append(signs, []byte(moment.Format(layout)))
		}
		signs = append(signs, []byte(strconv.FormatInt(moment.Unix()/100, 10)))
	}
	return slices.CompactFunc(slices.SortedFunc(slices.Values(signs), bytes.Compare), bytes.Equal)
}

// In reports whether a text has any of the signs.
func (signs ClockSigns) In(text []byte) bool {
	return slices.ContainsFunc(signs, func(sign []byte) bool { return bytes.Contains(text, sign) })
}

// RanDate reports whether the commands ran the program date.
func (r *Report) RanDate() bool {
	return slices.ContainsFunc(r.Reads, func(read Read) bool { return read.Executed && path.Base(read.Path) == "date" })
}
