package plan

import (
	"slices"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/genex"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// target is a target of the project with what the planner has learned of it.
type target struct {
	*model.Target
	p      *Planner
	dir    *directory
	number int // in the order in which the planner met them

	layout       lazy[*layout]
	sources      lazy[*sourceSet]
	linkLanguage lazy[string]
	languages    lazy[[]string]
	line         lazy[*linkLine]
	imported     lazy[importedConfig]
	direct       [purposes]lazy[[]linkItem]
	exposed      [purposes]*linkInterface // only those that are the same for every consumer
	reach        map[reachKey]*reachMemo
	exported     map[string][]item // INTERFACE_ properties that are the same for every consumer
	standards    map[string]string
	implied      map[*target]bool
	sought       *soughtFile
	ownFolder    string

	node node
}

func (p *Planner) target(m *model.Target) *target {
	if m == nil {
		return nil
	}
	t := p.targets[m]
	if t == nil {
		t = &target{Target: m, p: p, dir: p.dir(m.Dir), number: len(p.targets)}
		p.targets[m] = t
	}
	return t
}

// lazy is a value that is computed on first use.
type lazy[T any] struct {
	value         T
	started, done bool
}

// get returns the value. If computing it needs the value itself, that is an
// error, and the inner use gets what stands in for it.
func (l *lazy[T]) get(t *target, what string, standIn func() T, compute func() T) T {
	switch {
	case l.done:
	case l.started:
		t.p.fail(diag.Errorf(t.Origin, "target %q: a generator expression that decides its %s depends on the result", t.Name, what))
		return standIn()
	default:
		l.started = true
		l.value, l.done = compute(), true
	}
	return l.value
}

func zero[T any]() (none T) { return none }
func empty[T any]() *T      { return new(T) }

// item is one element of an evaluated property.
type item struct {
	text   string
	origin *diag.Origin
	from   *target // the target whose property gave it
}

func texts(items []item) []string {
	list := make([]string, len(items))
	for i, it := range items {
		list[i] = it.text
	}
	return list
}

func itemText(it item) string { return it.text }

// context returns the context for the target's own properties, as sources of one language see them.
func (t *target) context(language string) genex.Context {
	return genex.Context{
		Resolver: resolver{t.p}, Dir: t.Dir, Config: t.dir.config, Origin: t.Origin,
		Head: t.Target, Current: t.Target, Language: language,
	}
}

// evalEntries appends the elements of entries that the target holds to items.
func (t *target) evalEntries(items []item, ctx genex.Context, entries []model.Entry) []item {
	var buffer [8]string
	ctx.Current = t.Target
	items = slices.Grow(items, len(entries))
	for _, entry := range entries {
		if entry.Origin != nil {
			ctx.Origin = entry.Origin
		}
		for _, text := range value.AppendSplit(buffer[:0], t.p.eval(ctx, entry.Text), false) {
			items = append(items, item{text, ctx.Origin, t})
		}
	}
	return items
}

// evalFor returns a property with its generator expressions evaluated for a language.
func (t *target) evalFor(language, property string) string {
	text := t.Props.Get(property)
	if !genex.Has(text) {
		return text
	}
	ctx := t.context(language)
	ctx.Origin = t.originOf(property)
	return t.p.eval(ctx, text)
}

func (t *target) eval(property string) string { return t.evalFor("", property) }

// originOf returns the command that set a property, or else the one that declared the target.
func (t *target) originOf(property string) *diag.Origin {
	if entries := t.Props.Entries(property); len(entries) > 0 && entries[len(entries)-1].Origin != nil {
		return entries[len(entries)-1].Origin
	}
	return t.Origin
}

// specific returns the name of a property's per-configuration form if that is set, and else its own.
func (t *target) specific(property string) string {
	if t.dir.suffix != "" && t.Props.Has(property+t.dir.suffix) {
		return property + t.dir.suffix
	}
	return property
}

// configuredFlags returns the words of a flags property followed by those of its per-configuration form.
func (t *target) configuredFlags(property string) []string {
	text := t.Props.Get(property)
	if t.dir.suffix != "" {
		text += " " + t.Props.Get(property+t.dir.suffix)
	}
	return t.p.shell.Split(text)
}

func (t *target) is(types ...model.TargetType) bool {
	for _, candidate := range types {
		if t.Type == candidate {
			return true
		}
	}
	return false
}

func (t *target) compiles() bool {
	return !t.Imported && !t.is(model.InterfaceLibrary, model.Utility, model.UnknownLibrary)
}

// isLinked reports whether a linker, as opposed to an archiver, makes the target.
func (t *target) isLinked() bool {
	return t.is(model.Executable, model.SharedLibrary, model.ModuleLibrary)
}

func (t *target) exportsSymbols() bool {
	return t.is(model.SharedLibrary, model.ModuleLibrary) || t.Type == model.Executable && t.Props.Bool("ENABLE_EXPORTS")
}

// isBuildable reports whether the target's name can be built. An interface library's can only if it has sources.
func (t *target) isBuildable() bool {
	return !t.Imported && (t.Type != model.InterfaceLibrary || t.Props.Get("SOURCES") != "" || len(t.FileSets) > 0)
}

// workDir returns the folder of the target's objects and other private files.
func (t *target) workDir() string {
	if t.ownFolder == "" {
		t.ownFolder = t.Dir.BinaryDir + "/CMakeFiles/" + t.Name + ".dir"
	}
	return t.ownFolder
}
