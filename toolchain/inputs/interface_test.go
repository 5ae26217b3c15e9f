package inputs

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/test/testenv"
)

// libraryParts are the choices for each part of a library. A round changes one of them.
var libraryParts = [][]string{
	{"int f(void) { return 1; }", "int f(void) { volatile int a[40] = {2}; return a[0] * a[1] + a[2]; }", "__attribute__((weak)) int f(void) { return 1; }"},
	{"", "static int __attribute__((used)) hidden(int x) { return x * x; }", "static const char __attribute__((used)) text[5000] = {1};"},
	{"", "static char __attribute__((used)) before[4] = {1};", "static char __attribute__((used)) before[8] = {1};"},
	{"int v = 1;", "int v = 2;", "int v;", "const int v = 1;", "int v[3] = {1};", "int __attribute__((aligned(64))) v = 1;",
		`int __attribute__((section(".data.rel.ro"))) v = 1;`},
	{"int w = 3, x = 4;", `int w = 3; extern int x __attribute__((alias("w")));`, `int w = 3; extern int x __attribute__((weak, alias("w")));`},
	{"__thread int t;", "__thread int t = 1;", "__thread long t;"},
	{"", "int extra;", `__asm__(".section .gnu.warning.f\n.string \"old\"\n.text");`},
}

const libraryUser = "extern int v, w, x; extern __thread int t; char pad = 1; int f(void); int main(void) { int (*p)(void) = f; return p() + v + w + x + t; }"

func TestOneInterfaceLinksToTheSameBytes(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
		t.Skip("interfaces are read only from ELF files for x86-64 and AArch64")
	}
	compiler := testenv.Need(t, "gcc")
	for seed, linker := range []string{"bfd", "gold", "lld"} {
		t.Run(linker, func(t *testing.T) {
			t.Parallel()
			testenv.Need(t, "ld."+linker)
			dir, random := t.TempDir(), rand.New(rand.NewPCG(uint64(seed), 0))
			build := func(source, output string, flags ...string) string {
				command := exec.Command(compiler, append([]string{"-fuse-ld=" + linker, "-o", output, "-xc", "-", "-xnone"}, flags...)...)
				command.Dir, command.Stdin = dir, strings.NewReader(source)
				printed, err := command.CombinedOutput()
				sum, _, _ := digest.File(filepath.Join(dir, output))
				if err != nil {
					t.Fatalf("%v\n%s\n%s", err, printed, source)
				}
				return fmt.Sprint(sum, strings.Contains(string(printed), "old"))
			}
			type outcome struct{ source, library, programs string }
			seen, spared := map[digest.Digest]outcome{}, 0
			chosen := make([]string, len(libraryParts))
			for i, choices := range libraryParts {
				chosen[i] = choices[0]
			}
			for range 30 {
				part := random.IntN(len(chosen))
				chosen[part] = libraryParts[part][random.IntN(len(libraryParts[part]))]
				now := outcome{source: strings.Join(chosen, "\n")}
				now.library = build(now.source, "libx.so", "-shared", "-fPIC")
				now.programs = build(libraryUser, "fixed", "-fno-pie", "-no-pie", "libx.so") + build(libraryUser, "movable", "-fPIE", "-pie", "libx.so")
				sum, ok := Interface(filepath.Join(dir, "libx.so"))
				before, known := seen[sum]
				switch {
				case !ok:
					t.Fatal("a shared library has no interface")
				case known && before.programs != now.programs:
					t.Fatalf("these have one interface, but link differently:\n%s\n\n%s", before.source, now.source)
				case known && before.library != now.library:
					spared++
				}
				seen[sum] = now
			}
			if spared == 0 {
				t.Error("no change left the interface alone")
			}
		})
	}
}

func TestOtherFilesHaveNoInterface(t *testing.T) {
	script := filepath.Join(t.TempDir(), "libx.so")
	if err := os.WriteFile(script, []byte("INPUT(liby.so)"), 0o666); err != nil {
		t.Fatal(err)
	}
	if _, ok := Interface(script); ok {
		t.Error("a linker script has an interface")
	}
	testenv.Need(t, "ld.mold")
	library := filepath.Join(t.TempDir(), "libx.so")
	if printed, err := exec.Command(testenv.Need(t, "gcc"), "-fuse-ld=mold", "-shared", "-xc", os.DevNull, "-o", library).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, printed)
	}
	if _, ok := Interface(library); ok {
		t.Error("a library from mold has an interface")
	}
}

func TestLinksThatMayTakeALibrarysBytes(t *testing.T) {
	for line, want := range map[string]bool{
		"cc a.o -Wl,-rpath,/b,--build-id libx.so": true,
		"cc a.o -Wl,-b,binary libx.so":            false,
		"cc a.o -Xlinker --format=binary libx.so": false,
		"cc a.o -Wl,--just-symbols=libx.so":       false,
		"cc a.o @more libx.so":                    false,
		"cc a.o -fuse-ld=mold libx.so":            false,
		"launcher cc a.o libx.so":                 false,
	} {
		link := &action.Action{Kind: action.Link, Tool: &action.Tool{Path: "cc"}, Commands: []action.Command{{Args: strings.Fields(line)}}}
		if got := linksByInterface(link); got != want {
			t.Errorf("%s: got %v", line, got)
		}
	}
}
