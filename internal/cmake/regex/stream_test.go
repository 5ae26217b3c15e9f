package regex

import (
	"math/rand/v2"
	"testing"
)

func TestStreamAgreesWithFind(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	text := func(most int, pieces ...string) (text string) {
		for range random.IntN(most) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	for range 30000 {
		re, err := Compile(text(8, "a", "b", "c", ".", "[^a]", "*", "+", "?", "|", "(", ")", "(ab)", "(a|bc)", "^", "$"))
		if err != nil {
			continue
		}
		first, second := text(5, "a", "b", "c", "\n"), text(5, "a", "b", "c")
		stream := re.Stream()
		_, _ = stream.Write([]byte(first))
		_, _ = stream.Write([]byte(second))
		if got, want := stream.Matched(), re.MatchString(first+second); got != want {
			t.Fatalf("%v on %q and %q: %v, want %v", re, first, second, got, want)
		}
	}
}
