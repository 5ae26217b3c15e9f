package plan_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ortbuild/internal/base/shell"
	"ortbuild/internal/test/oracle"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed of the random projects")
	projects  = flag.Uint64("projects", 3, "how many random projects to compare")
)

// eachRandomProject writes projects of many small graphs, and has CMake configure each before check looks at it.
func eachRandomProject(t *testing.T, generate func(*randomGraph) string,
	check func(t *testing.T, tools oracle.Tools, source, build string, graphs map[string]string),
) {
	tools := oracle.Find(t)
	t.Setenv("ORTBUILD_CACHE_DIR", t.TempDir())
	for seed := *firstSeed; seed < *firstSeed+*projects; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			source := t.TempDir()
			build := filepath.Join(source, "build")
			graphs := writeRandomProject(t, source, seed, generate)
			run(t, tools.CMake, "-GNinja", "-Wno-deprecated", "-S", source, "-B", build)
			check(t, tools, source, build, graphs)
		})
	}
}

// TestRandomLinkGraphs requires every compile and link of random projects to be CMake's, word for word.
func TestRandomLinkGraphs(t *testing.T) {
	eachRandomProject(t, (*randomGraph).generate, compareCommands)
}

// TestRandomSharedLibraries does so for deep graphs in which most libraries are hidden from most others.
func TestRandomSharedLibraries(t *testing.T) {
	eachRandomProject(t, (*randomGraph).sharedLibraries, compareCommands)
}

func compareCommands(t *testing.T, tools oracle.Tools, source, build string, graphs map[string]string) {
	want := ninjaCommands(run(t, "ninja", "-C", build, "-t", "commands"))
	if err := os.RemoveAll(build); err != nil {
		t.Fatal(err)
	}
	got := plannedCommands(t, run(t, tools.Ortbuild, "plan", "--json", "-S", source, "-B", build))
	if len(got) != len(want) || len(want) == 0 {
		t.Errorf("%d commands, want %d", len(got), len(want))
	}
	for output, command := range want {
		if got[output] != command {
			folder, _, _ := strings.Cut(output, "/")
			t.Fatalf("%s\n got %s\nwant %s\n%s", output, got[output], command, graphs[folder])
		}
	}
}

func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	command := exec.Command(program, args...)
	command.Stderr = &stderr
	stdout, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, stderr.String())
	}
	return string(stdout)
}

// record files a compiler's or an archiver's command under its output, without the flags that only ortbuild adds.
func record(commands map[string]string, args []string) {
	args = slices.DeleteFunc(args, func(arg string) bool { return strings.Contains(arg, "-prefix-map=") })
	if at := max(slices.Index(args, "-o"), slices.Index(args, "qc")); at >= 0 {
		commands[args[at+1]] = strings.Join(args, " ")
	}
}

func ninjaCommands(listing string) map[string]string {
	commands := map[string]string{}
	for line := range strings.Lines(listing) {
		for command := range strings.SplitSeq(line, " && ") {
			record(commands, shell.POSIX.Words(command))
		}
	}
	return commands
}

func plannedCommands(t *testing.T, printed string) map[string]string {
	var plan struct {
		Actions []struct{ Commands [][]string }
	}
	if err := json.Unmarshal([]byte(printed), &plan); err != nil {
		t.Fatal(err)
	}
	commands := map[string]string{}
	for _, action := range plan.Actions {
		for _, args := range action.Commands {
			record(commands, args)
		}
	}
	return commands
}

// writeRandomProject writes many small graphs, a folder each, and returns their text by folder.
func writeRandomProject(t *testing.T, source string, seed uint64, generate func(*randomGraph) string) map[string]string {
	write := func(name, text string) {
		file := filepath.Join(source, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	top := "cmake_minimum_required(VERSION 3.31)\nproject(graphs C CXX)\n"
	graphs := map[string]string{}
	for i := range 40 {
		g := &randomGraph{Rand: rand.New(rand.NewPCG(seed, uint64(i))), folder: fmt.Sprint("g", i)}
		graphs[g.folder] = generate(g)
		write(g.folder+"/CMakeLists.txt", graphs[g.folder])
		top += "add_subdirectory(" + g.folder + ")\n"
	}
	write("CMakeLists.txt", top)
	for _, name := range []string{"a.c", "b.cc", "i0/h", "i1/h", "i2/h", "i3/h", "i4/h"} {
		write(name, "")
	}
	return graphs
}

// randomGraph writes libraries that link those after them, and two programs that link any of them.
type randomGraph struct {
	*rand.Rand
	strings.Builder
	folder string
	kinds  []string
	cyclic bool
}

func (g *randomGraph) pick(choices ...string) string { return choices[g.IntN(len(choices))] }
func (g *randomGraph) name(i int) string             { return fmt.Sprint(g.folder, "_", i) }
func (g *randomGraph) line(format string, args ...any) {
	fmt.Fprintf(g, format+"\n", args...)
}

func (g *randomGraph) generate() string {
	g.line("cmake_policy(VERSION %s)", g.pick("3.0", "3.13", "3.20", "3.29", "3.31"))
	if g.IntN(5) == 0 {
		g.line(`set(CMAKE_C_LINK_LIBRARIES_PROCESSING ORDER=%s DEDUPLICATION=ALL)`, g.pick("FORWARD", "REVERSE"))
	}
	g.kinds = []string{"program", "program"}
	for range 4 + g.IntN(8) {
		g.kinds = append(g.kinds, g.pick("STATIC", "STATIC", "STATIC", "STATIC", "SHARED", "SHARED", "OBJECT", "INTERFACE", "imported"))
	}
	for i := range g.kinds {
		g.declare(i)
	}
	for i := range g.kinds {
		for range g.IntN(4) {
			g.link(i)
		}
	}
	// Which usage requirements CMake passes through a cycle depends on the order in which it asks.
	for i := 0; i < len(g.kinds) && !g.cyclic; i++ {
		for range g.IntN(5) {
			g.require(i)
		}
	}
	g.line("target_link_libraries(%s PRIVATE %s)", g.name(0), g.name(2))
	// A group of neighbours, because one with a gap would be in a cycle with what lies in the gap.
	if first := 2 + g.IntN(len(g.kinds)-3); !g.cyclic && !strings.Contains(g.String(), "_DIRECT") && g.kinds[first] == "STATIC" && g.kinds[first+1] == "STATIC" {
		g.line("target_link_libraries(%s PRIVATE $<LINK_GROUP:RESCAN,%s,%s>)", g.name(1), g.name(first), g.name(first+1))
	}
	if i := g.IntN(len(g.kinds)); g.kinds[i] == "STATIC" {
		g.line("target_link_libraries(%s PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,%s>)", g.name(0), g.name(i))
	}
	return g.String()
}

func (g *randomGraph) sharedLibraries() string {
	g.kinds = []string{"program"}
	for range 8 + g.IntN(6) {
		g.kinds = append(g.kinds, "SHARED")
	}
	g.kinds[1+g.IntN(len(g.kinds)-1)] = g.pick("SHARED", "STATIC", "INTERFACE", "imported")
	for i, kind := range g.kinds {
		if kind == "SHARED" && g.IntN(8) > 0 {
			g.line("add_library(%s SHARED ../a.c)", g.name(i))
		} else {
			g.declare(i)
		}
	}
	for i := range len(g.kinds) - 1 {
		scope := "PRIVATE"
		if g.kinds[i] != "SHARED" {
			scope = g.scope(i)
		}
		g.line("target_link_libraries(%s %s %s)", g.name(i), scope, g.name(i+1))
		if g.IntN(3) == 0 {
			g.link(i)
		}
	}
	return g.String()
}

func (g *randomGraph) declare(i int) {
	name, source := g.name(i), g.pick("../a.c", "../a.c", "../a.c", "../b.cc")
	switch g.kinds[i] {
	case "program":
		g.line("add_executable(%s %s)", name, source)
		g.line("set_property(TARGET %s PROPERTY %s)", name, g.pick("FOLDER x", "LINK_LIBRARIES_STRATEGY REORDER_FREELY",
			"BUILD_RPATH_USE_ORIGIN ON", "NO_SYSTEM_FROM_IMPORTED ON", "LINK_SEARCH_START_STATIC ON", "INSTALL_RPATH /a/long/way"))
		if g.IntN(2) == 0 {
			g.line("install(TARGETS %s DESTINATION bin)", name)
		}
	case "INTERFACE":
		g.line("add_library(%s INTERFACE)", name)
	case "imported":
		kind := g.pick("STATIC", "SHARED", "UNKNOWN")
		g.line("add_library(%s %s IMPORTED)", name, kind)
		g.line("set_property(TARGET %s PROPERTY IMPORTED_LOCATION /x%d/lib%[1]s.%[3]s)", name, g.IntN(2), map[bool]string{true: "a", false: "so"}[kind == "STATIC"])
	default:
		g.line("add_library(%s %s %s)", name, g.kinds[i], source)
		g.line("set_property(TARGET %s PROPERTY %s)", name, g.pick("FOLDER x", "VERSION 1.2", "SOVERSION 3", "LIBRARY_OUTPUT_DIRECTORY p",
			"LIBRARY_OUTPUT_DIRECTORY q", "LINK_INTERFACE_MULTIPLICITY 3", "SYSTEM ON", "CXX_STANDARD 14", "C_EXTENSIONS OFF"))
	}
}

func (g *randomGraph) scope(i int) string {
	if g.kinds[i] == "INTERFACE" || g.kinds[i] == "imported" {
		return "INTERFACE"
	}
	return g.pick("PUBLIC", "PUBLIC", "PRIVATE", "PRIVATE", "INTERFACE")
}

func (g *randomGraph) link(i int) {
	var items []string
	for range 1 + g.IntN(3) {
		other := 2 + g.IntN(len(g.kinds)-2)
		// Only an unbroken run of static libraries may link backwards.
		cyclic := other < i && !slices.ContainsFunc(g.kinds[other:i+1], func(kind string) bool { return kind != "STATIC" })
		if other > i || cyclic && g.IntN(2) == 0 {
			g.cyclic = g.cyclic || cyclic
			items = append(items, fmt.Sprintf(g.pick("%s", "%s", "%s", "%s", "%s", "$<1:%s>", "$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:%s>"), g.name(other)))
		} else if g.IntN(2) == 0 {
			items = append(items, g.pick("m", "dl", "rt", "-lz", "-pthread", "-Wl,--as-needed", "libp.a", "libq.so", "/y/libr.a", "/y/libs.so", "/usr/lib/libt.a"))
		}
	}
	g.line("target_link_libraries(%s %s %s)", g.name(i), g.scope(i), strings.Join(items, " "))
}

func (g *randomGraph) require(i int) {
	name, scope, n := g.name(i), g.scope(i), g.IntN(5)
	switch g.IntN(8) {
	case 0, 1:
		g.line("target_include_directories(%s %s %s ${CMAKE_SOURCE_DIR}/i%d)", name, g.pick("", "", "SYSTEM", "BEFORE"), scope, n)
	case 2:
		g.line("target_compile_definitions(%s %s D%d)", name, scope, n)
	case 3:
		g.line("target_compile_options(%s %s %s)", name, scope, fmt.Sprintf(g.pick("-W%d", `"SHELL:-x %d"`, "$<$<COMPILE_LANGUAGE:CXX>:-f%d>"), n))
	case 4:
		g.line("target_link_options(%s %s %s)", name, scope, fmt.Sprintf(g.pick("-o%d", "LINKER:-z,%d", "$<$<LINK_LANGUAGE:CXX>:-f%d>"), n))
	case 5:
		g.line("target_link_directories(%s %s /l%d)", name, scope, n)
	case 6:
		g.line("target_compile_features(%s %s %s)", name, scope, g.pick("cxx_std_11", "cxx_std_20", "c_std_99", "cxx_constexpr"))
	case 7:
		// A direct link to anything but the last library could close a cycle.
		if last := len(g.kinds) - 1; i < last && g.kinds[last] != "STATIC" {
			g.line("set_property(TARGET %s PROPERTY INTERFACE_LINK_LIBRARIES_DIRECT%s %s)", name, g.pick("", "", "_EXCLUDE"), g.name(last))
		}
	}
}
