package inputs

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"ortbuild/internal/api/action"
)

// fakeWorld has the files of a map, and notes those that were asked for and exist.
type fakeWorld struct {
	files    map[string]string
	programs map[string]string
	env      map[string]string
	found    []string
}

func (w *fakeWorld) Getenv(name string) string                   { return w.env[name] }
func (w *fakeWorld) Program(name, _ string) string               { return w.programs[name] }
func (w *fakeWorld) Ask([]string)                                {}
func (w *fakeWorld) Tool(*action.Tool, action.Kind, func(World)) {}

func (w *fakeWorld) File(path string) bool {
	_, exists := w.files[path]
	if exists && !slices.Contains(w.found, path) {
		w.found = append(w.found, path)
	}
	return exists
}

func (w *fakeWorld) Read(path string, _ int) []byte {
	w.File(path)
	return []byte(w.files[path])
}

func sampleAction(kind action.Kind, tool action.Tool, flags string) *action.Action {
	tool.Path = "/cc"
	return &action.Action{
		Kind: kind, Tool: &tool, Dir: "/b", Source: "/s/a.c", Inputs: []string{"/s/a.c"}, Outputs: []string{"/b/a.o"}, Depfile: "/b/a.d",
		Commands: []action.Command{{Args: strings.Fields("/cc " + flags)}},
	}
}

func TestDescribe(t *testing.T) {
	gcc, nvcc := action.Tool{ID: "GNU", LibraryDirs: []string{"/lib"}}, action.Tool{ID: "NVIDIA", Language: "CUDA"}
	clang, cl := action.Tool{ID: "Clang"}, action.Tool{ID: "MSVC", MSVCStyle: true}
	overCl := action.Tool{ID: "NVIDIA", Language: "CUDA", HostCompiler: "cl"}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("#include <list>\r\n1 ICON \".\\\\a.map\"")
	files := map[string]string{
		"/s/a.c": wide, "/b/marked": "\ufeff-fplugin=list",
		"/b/my_path/flags": "-fplugin=list", "/b/list": "", "/b/a.gcda": "", "/b/flags": "-fplugin=list", "/b/x.ld": "INCLUDE list", "/b/a.map": "",
		"/lib/libz.so": "\x00", "/lib/libz.a": "!<arch>", "/b/sdk/k.lib": "", "/b/F.framework/F": "",
		"/b/search.ld": "SEARCH_DIR(sdk) INPUT(-lk)", "/b/sdk/libk.a": "!<arch>", "/b/script.o": "INPUT(list)",
	}
	for _, c := range []struct {
		kind                      action.Kind
		tool                      action.Tool
		flags, found, uncacheable string
	}{
		{action.Compile, gcc, "@flags", "/b/flags /b/list", ""},
		{action.Compile, gcc, "-fprofile-use", "/b/a.gcda", "uses profile data"},
		{action.Compile, gcc, "-gsplit-dwarf", "", sideFiles},
		{action.Compile, clang, "-arch arm64 -Xclang -include-pch -Xclang list", "/b/list", ""},
		{action.Compile, nvcc, "-arch=sm_80 --options-file flags", "/b/flags /b/list", ""},
		{action.Compile, nvcc, "-arch=native", "", "built for this machine's processors"},
		{action.Compile, cl, "/showIncludes /Zi", "", "writes a shared program database"},
		{action.Compile, overCl, "-Xcompiler=-Zi", "", sharedDatabase},
		{action.Compile, overCl, "-Xcompiler=/Od,/ZI", "", sharedDatabase},
		{action.Compile, overCl, "--debug", "", sharedDatabase},
		{action.Compile, action.Tool{ID: "NVIDIA", Language: "CUDA", HostCompiler: "C:/VS/CL.EXE"}, "-Xcompiler=-Zi", "", sharedDatabase},
		{action.Compile, gcc, "@my_path/flags", "/b/my_path/flags /b/list", ""},
		{action.Compile, gcc, "@marked", "/b/marked /b/list", ""},
		{action.Compile, action.Tool{Language: "RC"}, "/I /b", "/s/a.c /b/list /b/a.map", ""},
		{action.Link, gcc, "-lz", "/lib/libz.so", ""},
		{action.Link, gcc, "-Wl,-Bstatic -lz", "/lib/libz.so /lib/libz.a", ""},
		{action.Link, gcc, "-Xlinker -T -Xlinker x.ld", "/b/x.ld /b/list", ""},
		{action.Link, gcc, "-Wl,-b,binary,list,-b,default", "/b/list", ""},
		{action.Link, gcc, "-Wl,./list -Wl,-u,flags", "/b/list", ""},
		{action.Link, gcc, "-Wl,search.ld", "/b/search.ld /b/sdk/libk.a", ""},
		{action.Link, gcc, "-Lsdk -Wl,-dynamic-list,k.lib", "/b/sdk/k.lib", ""},
		{action.Link, gcc, "script.o", "/b/script.o /b/list", ""},
		{action.Link, gcc, "-Wl,--build-id=uuid", "", "has a random build id"},
		{action.Link, gcc, "-Wl,-Map=a.map", "", sideFiles},
		{action.Link, clang, "-Wl,-exported_symbols_list,list -F. -framework F -install_name @rpath/a", "/b/list /b/F.framework/F", ""},
		{action.Link, cl, "/DEF:list /LIBPATH:sdk k.lib /INCREMENTAL:NO", "/b/list /b/sdk/k.lib", ""},
		{action.Archive, gcc, "qcT a.a a.o", "", "thin archive"},
	} {
		world := &fakeWorld{files: files}
		if needs := Describe(sampleAction(c.kind, c.tool, c.flags), world); strings.Join(world.found, " ") != c.found || needs.Uncacheable != c.uncacheable {
			t.Errorf("%s: reads %q, uncacheable %q", c.flags, world.found, needs.Uncacheable)
		}
	}
	memory := func(flags string) int64 {
		return Describe(sampleAction(action.Compile, nvcc, flags), &fakeWorld{}).Memory
	}
	if one, two := memory("-gencode a -gencode b"), memory("-gencode a -gencode b --threads 8"); two != 2*one {
		t.Errorf("two threads need %d bytes, one %d", two, one)
	}
}

func TestCompilerBehindTheDriverIsPartOfTheTool(t *testing.T) {
	for file, tool := range map[string]action.Tool{
		"/vs/c1xx.dll": {ID: "NVIDIA", HostCompiler: "cl"},
		"/var/db/xcode_select_link/Toolchains/XcodeDefault.xctoolchain/usr/bin/clang": {ID: "AppleClang", Path: "cc"},
	} {
		world := &fakeWorld{files: map[string]string{file: ""}, programs: map[string]string{"cl": "/vs/cl.exe", "cc": "/usr/bin/cc"}}
		describeTool(&tool, action.Compile, world)
		if !slices.Contains(world.found, file) {
			t.Errorf("%s reads %q", tool.ID, world.found)
		}
	}
}

func TestResponseFilesForMicrosoftsTools(t *testing.T) {
	cl, long := action.Tool{ID: "MSVC", MSVCStyle: true}, strings.Repeat("x", 200<<10)
	for _, c := range []struct {
		kind        action.Kind
		tool        action.Tool
		flags, want string
	}{
		{action.Compile, cl, "/I Jürgen", "\ufeff/I Jürgen LONG\n"},
		{action.Link, cl, "a.obj", "a.obj\nLONG\n"},
		{action.Compile, action.Tool{Language: "RC"}, "/I a", ""},
		{action.Compile, action.Tool{Language: "ASM_NASM"}, "-I a", ""},
	} {
		a := sampleAction(c.kind, c.tool, c.flags+" "+long)
		_, text := responseFile(a, a.Commands[0].Args, "file")
		if got := strings.Replace(text, long, "LONG", 1); got != c.want {
			t.Errorf("%s: %q, want %q", c.flags, got, c.want)
		}
	}
}

func TestResponseFileGoesToTheToolAndNotItsLauncher(t *testing.T) {
	for command, want := range map[string]string{
		"time -p /bin/llvm-ar-14 qc a.o": "time -p /bin/llvm-ar-14 @file",
		"cmake -E time C:/VS/LINK.EXE":   "cmake -E time C:/VS/LINK.EXE @file",
		"pack a.o lib":                   "pack @file",
	} {
		a := sampleAction(action.Link, action.Tool{}, "")
		short, _ := responseFile(a, append(strings.Fields(command), strings.Repeat("x", 200<<10)), "file")
		if got := strings.Join(short, " "); got != want {
			t.Errorf("%s: runs %.80s", command, got)
		}
	}
}

func TestClBeneathNvccTakesFlagsFromTheEnvironment(t *testing.T) {
	a := sampleAction(action.Compile, action.Tool{ID: "NVIDIA", Language: "CUDA", HostCompiler: "cl"}, "")
	if needs := Describe(a, &fakeWorld{env: map[string]string{"_CL_": "/Od /Zi"}}); needs.Uncacheable != sharedDatabase {
		t.Errorf("uncacheable %q", needs.Uncacheable)
	}
}

func TestFilesThatAResourceScriptNames(t *testing.T) {
	for _, c := range []struct{ script, flags, want string }{
		{"1 ICON DISCARDABLE res\\a.ico // ours\r\n", "", "/s/res/a.ico"},
		{"1 RCDATA \"LICENSE\"", "", "/s/LICENSE"},
		{"1 ICON NAME", `-DNAME="res/a.ico"`, "/s/res/a.ico"},
		{"#define PART \"part.h\"\n#include PART", "", "/s/part.h /s/LICENSE"},
		{"rcinclude part.h", "", "/s/part.h /s/LICENSE"},
		{"#include <team.h>\n#include <windows.h>", "", "/team/team.h"},
		{strings.Join(strings.Split("#include <team.h>\n", ""), "\x00"), "", "/team/team.h"},
	} {
		world := &fakeWorld{env: map[string]string{"INCLUDE": "/team;/Program Files/Kits"}, files: map[string]string{
			"/s/a.c": c.script, "/s/res/a.ico": "", "/s/LICENSE": "", "/s/part.h": "2 RCDATA LICENSE\n", "/team/team.h": "", "/Program Files/Kits/windows.h": "",
		}}
		Describe(sampleAction(action.Compile, action.Tool{Language: "RC"}, c.flags), world)
		if got := strings.Join(slices.DeleteFunc(world.found, func(file string) bool { return file == "/s/a.c" }), " "); got != c.want {
			t.Errorf("%q reads %q", c.script, got)
		}
	}
}

func TestCompilerComesAfterItsLauncher(t *testing.T) {
	for command, want := range map[string]int{"/cc -c": 0, "/cc -x /cc": 0, "run /cc -c": 1, "sh run --for /cc /cc -c": 4, "other -c": -1} {
		if got := compilerAt(&action.Tool{Path: "/cc"}, strings.Fields(command)); got != want {
			t.Errorf("%s: at %d, want %d", command, got, want)
		}
	}
}
