package plan

import (
	"slices"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/model"
	"ortbuild/orchestrator/internal/generate/targets"
)

// SettingKind says what part of a target's commands a Setting is.
type SettingKind string

// The kinds of setting.
const (
	Source        SettingKind = "source"
	Definition    SettingKind = "definition"
	IncludeDir    SettingKind = "include directory"
	CompileOption SettingKind = "compile option"
	LinkOption    SettingKind = "link option"
	LinkDir       SettingKind = "link directory"
	Library       SettingKind = "library"
)

// Setting is one thing that a target is built with, and where it came from.
type Setting struct {
	Kind     SettingKind
	Value    string
	Language string // "" if it is not particular to one
	File     string // the source that it is particular to, or ""
	// From is the target whose property gave it: the target itself, or a library that it links.
	From *model.Target
	// Variable is the variable that gave it, such as CMAKE_CXX_FLAGS. Origin is then nil.
	Variable string
	// Property is the property that made the toolchain add it, such as POSITION_INDEPENDENT_CODE.
	Property string
	Origin   *diag.Origin
}

// Settings returns the sources, flags, definitions, folders and libraries of a built target.
func (p *Planner) Settings(m *model.Target) ([]Setting, error) {
	t := p.target(p.Target(m))
	if t.Imported {
		return nil, p.Err()
	}
	e := &explainer{t: t}
	for _, src := range t.Sources.Set().All {
		e.add(Setting{Kind: Source, Language: src.Language}, []targets.Item{src.Item})
	}
	if !t.Compiles() {
		return e.settings, p.Err()
	}
	t.Links.LinkerLanguage()
	for _, language := range t.Sources.Set().Languages {
		e.explainCompiles(t.lang(language))
	}
	if t.IsLinked() {
		e.explainLink()
	}
	return e.settings, p.Err()
}

type explainer struct {
	t        *target
	settings []Setting
}

func (e *explainer) add(like Setting, items []targets.Item) {
	for _, it := range items {
		like.Value, like.Origin, like.From = it.Text, it.Origin, it.From.Target
		e.settings = append(e.settings, like)
	}
}

// addText adds the words of flag text.
func (e *explainer) addText(like Setting, entries []model.Entry) {
	for _, entry := range entries {
		for _, word := range e.t.p.flags(entry.Text) {
			e.add(like, []targets.Item{{Text: word, Origin: entry.Origin, From: e.t.Target}})
		}
	}
}

func (e *explainer) addVariable(like Setting, name string) {
	for _, like.Variable = range slices.Compact([]string{name, name + e.t.Scope.Suffix}) {
		e.addText(like, []model.Entry{{Text: e.t.Dir.Get(like.Variable)}})
	}
}

func (e *explainer) explainCompiles(l *language) {
	t, option := e.t, Setting{Kind: CompileOption, Language: l.Name}
	e.add(Setting{Kind: Definition, Language: l.Name}, distinct.InPlaceBy(t.Usage.Definitions(l.Name), targets.ItemText))
	e.add(Setting{Kind: IncludeDir, Language: l.Name}, t.Usage.IncludeDirs(l.Language))
	e.addVariable(option, "CMAKE_"+l.Name+"_FLAGS")
	e.explainProperties(l)
	e.addText(option, slices.Concat(t.Dir.Definitions, t.Props.Entries("COMPILE_FLAGS")))
	e.add(option, t.Usage.Requirement(t.Context(l.Name), "COMPILE_OPTIONS"))
	c := &compiler{language: l, t: t}
	for _, src := range t.Sources.Set().Compiled {
		if src.Language != l.Name {
			continue
		}
		option.File = src.Text
		e.add(Setting{Kind: Definition, Language: l.Name, File: src.Text}, c.sourceDefinitions(src))
		e.add(Setting{Kind: IncludeDir, Language: l.Name, File: src.Text}, c.own(src, "INCLUDE_DIRECTORIES"))
		e.addText(option, src.Props.Entries("COMPILE_FLAGS"))
		e.add(option, c.own(src, "COMPILE_OPTIONS"))
	}
}

// explainProperties adds the flags by which the toolchain meets the target's properties.
func (e *explainer) explainProperties(l *language) {
	t, f := e.t, e.t.flags(l)
	add := func(property string, flags []string) {
		for _, flag := range flags {
			e.add(Setting{Kind: CompileOption, Language: l.Name, Property: property}, []targets.Item{{Text: flag, Origin: t.OriginOf(property), From: t.Target}})
		}
	}
	add(l.Name+"_STANDARD", f.standard())
	add("POSITION_INDEPENDENT_CODE", f.positionIndependence())
	for _, flag := range f.visibility() {
		if slices.Contains(l.Options("VISIBILITY_INLINES_HIDDEN"), flag) {
			add("VISIBILITY_INLINES_HIDDEN", []string{flag})
		} else {
			add(l.Name+"_VISIBILITY_PRESET", []string{flag})
		}
	}
	if f.usesIPO() {
		add(t.Specific("INTERPROCEDURAL_OPTIMIZATION"), l.Options("IPO"))
	}
	if l.Name == "CUDA" {
		add("CUDA_ARCHITECTURES", f.cudaArchitectures(true))
	}
	if t.Props.Bool("COMPILE_WARNING_AS_ERROR") {
		add("COMPILE_WARNING_AS_ERROR", f.afterOptions())
	}
	for _, property := range []string{"MSVC_RUNTIME_LIBRARY", "MSVC_DEBUG_INFORMATION_FORMAT"} {
		add(property, f.msvcChoice(property))
	}
}

func (e *explainer) explainLink() {
	t, option := e.t, Setting{Kind: LinkOption}
	e.addVariable(option, t.linkFlagsVariable())
	e.addText(option, t.Props.Entries("LINK_FLAGS"))
	e.add(option, t.Usage.LinkRequirement("LINK_OPTIONS"))
	e.add(Setting{Kind: LinkDir}, t.Usage.LinkRequirement("LINK_DIRECTORIES"))
	list := func(from *targets.Target, libraries []targets.LinkItem) {
		for _, library := range libraries {
			e.add(Setting{Kind: Library}, []targets.Item{{Text: library.Text, Origin: library.Origin, From: from}})
		}
	}
	list(t.Target, t.Links.Libraries(targets.Linking))
	t.Links.EachLinked(func(library *targets.Target) {
		list(library, library.Links.InterfaceFor(t.Target, targets.Linking).Libraries)
	})
}
