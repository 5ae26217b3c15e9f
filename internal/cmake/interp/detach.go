package interp

import "strings"

// A piece of a Go string keeps the whole string in memory, which the limit on all
// variables would not see. So whatever a run stores is detached first.

// held is a text that may be stored.
type held struct {
	text  string
	block int // the size of the memory that text lies in
}

const (
	// worthSharing is the size from which a text is shared rather than copied, where that is safe.
	worthSharing = 256
	// shortBlock is the most memory that a short text keeps. A variable counts for that much anyway.
	shortBlock = bindingSize / 2
)

// whole marks a text that is no piece of a larger one, or lives as long as the run anyway.
func whole(text string) held { return held{text, len(text)} }

// offer notes a text that the running command has at hand, and so may well store.
func (in *Interp) offer(h held) {
	if len(h.text) >= worthSharing {
		in.offered = h
	}
}

// Detach returns text in a form that keeps little more than its own bytes in memory.
// Variables and cache entries are detached as they are set.
func (in *Interp) Detach(text string) string { return in.hold(text).text }

// hold copies text, unless it is the text last offered, or one end of that and at least half of its
// memory. So passing a long value on copies nothing, and eating it away copies it once in all.
// Comparing a string with its own memory takes constant time.
func (in *Interp) hold(text string) held {
	if len(text) <= shortBlock/4 {
		return held{in.copyShort(text), shortBlock}
	}
	if from := in.offered; len(text) >= worthSharing {
		switch {
		case text == from.text:
			return from
		case 2*len(text) < from.block:
		case strings.HasSuffix(from.text, text):
			return held{from.text[len(from.text)-len(text):], from.block}
		case strings.HasPrefix(from.text, text):
			return held{from.text[:len(text)], from.block}
		}
	}
	return whole(strings.Clone(text))
}

// copyShort puts several texts in one block, since an allocation each would slow down every set().
func (in *Interp) copyShort(text string) string {
	if in.shorts.Len()+len(text) > in.shorts.Cap() {
		in.shorts.Reset()
		in.shorts.Grow(shortBlock)
	}
	start := in.shorts.Len()
	in.shorts.WriteString(text)
	return in.shorts.String()[start:]
}

// holdJoined is hold for pieces with glue between them, which joining copies already.
func (in *Interp) holdJoined(pieces []string, glue string) held {
	if len(pieces) == 1 {
		return in.hold(pieces[0])
	}
	return whole(strings.Join(pieces, glue))
}
