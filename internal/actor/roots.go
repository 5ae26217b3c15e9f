package actor

import (
	"strings"

	"ortbuild/internal/base/paths"
)

// Roots are the two folders whose paths keys leave out, so that other checkouts and build folders hit.
type Roots struct{ Source, Build string }

// The marks that stand for the roots. No path or argument holds a NUL.
const (
	sourceMark = "\x00S"
	buildMark  = "\x00B"
)

// innerFirst returns the roots and their marks in the order in which to try them.
func (r Roots) innerFirst() [2][2]string {
	if len(r.Source) > len(r.Build) {
		return [2][2]string{{r.Source, sourceMark}, {r.Build, buildMark}}
	}
	return [2][2]string{{r.Build, buildMark}, {r.Source, sourceMark}}
}

// Abstract replaces the roots in text by their marks.
func (r Roots) Abstract(text string) string {
	for _, root := range r.innerFirst() {
		dir, mark := root[0], root[1]
		for from := 0; len(dir) > 1; {
			i := strings.Index(text[from:], dir)
			if i < 0 {
				break
			}
			start, end := from+i, from+i+len(dir)
			from = end
			if end == len(text) || strings.IndexByte("/=,:;\"' \n", text[end]) >= 0 {
				text, from = text[:start]+mark+text[end:], start+len(mark)
			}
		}
	}
	return text
}

// Concrete undoes Abstract.
func (r Roots) Concrete(text string) string {
	if strings.IndexByte(text, 0) < 0 {
		return text
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, buildMark, r.Build), sourceMark, r.Source)
}

// Display spells the paths in text for people: relative to the source folder where they lie in it.
func (r Roots) Display(text string) string {
	return strings.ReplaceAll(r.Concrete(text), r.Source+"/", "")
}

// Pins is the set of roots whose paths an output depends on. It is shared only with builds that have the same.
type Pins uint8

// The roots as pins.
const (
	PinSource Pins = 1 << iota
	PinBuild
	PinBoth = PinSource | PinBuild
)

// Unproven returns the same roots as pins that are only feared. A build at other paths may have them lifted; see Call.DependsOn.
func (p Pins) Unproven() Pins { return p & PinBoth << 2 }

// Feared returns the roots whose pins are unproven.
func (p Pins) Feared() Pins { return p >> 2 &^ p & PinBoth }

// Holding returns the innermost root that a file lies in; 0 for neither.
func (r Roots) Holding(file string) Pins {
	switch inSource := paths.Within(file, r.Source); {
	case paths.Within(file, r.Build) && (!inSource || len(r.Build) >= len(r.Source)):
		return PinBuild
	case inSource:
		return PinSource
	}
	return 0
}
