package inputs

import (
	"strings"
	"testing"

	"ortbuild/internal/api/action"
)

func TestRelocateMovesPathsAndNoText(t *testing.T) {
	// Each @ is where the root belongs.
	want := "/p/cc -fdebug-prefix-map=@/=/ -fmacro-prefix-map=@/=/ -I@/p/inc -isystem @/p/sys -isystem=@/p/sys -I/usr/include -Iinc/p -I../p -DDATA=/p/data -D DATA=/p/data " +
		"-Xcompiler=-I@/p/a,-I@/p/b -fdebug-prefix-map=@/p/=/p/ -o out/p/a.o -c @/p/a.c"
	args := strings.Fields(strings.ReplaceAll(strings.Replace(want, "-fdebug-prefix-map=@/=/ -fmacro-prefix-map=@/=/", "", 1), "@", ""))
	a := &action.Action{Tool: &action.Tool{ID: "GNU"}, Commands: []action.Command{{Args: args}}}
	if got := strings.Join(Relocate(a, "@", func(path string) bool { return strings.HasPrefix(path, "/p") }), " "); got != want {
		t.Fatalf("got  %s\nwant %s", got, want)
	}
}
