// Package graphviz draws which targets link which, in the files and with the options of cmake --graphviz.
package graphviz

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/regex"
	"ortbuild/internal/cmake/value"
	"ortbuild/orchestrator/internal/generate/targets"
)

// OptionsFile is the script whose GRAPHVIZ_ variables say what to draw.
const OptionsFile = "CMakeGraphVizOptions.cmake"

// node is a target, or a library that is only a name.
type node struct {
	name, id, shape string
}

type edge struct {
	from, to *node
	style    string // "" for a public link
}

type graph struct {
	project *targets.Project
	options map[string]string
	ignored []*regex.Regexp
	byName  map[string]*node // nil for those that are left out
	nodes   []*node
	edges   []edge
}

// Write draws a project in file, and each target with what it needs, and what needs it, in files beside that.
func Write(file string, project *targets.Project, options map[string]string) error {
	g := &graph{project: project, options: options, byName: map[string]*node{}}
	for _, pattern := range value.Split(options["GRAPHVIZ_IGNORE_TARGETS"]) {
		compiled, err := regex.Compile(pattern)
		if err != nil {
			return fmt.Errorf("GRAPHVIZ_IGNORE_TARGETS in %s: %w", OptionsFile, err)
		}
		g.ignored = append(g.ignored, compiled)
	}
	for _, m := range slices.SortedFunc(slices.Values(project.Model.Targets), func(a, b *model.Target) int { return strings.Compare(a.Name, b.Name) }) {
		if !m.Imported {
			g.visit(m.Name, project.Target(m))
		}
	}
	title := cmp.Or(options["GRAPHVIZ_GRAPH_NAME"], project.Model.Top().Get("CMAKE_PROJECT_NAME"))
	files := map[string]string{file: g.spell(title, g.nodes, g.edges)}
	for _, n := range g.nodes {
		stem := file + "." + strings.Map(inFileName, n.name)
		if g.wants("GENERATE_PER_TARGET", true) {
			files[stem] = g.spellAround(n, func(e edge) (*node, *node) { return e.from, e.to })
		}
		if g.wants("GENERATE_DEPENDERS", true) {
			files[stem+".dependers"] = g.spellAround(n, func(e edge) (*node, *node) { return e.to, e.from })
		}
	}
	err := cmp.Or(project.Err(), os.MkdirAll(path.Dir(file), 0o777))
	for name, text := range files {
		if err == nil {
			err = os.WriteFile(name, []byte(text), 0o666)
		}
	}
	return err
}

func inFileName(c rune) rune {
	if 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || strings.ContainsRune("._-", c) {
		return c
	}
	return -1
}

func (g *graph) wants(option string, usually bool) bool {
	if text, set := g.options["GRAPHVIZ_"+option]; set {
		return value.IsOn(text)
	}
	return usually
}

// appearance returns the shape of a kind of target, and the option that shows it. t is nil for a plain library.
func appearance(t *targets.Target) (shape, option string) {
	if t == nil {
		return "septagon", "EXTERNAL_LIBS"
	}
	shapes := map[model.TargetType]string{
		model.Executable: "egg", model.StaticLibrary: "octagon", model.SharedLibrary: "doubleoctagon", model.ModuleLibrary: "tripleoctagon",
		model.InterfaceLibrary: "pentagon", model.ObjectLibrary: "hexagon", model.UnknownLibrary: "septagon", model.Utility: "box",
	}
	option = strings.NewReplacer("LIBRARY", "LIBS", "EXECUTABLE", "EXECUTABLES", "UTILITY", "CUSTOM_TARGETS").Replace(string(t.Type))
	return shapes[t.Type], option
}

// visit adds a target with all that it needs, and returns its node, or nil if the options leave it out.
func (g *graph) visit(name string, t *targets.Target) *node {
	if t != nil {
		name = t.Name // not that of an alias
	}
	if n, seen := g.byName[name]; seen {
		return n
	}
	g.byName[name] = nil
	shape, option := appearance(t)
	if !g.wants(option, option != "CUSTOM_TARGETS") || t != nil && t.Imported && !g.wants("EXTERNAL_LIBS", true) ||
		slices.ContainsFunc(g.ignored, func(pattern *regex.Regexp) bool { return pattern.MatchString(name) }) {
		return nil
	}
	n := &node{name, fmt.Sprint(cmp.Or(g.options["GRAPHVIZ_NODE_PREFIX"], "node"), len(g.nodes)), shape}
	g.byName[name], g.nodes = n, append(g.nodes, n)
	if t != nil {
		g.connect(n, t)
	}
	return n
}

func (g *graph) connect(from *node, t *targets.Target) {
	var own []targets.LinkItem
	if t.Compiles() {
		own = t.Links.Libraries(targets.Linking)
	}
	passedOn := t.Links.InterfaceFor(t, targets.Compiling).Libraries
	add := func(name string, needed *targets.Target, style string) {
		to := g.visit(name, needed)
		if to != nil && !slices.ContainsFunc(g.edges, func(e edge) bool { return e.from == from && e.to == to }) {
			g.edges = append(g.edges, edge{from, to, style})
		}
	}
	for _, library := range own {
		style := "dotted"
		if slices.ContainsFunc(passedOn, func(other targets.LinkItem) bool { return other.Text == library.Text }) {
			style = ""
		}
		add(library.Text, library.Target, style)
	}
	for _, library := range passedOn {
		add(library.Text, library.Target, "dashed")
	}
	for _, entry := range t.Dependencies {
		if needed := t.Dir.FindTarget(entry.Text); needed != nil {
			add(entry.Text, g.project.Target(needed), "")
		}
	}
}

// spellAround draws what is reached from a node, where ends gives an edge's near and far end.
func (g *graph) spellAround(start *node, ends func(edge) (near, far *node)) string {
	nodes, reached := []*node{start}, map[*node]bool{start: true}
	for i := 0; i < len(nodes); i++ {
		for _, e := range g.edges {
			if near, far := ends(e); near == nodes[i] && !reached[far] {
				nodes, reached[far] = append(nodes, far), true
			}
		}
	}
	return g.spell(start.name, nodes, slices.DeleteFunc(slices.Clone(g.edges), func(e edge) bool {
		near, _ := ends(e)
		return !reached[near]
	}))
}

func (g *graph) spell(title string, nodes []*node, edges []edge) string {
	var text strings.Builder
	fmt.Fprintf(&text, "digraph %q {\n%s\n", title, cmp.Or(g.options["GRAPHVIZ_GRAPH_HEADER"], `node [ fontsize = "12" ];`))
	for _, n := range nodes {
		fmt.Fprintf(&text, "    %q [ label = %q, shape = %s ];\n", n.id, n.name, n.shape)
	}
	for _, e := range edges {
		style := ""
		if e.style != "" {
			style = "[ style = " + e.style + " ]"
		}
		fmt.Fprintf(&text, "    %q -> %q %s // %s -> %s\n", e.from.id, e.to.id, style, e.from.name, e.to.name)
	}
	return text.String() + "}\n"
}
