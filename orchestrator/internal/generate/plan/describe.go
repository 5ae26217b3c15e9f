package plan

import (
	"slices"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/model"
	"ortbuild/orchestrator/internal/generate/targets"
)

// This file gives the commands of a planned target in parts, each with the line that asked for it.

// Settings is what a source is compiled with. An item of Flags is shell text, and has no Origin if no one line gave it.
type Settings struct {
	Flags, Definitions, IncludeDirs []targets.Item
	System                          map[string]bool
}

// CompileSettings returns the settings of one of a target's compiled sources.
func (p *Planner) CompileSettings(resolved *targets.Target, src *targets.Source) Settings {
	t := p.target(resolved)
	l := t.lang(src.Language)
	c, speller := &compiler{language: l, t: t}, t.flags(l)
	s := Settings{System: t.Usage.SystemDirs(l.Language)}
	add := func(item targets.Item, words []string) {
		item.Text = p.shell.Join(words)
		if len(words) > 0 {
			s.Flags = append(s.Flags, item)
		}
	}
	addOptions := func(options []targets.Item) {
		for _, option := range options {
			add(option, optionWords([]string{option.Text}))
		}
	}
	var first []string
	if src.Props.Has("LANGUAGE") && t.Policies.IsNew(119) {
		first = c.Options("EXPLICIT_LANGUAGE")
	}
	add(targets.Item{}, slices.Concat(first, speller.beforeOptions()))
	if l.Var("FLAG_REGEX") != "" {
		add(targets.Item{}, speller.options())
	} else {
		add(targets.Item{}, p.flags(t.Props.Get("COMPILE_FLAGS")))
		addOptions(t.Usage.Requirement(t.Context(l.Name), "COMPILE_OPTIONS"))
	}
	add(targets.Item{}, speller.afterOptions())
	add(targets.Item{}, p.flags(p.Eval(t.Context(l.Name), src.Props.Get("COMPILE_FLAGS"))))
	addOptions(c.own(src, "COMPILE_OPTIONS"))
	if pch := t.Sources.Set().PCH[l.Name]; pch != nil && src.UsesPCH() {
		add(targets.Item{}, speller.pch(pch, src.Creates != nil))
	}

	s.Definitions = slices.Concat(t.Usage.Definitions(l.Name), c.sourceDefinitions(src))
	for i := range s.Definitions {
		s.Definitions[i].Text = strings.TrimPrefix(s.Definitions[i].Text, "-D")
	}
	s.Definitions = distinct.InPlaceBy(s.Definitions, targets.ItemText)
	slices.SortFunc(s.Definitions, func(a, b targets.Item) int { return strings.Compare(a.Text, b.Text) })
	s.IncludeDirs = slices.Concat(c.own(src, "INCLUDE_DIRECTORIES"), t.Usage.IncludeDirs(l.Language))
	isSystem := func(dir targets.Item) bool { return s.System[dir.Text] }
	plain := slices.DeleteFunc(slices.Clone(s.IncludeDirs), isSystem)
	s.IncludeDirs = append(plain, slices.DeleteFunc(s.IncludeDirs, func(dir targets.Item) bool { return !isSystem(dir) })...)
	return s
}

// The roles of the parts of a link.
const (
	flagsRole      = "flags"
	searchPathRole = "libraryPath"
	librariesRole  = "libraries"
)

// LinkPart is a piece of a link's command line. Its Text is for the shell.
type LinkPart struct {
	targets.Item
	Role string // "flags", "libraryPath" or "libraries"
}

// LinkParts returns what a target's linker or archiver is told, besides the objects and the output.
func (p *Planner) LinkParts(resolved *targets.Target) (parts []LinkPart) {
	t := p.target(resolved)
	l := t.linker()
	k := t.linking(l)
	add := func(role string, item targets.Item, words []string) {
		item.Text = p.shell.Join(words)
		if len(words) > 0 {
			parts = append(parts, LinkPart{item, role})
		}
	}
	if !t.IsLinked() {
		add(flagsRole, targets.Item{}, k.archiveFlags())
		return parts
	}
	if t.Type == model.Executable {
		add(flagsRole, targets.Item{}, t.flags(l).common(false))
	}
	options, flags := t.Usage.LinkRequirement("LINK_OPTIONS"), k.linkFlags()
	add(flagsRole, targets.Item{}, flags[:len(flags)-len(l.linkerWords(targets.Texts(options)))])
	for _, option := range options {
		add(flagsRole, option, l.linkerWords([]string{option.Text}))
	}
	typeFlags, _ := k.typeFlags()
	exports, _ := k.definitionFile()
	add(flagsRole, targets.Item{}, slices.Concat(typeFlags, k.codeFlags(), exports, k.appleVersionFlags()))

	line, dirs := t.buildLinkLine(true), t.Usage.LinkRequirement("LINK_DIRECTORIES")
	for _, flag := range line.searchFlags {
		var given targets.Item
		if at := slices.IndexFunc(dirs, func(dir targets.Item) bool { return strings.HasSuffix(flag, dir.Text) }); at >= 0 {
			given = dirs[at]
		}
		add(searchPathRole, given, []string{flag})
	}
	add(librariesRole, targets.Item{}, t.runPaths(l).flags())
	origins := t.libraryOrigins()
	for _, word := range line.words {
		origin := origins[strings.TrimPrefix(word.text, "-l")]
		if word.target != nil {
			origin = origins[word.target.Name]
		}
		add(librariesRole, targets.Item{Origin: origin}, p.linkWords(word))
	}
	if len(line.hiddenDirs) > 0 {
		add(librariesRole, targets.Item{}, attach(t.runPaths(l).flag("RPATH_LINK"), strings.Join(line.hiddenDirs, ":")))
	}
	add(librariesRole, targets.Item{}, p.flags(l.Var("STANDARD_LIBRARIES")))
	return parts
}

// libraryOrigins returns the call that names each library, by the name of its target or by its text less any -l.
// The target's own calls come before those of its libraries.
func (t *target) libraryOrigins() map[string]*diag.Origin {
	origins := map[string]*diag.Origin{}
	note := func(library targets.LinkItem) {
		name := strings.TrimPrefix(t.p.spell(library.Text), "-l")
		if library.Target != nil {
			name = library.Target.Name
		}
		if origins[name] == nil {
			origins[name] = library.Origin
		}
	}
	for _, library := range t.Links.Libraries(targets.Linking) {
		note(library)
	}
	t.Links.EachEntry(true, func(entry *targets.LinkEntry) { note(entry.LinkItem) })
	return origins
}
