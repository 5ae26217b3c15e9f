package engine

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"os"
	"slices"

	"ortbuild/internal/action"
	"ortbuild/internal/digest"
	"ortbuild/internal/wire"
)

const graphFormat = "ortbuild graph 1"

// ErrNoGraph reports a saved graph that is missing or damaged: configure again.
var ErrNoGraph = errors.New("the build folder has no usable plan")

// SaveGraph keeps a graph in its build folder, and sets its digests. The graph must not change afterwards.
func SaveGraph(graph *action.Graph) error {
	data := encodeGraph(graph)
	if savedGraphDigest(graph.BuildDir) != graph.Digest {
		if old, err := LoadGraph(graph.BuildDir); err == nil {
			pruneByGraph(old, graph)
		}
	}
	return replaceFile(statePath(graph.BuildDir, graphFile), data)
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
	if _, err := io.ReadFull(file, head); err == nil && bytes.HasPrefix(head, []byte(graphFormat+"\n")) {
		copy(sum[:], head[len(graphFormat)+1:])
	}
	return sum
}

// graphEncoder writes each string once. Most of an action's arguments are its neighbour's.
type graphEncoder struct {
	wire.Encoder
	ids      map[string]int
	table    []string
	lastArgs []string
	lastIDs  []int
}

func (e *graphEncoder) id(s string) int {
	id, ok := e.ids[s]
	if !ok {
		id = len(e.table)
		e.ids[s], e.table = id, append(e.table, s)
	}
	return id
}

func (e *graphEncoder) texts(list ...string) {
	for _, s := range list {
		e.Len(e.id(s))
	}
}

func (e *graphEncoder) lists(lists ...[]string) {
	for _, list := range lists {
		e.Len(len(list))
		e.texts(list...)
	}
}

func (e *graphEncoder) args(args []string) {
	e.Len(len(args))
	for i, arg := range args {
		if i == len(e.lastIDs) {
			e.lastIDs = append(e.lastIDs, 0)
		}
		if i >= len(e.lastArgs) || e.lastArgs[i] != arg {
			e.lastIDs[i] = e.id(arg)
		}
		e.Len(e.lastIDs[i])
	}
	e.lastArgs = args
}

func encodeGraph(g *action.Graph) []byte {
	// Growing these by steps would cost more than filling them.
	e := &graphEncoder{ids: make(map[string]int, 6*len(g.Actions)), table: make([]string, 0, 6*len(g.Actions)+64)}
	e.Data = make([]byte, 0, 128*len(g.Actions))
	e.texts(g.SourceDir, g.BuildDir)
	e.lists(g.CleanFiles, g.Written)
	tools, toolIDs := []*action.Tool(nil), map[*action.Tool]int{nil: 0}
	for _, a := range g.Actions {
		if _, known := toolIDs[a.Tool]; !known {
			tools = append(tools, a.Tool)
			toolIDs[a.Tool] = len(tools)
		}
	}
	e.Len(len(tools))
	for _, t := range tools {
		e.texts(t.Language, t.ID, t.Version, t.Path, t.HostCompiler, t.IncludesPrefix)
		e.Bool(t.MSVCStyle)
		e.lists(t.IncludeDirs, t.LibraryDirs)
	}
	e.Len(len(g.Actions))
	var scratch wire.Encoder
	for _, a := range g.Actions {
		a.Digest = actionDigest(a, &scratch)
		e.texts(string(a.Kind), a.Target, a.Description, a.Origin, a.Dir, a.Depfile, a.DepfileDir, a.Pool)
		e.Len(len(a.Commands))
		for _, command := range a.Commands {
			e.args(command.Args)
			e.texts(command.Dir, string(command.Step))
		}
		e.lists(a.Inputs, a.OrderOnly, a.Outputs, a.Byproducts)
		e.Len(len(a.Symlinks))
		for _, link := range a.Symlinks {
			e.texts(link.Path, link.Target)
		}
		e.Len(toolIDs[a.Tool])
		e.Bool(a.AlwaysRun)
		e.Digest(a.Digest)
	}
	e.Len(len(g.Targets))
	for _, target := range g.Targets {
		e.texts(target.Name)
		e.lists(target.Outputs, target.Artifacts)
	}
	e.Len(len(g.Pools))
	for _, name := range slices.Sorted(maps.Keys(g.Pools)) {
		e.texts(name)
		e.Int(int64(g.Pools[name]))
	}

	frame, size := wire.NewFrame(graphFormat), len(e.Data)+64
	for _, s := range e.table {
		size += len(s) + 2
	}
	frame.Data = slices.Grow(frame.Data, size)
	digestAt := len(frame.Data)
	frame.Digest(digest.Digest{})
	frame.Strings(e.table)
	frame.Data = append(frame.Data, e.Data...)
	g.Digest = digest.Bytes(frame.Data)
	copy(frame.Data[digestAt:], g.Digest[:])
	return frame.Seal()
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

func decodeGraph(data []byte) (*action.Graph, error) {
	d := wire.OpenFrame(graphFormat, data)
	sum, table := d.Digest(), d.Strings()
	text := func() string { return wire.Pick(d, table) }
	list := func() []string { return wire.List(d, text) }
	g := &action.Graph{Digest: sum, SourceDir: text(), BuildDir: text(), CleanFiles: list(), Written: list()}
	tools := append([]*action.Tool{nil}, wire.List(d, func() *action.Tool {
		return &action.Tool{
			Language: text(), ID: text(), Version: text(), Path: text(), HostCompiler: text(), IncludesPrefix: text(),
			MSVCStyle: d.Bool(), IncludeDirs: list(), LibraryDirs: list(),
		}
	})...)
	command := func() action.Command { return action.Command{Args: list(), Dir: text(), Step: action.Step(text())} }
	symlink := func() action.Symlink { return action.Symlink{Path: text(), Target: text()} }
	g.Actions = wire.List(d, func() *action.Action {
		return &action.Action{
			Kind: action.Kind(text()), Target: text(), Description: text(), Origin: text(),
			Dir: text(), Depfile: text(), DepfileDir: text(), Pool: text(), Commands: wire.List(d, command),
			Inputs: list(), OrderOnly: list(), Outputs: list(), Byproducts: list(), Symlinks: wire.List(d, symlink),
			Tool: wire.Pick(d, tools), AlwaysRun: d.Bool(), Digest: d.Digest(),
		}
	})
	g.Targets = wire.List(d, func() action.Target { return action.Target{Name: text(), Outputs: list(), Artifacts: list()} })
	for range d.Len() {
		if g.Pools == nil {
			g.Pools = map[string]int{}
		}
		name := text()
		g.Pools[name] = int(d.Int())
	}
	if d.Err() != nil {
		return nil, ErrNoGraph
	}
	return g, nil
}
