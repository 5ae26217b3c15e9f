package inputs

import (
	"bytes"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"ortbuild/internal/test/testenv"
)

func TestWithoutComments(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"a; // one\r\nb;\r\n", "a;\r\nb; /* two */\r\n\r\n// three\r\n"}: true,
		{"/* one\n two */\na;\n", "// one\n\na;\n"}:                       true,
		{"f(/*a*/ 1);\n", "f(/*b*/ 1);\n"}:                                true,
		{"f(/*a*/ 1);\n", "f(/*ab*/ 1);\n"}:                               false,
		{"#define A /*\n*/ 1\n", "#define A\n   1\n"}:                     false,
		{"#define A \\ /**/\n1\n", "#define A \\\n1\n"}:                   false,
		{"// a \\\nb;\n", "// a\nb;\n"}:                                   false,
		{"s = \"// a\";\n", "s = \"// b\";\n"}:                            false,
		{"R\"x(\n// a\n)x\";\n", "R\"x(\n// b\n)x\";\n"}:                  false,
		{"if (a)\n  b;\n//x\n  c;\n", "if (a)\n  b;\n\n  c;\n"}:           false,
		{"a;\n/**/  b;\n", "a;\n      b;\n"}:                              false,
		{"a;\n  // one\nb;\n", "a;\n  /* other */\nb;\n"}:                 true,
		{"a; /*\t*/ b;\n", "a; /* */ b;\n"}:                               false,
		{"I(1'a') s = \"'/*a*/\";\n", "I(1'a') s = \"'/*b*/\";\n"}:        false,
		{"#include <a//b>\n", "#include <a//c>\n"}:                        false,
	} {
		first, second := withoutComments([]byte(pair[0])), withoutComments([]byte(pair[1]))
		if same := first != nil && bytes.Equal(first, second); same != want {
			t.Errorf("%q: the same is %v", pair, same)
		}
	}
}

// Texts that have the same code must be the same to a real preprocessor.
func TestWithoutCommentsAgreesWithThePreprocessor(t *testing.T) {
	compiler := testenv.Need(t, "c++")
	preprocess := func(text string) string {
		command := exec.Command(compiler, "-std=c++17", "-E", "-P", "-w", "-xc++", "-")
		command.Stdin = strings.NewReader(text + "\n#line 900\nA\n")
		output, err := command.Output()
		if err != nil {
			return "an error"
		}
		return strings.Join(strings.Fields(string(output)), " ")
	}
	pieces := []string{"/*", "*/", "//", "\n", "\n", " ", "\\\n", `"`, "'", `R"(`, `)"`, "x", "1'0", "__LINE__", "\n#define A ", "/", "*", `\`, "/* y */"}
	random, compared := rand.New(rand.NewPCG(1, 2)), 0
	for compared < 40 {
		parts := make([]string, 10)
		for i := range parts {
			parts[i] = pieces[random.IntN(len(pieces))]
		}
		first := strings.Join(parts, "") + "\n"
		parts[random.IntN(len(parts))] = pieces[random.IntN(len(pieces))]
		second := strings.Join(parts, "") + "\n"
		code := withoutComments([]byte(first))
		if first == second || code == nil || !bytes.Equal(code, withoutComments([]byte(second))) {
			continue
		}
		compared++
		if a, b := preprocess(first), preprocess(second); a != b {
			t.Errorf("%q gives %q, and %q gives %q", first, a, second, b)
		}
	}
}
