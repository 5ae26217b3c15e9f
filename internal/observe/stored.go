package observe

import (
	"sync/atomic"

	"ortbuild/internal/base/parallel"
	"ortbuild/internal/base/quickio"
	"ortbuild/internal/base/wire"
)

func encodeStamp(e *wire.Encoder, s Stamp) {
	e.Uint(uint64(s.Kind))
	e.Int(s.Size)
	e.Int(s.Modified)
	e.Int(s.Changed - s.Modified)
	e.Uint(s.Inode)
}

func decodeStamp(d *wire.Decoder) Stamp {
	s := Stamp{Kind: Kind(d.Uint()), Stamp: quickio.Stamp{Size: d.Int(), Modified: d.Int()}}
	s.Changed, s.Inode = s.Modified+d.Int(), d.Uint()
	return s
}

func encodeState(e *wire.Encoder, s State) {
	e.Uint(uint64(s.Kind))
	if s.Kind != Absent {
		e.Digest(s.Digest)
	}
}

func decodeState(d *wire.Decoder) State {
	s := State{Kind: Kind(d.Uint())}
	if s.Kind != Absent {
		s.Digest = d.Digest()
	}
	return s
}

// DecodeAspect reads an aspect that was written as a number.
func DecodeAspect(d *wire.Decoder) Aspect {
	number := d.Uint()
	if number >= uint64(aspects) {
		d.Fail()
		return Content
	}
	return Aspect(number)
}

// EncodeFact writes a fact for View.DecodeFact.
func EncodeFact(e *wire.Encoder, f *Fact) {
	e.Uint(uint64(f.Subject.Aspect))
	e.String(f.Subject.Name)
	encodeState(e, f.State)
}

// DecodeFact reads a fact.
func (v *View) DecodeFact(d *wire.Decoder) *Fact {
	return v.Fact(v.Subject(DecodeAspect(d), d.String()), decodeState(d))
}

// EncodeAnswers writes the latest answers to subjects, with the stamps that spare asking again.
// Each must have been answered, and nobody may be using the View.
func EncodeAnswers(e *wire.Encoder, subjects []*Subject) {
	e.Len(len(subjects))
	for _, s := range subjects {
		EncodeFact(e, s.latest.Load())
		e.Bool(s.trusted)
		if s.trusted {
			encodeStamp(e, s.stamp)
		}
	}
}

// DecodeAnswers gives a new View what EncodeAnswers wrote, and returns the subjects in their order; nil if the data is damaged.
func (v *View) DecodeAnswers(d *wire.Decoder) []*Subject {
	subjects := make([]Subject, d.Len())
	all := make([]*Subject, len(subjects))
	for i := range subjects {
		s := &subjects[i]
		s.id, s.Aspect, s.Name = int32(i), DecodeAspect(d), d.String()
		s.latest.Store(v.fact(s, decodeState(d)))
		s.trusted = d.Bool()
		if s.trusted {
			s.stamp = decodeStamp(d)
		}
		all[i] = s
	}
	if d.Err() != nil {
		return nil
	}
	v.all = all
	return all[:len(all):len(all)]
}

// Unchanged asks about subjects that have an answer, side by side, and reports whether all
// still have that one. It is quickest when those of one folder come together.
func (v *View) Unchanged(subjects []*Subject) bool {
	var changed atomic.Bool
	parallel.Batches(len(subjects), func(start, end int) bool {
		for batch := subjects[start:end]; len(batch) > 0; {
			dir, run := FolderOf(batch[0].Name), 1
			for run < len(batch) && FolderOf(batch[run].Name) == dir {
				run++
			}
			if !v.unchangedIn(dir, batch[:run]) {
				changed.Store(true)
			}
			batch = batch[run:]
		}
		return true
	})
	return !changed.Load()
}

func (v *View) unchangedIn(dir string, siblings []*Subject) bool {
	const worthOpening = 4
	var within quickio.Folder
	if len(siblings) >= worthOpening && siblings[0].trusted {
		within = quickio.OpenFolder(dir)
		defer within.Close()
	}
	unchanged, epoch := true, v.epoch.Load()
	for _, s := range siblings {
		before := s.latest.Load()
		if s.trusted && stampOf(within.Stat(s.Name)) == s.stamp {
			s.epoch.Store(epoch)
		} else if v.Observe(s) != before {
			unchanged = false
		}
	}
	return unchanged
}

// Learned reports whether the View knows more than DecodeAnswers gave it, so that storing its answers again would save time.
func (v *View) Learned() bool { return v.learned.Load() }
