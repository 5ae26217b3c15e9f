//go:build unix

package engine

import (
	"cmp"
	"os"
	"runtime"
	"strings"
	"testing"

	"ortbuild/internal/test/testenv"
)

func TestChangesThatCannotAlterAnObject(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("gcc may be Clang")
	}
	const header = "#ifndef V_H\nstatic inline int v(void) { return __LINE__; } // note\n#endif\n"
	edited := func(old, new string) string { return strings.Replace(header, old, new, 1) }
	for name, c := range map[string]struct {
		compiler, source, header string
		flags, added             string // the second compile also has added, before the others
		appended                 string // to the source
		hit                      bool
	}{
		"comment at the end":      {header: header + "/* more\n   of it */\n", flags: "-g", hit: true},
		"reworded comment":        {header: edited("note", "a longer note"), flags: "-g", hit: true},
		"comment in the source":   {compiler: "g++", source: "struct S { S(); ~S(); } s; template <class T> T t(T x) { return x; } int u = t(1);", appended: "\n// end\n", flags: "-g", hit: true},
		"comment that moves code": {header: "// first\n" + header},
		"comment before code":     {header: edited("static", "/**/static"), flags: "-g"},
		"note of a fall-through":  {header: edited("note", "fall through")},
		"any comment is a note":   {header: edited("note", "other"), flags: "-Werror=implicit-fallthrough=1"},
		"comment for Clang":       {compiler: "clang", header: header + "// more\n", hit: true},
		"checksum of Clang's":     {compiler: "clang", header: header + "// more\n", flags: "-gdwarf-5"},

		"unused definition":         {added: `-DREVISION="@/abc" -UOTHER`, flags: "-g", hit: true},
		"used definition":           {source: "#ifdef WIDE\nint w;\n#endif", added: "-DWIDE"},
		"definition in a macro":     {source: "#define NAME WIDE\nint NAME;", added: "-DWIDE=w"},
		"definition in a flag":      {source: "int NAME;", flags: "-DNAME=WIDE", added: "-DWIDE=w"},
		"pasted definition":         {source: "#define HAS(a, b) HAVE_##a##_##b\n#if HAS(FAST, MATH)\nint w;\n#endif", added: "-DHAVE_FAST_MATH"},
		"pasted line number":        {source: "#define J(a, b) a##b\n#define K(a, b) J(a, b)\n#if K(AT_, __LINE__)\nint w;\n#endif", added: "-DAT_5"},
		"pasted across a condition": {source: "#define J(a, b) a##b\nint J(\n#if 1\nWI\n#endif\n,\n#if 1\nDE\n#endif\n);", added: "-DWIDE=w"},
		"pasted by a digraph":       {source: "%:define J(a) WI %:%: a\nint J(DE);", added: "-DWIDE=w"},
		"name on two lines":         {source: "int WI\\ \nDE;", added: "-DWIDE=w"},
		"name with a trigraph":      {source: "int WI??/\nDE;", flags: "-std=c11", added: "-DWIDE=w"},
		"pragma as an argument":     {source: "#define P(a, s) _Pragma(s)\nvoid g(void) { P(0, \"omp parallel num_threads(MANY)\"); }", flags: "-fopenmp -DMANY=2", added: "-UMANY"},
		"definition in a pragma":    {source: `void g(void) { _Pragma("omp parallel num_threads(MANY)"); }`, flags: "-fopenmp -DMANY=2", added: "-UMANY"},
		"recorded definition":       {flags: "-g3", added: "-DREVISION"},

		"unused folders":      {added: "-I@/empty -isystem @/missing", flags: "-g", hit: true},
		"folder that shadows": {added: "-I@/other"},
		"folder of a probe":   {source: "#if __has_include(<extra.h>)\nint w;\n#endif", added: "-I@/more"},
		"folder of a macro":   {source: "#define H <w.h>\n#include H", added: "-I@/more"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			compiler := testenv.Need(t, cmp.Or(c.compiler, "gcc"))
			compile := func(flags string) {
				p.actions = nil
				a := p.compile("a.c", flags+" -I@/include")
				a.Tool.Path, a.Commands[0].Args[0] = compiler, compiler
				if c.compiler == "clang" {
					a.Tool.ID = "Clang"
				}
			}
			source := "#include <v.h>\nint f(void) { return v(); }\n" + c.source + "\n"
			for file, text := range map[string]string{
				"a.c": source, "include/v.h": header, "other/v.h": header, "include/w.h": "", "more/w.h": "", "more/extra.h": "", "empty/note": "",
			} {
				p.write(file, text)
			}
			compile(c.flags)
			p.build("a.c.o")
			p.write("a.c", source+c.appended)
			p.write("include/v.h", cmp.Or(c.header, header))
			compile(c.added + " " + c.flags)
			if !c.hit {
				p.build("a.c.o")
				return
			}
			p.build("(a.c.o)")
			p.build("")
			p.must(os.RemoveAll(p.out))
			p.VerifyHits = true
			p.build("a.c.o")
		})
	}
}
