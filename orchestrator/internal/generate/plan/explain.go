package plan

import (
	"slices"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/model"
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
	Origin   *diag.Origin
}

// Settings returns the sources, flags, definitions, folders and libraries of a built target.
func (p *Planner) Settings(m *model.Target) ([]Setting, error) {
	t := p.target(m)
	if t.Imported {
		return nil, p.err
	}
	e := &explainer{t: t}
	for _, src := range t.sourceSet().all {
		e.add(Setting{Kind: Source, Language: src.language}, []item{src.item})
	}
	if !t.compiles() {
		return e.settings, p.err
	}
	t.linkerLanguage()
	for _, language := range t.sourceSet().languages {
		e.explainCompiles(t.dir.lang(language))
	}
	if t.isLinked() {
		e.explainLink()
	}
	return e.settings, p.err
}

type explainer struct {
	t        *target
	settings []Setting
}

func (e *explainer) add(like Setting, items []item) {
	for _, it := range items {
		like.Value, like.Origin, like.From = it.text, it.origin, it.from.Target
		e.settings = append(e.settings, like)
	}
}

// addText adds the words of flag text.
func (e *explainer) addText(like Setting, entries []model.Entry) {
	for _, entry := range entries {
		for _, word := range e.t.p.flags(entry.Text) {
			e.add(like, []item{{word, entry.Origin, e.t}})
		}
	}
}

func (e *explainer) addVariable(like Setting, name string) {
	for _, like.Variable = range slices.Compact([]string{name, name + e.t.dir.suffix}) {
		e.addText(like, []model.Entry{{Text: e.t.Dir.Get(like.Variable)}})
	}
}

func (e *explainer) explainCompiles(l *language) {
	t, option := e.t, Setting{Kind: CompileOption, Language: l.name}
	e.add(Setting{Kind: Definition, Language: l.name}, distinct.InPlaceBy(t.definitions(l.name), itemText))
	e.add(Setting{Kind: IncludeDir, Language: l.name}, t.includeDirs(l))
	e.addVariable(option, "CMAKE_"+l.name+"_FLAGS")
	for _, flag := range t.standardFlags(l) {
		e.add(option, []item{{flag, t.originOf(l.name + "_STANDARD"), t}})
	}
	e.addText(option, slices.Concat(t.Dir.Definitions, t.Props.Entries("COMPILE_FLAGS")))
	e.add(option, t.requirement(t.context(l.name), "COMPILE_OPTIONS"))
	c := &compiler{language: l, t: t}
	for _, src := range t.sourceSet().compiled {
		if src.language != l.name {
			continue
		}
		option.File = src.text
		e.add(Setting{Kind: Definition, Language: l.name, File: src.text}, c.sourceDefinitions(src))
		e.add(Setting{Kind: IncludeDir, Language: l.name, File: src.text}, c.own(src, "INCLUDE_DIRECTORIES"))
		e.addText(option, src.props.Entries("COMPILE_FLAGS"))
		e.add(option, c.own(src, "COMPILE_OPTIONS"))
	}
}

func (e *explainer) explainLink() {
	t, option := e.t, Setting{Kind: LinkOption}
	e.addVariable(option, t.linkFlagsVariable())
	e.addText(option, t.Props.Entries("LINK_FLAGS"))
	e.add(option, t.linkRequirement("LINK_OPTIONS"))
	e.add(Setting{Kind: LinkDir}, t.linkRequirement("LINK_DIRECTORIES"))
	list := func(from *target, libraries []linkItem) {
		for _, library := range libraries {
			e.add(Setting{Kind: Library}, []item{{library.text, library.origin, from}})
		}
	}
	list(t, t.libraries(linking))
	t.eachLinked(func(library *target) { list(library, library.interfaceFor(t, linking).libraries) })
}
