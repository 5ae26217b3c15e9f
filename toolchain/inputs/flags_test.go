package inputs

import (
	"slices"
	"testing"

	"ortbuild/internal/api/action"
)

func TestWhatTheModelCovers(t *testing.T) {
	gcc, nvcc := action.Tool{ID: "GNU", LibraryDirs: []string{"/lib"}}, action.Tool{ID: "NVIDIA", Language: "CUDA"}
	cl := action.Tool{ID: "MSVC", MSVCStyle: true}
	files := map[string]string{
		"/b/plain": "-O2", "/b/odd": "--error-handling-script=x", "/lib/libz.so": "\x00", "/b/a.a": "!<arch>",
		"/b/group.ld": "/* SECTIONS */ OUTPUT_FORMAT(elf64-x86-64) GROUP ( a.a AS_NEEDED ( -lz ) )", "/b/start.ld": "STARTUP(first)",
	}
	for _, c := range []struct {
		kind             action.Kind
		tool             action.Tool
		always           string
		covered, unknown []string
	}{
		{action.Compile, gcc, "", []string{
			"-O3 -g -std=gnu++17 -Wall -Wno-error=unused -Wp,-D_FORTIFY_SOURCE=2 -pthread -isystem /x -I /y -D A -UB @plain -MD -MT a.o -MF a.d -o a.o -c /s/a.c",
			"-fPIC -fvisibility=hidden -fno-plugin -ffunction-sections -ftemplate-depth=900 -fdiagnostics-color=always -fopenmp -flto=thin -fsanitize=address,undefined",
			"-mavx512f -march=armv8.2-a+fp16 -mmacosx-version-min=11.0 -arch arm64 -isysroot /sdk -Wa,--noexecstack -Wa,-mbig-obj --param max-inline-insns-single=9",
			"-Xclang -include-pch -Xclang a.pch -Xclang -include -Xclang a.h -Xpreprocessor -fopenmp -faligned-new -x c++",
		}, []string{
			"-aux-info x", "-Wa,-a=x", "-Wa,--MD,x", "-Wp,-MD,x", "-MF other.d", "-fplugin=x", "-fplugin-arg-x-y=z", "-wrapper x", "-Bx", "-specs=x",
			"--config x", "-fdump-tree-all", "-fstack-usage", "-ftime-trace", "-fnew-thing=x", "-mllvm -x", "-gsplit-dwarf", "-Xclang -load -Xclang x",
			"-fdiagnostics-format=sarif-file", "-fopt-info-vec=x", "-ivfsoverlay x", "other.c", "--new",
		}},
		{action.Compile, nvcc, "", []string{
			"-forward-unknown-to-host-compiler --generate-code=arch=compute_80,code=[sm_80] -gencode arch=compute_90,code=sm_90 --expt-relaxed-constexpr --threads 2 -x cu",
			"-Xcudafe --diag_suppress=cc_clobber_ignored -Xfatbin=-compress-all -Xptxas -v -Xcompiler=-fPIC,-Wall -Werror default-stream-launch --use_fast_math -rdc=true",
		}, []string{"--keep", "-Xptxas=--options-file=x", "--time x", "-Xcompiler=-fstack-usage"}},
		{action.Compile, cl, "/showIncludes ", []string{
			"/nologo /TP -DA /D B -I/x -external:I/y -external:W0 /EHsc /O2 /Ob2 -MD -std:c++17 /W4 /wd4251 /utf-8 /bigobj /Zc:__cplusplus /guard:cf /Foa.obj /Fdx /FS -c /s/a.c",
		}, []string{"/analyze", "/AI x", "/reference x"}},
		{action.Link, gcc, "", []string{
			"-O2 -fPIC -shared -Wl,-soname,a.so -Wl,--gc-sections -Wl,-z,relro,-znow -Wl,--no-undefined -Xlinker --exclude-libs=ALL -Wl,-rpath,/x -rdynamic a.a -lz group.ld",
			"-dynamiclib -Wl,-headerpad_max_install_names -install_name @rpath/a -compatibility_version 1.0 -Wl,-dead_strip -Wl,--major-image-version,0",
		}, []string{"-Wl,@odd", "-lelsewhere", "-Wl,-T,start.ld", "-Wl,--dependency-file=x", "-Wl,-plugin,x", "-Wl,--thinlto-cache-dir=x", "-Wl,-R,x", "-B/x", "-flto"}},
		{action.Link, cl, "", []string{"/nologo a.obj /out:a.exe /machine:x64 /INCREMENTAL:NO /OPT:REF kernel32.lib"}, []string{"/KEYFILE:x"}},
	} {
		for covered, lines := range map[bool][]string{true: c.covered, false: c.unknown} {
			for _, flags := range lines {
				if reason := Describe(sampleAction(c.kind, c.tool, c.always+flags), &fakeWorld{files: files}).Unmodelled; (reason == "") != covered {
					t.Errorf("%s: unmodelled %q", flags, reason)
				}
			}
		}
	}
}

func TestComputedProbes(t *testing.T) {
	for text, want := range map[string]bool{
		"#if defined(__has_include) && __has_include(<a.h>) && __has_include_next(\"b.h\")": false,
		"#define __has_include(x) 0\n#define HAS(x) __has_include(x)\n#if HAS(<a/b.h>)":     false,
		"#define HAVE_A __has_include(<a.h>)\n// #if __has_include(NAME)":                   false,
		"#if __has_include(NAME)":             true,
		"#define HAS(x) __has_include(#x)":    true,
		"#define HAS(x) __has_include(<x.h>)": true,
		"#define CAN(x) HAS(x)\n#define HAS(...) __has_include(__VA_ARGS__)\n#elif CAN(QUOTE(a))": true,
		"#define HAS __has_include\n#define HAVE_A HAS(<a.h>)":                                    true,
		"f(a,\n#if __has_include(NAME)":                                                           true,
	} {
		d := &dictionary{}
		if got := (&unit{d, []unitFile{{words: d.read([]byte(text))}}}).computesProbe(); got != want {
			t.Errorf("%q: %v", text, got)
		}
	}
}

func FuzzWords(f *testing.F) {
	f.Add("#define A(x, R\"a(\n)a\" 1'0 /* '\n#if B(<\n#include <a//b>")
	f.Fuzz(func(t *testing.T, text string) {
		d := &dictionary{}
		w := d.read([]byte(text + "\n\nlast"))
		if number, known := d.numbers["last"]; !known || !slices.Contains(w.code, number) {
			t.Fatalf("%q hides the word after it", text)
		}
	})
}
