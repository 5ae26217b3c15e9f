//go:build unix

package engine

import (
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"ortbuild/internal/actor"
	"ortbuild/internal/api/action"
	"ortbuild/internal/observe"
	"ortbuild/internal/test/testenv"
	"ortbuild/toolchain/inputs"
)

func TestOnlyAnExpandedClockKeepsAnObjectOutOfTheStore(t *testing.T) {
	for name, c := range map[string]struct {
		source, flags string
		stored        bool
	}{
		"in a flag":    {source: "const char *v = NOW;", flags: "-DNOW=__TIME__"},
		"pasted":       {source: "#define JOIN(a, b) a##b\nconst char *v = JOIN(__DA, TE__);"},
		"pasted twice": {source: "#define OWN(x) __##x##__\nint v = sizeof OWN(TIMESTAMP);"},
		"split line":   {source: "const char *v = __TI\\\nME__;"},
		"no warnings":  {source: "int f(void) { return __TIME__[0]; }", flags: "-w -O2"},
		"unused flag":  {source: "int v;", flags: "-DNOW=__TIME__", stored: true},
		"unused macro": {source: "#define NOW __TIME__\nint v;", stored: true},
		"inactive":     {source: "#ifndef REPEATABLE\nconst char *v = __DATE__;\n#endif\nint w;", flags: "-DREPEATABLE -Werror", stored: true},
		"in a string":  {source: `const char *v = "__DATE__";`, stored: true},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.Env = slices.DeleteFunc(p.Env, func(entry string) bool { return strings.HasPrefix(entry, "SOURCE_DATE_EPOCH=") })
			p.write("a.c", c.source+"\n")
			p.compile("a.c", c.flags)
			p.build("a.c.o")
			p.must(os.RemoveAll(p.out))
			p.build(map[bool]string{false: "a.c.o", true: "(a.c.o)"}[c.stored])
		})
	}
}

// forgetful is a model that leaves one file out of every key.
type forgetful struct {
	actor.Tools
	name string
}

type forgetfulCall struct {
	actor.Call
	name string
}

func (f forgetful) Describe(a *action.Action, declared []*observe.Subject) actor.Call {
	return forgetfulCall{f.Tools.Describe(a, declared), f.name}
}

func (f forgetfulCall) Read(discovered []*observe.Subject) *actor.Reading {
	r := f.Call.Read(discovered)
	r.Parts = slices.DeleteFunc(r.Parts, func(part actor.Part) bool { return strings.HasSuffix(part.Name, f.name) })
	rest := slices.DeleteFunc(slices.Clone(r.Facts[len(discovered):]), func(fact *observe.Fact) bool { return strings.HasSuffix(fact.Subject.Name, f.name) })
	r.Facts = append(r.Facts[:len(discovered)], rest...)
	return r
}

func TestAuditFindsAPlantedGap(t *testing.T) {
	needObservation(t)
	for forgotten, want := range map[string]string{"/v.h": "read last/v.h", "/first": "looked in vain for first/v.h", "nothing": ""} {
		t.Run(forgotten, func(t *testing.T) {
			p := newProject(t)
			p.write("a.c", "#include <v.h>\nint v = V;\n")
			p.write("first/other.h", "")
			p.write("last/v.h", "#define V 1\n")
			p.compile("a.c", "-I@/first -I@/last")
			p.AuditInputs, p.Tools = true, func(b actor.Build) actor.Tools { return forgetful{inputs.NewTools(b), forgotten} }
			if want == "" {
				p.build("a.c.o")
			} else {
				p.contains(p.fail(), want)
			}
		})
	}
}

func TestAuditFindsAnUndeclaredOutput(t *testing.T) {
	needObservation(t)
	p := newProject(t)
	p.write("a.c", "int v;\n")
	a := p.compile("a.c", "")
	a.Commands = append(a.Commands, action.Command{Args: []string{a.Tool.Path, "-c", a.Source, "-o", "second.o"}})
	p.AuditInputs = true
	p.contains(p.fail(), "wrote out/second.o")
}

// The compiler's assembler is a program of this test's, which loads a library and is found through COMPILER_PATH.
func TestPartsOfTheInstallationAreInputs(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("uses GCC and ELF")
	}
	p := newProject(t)
	gcc := testenv.Need(t, "gcc")
	library := func(value string) {
		p.write("value.c", `const char *value = "V=`+value+`";`)
		p.run(gcc, "-shared", "-fPIC", "value.c", "-o", "own/libvalue.so")
	}
	p.write("own/as.c", `#include <unistd.h>
extern char *value;
int main(int n, char **v) { char *a[99] = {"as", "--defsym", value}; for (int i = 1; i < n; i++) a[i + 2] = v[i]; return execvp("as", a); }`)
	library("1")
	p.run(gcc, "own/as.c", "-o", "own/as", "-Lown", "-lvalue", "-Wl,-rpath,$ORIGIN")
	p.Env = append(p.Env, "COMPILER_PATH="+p.path("own"))
	p.write("a.c", `extern int v; __asm__(".data\nv: .long V\n.text"); int main(void) { return v; }`)
	a := p.compile("a.c", "")
	a.Tool.Path, a.Commands[0].Args[0] = gcc, gcc
	p.link("app", "out/a.c.o", "")
	p.build("a.c.o app")
	library("2")
	p.build("a.c.o app")
	p.exits("out/app", 2)
	p.why("a.c.o", "libvalue.so differs")
	p.build("")
}

func TestLibrariesThatNoFlagNames(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("uses GNU ld")
	}
	p := newProject(t)
	inner := func(text string) {
		p.write("inner.c", text)
		p.write("far/folder", "")
		p.run("cc", "-shared", "-fPIC", "inner.c", "-o", "far/libinner.so", "-Wl,-soname,libinner.so")
	}
	inner("int inner(void) { return 0; }")
	p.write("outer.c", "int inner(void); int outer(void) { return inner(); }")
	p.run("cc", "-shared", "-fPIC", "outer.c", "-o", "libouter.so", "-Lfar", "-linner", "-Wl,-rpath,$ORIGIN/far")
	p.write("a.c", "int outer(void); int main(void) { return outer(); }")
	p.compile("a.c", "")
	p.link("app", "out/a.c.o", "-L@/ -louter")
	p.build("a.c.o app")
	inner("int renamed(void) { return 0; }")
	p.fail()
}

func TestLibraryThatAnObjectNames(t *testing.T) {
	needObservation(t)
	clang := testenv.Need(t, "clang")
	testenv.Need(t, "ld.lld")
	p := newProject(t)
	library := func(value string) {
		p.write("f.c", "int f(void) { return "+value+"; }")
		p.run("sh", "-c", "cc -c f.c && ar rc libf.a f.o")
	}
	library("1")
	p.write("a.c", "#pragma comment(lib, \"f\")\nint f(void); int main(void) { return f(); }")
	for _, a := range []*action.Action{p.compile("a.c", ""), p.link("app", "out/a.c.o", "-fuse-ld=lld -L@/")} {
		a.Tool.ID, a.Tool.Path, a.Commands[0].Args[0] = "Clang", clang, clang
	}
	p.build("a.c.o app")
	library("2")
	p.build("app")
	p.exits("out/app", 2)
}
