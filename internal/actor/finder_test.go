package actor

import (
	"strings"
	"testing"
)

func TestFinderSeesAcrossWrites(t *testing.T) {
	text := []byte(strings.Repeat("x", 100) + "/\x00s\x00r\x00c\x00" + strings.Repeat("x", 100))
	for size := 1; size < 120; size++ {
		finder := &Finder{}
		finder.LookFor("/src", PinSource, true)
		finder.LookFor("/out", PinBuild, true)
		for rest := text; len(rest) > 0; rest = rest[min(size, len(rest)):] {
			_, _ = finder.Write(rest[:min(size, len(rest))])
		}
		if finder.Found != PinSource {
			t.Fatalf("in writes of %d: found %d", size, finder.Found)
		}
	}
}
