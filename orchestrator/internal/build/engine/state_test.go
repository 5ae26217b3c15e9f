//go:build unix

package engine

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"ortbuild/internal/base/wire"
	"ortbuild/internal/observe"
	"ortbuild/orchestrator/internal/build/graphfile"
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
	p.write(journal, strings.Replace(whole, journalHeader, "ortbuild journal 0\n", 1))
	p.build("a b")

	p.write(snapshot, "")
	p.write(graph, strings.Replace(p.read(graph), "echo a", "echo c", 1))
	if _, err := Build(t.Context(), p.Request); !errors.Is(err, graphfile.ErrMissing) {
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
	view := observe.NewView(observe.Options{})
	if j := loadJournal(p.out, view); j.frames > 55 || j.records[view.File(p.path("out/a"))] == nil {
		t.Fatalf("%d frames", j.frames)
	}
}

// framed gives content a right checksum, so that the fuzzer gets past it.
func framed(format string, content []byte) []byte {
	frame := wire.NewFrame(format)
	frame.Data = append(frame.Data, content...)
	return frame.Seal()
}

func FuzzSnapshot(f *testing.F) {
	f.Add(append(make([]byte, 64), 1, 1, 0, 1, 'a', 0, 0, 1, 1, 0))
	f.Fuzz(func(t *testing.T, content []byte) {
		s := decodeSnapshot(framed(snapshotFormat, content), observe.NewView(observe.Options{}))
		for _, subject := range slices.Concat(s.artifacts, s.needed, s.others) {
			if subject == nil || subject.Latest() == nil {
				t.Fatal("a subject has no answer")
			}
		}
	})
}

func FuzzJournal(f *testing.F) {
	var sample journal
	view := observe.NewView(observe.Options{})
	sample.encode(view.File("/a"), &record{facts: []*observe.Fact{view.Fact(view.File("/a"), observe.State{Kind: observe.Regular})}, reason: "r"})
	f.Add(sample.pending.Data, uint8(3))
	f.Fuzz(func(t *testing.T, data []byte, torn uint8) {
		load := func(data []byte) *journal {
			j := &journal{}
			j.decode(data, observe.NewView(observe.Options{}))
			return j
		}
		whole := load(data)
		if part := load(bytes.Clone(data[:max(whole.intact-1-int64(torn), 0)])); whole.frames > 0 && part.frames >= whole.frames {
			t.Fatal("a torn record was kept")
		}
	})
}
