//go:build unix

package engine

import (
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"ortbuild/internal/api/action"
	"ortbuild/internal/api/event"
	"ortbuild/internal/test/testenv"
)

func TestContentDecidesAndTimesDoNot(t *testing.T) {
	p := newProject(t)
	p.write("a.c", "#include \"a.h\"\nint main(void) { return V; }\n")
	p.write("a.h", "#define V 1\n")
	p.compile("a.c", "")
	p.link("app", "out/a.c.o", "")
	p.build("a.c.o app")
	if result := p.build(""); result.Total != 2 || result.UpToDate != 2 {
		t.Fatalf("counts: %+v", result.Counts)
	}
	info, err := os.Stat(p.path("a.h"))
	p.must(err)

	p.must(os.Chtimes(p.path("a.c"), time.Time{}, time.Now().Add(48*time.Hour)))
	p.build("")
	p.write("a.h", "#define V 2\n")
	p.must(os.Chtimes(p.path("a.h"), time.Time{}, info.ModTime()))
	p.build("a.c.o app")
	p.exits("out/app", 2)
	p.why("a.c", "because a.h changed", "a.h differs")

	p.write("a.h", "#define V (2) /* the same bytes stop the rebuild */\n")
	p.build("a.c.o")
	p.write("a.h", "#define V 1\n")
	p.build("(a.c.o) (app)")
	p.exits("out/app", 1)
}

func TestAbsencesAreInputs(t *testing.T) {
	for name, c := range map[string]struct{ source, flags, appears string }{
		"earlier folder":        {"#include <v.h>", "-I@/first -I@/last", "first/v.h"},
		"beside the source":     {`#include "v.h"`, "-I@/last", "src/v.h"},
		"beside a header":       {"#include <outer.h>", "-I@/last -I@/other", "other/v.h"},
		"new subfolder":         {"#include <deep/er/v.h>", "-I@/first -I@/last", "first/deep/er/v.h"},
		"missing folder":        {"#include <v.h>", "-I@/not/yet -I@/last", "not/yet/v.h"},
		"before a system one":   {"#include <v.h>", "-isystem @/last -I@/first", "first/v.h"},
		"quote folder":          {`#include "v.h"`, "-I@/last -iquote @/first", "first/v.h"},
		"under a prefix":        {"#include <v.h>", "-iprefix @/ -iwithprefixbefore first -isystem @/last", "first/v.h"},
		"upward":                {`#include "../v.h"`, "-I@/last/deep", "v.h"},
		"computed":              {"#define H <v.h>\n#include H", "-I@/first -I@/last", "first/v.h"},
		"computed beside":       {"#define H \"v.h\"\n#include H", "-I@/last", "src/v.h"},
		"forced":                {"", "-include v.h -I@/first -I@/last", "first/v.h"},
		"include_next":          {"#include <v.h>", "-I@/wrap -I@/first -I@/last", "first/v.h"},
		"has_include":           {"#if __has_include(<o.h>)\n#define V 2\n#else\n#define V 1\n#endif", "-I@/first", "first/o.h"},
		"wrapped has_include":   {"#define HAS(x) __has_include(x)\n#if 1 && \\\n HAS(\"o.h\")\n#define V 2\n#else\n#define V 1\n#endif", "", "src/o.h"},
		"computed has_include":  {"#define H <o.h>\n#if __has_include(H)\n#define V 2\n#else\n#define V 1\n#endif", "-I@/first", "first/o.h"},
		"has_include of a flag": {"#if __has_include(H)\n#define V 2\n#else\n#define V 1\n#endif", "-DH=<o.h> -I@/first", "first/o.h"},
	} {
		t.Run(name, func(t *testing.T) {
			if strings.Contains(c.source, "__has_include(H") {
				needObservation(t)
			}
			p := newProject(t)
			p.write("src/a.c", c.source+"\nint v = V;\n")
			p.write("first/unrelated.h", "")
			p.write("other/outer.h", "#include \"v.h\"\n")
			p.write("wrap/v.h", "#include_next <v.h>\n")
			p.write("last/v.h", "#define V 1\n")
			p.write("last/deep/er/v.h", "#define V 1\n")
			p.compile("src/a.c", c.flags)
			p.build("a.c.o")
			before := p.read("out/a.c.o")
			p.write(c.appears, "#define V 2\n")
			p.build("a.c.o")
			if p.read("out/a.c.o") == before {
				t.Fatal("the object is the same")
			}
			p.must(os.Remove(p.path(c.appears)))
			p.build("(a.c.o)")
		})
	}
}

func TestHarmlessNewFilesRebuildNothing(t *testing.T) {
	p := newProject(t)
	p.write("a.c", "#include <v.h>\n#if 0\n#include <unused.h>\n#endif\nint v = V;\n")
	p.write("first/v.h", "#define V 1\n")
	p.compile("a.c", "-I@/first -I@/last")
	p.build("a.c.o")
	for _, name := range []string{"last/v.h", "v.h", "first/other.h", "first/unused.h"} {
		p.write(name, "#error\n")
		p.build("")
	}
}

func TestToolAndEnvironmentAreInputs(t *testing.T) {
	needObservation(t)
	p := newProject(t)
	p.write("a.c", "#include <v.h>\nint v = V + W;\n")
	p.write("one/v.h", "#define V 1\n")
	p.write("two/v.h", "#define V 2\n")
	p.write("flags", "-DUNUSED=1")
	p.write("bin/inner-cc", "#!/bin/sh\nexec "+p.tool().Path+" -DW=1 \"$@\"\n")
	p.write("bin/wrapper", "#!/bin/sh\nexec "+p.path("bin/inner-cc")+" \"$@\"\n")
	a := p.compile("a.c", "@@/flags")
	a.Tool.Path, a.Commands[0].Args[0] = p.path("bin/wrapper"), p.path("bin/wrapper")
	p.Env = append(p.Env, "CPATH="+p.path("one"))
	p.build("a.c.o")

	p.Env = append(p.Env, "UNRELATED=1", "PATH="+os.Getenv("PATH")+":/nowhere")
	p.build("")
	p.Env = append(p.Env, "CPATH="+p.path("two"))
	p.build("a.c.o")
	p.why("a.c.o", "the environment variable CPATH changed")
	p.write("flags", "-DUNUSED=2")
	p.build("a.c.o")
	p.write("bin/wrapper", p.read("bin/wrapper")+"\n")
	p.build("a.c.o")
	p.write("bin/inner-cc", strings.Replace(p.read("bin/inner-cc"), "W=1", "W=2", 1))
	p.build("a.c.o")
	p.why("a.c.o", "the program inner-cc differs")
}

func TestNativeIsResolved(t *testing.T) {
	needObservation(t)
	p := newProject(t)
	p.write("a.c", "int v;\n")
	p.write("compiler", "#!/bin/sh\ncase \"$*\" in *-###*) echo $CPU;; *) echo $CPU > a.c.o;; esac\n")
	a := p.compile("a.c", "-march=native")
	a.Tool.Path, a.Commands[0].Args[0] = p.path("compiler"), p.path("compiler")
	for _, step := range [][2]string{{"old", "a.c.o"}, {"new", "a.c.o"}, {"old", "(a.c.o)"}} {
		p.must(os.RemoveAll(p.out))
		p.Env = append(p.Env, "CPU="+step[0])
		p.build(step[1])
	}
}

func TestSystemHeadersCountInSpiteOfMMD(t *testing.T) {
	p := newProject(t)
	p.write("a.c", "#include <v.h>\nint v = V;\n")
	p.write("system/v.h", "#define V 1\n")
	p.compile("a.c", "-MMD -isystem @/system")
	p.build("a.c.o")
	p.write("system/v.h", "#define V 2\n")
	p.build("a.c.o")
}

func TestHeaderPrecompiledByHandIsAnInput(t *testing.T) {
	p := newProject(t)
	p.write("a.c", "#include \"v.h\"\nint v = V;\n")
	p.write("v.h", "#define V 1\n")
	p.compile("a.c", "")
	p.build("a.c.o")
	for _, value := range []string{"2", "3"} {
		p.write("other.h", "#define V "+value+"\n")
		p.run("cc", "-xc-header", "other.h", "-o", "v.h.gch")
		p.build("a.c.o")
	}
	p.build("")
}

func TestLinkInputsThatFlagsName(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("uses the GNU linker's scripts")
	}
	p := newProject(t)
	archive := func(name, flags, value string) {
		p.write("f.c", "int f(void) { return "+value+"; }\n")
		p.write(name, "")
		p.must(os.Remove(p.path(name)))
		p.run("sh", "-c", "cc -c f.c && ar "+flags+" "+name+" f.o")
	}
	archive("late/libf.a", "rc", "1")
	p.write("a.c", "int f(void); int main(void) { return f(); }\n")
	p.write("exports", "{ global: main; };\n")
	p.compile("a.c", "")
	p.link("app", "out/a.c.o", "-L@/early -L@/late -lf -Wl,--version-script=@/exports")
	p.build("a.c.o app")

	p.write("exports", "{ local: *; };\n")
	p.build("app")
	archive("late/libf.a", "rc", "2")
	p.build("app")
	archive("libreal.a", "rcT", "3")
	p.write("early/libf.so", "INPUT("+p.path("libreal.a")+")\n")
	p.build("app")
	p.exits("out/app", 3)
	archive("libreal.a", "rcT", "4")
	p.build("app")
	p.exits("out/app", 4)
	p.build("")
}

func TestWhatADepfileMisses(t *testing.T) {
	needObservation(t)
	p := newProject(t)
	p.write("blob.bin", "first")
	p.write("embed.c", `__asm__(".data\n.incbin \"blob.bin\"\n.text");`+"\n")
	p.write("computed.c", "#define NAME \"blob.bin\"\n"+`__asm__(".data\n.incbin \"" NAME "\"\n.text");`+"\n")
	p.write("clock.c", "const char *built = __TIME__;\n")
	p.write("comment.c", "// no __DATE__ here\nint v;\n")
	for _, source := range []string{"embed.c", "computed.c", "clock.c", "comment.c"} {
		p.compile(source, "-I@/")
	}
	p.Env = slices.DeleteFunc(p.Env, func(entry string) bool { return strings.HasPrefix(entry, "SOURCE_DATE_EPOCH=") })
	if counts := p.build("embed.c.o computed.c.o clock.c.o comment.c.o").Uncacheable; len(counts) != 1 || counts["uses the date or the time"] != 1 {
		t.Fatalf("uncacheable: %v", counts)
	}
	p.write("blob.bin", "second")
	p.build("embed.c.o computed.c.o")
	p.contains(p.read("out/embed.c.o"), "second")
	p.must(os.RemoveAll(p.out))
	p.build("(embed.c.o) (computed.c.o) clock.c.o (comment.c.o)")
}

func TestInputThatChangesWhileItsActionRuns(t *testing.T) {
	p := newProject(t)
	p.write("a.c", "#include \"a.h\"\nint main(void) { return V; }\n")
	p.write("a.h", "#define V 1\n")
	p.write("meddle", "")
	p.write("launcher", "#!/bin/sh\n\"$@\" || exit\nif rm ../meddle 2>/dev/null; then sleep 0.05; echo '#define V 2' > ../a.h; fi\n")
	a := p.compile("a.c", "")
	a.Commands[0].Args = append([]string{p.path("launcher")}, a.Commands[0].Args...)
	p.link("app", "out/a.c.o", "")
	if counts := p.build("a.c.o app").Uncacheable; counts["an input changed while it ran"] != 1 {
		t.Fatalf("uncacheable: %v", counts)
	}
	p.build("a.c.o app")
	p.exits("out/app", 2)
	p.why("a.c.o", "a.h changed while it was last built")
	p.build("")
}

func TestInputThatChangesInTheFirstMomentsOfItsAction(t *testing.T) {
	p := newProject(t)
	p.write("a.c", "#include \"a.h\"\nint v = V;\n")
	p.write("a.h", "#define V 1\n")
	p.compile("a.c", "")
	record := p.Events
	p.Events = func(e event.Event) {
		if _, started := e.(event.ActionStarted); started {
			p.must(os.WriteFile(p.path("a.h"), []byte("#define V 1\n"), 0o666))
		}
		record(e)
	}
	for range 10 {
		if counts := p.build("a.c.o").Uncacheable; counts["an input changed while it ran"] != 1 {
			t.Fatalf("uncacheable: %v", counts)
		}
	}
}

func TestFilesThatTheBuildHasJustWrittenDoNotCountAsChanged(t *testing.T) {
	needObservation(t)
	p := newProject(t)
	p.write("a.c", "#include \"out/undeclared.h\"\n")
	p.shell("out/gen", "in", "cp in out/gen; cp in out/undeclared.h")
	p.compile("a.c", "").OrderOnly = p.paths("out/gen")
	for round := range 20 {
		p.write("in", strings.Repeat("int v;\n", round+1))
		p.build("gen a.c.o")
		p.build("")
	}
}

func TestHeaderThatWasOnlyTestedForGoesWhileItsActionRuns(t *testing.T) {
	for _, c := range []struct{ tested, header, removed string }{
		{"<o.h>", "inc/o.h", "inc/o.h"},
		{"<o.h>", "inc/o.h", "inc"},
		{`"o.h"`, "o.h", "o.h"},
		{"<deep/o.h>", "inc/deep/o.h", "inc/deep/o.h"},
		{"<deep/o.h>", "inc/deep/o.h", "inc/deep"},
	} {
		t.Run(c.removed, func(t *testing.T) {
			if runtime.GOOS != "linux" {
				t.Skip("needs a compiler that starts an assembler")
			}
			p := newProject(t)
			p.write(c.header, "")
			p.write("a.c", "#if __has_include("+c.tested+")\nint main(void) { return 1; }\n#else\nint main(void) { return 2; }\n#endif\n")
			p.write("tools/as", "#!/bin/sh\ncase \"$*\" in *a.c.o*) rm -rf "+p.path(c.removed)+";; esac\nexec "+testenv.Need(t, "as")+" \"$@\"\n")
			p.Env = append(p.Env, "COMPILER_PATH="+p.path("tools"))
			p.compile("a.c", "-I@/inc")
			p.link("app", "out/a.c.o", "")
			p.build("a.c.o app")
			p.exits("out/app", 1)
			p.build("a.c.o app")
			p.exits("out/app", 2)
			p.build("")
		})
	}
}

func TestToolThatChangesCostsOnlyTheActionsThatWereRunning(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs a compiler that starts an assembler")
	}
	p := newProject(t)
	assembler := "#!/bin/sh\nexec " + testenv.Need(t, "as") + " \"$@\"\n"
	p.write("tools/as", assembler)
	p.Env = append(p.Env, "COMPILER_PATH="+p.path("tools"))
	p.write("a.c", "int a;\n")
	p.write("b.c", "int b;\n")
	p.compile("a.c", "")
	p.compile("b.c", "").OrderOnly = p.paths("out/a.c.o")
	upgrade := sync.OnceFunc(func() {
		p.write("tools/as", assembler+"# upgraded\n")
		time.Sleep(50 * time.Millisecond) // so that the file's time is plainly before the next action
	})
	record := p.Events
	p.Events = func(e event.Event) {
		if _, started := e.(event.ActionStarted); started {
			upgrade()
		}
		record(e)
	}
	if counts := p.build("a.c.o b.c.o").Uncacheable; counts["an input changed while it ran"] != 1 {
		t.Fatalf("uncacheable: %v", counts)
	}
	p.build("a.c.o")
	p.build("")
}

func TestGeneratedHeaderKnownOnlyFromARecord(t *testing.T) {
	p := newProject(t)
	p.write("a.c", "#include \"gen.h\"\nint v = V;\n")
	p.write("gen.in", "#define V 1\n")
	p.shell("out/gen.h", "gen.in", "sleep 0.05; cp gen.in out/gen.h")
	p.build("gen.h")
	p.compile("a.c", "-I@/out")
	p.build("a.c.o")
	p.write("gen.in", "#define V 2\n")
	p.build("gen.h a.c.o")
	p.build("")
}

func TestOddNames(t *testing.T) {
	p := newProject(t)
	const header = "a b/[x] 100%#$:é.h"
	p.write("a.c", "#include \""+header+"\"\nint v = V;\n")
	p.write(header, "#define V 1\n")
	p.compile("a.c", "")
	p.build("a.c.o")
	p.build("")
	p.write(header, "#define V 2\n")
	p.build("a.c.o")
}

func TestShowIncludes(t *testing.T) {
	compiler := testenv.Need(t, "clang-cl")
	p := newProject(t)
	p.write("a.c", "#include <v.h>\nint v = V;\n")
	p.write("last/v.h", "#define V 1\n")
	p.add(&action.Action{
		Kind: action.Compile, Tool: &action.Tool{Language: "C", ID: "Clang", Path: compiler, MSVCStyle: true}, Dir: p.out,
		Commands: []action.Command{{Args: append([]string{compiler}, p.expand("/nologo /showIncludes -I@/first -I@/last /Foa.obj /c -- @/a.c")...)}},
		Source:   p.path("a.c"), Inputs: p.paths("a.c"), Outputs: p.paths("out/a.obj"),
	})
	p.build("a.obj")
	if output := p.finished()[0].Output; output != "" {
		t.Fatalf("printed %q", output)
	}
	p.write("last/v.h", "#define V 2\n")
	p.build("a.obj")
	p.write("first/v.h", "#define V 3\n")
	p.build("a.obj")
	p.build("")
}
