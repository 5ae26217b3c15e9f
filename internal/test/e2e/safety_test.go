//go:build unix

package e2e

import (
	"flag"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"ortbuild/internal/test/testenv/upstream"
)

var (
	safetyRounds = flag.Int("safety.rounds", 75, "rounds of TestNoFileLostNoSecretWritten")
	safetySeed   = flag.Uint64("safety.seed", 1, "its first seed; each 25 rounds take the next")
)

// TestNoFileLostNoSecretWritten plants a user's files in the source, build and store folders, and
// marks in the environment, the flags and URLs. Then it edits the project and runs commands at random.
func TestNoFileLostNoSecretWritten(t *testing.T) {
	t.Parallel()
	const roundsPerSeed = 25
	for done, seed := 0, *safetySeed; done < *safetyRounds; done, seed = done+roundsPerSeed, seed+1 {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			g := newGarden(t, seed)
			defer func() { t.Log(strings.Join(g.story, "\n")) }()
			g.do("build")
			for range min(roundsPerSeed, *safetyRounds-done) {
				g.plant()
				g.edit()
				g.do(g.pick("build", "build", "build", "build --fresh", "build part", "clean", "clean", "configure", "test", "options",
					"install --prefix prefix", "deps lock", "deps sbom", "deps list --json", "deps vendor vendor", "export", "cache gc --max-size 1"))
			}
		})
	}
}

// CMake writes a secretMark nowhere that ortbuild has a counterpart of. It writes a flagMark in its cache and its build files.
const (
	secretMark = "hushSecret"
	flagMark   = "hushFlag"
)

const gardenLists = `cmake_minimum_required(VERSION 3.25)
project(garden C)
include(FetchContent)
include(CheckCSourceCompiles)
include(choices.cmake)
if(DEFINED ENV{TESTED})
  execute_process(COMMAND true --token $ENV{TESTED})
endif()
FetchContent_Declare(d URL "http://me:it's-$ENV{PASSWORD}@SERVER/${version}.tgz?any=$ENV{QUERY}"
  HTTP_HEADER "X-Any: $ENV{HEADER}" PATCH_COMMAND true $ENV{TESTED})
FetchContent_MakeAvailable(d)
set(CMAKE_REQUIRED_DEFINITIONS -DKEY=${KEY})
check_c_source_compiles("int main(void) { return KEY; }" DECLARED)
configure_file(input ${settings})
add_custom_command(OUTPUT ${CMAKE_SOURCE_DIR}/${header} DEPENDS input COMMAND true ${KEY}
  COMMAND cp ${CMAKE_SOURCE_DIR}/input ${CMAKE_SOURCE_DIR}/${header})
add_library(part main.c)
add_executable(${program} main.c ${header})
target_compile_definitions(${program} PRIVATE KEY=${KEY})
install(TARGETS ${program})
enable_testing()
add_test(NAME runs COMMAND ${program})
`

// garden is a project among whose files a user keeps others.
type garden struct {
	*workspace
	*rand.Rand
	build   string
	choices map[string]string
	planted map[string]string // the content of each of the user's files
	story   []string
}

func newGarden(t *testing.T, seed uint64) *garden {
	g := &garden{
		workspace: newWorkspace(t), Rand: rand.New(rand.NewPCG(seed, 0)), build: []string{"src", "b", "src/out"}[seed%3], planted: map[string]string{},
		choices: map[string]string{"version": "1", "settings": "a.conf", "header": "a.h", "program": "run"},
	}
	server := upstream.Serve(t)
	for _, version := range []string{"1", "2"} {
		server.Put(t, version+".tgz", upstream.Tarball(upstream.Files{"version": version}))
	}
	for _, name := range []string{"TESTED", "PASSWORD", "QUERY", "HEADER", "UNREAD"} {
		g.env = append(g.env, name+"="+secretMark+name)
	}
	g.write("src/CMakeLists.txt", strings.Replace(gardenLists, "SERVER", strings.TrimPrefix(server.URL, "http://"), 1))
	g.write("src/main.c", "int main(void) { return 0; }\n")
	g.write("src/input", "")
	g.edit()
	return g
}

func (g *garden) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// plant puts a new file of the user's where the project writes, has written or never will.
func (g *garden) plant() {
	name := g.pick(
		path.Join(g.build, g.pick("run", "tool", "libpart.a")), path.Join(g.build, g.pick("a.conf", "b.conf")), "src/"+g.pick("a.h", "b.h"),
		path.Join(g.build, g.pick("notes", "CMakeFiles/part.dir/notes.o", "Testing/notes", "_deps/notes")),
		path.Join(g.build, "_deps/d-src", g.pick("version", "notes")),
		"store/"+g.pick("notes", "sources/app/main.c", "sources/trees/oak/leaf", "v1/cas/ab/abcd", "v1/tmp/notes"))
	g.planted[name] = fmt.Sprintf("/* planted in step %d */\n", len(g.story))
	g.write(name, g.planted[name])
	if g.IntN(2) == 0 {
		g.check(os.Chtimes(g.path(name), time.Time{}, time.Unix(1e9, int64(len(g.story)))))
	}
	g.story = append(g.story, "plant "+name)
}

func (g *garden) edit() {
	switch g.IntN(6) {
	case 0:
		g.choices["program"] = g.pick("run", "tool")
	case 1:
		g.choices["settings"], g.choices["header"] = g.pick("a.conf", "b.conf"), g.pick("a.h", "b.h")
	case 2:
		g.choices["version"] = g.pick("1", "2")
	case 3:
		g.write("src/input", fmt.Sprintf("/* input %d */\n", len(g.story)))
	}
	code := ""
	for _, name := range slices.Sorted(maps.Keys(g.choices)) {
		code += fmt.Sprintf("set(%s %s)\n", name, g.choices[name])
	}
	g.write("src/choices.cmake", code)
	g.story = append(g.story, fmt.Sprintf("choose %v with %q", g.choices, g.read("src/input")))
}

func (g *garden) do(command string) {
	g.story = append(g.story, "ortbuild "+command)
	flags := []string{"-S", "src", "-B", g.build, "-DKEY=" + flagMark, "--report", "report", "--trace", "trace", "--timings", "timings"}
	var said string
	switch {
	case command == "export":
		said = g.run(flags...) + g.run(append(flags, "cache", "export", "export")...)
		g.write("export", g.unpacked("export"))
	case strings.HasPrefix(command, "cache"):
		said = g.run(strings.Fields(command)...)
	default:
		said = g.run(append(strings.Fields(command), flags...)...)
	}
	if strings.Contains(said, secretMark) || strings.HasPrefix(command, "deps") && strings.Contains(said, flagMark) {
		g.Fatalf("a secret is shown:\n%s", said)
	}
	g.checkPlanted(command != "clean" && !strings.HasPrefix(command, "cache"))
	g.checkMarks()
}

func (w *workspace) unpacked(export string) string {
	_, packed, _ := strings.Cut(w.read(export), "\n")
	reader, err := zstd.NewReader(strings.NewReader(packed))
	w.check(err)
	defer reader.Close()
	data, err := io.ReadAll(reader)
	w.check(err)
	return string(data)
}

// checkPlanted requires each planted file to be as it was. After a command that builds, one that is in the
// project's way may have been saved elsewhere or, as a declared output in a separate build folder, replaced.
func (g *garden) checkPlanted(built bool) {
	for _, name := range slices.Sorted(maps.Keys(g.planted)) {
		text := g.planted[name]
		if g.read(name) == text {
			continue
		}
		isOutput := path.Dir(name) == g.build && slices.Contains([]string{g.choices["program"], g.choices["settings"], "libpart.a"}, path.Base(name))
		inTheWay := isOutput || name == "src/"+g.choices["header"] || strings.Contains(name, "/d-src/")
		saved := slices.DeleteFunc(g.holding("", text), func(other string) bool { return !strings.Contains(other, "saved") })
		delete(g.planted, name)
		switch {
		case built && inTheWay && saved != nil:
			g.planted[saved[0]] = text
		case built && isOutput && g.build != "src":
		default:
			g.Fatalf("%s was lost or changed; copies: %v", name, saved)
		}
	}
}

func (g *garden) checkMarks() {
	if found := g.holding("", secretMark); found != nil {
		g.Fatalf("a secret is in %v", found)
	}
	// These are the cache, the remembered flags, the plan and its listing.
	allowed := []string{"CMakeCache.txt", ".ortbuild/configure.json", ".ortbuild/graph", "compile_commands.json"}
	for _, name := range g.holding("", flagMark) {
		if !slices.Contains(allowed, strings.TrimPrefix(name, g.build+"/")) {
			g.Fatalf("a flag's value is in %s", name)
		}
	}
}
