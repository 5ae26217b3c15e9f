package regex

import (
	"strings"
	"testing"
)

func TestAMatchStopsAtItsMemoryLimit(t *testing.T) {
	subject := strings.Repeat("ab", 100_000) + "c"
	for _, pattern := range []string{"^(a|b)*c", "^.*" + strings.Repeat("x?", 100) + "c"} {
		re, err := Compile(pattern)
		if err != nil {
			t.Fatal(err)
		}
		if match, err := re.find(subject, 1<<20); err == nil || match.Has(0) {
			t.Errorf("%.20s fits 1 MiB", pattern)
		}
		if match, err := re.Search(subject); err != nil || match.Group(0) != subject {
			t.Errorf("%.20s does not match: %v", pattern, err)
		}
	}
}
