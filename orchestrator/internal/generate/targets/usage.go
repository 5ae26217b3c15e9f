package targets

import (
	"slices"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/cmake/genex"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
	"ortbuild/orchestrator/internal/generate/filename"
)

// Usage combines a target's properties with the usage requirements of what it links.
type Usage struct {
	t         *Target
	reach     map[reachKey]*reachMemo
	exported  map[string][]Item // INTERFACE_ properties that are the same for every consumer
	standards map[string]string // by language
	readUnset []string          // see noteRead
}

// exports returns the elements of one of the target's INTERFACE_ properties as ctx's head sees them.
func (u *Usage) exports(ctx genex.Context, property string) []Item {
	t := u.t
	if items, ok := u.exported[property]; ok {
		return items
	}
	outer := ctx.Usage
	ctx.Usage, ctx.Dir = &genex.Usage{}, t.Dir
	t.p.asked = append(t.p.asked, question{t, property})
	items := t.EvalEntries(nil, ctx, Rejoin(t.Props.Entries(property)))
	t.p.asked = t.p.asked[:len(t.p.asked)-1]
	if property == "INTERFACE_INCLUDE_DIRECTORIES" {
		if u.AddsOwnDirs() {
			items = append(items, Item{t.Dir.BinaryDir, t.Origin, t}, Item{t.Dir.SourceDir, t.Origin, t})
		}
		if bundle := t.Output.FrameworkDir(); bundle != "" && t.Imported {
			items = append(items, Item{bundle, t.Origin, t})
		}
	}
	if !ctx.Usage.HeadSensitive && len(ctx.Usage.Targets) == 0 && !strings.HasPrefix(property, "INTERFACE_LINK_") {
		if u.exported == nil {
			u.exported = map[string][]Item{}
		}
		u.exported[property] = items
	} else if outer != nil {
		outer.HeadSensitive = outer.HeadSensitive || ctx.Usage.HeadSensitive
		outer.Targets = append(outer.Targets, ctx.Usage.Targets...)
	}
	return items
}

// PurposeOf returns the graph along which a usage requirement reaches the target.
func (u *Usage) PurposeOf(property string) Purpose {
	if strings.HasPrefix(property, "LINK_") && u.t.Policies.IsNew(99) {
		return Linking
	}
	return Compiling
}

// Gather returns a property of the target followed by what its libraries add to it, with repeats.
func (u *Usage) Gather(ctx genex.Context, property string, why Purpose) []Item {
	libraries := u.t.Links.Libraries(why)
	if runtime := u.runtimeFor(ctx, property); runtime != nil {
		libraries = slices.Concat(runtime, libraries)
	}
	return u.gatherFrom(ctx, property, u.Providers(libraries, why, "INTERFACE_"+property))
}

// runtimeFor returns the libraries that a language brings to its sources, and to the link of a target that has any.
func (u *Usage) runtimeFor(ctx genex.Context, property string) (libraries []LinkItem) {
	t := u.t
	if !strings.HasPrefix(property, "LINK_") {
		return t.Links.Runtime(ctx.Language)
	}
	if t.Compiles() {
		for _, language := range t.Sources.Languages() {
			libraries = append(libraries, t.Links.Runtime(language)...)
		}
	}
	return libraries
}

func (u *Usage) gatherFrom(ctx genex.Context, property string, providers []Provider) []Item {
	t := u.t
	items := t.EvalEntries(make([]Item, 0, len(providers)), ctx, Rejoin(t.Props.Entries(property)))
	if property == "COMPILE_DEFINITIONS" && t.Compiles() {
		items = t.EvalEntries(items, ctx, t.Dir.Props.Entries(property))
	}
	exported := "INTERFACE_" + property
	for _, provider := range providers {
		items = append(items, provider.Usage.exports(ctx, exported)...)
	}
	return items
}

// Requirement returns a property of the target with what its libraries add to it, each element once.
func (u *Usage) Requirement(ctx genex.Context, property string) []Item {
	return distinct.InPlaceBy(u.Gather(ctx, property, u.PurposeOf(property)), ItemText)
}

// Definitions returns the target's preprocessor definitions for a language, with repeats.
func (u *Usage) Definitions(language string) []Item {
	t := u.t
	ctx := t.Context(language)
	items := u.Gather(ctx, "COMPILE_DEFINITIONS", Compiling)
	if name := "COMPILE_DEFINITIONS" + t.Scope.Suffix; t.Scope.Suffix != "" && !t.Dir.Policies.IsNew(43) {
		items = t.EvalEntries(items, ctx, slices.Concat(t.Props.Entries(name), t.Dir.Props.Entries(name)))
	}
	if symbol, set := t.Props.Lookup("DEFINE_SYMBOL"); t.ExportsSymbols() && !set {
		items = append(items, Item{value.CIdentifier(t.Name + "_EXPORTS"), t.Origin, t})
	} else if t.ExportsSymbols() {
		for _, text := range value.Split(symbol) {
			items = append(items, Item{text, t.OriginOf("DEFINE_SYMBOL"), t})
		}
	}
	return items
}

// IncludeDirs returns the folders searched for a language's headers, in order, without the compiler's own.
func (u *Usage) IncludeDirs(l *Language) []Item {
	t := u.t
	var dirs []Item
	if t.Scope.On("CMAKE_INCLUDE_CURRENT_DIR") {
		dirs = append(dirs, Item{t.Dir.BinaryDir, t.Origin, t}, Item{t.Dir.SourceDir, t.Origin, t})
	}
	given := u.Gather(t.Context(l.Name), "INCLUDE_DIRECTORIES", Compiling)
	for i := range given {
		given[i].Text = u.checkIncludeDir(given[i])
	}
	if t.Scope.On("CMAKE_INCLUDE_DIRECTORIES_PROJECT_BEFORE") {
		for _, dir := range given {
			if project := t.Dir.Project; paths.Within(dir.Text, project.SourceDir) || paths.Within(dir.Text, project.BinaryDir) {
				dirs = append(dirs, dir)
			}
		}
	}
	dirs = append(append(dirs, given...), u.linkedFrameworks()...)
	implicit := t.p.dirSet(l.implicitIncludeDirs())
	dirs = slices.DeleteFunc(dirs, func(dir Item) bool { return implicit[dir.Text] || implicit[t.p.realPath(dir.Text)] })
	for _, dir := range value.Split(l.Var("STANDARD_INCLUDE_DIRECTORIES")) {
		dirs = append(dirs, Item{filename.TidyDir(dir), t.Origin, t})
	}
	return distinct.InPlaceBy(dirs, ItemText)
}

func (l *Language) implicitIncludeDirs() string {
	if l.On("_CMAKE_" + l.Name + "_KEEPS_IMPLICIT_INCLUDES") { // the compiler does not search them for modules
		return ""
	}
	dirs := l.Var("IMPLICIT_INCLUDE_DIRECTORIES")
	// With a system root, the host's folder of that name must not be searched either.
	if strings.Contains(dirs+";", "/usr/include;") {
		dirs += ";/usr/include"
	}
	return dirs
}

func (u *Usage) checkIncludeDir(dir Item) string {
	t := u.t
	switch {
	case value.IsNotFound(dir.Text) && !filename.IsAbs(dir.Text):
		t.p.failNotFound(dir.Origin, t.label(), dir.Text)
	case !filename.IsAbs(dir.Text) && (dir.From != t || t.Policies.IsNew(21)):
		t.p.Failf(dir.Origin, "target %q has the relative path %q among its include directories", dir.From.Name, dir.Text)
	case dir.From.Imported && t.Policies.IsNew(27) && !t.p.fileExists(dir.Text):
		t.p.Fail(diag.Errorf(dir.Origin, "the imported target %q has %s, which does not exist, in its INTERFACE_INCLUDE_DIRECTORIES", dir.From.Name, dir.Text).
			WithHint("the package may be incomplete, or may have been moved"))
	}
	return filename.TidyDir(dir.Text)
}

// SystemDirs returns the include folders whose headers the compiler is not to warn about.
func (u *Usage) SystemDirs(l *Language) map[string]bool {
	t := u.t
	ctx, libraries := t.Context(l.Name), append(slices.Clip(t.Links.Libraries(Compiling)), t.Links.Runtime(l.Name)...)
	system := map[string]bool{}
	add := func(dirs []Item) {
		for _, dir := range dirs {
			system[filename.TidyDir(dir.Text)] = true
		}
	}
	add(t.EvalEntries(nil, ctx, Rejoin(t.Props.Entries("SYSTEM_INCLUDE_DIRECTORIES"))))
	add(t.EvalEntries(nil, ctx, []model.Entry{{Text: l.Var("STANDARD_INCLUDE_DIRECTORIES")}}))
	for _, provider := range u.Providers(libraries, Compiling, "INTERFACE_SYSTEM_INCLUDE_DIRECTORIES") {
		add(provider.Usage.exports(ctx, "INTERFACE_SYSTEM_INCLUDE_DIRECTORIES"))
	}
	trustsImported := !t.Props.Bool("NO_SYSTEM_FROM_IMPORTED")
	for _, provider := range u.Providers(libraries, Compiling, "INTERFACE_INCLUDE_DIRECTORIES") {
		text, set := provider.Props.Lookup("SYSTEM")
		isSystem := value.IsOn(text)
		if provider.Imported {
			isSystem = (isSystem || !set) && trustsImported && !provider.Props.Bool("IMPORTED_NO_SYSTEM")
		}
		if isSystem {
			add(provider.Usage.exports(ctx, "INTERFACE_INCLUDE_DIRECTORIES"))
		}
	}
	return system
}

// LinkRequirement returns one of the target's LINK_ properties with what its libraries add.
func (u *Usage) LinkRequirement(property string) []Item {
	return u.Requirement(u.t.LinkContext(u.t.Links.LinkerLanguage(), genex.SiteOf(property)), property)
}
