package engine

import (
	"testing"

	"ortbuild/internal/api/action"
	"ortbuild/internal/observe"
	"ortbuild/internal/test/testenv"
)

func TestFileMacroIsSharedBetweenBuildFolders(t *testing.T) {
	p := newProject(t)
	p.write("a.c", "#include <generated.h>\nconst char *v = __FILE__;\n")
	for _, step := range [][3]string{{"first", "", "a.c.o"}, {"second", "", "(a.c.o)"}, {"third", "-DUSE", "a.c.o"}, {"fourth", "-DUSE", "a.c.o"}} {
		p.actions, p.out, p.BuildDir = nil, p.path(step[0]+"-folder"), p.path(step[0]+"-folder")
		p.write(step[0]+"-folder/generated.h", "#ifdef USE\nconst char *w = __FILE__;\n#endif\n")
		p.compile("a.c", "-I"+p.out+" "+step[1])
		p.build(step[2])
	}
}

func TestArchiveIsWhatArAndRanlibMake(t *testing.T) {
	ar, ranlib := testenv.Need(t, "ar"), testenv.Need(t, "ranlib")
	p := newProject(t)
	p.write("a.c", "int main(void) { return 5; }\n")
	p.compile("a.c", "")
	archive := p.add(&action.Action{Kind: action.Archive, Dir: p.out, Inputs: p.paths("out/a.c.o"), Outputs: p.paths("out/liba.a")})
	p.link("app", "out/liba.a", "")
	// With S the index is left to ranlib. The same bytes come out, so nothing is linked again.
	for _, step := range [][2]string{{"qcD", "a.c.o liba.a app"}, {"qcDS", "liba.a"}} {
		archive.Commands = []action.Command{{Args: []string{ar, step[0], "liba.a", "a.c.o"}}, {Args: []string{ranlib, "liba.a"}}}
		p.build(step[1])
		p.exits("out/app", 5)
	}
}

func TestStaleOutputGoesAlthoughStateWasLost(t *testing.T) {
	for _, lost := range []string{journalFile, "graph"} {
		p := checkout(t, nil)
		p.shell("out/kept", "", "touch out/kept")
		p.shell("out/stale.h", "", "echo > out/stale.h")
		p.build("kept stale.h")
		p.write("out/.ortbuild/"+lost, "")
		p.actions = p.actions[:1]
		if _, err := p.try(); err != nil || observe.Stat(p.path("out/stale.h")).Kind != observe.Absent {
			t.Errorf("without the %s it stays: %v", lost, err)
		}
	}
}
