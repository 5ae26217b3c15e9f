package engine

import (
	"errors"
	"io"
	"os"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/parallel"
	"ortbuild/internal/base/wire"
)

// ErrNoGraph reports a saved graph that is missing or damaged: configure again.
var ErrNoGraph = errors.New("the build folder has no usable plan")

// SaveGraph keeps a graph in its build folder, and sets its digests. The graph must not change afterwards.
func SaveGraph(graph *action.Graph) error {
	return replaceFile(statePath(graph.BuildDir, graphFile), encodeGraph(graph))
}

// LoadGraph returns what SaveGraph kept, or ErrNoGraph.
func LoadGraph(buildDir string) (*action.Graph, error) {
	data, err := os.ReadFile(statePath(buildDir, graphFile))
	if err != nil {
		return nil, ErrNoGraph
	}
	return decodeGraph(data)
}

// savedGraphDigest reads only the start of the saved graph. It returns zero if there is none.
func savedGraphDigest(buildDir string) (sum digest.Digest) {
	file, err := os.Open(statePath(buildDir, graphFile))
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

func setActionDigests(actions []*action.Action) {
	parallel.Batches(len(actions), func(start, end int) bool {
		e := keyBuffers.Get().(*wire.Encoder)
		defer keyBuffers.Put(e)
		for _, a := range actions[start:end] {
			a.Digest = actionDigest(a, e)
		}
		return true
	})
}

func actionDigest(a *action.Action, e *wire.Encoder) digest.Digest {
	e.Data = e.Data[:0]
	e.Strings([]string{string(a.Kind), a.Dir, a.Depfile, a.DepfileDir})
	e.Len(len(a.Commands))
	for _, command := range a.Commands {
		e.Strings(command.Args)
		e.Strings([]string{command.Dir, string(command.Step)})
	}
	e.Strings(a.Inputs)
	e.Strings(a.Outputs)
	e.Strings(a.Byproducts)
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
