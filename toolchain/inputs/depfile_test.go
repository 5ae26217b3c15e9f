package inputs

import (
	"slices"
	"strings"
	"testing"
)

func TestParseDepfile(t *testing.T) {
	for text, want := range map[string][]string{
		"a.o: a.c \\\n b.h\n":             {"a.c", "b.h"},
		"a.o : a.cu \\\r\n\tb.h\r\n":      {"a.cu", "b.h"},
		"a.o b.o:\\\n a.c":                {"a.c"},
		"a.o: a.c b.h\n\nb.h:\n":          {"a.c", "b.h"},
		`a.o: x\ y.h \#z.h $$w.h [1]%(,)`: {"x y.h", "#z.h", "$w.h", "[1]%(,)"},
		`C:\o\a.o: C:\s\a.c C\:/b.h`:      {`C:\s\a.c`, "C:/b.h"},
		`a.o: x\\\ y z\\ w`:               {`x\ y`, `z\`, "w"},
		"# made by hand\na.o: \xff.h":     {"\xff.h"},
		"":                                nil,
	} {
		if got, err := ParseDepfile([]byte(text)); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
	if _, err := ParseDepfile([]byte("no rule here\n")); err == nil {
		t.Error("accepted a line without a colon")
	}
}

func FuzzDepfile(f *testing.F) {
	f.Add("a.o: x\\ y.h \\\n $$")
	f.Add("#[%é")
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = ParseDepfile([]byte(text))
		if text == "" || strings.ContainsAny(text, "\\\r\n") {
			return
		}
		escaped := strings.NewReplacer(" ", `\ `, "\t", "\\\t", "#", `\#`, "$", "$$").Replace(text)
		if got, err := ParseDepfile([]byte("a.o: " + escaped + " \\\n z\n")); err != nil || !slices.Equal(got, []string{text, "z"}) {
			t.Fatalf("%q came back as %q, %v", text, got, err)
		}
	})
}

func FuzzResponseFile(f *testing.F) {
	f.Add(`C:\a b\"c"\`, true)
	f.Add(`it's \ "x"`, false)
	f.Fuzz(func(t *testing.T, word string, windows bool) {
		if got := splitWords(quoteWord(word, windows)+"\nz\n", !windows); !slices.Equal(got, []string{word, "z"}) {
			t.Fatalf("%q came back as %q", word, got)
		}
	})
}
