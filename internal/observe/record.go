package observe

import (
	"cmp"
	"slices"
	"sync/atomic"

	"ortbuild/internal/base/parallel"
	"ortbuild/internal/base/wire"
)

// Record is all that one piece of work learnt and left, kept in order to tell
// later whether doing the work again could give another result.
type Record struct {
	// Void, unless "", says why the record never holds.
	Void    string
	Answers []Answer
	// Programs covers the variables that the work's programs may have read.
	Programs Programs
}

// Sort puts the answers in the order in which they are quickest to check, and drops repeated ones.
func (r *Record) Sort() {
	slices.SortFunc(r.Answers, func(a, b Answer) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Aspect, b.Aspect)) })
	r.Answers = slices.CompactFunc(r.Answers, func(a, b Answer) bool { return a.Name == b.Name && a.Aspect == b.Aspect && a.State == b.State })
}

// Places returns the files that the work found and did not write, and its searches for names.
func (r *Record) Places() (files []string, globs []Glob) {
	for _, a := range r.Answers {
		if a.Aspect == Matches {
			globs = append(globs, parseGlob(a.Name))
		} else if a.Role == Input && a.Aspect.OnDisk() && a.Kind.IsFile() && a.Kind != Device {
			files = append(files, a.Name)
		}
	}
	return files, globs
}

// Tolerance says which changes a check lets pass.
type Tolerance struct {
	// Roles are those of the files whose present state becomes the recorded one.
	Roles []Role
	// Variables count as unchanged, and with ProgramVariables so do all that only programs may have read.
	Variables        []string
	ProgramVariables bool
}

// Check says in a clause why a record no longer holds, or returns "". It brings the stamps of a
// record that holds up to date, and then reports that storing it again would make the next check quicker.
func (v *View) Check(r *Record, tolerance Tolerance) (reason string, refreshed bool) {
	if r.Void != "" {
		return r.Void, false
	}
	reasons := make([]string, len(r.Answers))
	var learned atomic.Bool
	parallel.Batches(len(reasons), func(start, end int) bool {
		var last pathStamp // sorted answers come folder by folder
		for i := start; i < end; i++ {
			was := &r.Answers[i]
			if was.isVouchedFor(&last) || was.Aspect == ExactVariable && slices.Contains(tolerance.Variables, was.Name) {
				continue
			}
			now := v.Ask(was.Aspect, was.Name)
			if now.State != was.State && !slices.Contains(tolerance.Roles, was.Role) {
				reasons[i] = v.difference(*was, now)
				return false
			}
			if now.State != was.State || !slices.Equal(now.stamps, was.stamps) {
				was.State, was.stamps = now.State, now.stamps
				learned.Store(true)
			}
		}
		return true
	})
	reason = cmp.Or(reasons...)
	if reason == "" && !tolerance.ProgramVariables {
		reason, refreshed = r.Programs.check(v, tolerance.Variables)
	}
	return reason, reason == "" && (refreshed || learned.Load())
}

// isVouchedFor reports whether an answer has stamps, and all are as they were. last is the latest that was looked up.
func (a *Answer) isVouchedFor(last *pathStamp) bool {
	for _, was := range a.stamps {
		if was.path != last.path {
			*last = pathStamp{was.path, Stat(was.path)}
		}
		if was != *last {
			return false
		}
	}
	return len(a.stamps) > 0
}

const recordFormat = "ortbuild record 1"

// Encode returns the record as it is stored. Of a variable it holds only a hash.
func (r *Record) Encode() []byte {
	e := wire.NewFrame(recordFormat)
	e.String(r.Void)
	encodeAnswerList(e, r.Answers)
	encodeAnswerList(e, r.Programs.variables)
	e.Strings(r.Programs.files)
	e.Strings(r.Programs.words)
	return e.Seal()
}

// DecodeRecord reads what Encode returned. Data that is damaged, or of another format, gives a void record.
func DecodeRecord(data []byte) *Record {
	d := wire.OpenFrame(recordFormat, data)
	r := &Record{Void: d.String(), Answers: decodeAnswerList(d)}
	r.Programs = Programs{variables: decodeAnswerList(d), files: d.Strings(), words: d.Strings()}
	if d.Err() != nil {
		return &Record{Void: "there is no usable record of the last run"}
	}
	return r
}

func encodeAnswerList(e *wire.Encoder, answers []Answer) {
	e.Len(len(answers))
	previous := ""
	for _, a := range answers {
		e.Uint(uint64(a.Aspect))
		e.StringAfter(previous, a.Name)
		encodeState(e, a.State)
		e.Uint(uint64(a.Role))
		e.Len(len(a.stamps))
		for _, s := range a.stamps {
			e.StringAfter(a.Name, s.path)
			encodeStamp(e, s.stamp)
		}
		previous = a.Name
	}
}

func decodeAnswerList(d *wire.Decoder) []Answer {
	previous := ""
	return wire.List(d, func() Answer {
		a := Answer{Aspect: DecodeAspect(d), Name: d.StringAfter(previous), State: decodeState(d), Role: Role(d.Uint())}
		a.stamps = wire.List(d, func() pathStamp { return pathStamp{d.StringAfter(a.Name), decodeStamp(d)} })
		previous = a.Name
		return a
	})
}
