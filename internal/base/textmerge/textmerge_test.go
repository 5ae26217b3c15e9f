package textmerge

import (
	"strings"
	"testing"
)

func TestMerge(t *testing.T) {
	asLines := func(letters string) (text string) {
		for letter := range strings.SplitSeq(letters, "") {
			text += letter + "\n"
		}
		return text
	}
	for _, c := range []struct{ base, one, other, want string }{
		{"abc", "aXc", "abc", "aXc"},
		{"b", "a", "bm", "am"},
		{"abcdefg", "XbcdefY", "abcZefg", "XbcZefY"},
		{"abcd", "acd", "abcdZ", "acdZ"},
		{"abcd", "aXbcd", "abc", "aXbc"},
		{"abc", "aXc", "aYc", "conflict"},
		{"abc", "aXc", "aXc", "conflict"},
		{"ac", "abc", "aYc", "conflict"},
		{"axxb", "axxxb", "Yxxxb", "conflict"},
	} {
		got, ok := Merge(asLines(c.base), asLines(c.one), asLines(c.other))
		if ok != (c.want != "conflict") || ok && got != asLines(c.want) {
			t.Errorf("%v: got %q, %v", c, got, ok)
		}
	}
}
