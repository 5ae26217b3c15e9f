package interp

import "strings"

// A piece of a Go string keeps the whole string in memory, which the limit on all
// variables would not see. So whatever a run stores is detached first.

// textPool detaches texts while copying and allocating as little as it can.
type textPool struct {
	offered held            // the long text that was last read or made
	shorts  strings.Builder // the block that short texts are being copied to
}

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
func (p *textPool) offer(h held) {
	if len(h.text) >= worthSharing {
		p.offered = h
	}
}

// Detach returns text in a form that keeps little more than its own bytes in memory.
// Variables and cache entries are detached as they are set.
func (p *textPool) Detach(text string) string { return p.hold(text).text }

// hold copies text, unless it is the text last offered, or one end of that and at least half of its
// memory. So passing a long value on copies nothing, and eating it away copies it once in all.
// Comparing a string with its own memory takes constant time.
func (p *textPool) hold(text string) held {
	if len(text) <= shortBlock/4 {
		return held{p.copyShort(text), shortBlock}
	}
	if from := p.offered; len(text) >= worthSharing {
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
func (p *textPool) copyShort(text string) string {
	if p.shorts.Len()+len(text) > p.shorts.Cap() {
		p.shorts.Reset()
		p.shorts.Grow(shortBlock)
	}
	start := p.shorts.Len()
	p.shorts.WriteString(text)
	return p.shorts.String()[start:]
}

// holdJoined is hold for pieces with glue between them, which joining copies already.
func (p *textPool) holdJoined(pieces []string, glue string) held {
	if len(pieces) == 1 {
		return p.hold(pieces[0])
	}
	return whole(strings.Join(pieces, glue))
}
