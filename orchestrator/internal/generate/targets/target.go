package targets

import (
	"slices"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/genex"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// Target is a built or imported target. Each of its parts answers one kind of question.
type Target struct {
	*model.Target
	Scope *Directory // its directory, resolved

	Output  Output
	Sources Sources
	Usage   Usage
	Links   Links
	Order   Order
	Modules Modules

	p         *Project
	number    int // in the order in which targets were first asked for
	imported  lazy[importedConfig]
	ownFolder string
}

// Target returns the resolved form of a target, and nil for nil.
func (p *Project) Target(m *model.Target) *Target {
	if m == nil {
		return nil
	}
	t := p.targets[m]
	if t == nil {
		t = &Target{Target: m, p: p, Scope: p.Directory(m.Dir), number: len(p.targets)}
		t.Output.t, t.Sources.t, t.Usage.t, t.Links.t, t.Order.t, t.Modules.t = t, t, t, t, t, t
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
func (l *lazy[T]) get(t *Target, what string, standIn func() T, compute func() T) T {
	switch {
	case l.done:
	case l.started:
		t.p.Fail(diag.Errorf(t.Origin, "target %q: a generator expression that decides its %s depends on the result", t.Name, what))
		return standIn()
	default:
		l.started = true
		l.value, l.done = compute(), true
	}
	return l.value
}

func zero[T any]() (none T) { return none }

func empty[T any]() *T { return new(T) }

// Item is one element of an evaluated property.
type Item struct {
	Text   string
	Origin *diag.Origin
	From   *Target // the target whose property gave it
}

// Texts returns the text of each item.
func Texts(items []Item) []string {
	list := make([]string, len(items))
	for i, it := range items {
		list[i] = it.Text
	}
	return list
}

// ItemText returns an item's text, as a key for dropping repeats.
func ItemText(it Item) string { return it.Text }

// Context returns the context for the target's own properties, as sources of one language see them.
func (t *Target) Context(language string) genex.Context {
	return genex.Context{
		Resolver: resolver{t.p}, Dir: t.Dir, Config: t.Scope.Config, Origin: t.Origin,
		Head: t.Target, Current: t.Target, Language: language,
	}
}

// LinkContext returns the context for the properties of a link in one language. $<COMPILE_LANGUAGE> names that language too.
func (t *Target) LinkContext(language string, site genex.Site) genex.Context {
	ctx := t.Context(language)
	ctx.LinkLanguage, ctx.Site = language, site
	return ctx
}

// EvalEntries appends the elements of entries that the target holds to items.
func (t *Target) EvalEntries(items []Item, ctx genex.Context, entries []model.Entry) []Item {
	var buffer [8]string
	ctx.Current = t.Target
	items = slices.Grow(items, len(entries))
	for _, entry := range entries {
		if entry.Origin != nil {
			ctx.Origin = entry.Origin
		}
		for _, text := range value.AppendSplit(buffer[:0], t.p.Eval(ctx, entry.Text), false) {
			items = append(items, Item{text, ctx.Origin, t})
		}
	}
	return items
}

// EvalFor returns a property with its generator expressions evaluated for a language.
func (t *Target) EvalFor(language, property string) string {
	text := t.Props.Get(property)
	if !genex.Has(text) {
		return text
	}
	ctx := t.Context(language)
	ctx.Origin = t.OriginOf(property)
	return t.p.Eval(ctx, text)
}

// Eval is EvalFor with no language.
func (t *Target) Eval(property string) string { return t.EvalFor("", property) }

// OriginOf returns the command that set a property, or else the one that declared the target.
func (t *Target) OriginOf(property string) *diag.Origin {
	if entries := t.Props.Entries(property); len(entries) > 0 && entries[len(entries)-1].Origin != nil {
		return entries[len(entries)-1].Origin
	}
	return t.Origin
}

// Specific returns the name of a property's per-configuration form if that is set, and else its own.
func (t *Target) Specific(property string) string {
	if t.Scope.Suffix != "" && t.Props.Has(property+t.Scope.Suffix) {
		return property + t.Scope.Suffix
	}
	return property
}

// Is reports whether the target has one of the types.
func (t *Target) Is(types ...model.TargetType) bool {
	for _, candidate := range types {
		if t.Type == candidate {
			return true
		}
	}
	return false
}

// Compiles reports whether the target is built here from sources.
func (t *Target) Compiles() bool {
	return !t.Imported && !t.Is(model.InterfaceLibrary, model.Utility, model.UnknownLibrary)
}

// IsLinked reports whether a linker, as opposed to an archiver, makes the target.
func (t *Target) IsLinked() bool {
	return t.Is(model.Executable, model.SharedLibrary, model.ModuleLibrary)
}

// ExportsSymbols reports whether others can link to the target's symbols at run time.
func (t *Target) ExportsSymbols() bool {
	return t.Is(model.SharedLibrary, model.ModuleLibrary) || t.Type == model.Executable && t.Props.Bool("ENABLE_EXPORTS")
}

// isBuildable reports whether the target's name can be built. An interface library's can only if it has sources.
func (t *Target) isBuildable() bool {
	return !t.Imported && (t.Type != model.InterfaceLibrary || t.Props.Get("SOURCES") != "" || len(t.FileSets) > 0)
}

// WorkDir returns the folder of the target's objects and other private files.
func (t *Target) WorkDir() string {
	if t.ownFolder == "" {
		t.ownFolder = t.Dir.BinaryDir + "/CMakeFiles/" + t.Name + ".dir"
		if t.p.Config != "" {
			t.ownFolder += "/" + t.p.Config
		}
	}
	return t.ownFolder
}
