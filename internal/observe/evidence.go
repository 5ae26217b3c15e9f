package observe

import (
	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/wire"
)

// Evidence is what the runs of a command with the same known inputs have shown of its being a function of those.
//
// No tracer sees a program read the clock, its process number or the times of its open files, and nearly every
// one asks for random bytes. So only runs can show that these do not reach a command's result: two that agree rule out
// what differed between them. What was the same in both, such as the year, may be in the result, and must be the same again.
type Evidence struct {
	result          digest.Digest // of the first run
	agreed, refuted bool          // a later run gave the same, or another
	moments         []moment      // one for each of the times that a run can learn
	common          Circumstances
}

// Weigh enters a run, and reports whether it agrees with an earlier one and with all of them.
// The times are those that it could learn, its own first, and always in the same order.
func (e *Evidence) Weigh(result digest.Digest, times []Span, had Circumstances) (agrees bool) {
	if len(e.moments) != len(times) {
		*e = Evidence{result: result, common: had}
		for _, first := range times {
			e.moments = append(e.moments, moment{first: first})
		}
		return false
	}
	if e.refuted || e.result != result {
		e.agreed, e.refuted = false, true
		return false
	}
	for i, other := range times {
		e.moments[i].learn(other)
	}
	e.common.learn(had)
	e.agreed = true
	return true
}

// Refuted reports whether two runs have ever differed.
func (e *Evidence) Refuted() bool { return e.refuted }

// Covers reports whether a run that had some times and circumstances would give the same result.
func (e *Evidence) Covers(times []Span, has Circumstances) bool {
	if !e.agreed || len(e.moments) != len(times) || !e.common.covers(has) {
		return false
	}
	for i, other := range times {
		if !e.moments[i].covers(other) {
			return false
		}
	}
	return true
}

// Encode writes what DecodeEvidence reads.
func (e *Evidence) Encode(out *wire.Encoder) {
	out.Digest(e.result)
	out.Bool(e.agreed)
	out.Bool(e.refuted)
	out.Len(len(e.moments))
	for _, m := range e.moments {
		m.encode(out)
	}
	e.common.encode(out)
}

// DecodeEvidence returns none for data that is missing or damaged.
func DecodeEvidence(d *wire.Decoder) Evidence {
	e := Evidence{result: d.Digest(), agreed: d.Bool(), refuted: d.Bool()}
	e.moments = wire.List(d, func() moment { return decodeMoment(d) })
	e.common = decodeCircumstances(d)
	if d.Err() != nil {
		return Evidence{}
	}
	return e
}
