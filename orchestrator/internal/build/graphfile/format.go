package graphfile

import (
	"maps"
	"slices"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/wire"
)

const graphFormat = "ortbuild graph 7"

// A graph's strings are written as changes to earlier ones, since an action's are
// mostly those of the action before it with another source's name in them. That makes
// the file a third as long as a table of strings does, and takes no hashing.
const (
	sameAsAbove  = iota // the string at the same place in the action before
	editedAbove         // its start and end, around another middle
	editedBefore        // likewise for the string just before, as in a list of objects
)

// rows holds the strings of the action in hand and of the one before it.
type rows struct{ previous, current []string }

func (r *rows) nextRow() { r.previous, r.current = r.current, r.previous[:0] }

func (r *rows) above() string {
	if len(r.current) < len(r.previous) {
		return r.previous[len(r.current)]
	}
	return ""
}

func (r *rows) before() string {
	if len(r.current) > 0 {
		return r.current[len(r.current)-1]
	}
	return ""
}

// sharedEnds returns how many bytes at its start, and how many more at its end, text has in common with model.
func sharedEnds(text, model string) (start, end int) {
	most := min(len(text), len(model))
	const stride = 8
	for start+stride <= most && text[start:][:stride] == model[start:][:stride] {
		start += stride
	}
	for start < most && text[start] == model[start] {
		start++
	}
	for start+end < most && text[len(text)-1-end] == model[len(model)-1-end] {
		end++
	}
	return start, end
}

type graphEncoder struct {
	*wire.Encoder
	rows
}

func (e *graphEncoder) texts(list ...string) {
	for _, text := range list {
		if text == e.above() {
			e.Uint(sameAsAbove)
		} else {
			e.edit(text)
		}
		e.current = append(e.current, text)
	}
}

func (e *graphEncoder) edit(text string) {
	const shortMiddle = 8
	how := editedAbove
	start, end := sharedEnds(text, e.above())
	if len(text)-start-end > shortMiddle {
		if otherStart, otherEnd := sharedEnds(text, e.before()); otherStart+otherEnd > start+end {
			how, start, end = editedBefore, otherStart, otherEnd
		}
	}
	e.Len(how)
	e.Len(start)
	e.Len(end)
	e.String(text[start : len(text)-end])
}

func (e *graphEncoder) lists(lists ...[]string) {
	for _, list := range lists {
		e.Len(len(list))
		e.texts(list...)
	}
}

// encodeGraph also sets the digests of the graph and of its actions.
func encodeGraph(g *action.Graph) []byte {
	setActionDigests(g.Actions)
	e := &graphEncoder{Encoder: wire.NewFrame(graphFormat)}
	e.Data = slices.Grow(e.Data, 160*len(g.Actions))
	digestAt := len(e.Data)
	e.Digest(digest.Digest{})
	e.texts(g.SourceDir, g.BuildDir)
	e.lists(g.CleanFiles, g.Written)
	toolIDs := e.tools(g.Actions)
	e.Len(len(g.Actions))
	for _, a := range g.Actions {
		e.action(a, toolIDs[a.Tool])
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
	g.Digest = digest.Bytes(e.Data)
	copy(e.Data[digestAt:], g.Digest[:])
	return e.Seal()
}

// tools writes each tool once, and returns their numbers; that of nil is 0.
func (e *graphEncoder) tools(actions []*action.Action) map[*action.Tool]int {
	tools, ids := []*action.Tool(nil), map[*action.Tool]int{nil: 0}
	for _, a := range actions {
		if _, known := ids[a.Tool]; !known {
			tools = append(tools, a.Tool)
			ids[a.Tool] = len(tools)
		}
	}
	e.Len(len(tools))
	for _, t := range tools {
		e.texts(t.Language, t.ID, t.Version, t.Path, t.HostCompiler, t.IncludesPrefix)
		e.Bool(t.MSVCStyle)
		e.lists(t.IncludeDirs, t.LibraryDirs)
	}
	return ids
}

func (e *graphEncoder) action(a *action.Action, tool int) {
	e.nextRow()
	e.texts(string(a.Kind), a.Target, a.Description, a.Dir, a.Depfile, a.DepfileDir, a.Pool, a.Source, a.Additions)
	e.place(a.Origin)
	e.Len(len(a.Commands))
	for _, command := range a.Commands {
		e.lists(command.Args)
		e.texts(command.Dir, string(command.Step))
		e.place(command.Origin)
	}
	e.lists(a.Inputs, a.OrderOnly, a.Outputs, a.Byproducts, a.Flags, a.Whole)
	e.Len(len(a.Symlinks))
	for _, link := range a.Symlinks {
		e.texts(link.Path, link.Target)
	}
	e.Len(tool)
	e.Bool(a.AlwaysRun)
	e.Bool(a.Incremental)
	e.Bool(a.Unrepeatable)
	e.Bool(a.AlwaysUnlessObserved)
	e.Digest(a.Digest)
}

func (e *graphEncoder) place(at diag.Pos) {
	e.texts(at.File)
	e.Len(at.Line)
}

type graphDecoder struct {
	*wire.Decoder
	rows
}

func (d *graphDecoder) text() string {
	text := d.above()
	if how := d.Uint(); how != sameAsAbove {
		if how == editedBefore {
			text = d.before()
		}
		start, end, size := d.Uint(), d.Uint(), uint64(len(text))
		if start > size || end > size-start {
			d.Fail()
			return ""
		}
		text = text[:start] + d.String() + text[size-end:]
	}
	d.current = append(d.current, text)
	return text
}

func decodeGraph(data []byte) (*action.Graph, error) {
	strings := &graphDecoder{Decoder: wire.OpenFrame(graphFormat, data)}
	d, text := strings.Decoder, strings.text
	sum := d.Digest()
	place := func() diag.Pos { return diag.Pos{File: text(), Line: int(d.Uint())} }
	list := func() []string { return wire.List(d, text) }
	g := &action.Graph{Digest: sum, SourceDir: text(), BuildDir: text(), CleanFiles: list(), Written: list()}
	tools := append([]*action.Tool{nil}, wire.List(d, func() *action.Tool {
		return &action.Tool{
			Language: text(), ID: text(), Version: text(), Path: text(), HostCompiler: text(), IncludesPrefix: text(),
			MSVCStyle: d.Bool(), IncludeDirs: list(), LibraryDirs: list(),
		}
	})...)
	command := func() action.Command {
		return action.Command{Args: list(), Dir: text(), Step: action.Step(text()), Origin: place()}
	}
	symlink := func() action.Symlink { return action.Symlink{Path: text(), Target: text()} }
	g.Actions = wire.List(d, func() *action.Action {
		strings.nextRow()
		return &action.Action{
			Kind: action.Kind(text()), Target: text(), Description: text(),
			Dir: text(), Depfile: text(), DepfileDir: text(), Pool: text(), Source: text(), Additions: text(), Origin: place(), Commands: wire.List(d, command),
			Inputs: list(), OrderOnly: list(), Outputs: list(), Byproducts: list(), Flags: list(), Whole: list(), Symlinks: wire.List(d, symlink),
			Tool: wire.Pick(d, tools), AlwaysRun: d.Bool(), Incremental: d.Bool(), Unrepeatable: d.Bool(),
			AlwaysUnlessObserved: d.Bool(), Digest: d.Digest(),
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
		return nil, ErrMissing
	}
	return g, nil
}
