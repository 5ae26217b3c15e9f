package plan_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ortbuild/internal/api/action"
	"ortbuild/internal/test/oracle"
	"ortbuild/orchestrator/internal/build/graphfile"
)

// TestRandomBuildOrders requires each file of random projects to wait for the same files as under CMake.
func TestRandomBuildOrders(t *testing.T) {
	eachRandomProject(t, (*randomGraph).dependencies, func(t *testing.T, tools oracle.Tools, source, build string, graphs map[string]string) {
		manifest, err := os.ReadFile(filepath.Join(build, "build.ninja"))
		if err != nil {
			t.Fatal(err)
		}
		want := ninjaEdges(string(manifest), build)
		run(t, tools.Ortbuild, "configure", "-S", source, "-B", build+"2")
		graph, err := graphfile.Load(build + "2")
		if err != nil {
			t.Fatal(err)
		}
		got := plannedEdges(graph)
		if len(got.made) != len(want.made) {
			t.Errorf("%d files are made, want %d", len(got.made), len(want.made))
		}
		for file := range want.made {
			if got, want := got.before(file), want.before(file); !slices.Equal(got, want) {
				folder, _, _ := strings.Cut(file, "/")
				t.Fatalf("%s waits for\n got %s\nwant %s\n%s", file, got, want, graphs[folder])
			}
		}
	})
}

// edges is a build graph with paths relative to the build folder.
type edges struct {
	needs map[string][]string
	made  map[string]bool // the first output of each command
}

func (e edges) add(outputs, inputs []string, runs bool) {
	for _, output := range outputs[1:] {
		e.needs[output] = outputs[:1]
	}
	e.needs[outputs[0]] = inputs
	if runs {
		e.made[outputs[0]] = true
	}
}

func (e edges) before(file string) []string {
	seen := map[string]bool{}
	for queue := slices.Clone(e.needs[file]); len(queue) > 0; queue = queue[1:] {
		if !seen[queue[0]] {
			seen[queue[0]], queue = true, append(queue, e.needs[queue[0]]...)
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(seen)), func(file string) bool { return !e.made[file] })
}

func relativeTo(dir string, paths []string) []string {
	for i, path := range paths {
		paths[i] = filepath.Clean(strings.TrimPrefix(path, dir+"/"))
	}
	return paths
}

func ninjaEdges(manifest, build string) edges {
	e := edges{map[string][]string{}, map[string]bool{}}
	for line := range strings.Lines(strings.ReplaceAll(manifest, "|", "")) {
		outputs, inputs, _ := strings.Cut(line, ": ")
		if outputs, ok := strings.CutPrefix(outputs, "build "); ok {
			words := relativeTo(build, strings.Fields(inputs))
			e.add(strings.Fields(outputs), words[1:], words[0] != "phony" && outputs[0] == 'g' && !strings.Contains(outputs, ".util"))
		}
	}
	return e
}

func plannedEdges(graph *action.Graph) edges {
	e := edges{map[string][]string{}, map[string]bool{}}
	for _, a := range graph.Actions {
		e.add(relativeTo(graph.BuildDir, slices.Concat(a.Outputs, a.Byproducts)),
			relativeTo(graph.BuildDir, slices.Concat(a.Inputs, a.OrderOnly)), a.Kind != action.Phony)
	}
	return e
}

// dependencies writes targets that depend, in every way there is, on those after them.
func (g *randomGraph) dependencies() string {
	for range 4 + g.IntN(6) {
		g.kinds = append(g.kinds, g.pick("program", "custom", "STATIC", "STATIC", "SHARED", "OBJECT", "INTERFACE", "imported"))
	}
	for i, kind := range g.kinds {
		switch kind {
		case "program":
			g.line("add_executable(%s ../a.c)", g.name(i))
		case "custom":
			g.line("add_custom_target(%s COMMAND true BYPRODUCTS by%d.h)", g.name(i), i)
		case "imported":
			g.line("add_library(%s INTERFACE IMPORTED)", g.name(i))
		case "INTERFACE":
			g.line("add_library(%s INTERFACE)", g.name(i))
		default:
			g.line("add_library(%s %s ../a.c)", g.name(i), kind)
		}
	}
	g.line("add_custom_command(OUTPUT common.h COMMAND true)")
	for i := range len(g.kinds) - 1 {
		for n := range g.IntN(4) {
			g.depend(i, i+1+g.IntN(len(g.kinds)-i-1), fmt.Sprintf("made%d%d.h", i, n))
		}
	}
	return g.String()
}

func (g *randomGraph) depend(i, j int, file string) {
	name, other := g.name(i), g.name(j)
	hasSources := g.kinds[i] != "INTERFACE" && g.kinds[i] != "imported"
	switch choice := g.IntN(6); {
	case choice < 3 && g.kinds[i] != "custom" && g.kinds[j] != "custom" && g.kinds[j] != "program":
		g.line("target_link_libraries(%s %s %s)", name, g.scope(i), other)
	case choice == 3 && hasSources:
		g.line("add_custom_command(OUTPUT %s COMMAND true %s)", file, g.pick("", "DEPENDS "+other, "DEPENDS common.h"))
		g.line("target_sources(%s PRIVATE %s)", name, file)
	case choice == 4 && hasSources && g.kinds[j] == "custom":
		g.line("target_sources(%s PRIVATE by%d.h)", name, j)
	case choice == 4 && hasSources && g.kinds[i] != "OBJECT" && g.kinds[i] != "custom" && g.kinds[j] == "OBJECT":
		g.line("target_sources(%s PRIVATE $<TARGET_OBJECTS:%s>)", name, other)
	default:
		g.line("add_dependencies(%s %s)", name, other)
	}
}
