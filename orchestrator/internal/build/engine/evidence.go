package engine

import (
	"io/fs"
	"time"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/wire"
	"ortbuild/internal/observe"
	"ortbuild/internal/store"
)

// No tracer sees a program read the clock, its process number or the times of its open files, and nearly every
// one asks for random bytes. So only runs can show that these do not reach a command's result: two that agree rule out
// what differed between them. What was the same in both, such as the year, may be in the result, and must be the same again.

// evidence is what the runs of a command under one key have shown.
type evidence struct {
	result  digest.Digest // of the first run's files
	refuted bool          // a later run made others
	// moments are the time of the run, and then that of each file that it read or folder that it listed.
	moments []moment
	// products and printed are those of the latest run that agreed. They are empty until one has.
	products []product
	printed  string
}

// span is a stretch of time, in Unix nanoseconds.
type span struct{ start, end int64 }

// moment is a time that the first run could learn, and what has since proved not to matter of it.
type moment struct {
	first   span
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
func (s span) compare(other span) (same, apart uint64) {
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
func (m *moment) learn(other span) {
	_, apart := m.first.compare(other)
	m.fields |= apart
	m.instant = m.instant || time.Duration(other.start-m.first.start).Abs() >= minimumGap
}

func (m *moment) covers(other span) bool {
	if other == m.first {
		return true
	}
	same, _ := m.first.compare(other)
	return m.instant && same|m.fields == 1<<len(calendar(0))-1
}

// weigh enters a run, and reports whether it agrees with an earlier one and with all of them.
func (e *evidence) weigh(result digest.Digest, times []span) (agrees bool) {
	if len(e.moments) != len(times) {
		*e = evidence{result: result}
		for _, first := range times {
			e.moments = append(e.moments, moment{first: first})
		}
		return false
	}
	if e.refuted || e.result != result {
		e.refuted, e.products, e.printed = true, nil, ""
		return false
	}
	for i, other := range times {
		e.moments[i].learn(other)
	}
	return true
}

// covers reports whether a run that had some times would make the products.
func (e *evidence) covers(times []span) bool {
	if len(e.products) == 0 || len(e.moments) != len(times) {
		return false
	}
	for i, other := range times {
		if !e.moments[i].covers(other) {
			return false
		}
	}
	return true
}

func (e *evidence) encode() []byte {
	var out wire.Encoder
	out.Digest(e.result)
	out.Bool(e.refuted)
	out.Len(len(e.moments))
	for _, m := range e.moments {
		out.Int(m.first.start)
		out.Int(m.first.end)
		out.Bool(m.instant)
		out.Uint(m.fields)
	}
	encodeProducts(&out, e.products)
	out.String(e.printed)
	return out.Data
}

func encodeProducts(out *wire.Encoder, products []product) {
	out.Len(len(products))
	for _, p := range products {
		out.String(p.Path)
		out.Uint(uint64(p.Kind))
		out.Bool(p.Checked)
		out.Bool(p.InPlace)
		out.Bool(p.Probed)
		out.Uint(uint64(p.mode))
		out.Digest(p.blob.Digest)
		out.Int(p.blob.Size)
	}
}

// decodeEvidence returns none for data that is missing or damaged.
func decodeEvidence(data []byte) *evidence {
	d := wire.NewDecoder(data)
	e := &evidence{result: d.Digest(), refuted: d.Bool()}
	e.moments = wire.List(d, func() moment { return moment{span{d.Int(), d.Int()}, d.Bool(), d.Uint()} })
	e.products = wire.List(d, func() product {
		write := observe.Write{Path: d.String(), Kind: observe.Kind(d.Uint()), Checked: d.Bool(), InPlace: d.Bool(), Probed: d.Bool(), WasEmpty: true}
		return product{write, fs.FileMode(d.Uint()), store.Blob{Digest: d.Digest(), Size: d.Int()}}
	})
	e.printed = d.String()
	if d.Err() != nil {
		return &evidence{}
	}
	return e
}
