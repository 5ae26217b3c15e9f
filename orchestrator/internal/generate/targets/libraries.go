package targets

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/genex"
	"ortbuild/internal/cmake/model"
)

// Links knows what a target links, what it passes on to those that link it, and the closure of both.
type Links struct {
	t            *Target
	direct       [purposes]lazy[[]LinkItem]
	exposed      [purposes]*LinkInterface // only those that are the same for every consumer
	linkLanguage lazy[string]
	languages    lazy[[]string]
	checked      bool // see checkInterface
}

// Purpose says why a target's libraries are followed: $<LINK_ONLY> and $<COMPILE_ONLY> make the two graphs differ.
type Purpose int

// The purposes.
const (
	Compiling Purpose = iota
	Linking
	purposes
)

// LinkItem is one element of a list of libraries: a target, a path, a name, a flag, or the edge of a group.
type LinkItem struct {
	Text    string
	Target  *Target
	Feature string // of the $<LINK_LIBRARY> around it
	Origin  *diag.Origin
}

const (
	featureBegin = "<LINK_LIBRARY:"
	featureEnd   = "</LINK_LIBRARY:"
	groupBegin   = "<LINK_GROUP:"
	groupEnd     = "</LINK_GROUP:"
)

// linkKey is equal for the items that name one thing.
type linkKey struct {
	text   string
	target *Target
}

func (it LinkItem) key() linkKey {
	if it.Target != nil {
		return linkKey{target: it.Target}
	}
	return linkKey{text: it.Text}
}

// LinkInterface is what linking a target brings along.
type LinkInterface struct {
	Libraries []LinkItem
	// headSensitive says that the list depends on who links the target, called the head.
	headSensitive bool
	// hidden are the shared libraries that a shared library loads without exposing them.
	hidden lazy[[]LinkItem]
}

// linkContext returns the context in which head sees a list of libraries.
func (k *Links) linkContext(head *Target, why Purpose) genex.Context {
	ctx := head.Context("")
	ctx.Dir, ctx.Linking, ctx.LinkLanguage = k.t.Dir, why == Linking, head.Props.Get("LINKER_LANGUAGE")
	if why == Linking { // compiles see only a language that the project has stated
		ctx.LinkLanguage = cmp.Or(head.Links.linkLanguage.value, ctx.LinkLanguage)
	}
	ctx.Site, ctx.Usage = genex.Libraries, &genex.Usage{}
	return ctx
}

// evalLibraries evaluates entries of the target that list libraries.
func (k *Links) evalLibraries(ctx genex.Context, entries []model.Entry) []LinkItem {
	var libraries []LinkItem
	feature := ""
	for _, entry := range Rejoin(entries) {
		for _, it := range k.t.EvalEntries(nil, ctx, []model.Entry{entry}) {
			if name, ok := strings.CutPrefix(it.Text, featureBegin); ok {
				feature = strings.TrimSuffix(name, ">")
				continue
			} else if strings.HasPrefix(it.Text, featureEnd) {
				feature = ""
				continue
			}
			library := LinkItem{Text: strings.TrimSpace(it.Text), Feature: feature, Origin: it.Origin}
			if library.Text == "" {
				continue
			}
			if library.Text != it.Text && k.t.Policies.IsNew(4) {
				k.t.p.Fail(diag.Errorf(k.t.Origin, "target %q links to %q, which starts or ends with white space (policy CMP0004)", k.t.Name, it.Text).
					WithNote("it is named at %s", it.Origin).WithHint("trim it with string(STRIP)"))
			}
			library.Target = k.findLibrary(library.Text, entry.Dir)
			libraries = append(libraries, library)
		}
	}
	return libraries
}

// withoutSelf removes the target from one of its own lists, and calls found for each mention.
func (k *Links) withoutSelf(libraries []LinkItem, found func(LinkItem)) []LinkItem {
	return slices.DeleteFunc(libraries, func(library LinkItem) bool {
		isSelf := library.Target == k.t || library.Text == k.t.Name
		if isSelf {
			found(library)
		}
		return isSelf
	})
}

// Rejoin merges entries that are the pieces of one generator expression that holds a list.
func Rejoin(entries []model.Entry) []model.Entry {
	unclosed := func(entry model.Entry) bool { return strings.Count(entry.Text, "$<") > strings.Count(entry.Text, ">") }
	if !slices.ContainsFunc(entries, unclosed) {
		return entries
	}
	var joined []model.Entry
	for _, entry := range entries {
		if last := len(joined) - 1; last >= 0 && unclosed(joined[last]) {
			joined[last].Text += ";" + entry.Text
		} else {
			joined = append(joined, entry)
		}
	}
	return joined
}

// findLibrary returns the target that a library's name means, or nil.
func (k *Links) findLibrary(name string, scope *model.Directory) *Target {
	if scope == nil {
		scope = k.t.Dir
	}
	found := scope.FindTarget(name)
	// A program that exports nothing cannot be linked, so its name means a library of the system.
	if found == nil || found.Type == model.Executable && !found.Props.Bool("ENABLE_EXPORTS") {
		return nil
	}
	return k.t.p.Target(found)
}

// Libraries returns what the target itself links.
func (k *Links) Libraries(why Purpose) []LinkItem {
	t := k.t
	memo := &k.direct[why]
	if memo.started && !memo.done {
		return nil // an expression among them asks for a property, which cannot then come from them
	}
	return memo.get(t, "libraries", zero, func() []LinkItem {
		entries := t.Props.Entries("LINK_LIBRARIES")
		ctx := k.linkContext(t, why)
		if why == Compiling && !t.Policies.IsNew(131) && mentions(entries, "LINK_ONLY") {
			ctx.Linking = true
		}
		return k.addDirect(k.withoutSelf(k.evalLibraries(ctx, entries), k.refuseSelf), why)
	})
}

func mentions(entries []model.Entry, word string) bool {
	return slices.ContainsFunc(entries, func(entry model.Entry) bool { return strings.Contains(entry.Text, word) })
}

// addDirect applies the INTERFACE_LINK_LIBRARIES_DIRECT properties of everything that libraries bring along.
func (k *Links) addDirect(libraries []LinkItem, why Purpose) []LinkItem {
	t := k.t
	const include, exclude = "INTERFACE_LINK_LIBRARIES_DIRECT", "INTERFACE_LINK_LIBRARIES_DIRECT_EXCLUDE"
	if len(t.Usage.Providers(libraries, why, include)) == 0 && len(t.Usage.Providers(libraries, why, exclude)) == 0 {
		return libraries
	}
	var result []LinkItem
	listed, excluded, followed := map[linkKey]bool{}, map[linkKey]bool{}, map[*Target]bool{nil: true}
	for _, library := range libraries {
		listed[library.key()] = true
	}
	var follow func(from *Target)
	follow = func(from *Target) {
		if followed[from] {
			return
		}
		followed[from] = true
		ctx := from.Links.linkContext(t, why)
		for _, library := range from.Links.evalLibraries(ctx, from.Props.Entries(include)) {
			follow(library.Target)
			if !listed[library.key()] && library.Target != t {
				listed[library.key()] = true
				result = append(result, library)
			}
		}
		ctx.Site = genex.ExcludedLibraries
		for _, library := range from.Links.evalLibraries(ctx, from.Props.Entries(exclude)) {
			excluded[library.key()] = true
		}
		for _, library := range from.Links.InterfaceFor(t, why).Libraries {
			follow(library.Target)
		}
	}
	for _, library := range libraries {
		follow(library.Target)
		result = append(result, library)
	}
	return slices.DeleteFunc(result, func(library LinkItem) bool { return excluded[library.key()] })
}

// InterfaceFor returns what head gets by linking the target.
func (k *Links) InterfaceFor(head *Target, why Purpose) *LinkInterface {
	if known := k.exposed[why]; known != nil {
		return known
	}
	ctx := k.linkContext(head, why)
	exposed := &LinkInterface{Libraries: k.withoutSelf(k.evalLibraries(ctx, k.interfaceEntries()), func(LinkItem) {})}
	exposed.headSensitive = ctx.Usage.HeadSensitive
	if !exposed.headSensitive {
		k.exposed[why] = exposed
	}
	return exposed
}

// interfaceEntries returns the list of libraries that the target exposes, which older projects keep in other properties.
func (k *Links) interfaceEntries() []model.Entry {
	t := k.t
	const modern = "INTERFACE_LINK_LIBRARIES"
	switch {
	case t.Imported && !t.Props.Has(modern) && t.Type != model.InterfaceLibrary:
		return []model.Entry{{Text: t.ImportedProperty("IMPORTED_LINK_INTERFACE_LIBRARIES")}}
	case t.Imported || t.Policies.IsNew(22) || t.Type == model.InterfaceLibrary:
		return t.Props.Entries(modern)
	case t.IsLinked() && t.Props.Has(t.Specific("LINK_INTERFACE_LIBRARIES")):
		return t.Props.Entries(t.Specific("LINK_INTERFACE_LIBRARIES"))
	case t.Type == model.Executable:
		return nil
	}
	return t.Props.Entries("LINK_LIBRARIES")
}

func (k *Links) hiddenLibraries(exposed *LinkInterface) []LinkItem {
	t := k.t
	return exposed.hidden.get(t, "libraries", zero, func() []LinkItem {
		if t.Imported {
			entries := []model.Entry{{Text: t.ImportedProperty("IMPORTED_LINK_DEPENDENT_LIBRARIES")}}
			return k.evalLibraries(k.linkContext(t, Linking), entries)
		}
		if !t.Is(model.SharedLibrary, model.StaticLibrary) {
			return nil
		}
		listed := map[*Target]bool{nil: true}
		for _, library := range exposed.Libraries {
			listed[library.Target] = true
		}
		var hidden []LinkItem
		for _, library := range k.Libraries(Linking) {
			if !listed[library.Target] && library.Target.Type == model.SharedLibrary {
				listed[library.Target] = true
				hidden = append(hidden, library)
			}
		}
		return hidden
	})
}

// multiplicity returns how often the target wants a cycle of static libraries repeated.
func (k *Links) multiplicity() int {
	t := k.t
	text := t.Props.Get(t.Specific("LINK_INTERFACE_MULTIPLICITY"))
	if t.Imported {
		text = t.ImportedProperty("IMPORTED_LINK_INTERFACE_MULTIPLICITY")
	}
	count, _ := strconv.Atoi(text)
	return count
}
