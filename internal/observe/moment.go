package observe

import (
	"strconv"
	"time"

	"ortbuild/internal/base/wire"
)

// Span is a stretch of time, in Unix nanoseconds.
type Span struct{ start, end int64 }

// Between returns the span from start to end.
func Between(start, end time.Time) Span { return Span{start.UnixNano(), end.UnixNano()} }

// Written returns when the file was last written, as a command that copies its time would learn.
func (s Stamp) Written() Span { return Span{s.Modified, s.Modified} }

// IsDuring reports whether a file's time lies within a run, as far as a file system's clock can tell.
func (s Span) IsDuring(run Span) bool {
	return s.start >= run.start-int64(coarsestTick) && s.end <= run.end+int64(coarsestTick)
}

// ChangeMark spells when a file last changed, by the clock of its file system.
func ChangeMark(file string) string { return strconv.FormatInt(Stat(file).Changed, 10) }

// SpanOfWriting returns the span from a ChangeMark until some time after a file was last written. ok is false for a damaged mark.
func SpanOfWriting(file, mark string, beyond time.Duration) (s Span, ok bool) {
	start, err := strconv.ParseInt(mark, 10, 64)
	return Span{start, Stat(file).Modified + int64(beyond)}, err == nil
}

// LastChange reports whether a file last changed before the span, or after it. An absent one counts as before.
func (s Span) LastChange(file string) (before, after bool) {
	changed := Stat(file).Changed
	return changed < s.start, changed > s.end
}

// moment is a time that a command's first run could learn, and what has since proved not to matter of it.
type moment struct {
	first   Span
	instant bool   // a run agreed at least minimumGap away
	fields  uint64 // a bit for each of the calendar's fields that a run which agreed had otherwise
}

// minimumGap is the resolution of the coarsest stamp that claims to be exact, that of zip.
const minimumGap = 2 * time.Second

// calendar returns the parts in which a program may write a time without its seconds, in the local zone and in UTC.
func calendar(nanoseconds int64) (fields []int) {
	local := time.Unix(0, nanoseconds)
	for _, t := range []time.Time{local, local.UTC()} {
		_, week := t.ISOWeek()
		fields = append(fields, t.Minute(), t.Hour(), t.Day(), int(t.Weekday()), week, int(t.Month()), t.Year())
	}
	return fields
}

// compare returns the fields in which two spans are the same throughout, and those in which they have nothing in common.
func (s Span) compare(other Span) (same, apart uint64) {
	start, end, otherStart, otherEnd := calendar(s.start), calendar(s.end), calendar(other.start), calendar(other.end)
	for i, a := range start {
		switch b, c, d := end[i], otherStart[i], otherEnd[i]; {
		case a == b && a == c && a == d:
			same |= 1 << i
		case a != c && a != d && b != c && b != d:
			apart |= 1 << i
		}
	}
	return same, apart
}

// learn takes in that a run which had another time agreed.
func (m *moment) learn(other Span) {
	_, apart := m.first.compare(other)
	m.fields |= apart
	m.instant = m.instant || time.Duration(other.start-m.first.start).Abs() >= minimumGap
	if same, _ := m.first.compare(m.first); same != allFields() { // the minute turned during it, so no other run has the same
		m.first = other
	}
}

func allFields() uint64 { return 1<<len(calendar(0)) - 1 }

// covers reports whether a run that had another time would agree.
func (m *moment) covers(other Span) bool {
	if other == m.first {
		return true
	}
	same, _ := m.first.compare(other)
	return m.instant && same|m.fields == allFields()
}

func (m *moment) encode(e *wire.Encoder) {
	e.Int(m.first.start)
	e.Int(m.first.end)
	e.Bool(m.instant)
	e.Uint(m.fields)
}

func decodeMoment(d *wire.Decoder) moment { return moment{Span{d.Int(), d.Int()}, d.Bool(), d.Uint()} }
