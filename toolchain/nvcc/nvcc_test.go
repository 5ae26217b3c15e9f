package nvcc

import (
	"slices"
	"strings"
	"testing"

	"ortbuild/internal/actor"
)

// olderListing has cicc make the module id and name its library, as older toolkits do.
const olderListing = `nvcc warning : old
#$ CICC_PATH=/cuda/nvvm/bin
#$ gcc -E -x c++ "/s/k.cu" -o "k.o.cpp1.ii"
#$ cicc --c++17 -arch compute_80 -nvvmir-library "/cuda/libdevice.10.bc" --gen_module_id_file --module_id_file_name "k.o.module_id" --stub_file_name "k.o.stub.c" "k.o.cpp1.ii" -o "k.o.ptx"
#$ ptxas -arch=sm_80 -m64 "k.o.ptx" -o "k.o.cubin"  > /tmp/tmpxft_1_stdout 2>/tmp/tmpxft_1_stderr
#$ fatbinary --embedded-fatbin="k.o.fatbin.c"
#$ gcc -E -x c++ "/s/k.cu" -o "k.o.cpp4.ii"
#$ -- Filter Dependencies -- > k.o.d
#$ cudafe++ --c++17 --gen_c_file_name "k.o.cudafe1.cpp" --module_id_file_name "k.o.module_id" "k.o.cpp4.ii"
#$ gcc -c -x c++ "k.o.cudafe1.cpp" -o "k.o"
#$ rm k.o.ptx
`

func sampleCompile() *Compile {
	return &Compile{Dir: "/b", Outputs: []string{"/b/k.o"}, Depfile: "/b/k.o.d", Roots: actor.Roots{Source: "/s", Build: "/b"}}
}

func TestStepsWaitForWhatTheyRead(t *testing.T) {
	l, reason := parseListing(sampleCompile(), olderListing)
	if reason != "" {
		t.Fatal(reason)
	}
	var got []string
	for _, earlier := range l.steps[:6] {
		if l.steps[6].needs(earlier) {
			got = append(got, earlier.kind)
		}
	}
	if !slices.Equal(got, []string{cicc, preprocess}) || l.warnings != "nvcc warning : old\n" {
		t.Fatalf("cudafe++ waits for %v; warnings %q", got, l.warnings)
	}
}

func TestWhatIsNotUnderstoodIsRefused(t *testing.T) {
	for _, c := range [][3]string{
		{"-m64", "--apply-controls=a.bin", "ptxas is given --apply-controls"},
		{"-m64", "other.txt", "a file that is not known"},
		{"-m64", `"other.ptx"`, "does not read just one source"},
		{"-m64", "-O$LEVEL", "need a shell"},
		{"-m64", "-O1; echo", "need a shell"},
		{`-m64 "k.o.ptx"`, `"else.ptx"`, "a file that no step makes"},
		{"#$ fatbinary", "#$ nvlink", "not known, by nvlink"},
		{"#$ rm k.o.ptx", "the rest of a line", "prints more"},
		{"> k.o.d", "> other.d", "list of dependencies"},
		{`-o "k.o"`, `-o "other.o"`, "does not declare"},
		{`-o "k.o.cpp4.ii"`, `-o "k.o.cpp1.ii"`, "write one file"},
	} {
		if _, reason := parseListing(sampleCompile(), strings.Replace(olderListing, c[0], c[1], 1)); !strings.Contains(reason, c[2]) {
			t.Errorf("with %s, the reason is %q", c[1], reason)
		}
	}
}

func TestFilesRead(t *testing.T) {
	const text = "# 0 \"k.cu\"\n# 1 \"/b//\"\n# 1 \"<built-in>\" 1\n# 1 \"a \\\"\\\\\\303\\251.h\" 1 3\n# 9 \"grammar.y\"\n# 2 \"k.cu\" 2\n# 1 \"\n#pragma x \"y\" 1"
	if got := filesRead([]byte(text)); !slices.Equal(got, []string{"k.cu", `a "\é.h`}) {
		t.Fatalf("%q", got)
	}
}

func TestUsesMarkers(t *testing.T) {
	for text, want := range map[string]bool{
		"auto a = R\"x(one)\"\n# 1 \"/s/a.h\"\n)x\";": true,
		"auto a = R\"(one)\";\n# 1 \"/s/a.h\"\n":      false,
		"f(\"ERROR\");\n# 1 \"/s/a.h\"\ng(\")\");":    false,
		"return __builtin_FILE();":                    true,
	} {
		if usesMarkers([]byte(text)) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}

func TestResultsMoveBetweenFolders(t *testing.T) {
	formFor := func(source, prefix string, flags ...string) *form {
		c := sampleCompile()
		c.Roots, c.Flags = actor.Roots{Source: source, Build: source + "/out"}, flags
		l, _ := parseListing(c, strings.ReplaceAll(olderListing, "k.o.stub.c", prefix+".stub.c"))
		return newForm(l, l.steps[1])
	}
	const stub = 1
	one, two := formFor("/one", "a", "-DKEY=hunter2"), formFor("/two", "b")
	stored, ok := one.Portable(stub, []byte("# 3 \"/one/k.cu\"\nint a;\n# 1 \"a.stub.c\"\n"))
	if placed, _ := two.Place(stub, stored); !ok || string(placed) != "# 3 \"/two/k.cu\"\nint a;\n# 1 \"b.stub.c\"\n" {
		t.Errorf("placed %q", placed)
	}
	if _, ok := one.Portable(stub, []byte(`char *a = "/one/k.cu";`)); ok {
		t.Error("a root that the key lacks was stored")
	}
	printed, _ := one.Portable(actor.Printout, []byte("hunter2 is unused"))
	if _, ok := two.Place(actor.Printout, printed); ok || strings.Contains(string(printed), "hunter2") {
		t.Errorf("a definition's value got out: %q", printed)
	}
}
