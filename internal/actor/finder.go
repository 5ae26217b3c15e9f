package actor

import (
	"bytes"
	"strings"
)

// Finder is a writer that looks for the roots in an output.
type Finder struct {
	signs   []sign
	overlap []byte // the end of what came before
	longest int
	Found   Pins
}

type sign struct {
	text []byte
	pins Pins
}

// LookFor adds a text that gives a path away; if wide, as UTF-16 and UTF-32 too.
func (p *Finder) LookFor(text string, shows Pins, wide bool) {
	spellings := []string{text}
	if strings.Contains(text, ":/") { // Windows tools turn the slashes, and some lower the case
		turned := strings.ReplaceAll(text, "/", `\`)
		spellings = append(spellings, turned, strings.ToLower(turned))
	}
	for _, spelling := range spellings {
		p.signs = append(p.signs, sign{[]byte(spelling), shows})
		for width := 2; wide && width <= 4; width += 2 {
			var encoded []byte
			for _, c := range spelling {
				encoded = append(encoded, []byte{byte(c), byte(c >> 8), byte(c >> 16), 0}[:width]...)
			}
			p.signs = append(p.signs, sign{encoded, shows})
		}
	}
	p.longest = max(p.longest, 4*len(text))
}

func (p *Finder) Write(data []byte) (int, error) {
	seam := append(p.overlap, data[:min(len(data), p.longest)]...)
	for _, s := range p.signs {
		if p.Found&s.pins != s.pins && (bytes.Contains(data, s.text) || bytes.Contains(seam, s.text)) {
			p.Found |= s.pins
		}
	}
	if len(data) > p.longest {
		seam = append(seam[:0], data[len(data)-p.longest:]...)
	}
	p.overlap = seam[max(0, len(seam)-p.longest):]
	return len(data), nil
}
