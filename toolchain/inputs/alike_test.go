package inputs

import (
	"strings"
	"testing"

	"ortbuild/internal/api/action"
)

func TestCompilesAreAlikeButForTheirOwnFiles(t *testing.T) {
	tool := &action.Tool{Language: "C", ID: "GNU", Path: "cc"}
	of := func(name, flags string) likeness {
		line := strings.ReplaceAll("cc "+flags+" -MD -MT %.o -MF %.d -o %.o -c /src/%.c", "%", name)
		like, plain := likenessOf(&action.Action{
			Kind: action.Compile, Tool: tool, Dir: "/out", Commands: []action.Command{{Args: strings.Fields(line)}},
			Source: "/src/" + name + ".c", Outputs: []string{"/out/" + name + ".o"}, Depfile: "/out/" + name + ".d",
		})
		if !plain {
			t.Fatalf("%s is not plain", line)
		}
		return like
	}
	for flags, want := range map[string]bool{
		"-O2 -I/src": true, "-frandom-seed=%.o": true,
		"-include /src/%.c": false, "-DNAME=%": false, "@%.o": false, "-MF %.other": false, "-c /src/%.other.c": false,
	} {
		if got := of("a", flags) == of("b", flags); got != want {
			t.Errorf("%s: alike is %v", flags, got)
		}
	}
}
