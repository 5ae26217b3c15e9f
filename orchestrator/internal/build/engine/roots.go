package engine

import (
	"bytes"
	"strings"

	"ortbuild/internal/base/paths"
)

// roots are the two folders whose paths keys leave out, so that other checkouts and build folders hit.
type roots struct{ source, build string }

// The marks that stand for the roots. No path or argument holds a NUL.
const (
	sourceMark = "\x00S"
	buildMark  = "\x00B"
)

// innerFirst returns the roots and their marks in the order in which to try them.
func (r roots) innerFirst() [2][2]string {
	if len(r.source) > len(r.build) {
		return [2][2]string{{r.source, sourceMark}, {r.build, buildMark}}
	}
	return [2][2]string{{r.build, buildMark}, {r.source, sourceMark}}
}

// abstract replaces the roots in text by their marks.
func (r roots) abstract(text string) string {
	for _, root := range r.innerFirst() {
		dir, mark := root[0], root[1]
		for from := 0; len(dir) > 1; {
			i := strings.Index(text[from:], dir)
			if i < 0 {
				break
			}
			start, end := from+i, from+i+len(dir)
			if from = end; end == len(text) || strings.IndexByte("/=,:;\"' \n", text[end]) >= 0 {
				text, from = text[:start]+mark+text[end:], start+len(mark)
			}
		}
	}
	return text
}

// concrete undoes abstract.
func (r roots) concrete(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, buildMark, r.build), sourceMark, r.source)
}

// display spells the paths in text for people: relative to the source folder where they lie in it.
func (r roots) display(text string) string {
	return strings.ReplaceAll(r.concrete(text), r.source+"/", "")
}

// pins is the set of roots whose paths an output depends on. It is shared only with builds that have the same.
type pins uint8

const (
	pinSource pins = 1 << iota
	pinBuild
	pinBoth = pinSource | pinBuild
)

func (r roots) holding(file string) pins {
	switch inSource := paths.Within(file, r.source); {
	case paths.Within(file, r.build) && (!inSource || len(r.build) >= len(r.source)):
		return pinBuild
	case inSource:
		return pinSource
	}
	return 0
}

// tellingPiece returns the 8-byte piece of dir that has the most beyond what it
// shares with other. An optimiser copies a short string as constants of that size.
func tellingPiece(dir, other string) (best string) {
	const size = 8
	dir += "/"
	shared, most := 0, -1
	for shared < min(len(dir), len(other)) && dir[shared] == other[shared] {
		shared++
	}
	for start := 0; start < len(dir); start += size {
		end := min(start+size, len(dir))
		if telling := max(end-max(start, shared), 0); telling > most {
			best, most = dir[start:end], telling
		}
	}
	return best
}

// pathFinder is a writer that looks for the roots in an output.
type pathFinder struct {
	signs   []sign
	overlap []byte // the end of what came before
	longest int
	found   pins
}

type sign struct {
	text []byte
	pins pins
}

// lookFor adds a text that gives a path away; if wide, as UTF-16 and UTF-32 too.
func (p *pathFinder) lookFor(text string, shows pins, wide bool) {
	spellings := []string{text}
	if strings.Contains(text, ":/") { // Windows tools turn the slashes, and cl lowers the case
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

func (p *pathFinder) Write(data []byte) (int, error) {
	seam := append(p.overlap, data[:min(len(data), p.longest)]...)
	for _, s := range p.signs {
		if p.found&s.pins != s.pins && (bytes.Contains(data, s.text) || bytes.Contains(seam, s.text)) {
			p.found |= s.pins
		}
	}
	if len(data) > p.longest {
		seam = append(seam[:0], data[len(data)-p.longest:]...)
	}
	p.overlap = seam[max(0, len(seam)-p.longest):]
	return len(data), nil
}
