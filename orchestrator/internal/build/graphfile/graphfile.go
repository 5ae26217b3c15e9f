// Package graphfile keeps a graph of actions in its build folder.
package graphfile

import (
	"errors"
	"io"
	"os"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/parallel"
	"ortbuild/internal/base/wire"
	"ortbuild/orchestrator/internal/build/statefile"
)

// ErrMissing reports a saved graph that is missing or damaged: configure again.
var ErrMissing = errors.New("the build folder has no usable plan")

// Save keeps a graph in its build folder, and sets its digests. The graph must not change afterwards.
func Save(graph *action.Graph) error {
	return statefile.Replace(pathIn(graph.BuildDir), encodeGraph(graph))
}

// Load returns what Save kept, or ErrMissing.
func Load(buildDir string) (*action.Graph, error) {
	data, err := os.ReadFile(pathIn(buildDir))
	if err != nil {
		return nil, ErrMissing
	}
	return decodeGraph(data)
}

// SavedDigest reads only the start of the saved graph. It returns zero if there is none.
func SavedDigest(buildDir string) (sum digest.Digest) {
	file, err := os.Open(pathIn(buildDir))
	if err != nil {
		return sum
	}
	defer file.Close()
	head := make([]byte, len(graphFormat)+1+len(sum))
	if _, err := io.ReadFull(file, head); err != nil {
		return sum
	}
	if format := string(head[:len(graphFormat)+1]); format == graphFormat+"\n" {
		copy(sum[:], head[len(format):])
	}
	return sum
}

// SetDigests is Save for a graph that is not to be kept.
func SetDigests(graph *action.Graph) { encodeGraph(graph) }

func pathIn(buildDir string) string { return statefile.Path(buildDir, "graph") }

func setActionDigests(actions []*action.Action) {
	parallel.Batches(len(actions), func(start, end int) bool {
		e := &wire.Encoder{}
		for _, a := range actions[start:end] {
			a.Digest = actionDigest(a, e)
		}
		return true
	})
}

func actionDigest(a *action.Action, e *wire.Encoder) digest.Digest {
	e.Data = e.Data[:0]
	e.Strings([]string{string(a.Kind), a.Dir, a.Source, a.Depfile, a.DepfileDir})
	e.Len(len(a.Commands))
	for _, command := range a.Commands {
		e.Strings(command.Args)
		e.Strings([]string{command.Dir, string(command.Step)})
	}
	e.Strings(a.Inputs)
	e.Strings(a.Outputs)
	e.Strings(a.Byproducts)
	e.Strings(a.Flags)
	e.Len(len(a.Symlinks))
	for _, link := range a.Symlinks {
		e.Strings([]string{link.Path, link.Target})
	}
	if t := a.Tool; t != nil {
		e.Strings([]string{t.ID, t.Version, t.Path, t.HostCompiler})
		e.Strings(t.IncludeDirs)
		e.Strings(t.LibraryDirs)
	}
	return digest.Bytes(e.Data)
}
