//go:build unix

package engine

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"syscall"
	"testing"
	"time"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/wire"
)

func TestTornAndDamagedState(t *testing.T) {
	p := newProject(t)
	p.shell("out/a", "", "echo a > out/a")
	p.shell("out/b", "out/a", "echo b > out/b")
	p.build("a b")
	const journal, snapshot, graph = "out/.ortbuild/journal", "out/.ortbuild/snapshot", "out/.ortbuild/graph"
	whole := p.read(journal)

	p.write(snapshot, "damaged")
	p.build("")
	p.write(snapshot, "damaged")
	p.write(journal, whole[:len(whole)-3])
	p.build("b")
	p.write(snapshot, "")
	p.build("")
	p.write(snapshot, "")
	p.write(journal, strings.Replace(whole, "journal 1", "journal 0", 1))
	p.build("a b")

	p.write(snapshot, "")
	p.write(graph, strings.Replace(p.read(graph), "echo a", "echo c", 1))
	if _, err := Build(t.Context(), p.Request); !errors.Is(err, ErrNoGraph) {
		t.Fatal(err)
	}
}

func TestNothingToDoDecodesNoGraphOrJournal(t *testing.T) {
	p := newProject(t)
	p.write("in", "1")
	p.shell("out/a", "in", "cp in out/a")
	p.build("a")
	p.must(os.Remove(p.path("out/.ortbuild/journal")))
	p.must(os.Truncate(p.path("out/.ortbuild/graph"), 64))
	if result, err := Build(t.Context(), p.Request); err != nil || result.UpToDate != 1 {
		t.Fatalf("%+v, %v", result, err)
	}
}

func TestJournalStaysSmall(t *testing.T) {
	p := newProject(t)
	p.shell("out/a", "", "true")
	for range 40 {
		p.build("a")
	}
	f := newFiles(nil, nil)
	f.index(0)
	if j := loadJournal(p.out, f); j.frames > 55 || f.node(p.path("out/a")).record == nil {
		t.Fatalf("%d frames", j.frames)
	}
}

func TestYoungFileIsReadAgain(t *testing.T) {
	p := newProject(t)
	p.write("a", "old")
	f := newFiles(nil, nil)
	f.index(0)
	n := f.node(p.path("a"))
	before := f.observe(n)
	if age := time.Since(time.Unix(0, n.signature.Changed)); n.trusted && age < coarsestTick {
		t.Fatalf("trusted at %v", age)
	}
	// As if the write had come within the same tick of the file system's clock.
	p.write("a", "new")
	n.signature, n.trusted = stat(n.path), false
	p.must(snapshot{}.save(p.out, f, func(*node) bool { return true }))
	next := newFiles(nil, nil)
	loadSnapshot(p.out, next)
	if next.observe(next.all[0]).content == before.content {
		t.Fatal("the signature was believed")
	}
}

func TestFullDiskIsNamed(t *testing.T) {
	err := writeError("/b/x", &os.PathError{Op: "write", Path: "/b/x", Err: syscall.ENOSPC})
	if !strings.Contains(err.Error(), "cannot write /b/x: the disk is full") {
		t.Fatal(err)
	}
}

func TestPathFinderSeesAcrossWrites(t *testing.T) {
	text := []byte(strings.Repeat("x", 100) + "/\x00s\x00r\x00c\x00" + strings.Repeat("x", 100))
	for size := 1; size < 120; size++ {
		finder := &pathFinder{}
		finder.lookFor("/src", pinSource, true)
		finder.lookFor("/out", pinBuild, true)
		for rest := text; len(rest) > 0; rest = rest[min(size, len(rest)):] {
			_, _ = finder.Write(rest[:min(size, len(rest))])
		}
		if finder.found != pinSource {
			t.Fatalf("in writes of %d: found %d", size, finder.found)
		}
	}
}

func sampleGraph() *action.Graph {
	list := []string{"x", "y"}
	tool := &action.Tool{
		Language: "C", ID: "GNU", Version: "1", Path: "/cc", MSVCStyle: true, HostCompiler: "h", IncludeDirs: list, LibraryDirs: list[1:], IncludesPrefix: "p",
	}
	return &action.Graph{
		SourceDir: "/s", BuildDir: "/b", Pools: map[string]int{"p": 2}, CleanFiles: list, Written: list[1:],
		Targets: []action.Target{{Name: "all", Outputs: list, Artifacts: list[1:]}},
		Actions: []*action.Action{{
			Kind: action.Link, Target: "t", Description: "d", Origin: "o", Dir: "/b", Depfile: "f", DepfileDir: "g", Tool: tool, AlwaysRun: true, Pool: "p",
			Commands: []action.Command{{Args: list, Dir: "w", Step: action.PostBuild}, {Args: []string{"x", "z", "y"}}},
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

func TestGraphOfFormatOneIsRead(t *testing.T) {
	data, err := os.ReadFile("testdata/graph-1")
	if err != nil {
		t.Fatal(err)
	}
	want := sampleGraph()
	encodeGraph(want)
	loaded, err := decodeGraph(data)
	if err != nil {
		t.Fatal(err)
	}
	if loaded.Digest = want.Digest; !reflect.DeepEqual(loaded, want) {
		t.Errorf("got %+v", loaded)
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

func FuzzSnapshot(f *testing.F) {
	f.Add(append(make([]byte, 64), 1, 1, 1, 'a', 0, 0, 0, 0, 0, 1, 1, 0, 1, 0))
	f.Fuzz(func(t *testing.T, content []byte) {
		files := newFiles(nil, nil)
		for _, n := range append(decodeSnapshot(sealed(snapshotFormat, content), files).artifacts, files.all...) {
			if n == nil || n.latest.Load() == nil {
				t.Fatal("a node has no content")
			}
		}
	})
}

func FuzzJournal(f *testing.F) {
	var sample journal
	n := &node{path: "/a"}
	sample.encode(n, &record{facts: []*fact{n.fact(content{kind: regular})}, reason: "r"})
	f.Add(sample.pending.Data, uint8(3))
	f.Fuzz(func(t *testing.T, data []byte, torn uint8) {
		load := func(data []byte) *journal {
			files, j := newFiles(nil, nil), &journal{}
			files.index(0)
			j.decode(data, files)
			return j
		}
		whole := load(data)
		if part := load(bytes.Clone(data[:max(whole.intact-1-int64(torn), 0)])); whole.frames > 0 && part.frames >= whole.frames {
			t.Fatal("a torn record was kept")
		}
	})
}
