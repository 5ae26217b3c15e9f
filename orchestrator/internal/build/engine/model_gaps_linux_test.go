package engine

import (
	"os"
	"slices"
	"testing"

	"ortbuild/internal/test/testenv"
)

func TestVersionScriptAmongTheLibrariesIsAnInput(t *testing.T) {
	needObservation(t)
	p := newProject(t)
	p.write("a.c", "int f;\n")
	p.write("lists/v.map", "{global: f;};")
	p.compile("a.c", "")
	p.link("a.so", "out/a.c.o", "-shared -L@/lists -Wl,--version-script=v.map")
	p.build("a.c.o a.so")
	p.write("lists/v.map", "{local: *;};")
	p.must(os.RemoveAll(p.out))
	p.build("(a.c.o) a.so")
}

func TestFileThatADefinitionEmbedsIsAnInput(t *testing.T) {
	needObservation(t)
	p := newProject(t)
	p.write("a.c", `__asm__(".data\n" READ " \"../data\"\n.text");`)
	p.write("data", "1")
	p.compile("a.c", `-DREAD=".incbin"`)
	p.build("a.c.o")
	p.write("data", "2")
	p.must(os.RemoveAll(p.out))
	p.build("a.c.o")
}

func TestVariablesOfAProjectsOwnWrapperCount(t *testing.T) {
	needObservation(t)
	for name, arrange := range map[string]func(p *project){
		"linker found by -B": func(p *project) {
			p.write("bin/ld", "#!/bin/sh\nexec "+testenv.Need(p, "ld")+" \"$@\" $EXTRA\n")
			p.link("app", "out/a.c.o", "-B@/bin")
		},
		"named like MPI's": func(p *project) {
			p.write("mpicc", "#!/bin/sh\nexec cc \"$@\" $EXTRA\n")
			a := p.link("app", "out/a.c.o", "")
			a.Tool.Path, a.Commands[0].Args[0] = p.path("mpicc"), p.path("mpicc")
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.write("a.c", "int main(void) { return 0; }\n")
			p.compile("a.c", "")
			arrange(p)
			p.build("a.c.o app")
			p.Env = append(p.Env, "EXTRA=-s")
			p.must(os.RemoveAll(p.out))
			p.build("(a.c.o) app")
		})
	}
}

func TestLauncherThatAsksForItsFolderIsNotShared(t *testing.T) {
	needObservation(t)
	for name, c := range map[string]struct{ launcher, value, want string }{
		"program":      {"@/launch", "${#PWD}", "a.c.o"},
		"argument":     {"sh @/launch", "$(pwd | wc -c)", "a.c.o"},
		"does not ask": {"@/launch", "$((1 + 1))", "(a.c.o)"},
	} {
		t.Run(name, func(t *testing.T) {
			first := newProject(t)
			second := checkout(t, first.Store)
			for _, p := range []*project{first, second} {
				p.write("launch", "#!/bin/sh\nexec \"$@\" -DV="+c.value+"\n")
				p.write("a.c", "int v = V;\n")
				a := p.compile("a.c", "")
				a.Commands[0].Args = slices.Concat(p.expand(c.launcher), a.Commands[0].Args)
			}
			first.build("a.c.o")
			second.build(c.want)
		})
	}
}
