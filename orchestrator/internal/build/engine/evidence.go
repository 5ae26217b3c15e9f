package engine

import (
	"io/fs"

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
	moments []observe.Moment
	common  observe.Circumstances
	// products and printed are those of the latest run that agreed. They are empty until one has.
	products []product
	printed  string
}

// weigh enters a run, and reports whether it agrees with an earlier one and with all of them.
func (e *evidence) weigh(result digest.Digest, times []observe.Span, had observe.Circumstances) (agrees bool) {
	if len(e.moments) != len(times) {
		*e = evidence{result: result, common: had}
		for _, first := range times {
			e.moments = append(e.moments, observe.NewMoment(first))
		}
		return false
	}
	if e.refuted || e.result != result {
		e.refuted, e.products, e.printed = true, nil, ""
		return false
	}
	for i, other := range times {
		e.moments[i].Learn(other)
	}
	e.common.Learn(had)
	return true
}

// covers reports whether a run that had some times and circumstances would make the products.
func (e *evidence) covers(times []observe.Span, has observe.Circumstances) bool {
	if len(e.products) == 0 || len(e.moments) != len(times) || !e.common.Covers(has) {
		return false
	}
	for i, other := range times {
		if !e.moments[i].Covers(other) {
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
		m.Encode(&out)
	}
	e.common.Encode(&out)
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
	e.moments = wire.List(d, func() observe.Moment { return observe.DecodeMoment(d) })
	e.common = observe.DecodeCircumstances(d)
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
