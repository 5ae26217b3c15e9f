package graphfile

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/wire"
)

func sampleGraph() *action.Graph {
	list := []string{"x", "y"}
	tool := &action.Tool{
		Language: "C", ID: "GNU", Version: "1", Path: "/cc", MSVCStyle: true, HostCompiler: "h", IncludeDirs: list, LibraryDirs: list[1:], IncludesPrefix: "p",
	}
	return &action.Graph{
		SourceDir: "/s", BuildDir: "/b", Pools: map[string]int{"p": 2}, CleanFiles: list, Written: list[1:],
		Targets: []action.Target{{Name: "all", Outputs: list, Artifacts: list[1:]}},
		Actions: []*action.Action{{
			Kind: action.Link, Target: "t", Description: "d", Origin: diag.Pos{File: "o", Line: 2}, Dir: "/b", Depfile: "f", DepfileDir: "g", Tool: tool, AlwaysRun: true, Incremental: true, Unrepeatable: true,
			AlwaysUnlessObserved: true, Source: "s", Pool: "p", Additions: "a", Flags: list, Whole: list[1:],
			Commands: []action.Command{{Args: list, Dir: "w", Step: action.PostBuild, Origin: diag.Pos{File: "p", Line: 3}}, {Args: []string{"x", "z", "y"}}},
			Inputs:   list, OrderOnly: list[1:], Outputs: list[:1], Byproducts: []string{"b"}, Symlinks: []action.Symlink{{Path: "l", Target: "x"}},
		}},
	}
}

func TestGraphSurvivesSaving(t *testing.T) {
	graph := sampleGraph()
	loaded, err := decodeGraph(encodeGraph(graph))
	if err != nil || !reflect.DeepEqual(loaded, graph) {
		t.Fatalf("%+v, %v", loaded, err)
	}
	for _, value := range []any{*graph, *graph.Actions[0], *graph.Actions[0].Tool} {
		for field, v := range reflect.ValueOf(value).Fields() {
			if v.IsZero() {
				t.Errorf("the sample leaves out %s, so saving may too", field.Name)
			}
		}
	}
}

func TestSimilarActionsSurviveSaving(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	words := func() (list []string) {
		for range random.IntN(5) {
			list = append(list, strings.Repeat("ab", random.IntN(8))+strings.Repeat("a", random.IntN(12))+strings.Repeat("ba", random.IntN(3)))
		}
		return list
	}
	graph := &action.Graph{}
	for range 2000 {
		graph.Actions = append(graph.Actions, &action.Action{Commands: []action.Command{{Args: words()}}, Inputs: words(), Outputs: words()})
	}
	if loaded, err := decodeGraph(encodeGraph(graph)); err != nil || !reflect.DeepEqual(loaded, graph) {
		t.Errorf("the graph changed on saving: %v", err)
	}
}

// sealed gives content a right checksum, so that the fuzzer gets past it.
func sealed(format string, content []byte) []byte {
	frame := wire.NewFrame(format)
	frame.Data = append(frame.Data, content...)
	return frame.Seal()
}

func FuzzGraph(f *testing.F) {
	sample := encodeGraph(sampleGraph())
	f.Add(sample[len(graphFormat)+1 : len(sample)-4])
	f.Fuzz(func(t *testing.T, content []byte) {
		graph, err := decodeGraph(sealed(graphFormat, content))
		if err != nil {
			return
		}
		if again, err := decodeGraph(encodeGraph(graph)); err != nil || !reflect.DeepEqual(again, graph) {
			t.Fatalf("the graph changed on saving: %v", err)
		}
	})
}
