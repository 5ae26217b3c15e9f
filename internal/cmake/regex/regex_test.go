package regex

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var examples = []struct {
	pattern, subject string
	want             []string
}{
	{`a|ab`, "ab", []string{"a"}},
	{`(a|b)+c`, "xabc", []string{"abc", "b"}},
	{`(x)?(.*)\.(.*)`, "a.b.c", []string{"a.b.c", "", "a.b", "c"}},
	{`\d{2}`, "12 d{2}", []string{"d{2}"}},
	{`[\n]+`, "\n\\n", []string{`\n`}},
	{`[]a-]+`, "x]-a", []string{"]-a"}},
	{`[a-c-e]+`, "-abde", []string{"abde"}},
	{`a.b$`, "a\nb", []string{"a\nb"}},
	{`^b`, "a\nb", nil},
	{`^.`, "é", []string{"\xc3"}},
	{`(^|,)$`, "", []string{"", ""}},
	{strings.Repeat("(a)", 11), strings.Repeat("a", 11), append([]string{"aaaaaaaaaaa"}, strings.Split("aaaaaaaaa", "")...)},
}

func mustCompile(t *testing.T, pattern string) *Regexp {
	t.Helper()
	re, err := Compile(pattern)
	if err != nil {
		t.Fatal(err)
	}
	return re
}

func TestDialect(t *testing.T) {
	for _, example := range examples {
		if got := mustCompile(t, example.pattern).FindStringSubmatch(example.subject); !slices.Equal(got, example.want) {
			t.Errorf("%q in %q gives %q, want %q", example.pattern, example.subject, got, example.want)
		}
	}
}

func TestInvalidPatterns(t *testing.T) {
	for _, pattern := range []string{`(`, `)`, `[a`, `[b-a]`, `*a`, `a**`, `a+?`, `(a*)+`, `^*`, `a\`, strings.Repeat("()", 32)} {
		if _, err := Compile(pattern); err == nil {
			t.Errorf("%q compiles", pattern)
		}
	}
}

// With plain backtracking these would not end, or would overflow the stack.
func TestLongSubjects(t *testing.T) {
	subject := strings.Repeat("a", 200_000)
	for _, pattern := range []string{`(a+)+b`, `(a|aa)*b`, `.*.*.*.*b`, `a*b`} {
		if mustCompile(t, pattern).MatchString(subject) {
			t.Errorf("%q matches", pattern)
		}
	}
	if !mustCompile(t, `^(a|b)*$`).MatchString(subject) {
		t.Error("a long repetition does not match")
	}
}

func TestReplace(t *testing.T) {
	for _, c := range []struct{ pattern, replacement, subject, want string }{
		{`(a)(b)`, `\2\1\\\n`, "xaby", "xba\\\ny"},
		{`^a`, "", "aab", "b"},
		{`a*`, "x", "b", "matched an empty string"},
		{`(a)|b`, `\1`, "b", "no such group"},
		{`.`, strings.Repeat("x", 60), "ab", "larger than the limit"},
	} {
		replacer, err := mustCompile(t, c.pattern).Replacer(c.replacement)
		if err != nil {
			t.Fatal(err)
		}
		if got, _, err := replacer.Replace(c.subject, 100); err == nil && got != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v gives %q, %v", c, got, err)
		}
	}
}

// compareWithGo checks a match against package regexp, if both read the pattern alike. It reports whether they did.
func compareWithGo(t *testing.T, pattern, subject string) bool {
	re, err := Compile(pattern)
	if err != nil {
		return false
	}
	got := re.FindStringSubmatch(subject)
	if strings.Trim(pattern+subject, "abc.|()*+?^$") != "" {
		return false
	}
	reference, err := regexp.Compile(pattern)
	if err != nil || reference.NumSubexp() > MaxGroups {
		return false
	}
	if want := reference.FindStringSubmatch(subject); !slices.Equal(got, want) {
		t.Fatalf("%q in %q gives %q, want %q", pattern, subject, got, want)
	}
	return true
}

func TestRandomPatternsAgreeWithGo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func(alphabet string, longest int) string {
		bytes := make([]byte, random.IntN(longest))
		for i := range bytes {
			bytes[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(bytes)
	}
	for compared := 0; compared < 5000; {
		if compareWithGo(t, text("aaabbc.|(())**+?^$", 12), text("aaabc", 1+random.IntN(600))) {
			compared++
		}
	}
}

func FuzzFind(f *testing.F) {
	for _, example := range examples {
		f.Add(example.pattern, example.subject)
	}
	f.Fuzz(func(t *testing.T, pattern, subject string) { compareWithGo(t, pattern, subject) })
}
