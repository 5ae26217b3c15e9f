package shell

import (
	"math/rand/v2"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestSplit(t *testing.T) {
	for _, c := range []struct {
		dialect Dialect
		text    string
		want    []string
	}{
		{POSIX, `  -a "b c"d 'e\' f\ g -m=''`, []string{"-a", "b cd", `e\`, "f g", "-m="}},
		{POSIX, `-DA=\"x\" "\n\$"`, []string{`-DA="x"`, `\n$`}},
		{POSIX, `-rpath,'$ORIGIN' -rpath,$ORIGIN/lib`, []string{"-rpath,$ORIGIN", "-rpath,/lib"}},
		{POSIX, "-a `b c` -d", []string{"-a", Raw("`b c` -d")}},
		{POSIX, `-a "$B"`, []string{"-a", Raw(`"$B"`)}},
		{POSIX, `"open`, []string{Raw(`"open`)}},
		{Windows, `/IC:\a\b "c d\\" \"e\" 'f`, []string{`/IC:\a\b`, `c d\`, `"e"`, "'f"}},
		{Windows, `a > b`, []string{"a", Raw("> b")}},
	} {
		if got := c.dialect.Split(c.text); !slices.Equal(got, c.want) {
			t.Errorf("Split(%s) = %q, want %q", c.text, got, c.want)
		}
	}
}

func TestNeeded(t *testing.T) {
	for line, want := range map[string]bool{
		"cc -o a=b": false, "echo hello": false, "./a=b": false, "a b|c": false,
		"cd there": true, "A=b run": true, "a > b": true, `echo a\n`: true,
	} {
		var words []string
		for word := range strings.FieldsSeq(line) {
			words = append(words, Verbatim(word))
		}
		if got := POSIX.Needed(words); got != want {
			t.Errorf("Needed(%s) = %v", line, got)
		}
	}
}

func TestUnescape(t *testing.T) {
	if got, want := Unescape(`$$HOME a$b.c ${d}e $(f) $`), `$HOME a.c e $(f) $`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// Whatever is quoted must come back unchanged, from Split and from the real shell.
func TestQuotingRoundTrips(t *testing.T) {
	const alphabet = "ab  \\\\\"\"'$`&|;<>()*?[#~=\n^"
	random := rand.New(rand.NewPCG(1, 2))
	words := make([]string, 2000)
	for i := range words {
		for range random.IntN(7) {
			words[i] += string(alphabet[random.IntN(len(alphabet))])
		}
	}
	for _, dialect := range []Dialect{POSIX, Windows} {
		for _, word := range words {
			if got := dialect.Split("x " + dialect.Quote(word)); !slices.Equal(got, []string{"x", word}) {
				t.Fatalf("dialect %d: %q came back as %q", dialect, word, got[1:])
			}
		}
	}
	if runtime.GOOS == "windows" {
		return
	}
	args := POSIX.Script(append([]string{"printf", "%s,"}, words...))
	output, err := exec.Command(args[0], args[1:]...).Output()
	if err != nil || string(output) != strings.Join(words, ",")+"," {
		t.Errorf("the shell changed the words: %v", err)
	}
}

func TestWordsReadsNoShellSyntax(t *testing.T) {
	for _, c := range []struct {
		dialect Dialect
		line    string
		want    []string
	}{
		{POSIX, ` a\ b "" 'c\'d' $x|y \`, []string{"a b", "", "c'd", "$x|y"}},
		{Windows, `a\b "c d"\\\" 'e f' "g\\" x|y`, []string{`a\b`, `c d\"`, "'e", "f'", `g\`, "x|y"}},
	} {
		if got := c.dialect.Words(c.line); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.line, got, c.want)
		}
	}
}

func TestScriptsKeepWithinCmdsLimit(t *testing.T) {
	long := strings.Repeat("x", 5000)
	got := Windows.Scripts([]string{"tool", long, long}, []string{"cd", "sub"}, []string{"echo", long}, []string{"vars.bat"}, []string{"last"})
	want := [][]string{{"tool", long, long}, {"cmd.exe", "/C", "cd sub && echo " + long}, {"cmd.exe", "/C", "cd sub && vars.bat && last"}}
	if !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %.30q", got)
	}
	if got := Windows.Command([]string{"C:/emsdk/emcc.BAT", "-c"}); len(got) != 2 {
		t.Errorf("a compiler that is a batch file is hidden in %q", got)
	}
}

func TestScriptsRunEachCommandOnce(t *testing.T) {
	first := []string{"tool", strings.Repeat("x", 9000)}
	for lines, want := range map[string]string{
		"cd sub && make":             "cd sub && make",
		"cd sub && make; last":       "cd sub && make; cd sub && last",
		"make && cd sub; last":       "make; cd sub && last",
		"set > all.txt":              "set > all.txt",
		"cd absent":                  "cd absent",
		"D:; make 2>&1; last":        "D: && make 2>&1; D: && last",
		"if exist a cd a; one; two":  "if exist a cd a && one && two",
		"one || cd a; two; exit; no": "one || cd a && two && exit && no",
	} {
		commands := [][]string{first}
		for line := range strings.SplitSeq(lines, "; ") {
			words := strings.Fields(line)
			for i, word := range words {
				words[i] = Verbatim(word)
			}
			commands = append(commands, words)
		}
		var got []string
		for _, call := range Windows.Scripts(commands...)[1:] {
			got = append(got, call[len(call)-1])
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%s: runs %q", lines, got)
		}
	}
}
