package plan

import (
	"slices"
	"strconv"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/genex"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// purpose says why a target's libraries are followed: $<LINK_ONLY> and $<COMPILE_ONLY> make the two graphs differ.
type purpose int

const (
	compiling purpose = iota
	linking
	purposes
)

// linkItem is one element of a list of libraries: a target, a path, a name, a flag, or the edge of a group.
type linkItem struct {
	text    string
	target  *target
	feature string // of the $<LINK_LIBRARY> around it
	origin  *diag.Origin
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
	target *target
}

func (it linkItem) key() linkKey {
	if it.target != nil {
		return linkKey{target: it.target}
	}
	return linkKey{text: it.text}
}

// linkInterface is what linking a target brings along.
type linkInterface struct {
	libraries []linkItem
	// variable says that it depends on who links the target.
	variable bool
	// hidden are the shared libraries that a shared library loads without exposing them.
	hidden lazy[[]linkItem]
}

// linkContext returns the context in which head sees a list of libraries.
func (t *target) linkContext(head *target, why purpose) genex.Context {
	ctx := head.context("")
	ctx.Dir, ctx.Linking, ctx.LinkLanguage = t.Dir, why == linking, head.linkLanguage.value
	ctx.Usage = &genex.Usage{}
	return ctx
}

// evalLibraries evaluates entries of the target that list libraries.
func (t *target) evalLibraries(ctx genex.Context, entries []model.Entry) []linkItem {
	var libraries []linkItem
	feature := ""
	for _, entry := range rejoin(entries) {
		for _, it := range t.evalEntries(nil, ctx, []model.Entry{entry}) {
			if name, ok := strings.CutPrefix(it.text, featureBegin); ok {
				feature = strings.TrimSuffix(name, ">")
				continue
			} else if strings.HasPrefix(it.text, featureEnd) {
				feature = ""
				continue
			}
			library := linkItem{text: strings.TrimSpace(it.text), feature: feature, origin: it.origin}
			if library.target = t.findLibrary(library.text, entry.Dir); library.target != t && library.text != "" {
				libraries = append(libraries, library)
			}
		}
	}
	return libraries
}

// rejoin merges entries that are the pieces of one generator expression that holds a list.
func rejoin(entries []model.Entry) []model.Entry {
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
func (t *target) findLibrary(name string, scope *model.Directory) *target {
	if scope == nil {
		scope = t.Dir
	}
	found := scope.FindTarget(name)
	// A program that exports nothing cannot be linked, so its name means a library of the system.
	if found == nil || found.Type == model.Executable && !found.Props.Bool("ENABLE_EXPORTS") {
		return nil
	}
	return t.p.target(found)
}

// libraries returns what the target itself links.
func (t *target) libraries(why purpose) []linkItem {
	memo := &t.direct[why]
	if memo.started && !memo.done {
		return nil // an expression among them asks for a property, which cannot then come from them
	}
	return memo.get(t, "libraries", zero, func() []linkItem {
		entries := t.Props.Entries("LINK_LIBRARIES")
		ctx := t.linkContext(t, why)
		if why == compiling && !t.Policies.IsNew(131) && mentions(entries, "LINK_ONLY") {
			ctx.Linking = true
		}
		return t.addDirect(t.evalLibraries(ctx, entries), why)
	})
}

func mentions(entries []model.Entry, word string) bool {
	return slices.ContainsFunc(entries, func(entry model.Entry) bool { return strings.Contains(entry.Text, word) })
}

// addDirect applies the INTERFACE_LINK_LIBRARIES_DIRECT properties of everything that libraries bring along.
func (t *target) addDirect(libraries []linkItem, why purpose) []linkItem {
	const include, exclude = "INTERFACE_LINK_LIBRARIES_DIRECT", "INTERFACE_LINK_LIBRARIES_DIRECT_EXCLUDE"
	if len(t.providers(libraries, why, include)) == 0 && len(t.providers(libraries, why, exclude)) == 0 {
		return libraries
	}
	var result []linkItem
	listed, excluded, followed := map[linkKey]bool{}, map[linkKey]bool{}, map[*target]bool{nil: true}
	for _, library := range libraries {
		listed[library.key()] = true
	}
	var follow func(from *target)
	follow = func(from *target) {
		if followed[from] {
			return
		}
		followed[from] = true
		ctx := from.linkContext(t, why)
		for _, library := range from.evalLibraries(ctx, from.Props.Entries(include)) {
			if follow(library.target); !listed[library.key()] && library.target != t {
				listed[library.key()] = true
				result = append(result, library)
			}
		}
		for _, library := range from.evalLibraries(ctx, from.Props.Entries(exclude)) {
			excluded[library.key()] = true
		}
		for _, library := range from.interfaceFor(t, why).libraries {
			follow(library.target)
		}
	}
	for _, library := range libraries {
		follow(library.target)
		result = append(result, library)
	}
	return slices.DeleteFunc(result, func(library linkItem) bool { return excluded[library.key()] })
}

// interfaceFor returns what head gets by linking the target.
func (t *target) interfaceFor(head *target, why purpose) *linkInterface {
	if known := t.exposed[why]; known != nil {
		return known
	}
	ctx := t.linkContext(head, why)
	exposed := &linkInterface{libraries: t.evalLibraries(ctx, t.interfaceEntries())}
	if exposed.variable = ctx.Usage.HeadSensitive; !exposed.variable {
		t.exposed[why] = exposed
	}
	return exposed
}

// interfaceEntries returns the list of libraries that the target exposes, which older projects keep in other properties.
func (t *target) interfaceEntries() []model.Entry {
	const modern = "INTERFACE_LINK_LIBRARIES"
	switch {
	case t.Imported && !t.Props.Has(modern) && t.Type != model.InterfaceLibrary:
		return []model.Entry{{Text: t.importedProperty("IMPORTED_LINK_INTERFACE_LIBRARIES")}}
	case t.Imported || t.Policies.IsNew(22) || t.Type == model.InterfaceLibrary:
		return t.Props.Entries(modern)
	case t.isLinked() && t.Props.Has(t.specific("LINK_INTERFACE_LIBRARIES")):
		return t.Props.Entries(t.specific("LINK_INTERFACE_LIBRARIES"))
	case t.Type == model.Executable:
		return nil
	}
	return t.Props.Entries("LINK_LIBRARIES")
}

func (t *target) hiddenLibraries(exposed *linkInterface) []linkItem {
	return exposed.hidden.get(t, "libraries", zero, func() []linkItem {
		if t.Imported {
			entries := []model.Entry{{Text: t.importedProperty("IMPORTED_LINK_DEPENDENT_LIBRARIES")}}
			return t.evalLibraries(t.linkContext(t, linking), entries)
		}
		if !t.is(model.SharedLibrary, model.StaticLibrary) {
			return nil
		}
		listed := map[*target]bool{nil: true}
		for _, library := range exposed.libraries {
			listed[library.target] = true
		}
		var hidden []linkItem
		for _, library := range t.libraries(linking) {
			if !listed[library.target] && library.target.Type == model.SharedLibrary {
				listed[library.target] = true
				hidden = append(hidden, library)
			}
		}
		return hidden
	})
}

// multiplicity returns how often the target wants a cycle of static libraries repeated.
func (t *target) multiplicity() int {
	text := t.Props.Get(t.specific("LINK_INTERFACE_MULTIPLICITY"))
	if t.Imported {
		text = t.importedProperty("IMPORTED_LINK_INTERFACE_MULTIPLICITY")
	}
	count, _ := strconv.Atoi(text)
	return count
}

// checkLibrary refuses an item that can only be a mistake.
func (t *target) checkLibrary(owner *target, library linkItem) {
	switch text := library.text; {
	case library.target != nil || strings.HasPrefix(text, "<"):
	case strings.Contains(text, "::") && t.Policies.IsNew(28):
		problem := diag.Errorf(library.origin, "target %q links to %q, but there is no such target", owner.Name, text).
			WithHint("a find_package() call or an ALIAS target may be missing")
		if near := diag.Nearest(text, owner.Dir.TargetNames()); near != "" {
			problem = problem.WithHint("did you mean %s?", near)
		}
		t.p.fail(problem)
	case value.IsNotFound(text) && owner == t:
		t.failNotFound(library.origin, text)
	case t.Props.Bool("LINK_LIBRARIES_ONLY_TARGETS") && owner == t && !strings.ContainsAny(text[:1], "-$`") && !strings.ContainsAny(text, `/\`):
		t.p.failf(library.origin, "target %q has LINK_LIBRARIES_ONLY_TARGETS enabled, but links to %q, which is not a target", t.Name, text)
	}
}

func (t *target) failNotFound(origin *diag.Origin, text string) {
	name := strings.TrimSuffix(text[strings.LastIndexByte(text, '/')+1:], "-NOTFOUND")
	t.p.fail(diag.Errorf(origin, "target %q uses the variable %s, which is set to NOTFOUND", t.Name, name).
		WithHint("install what the project searches for, or give its place with -D%s=PATH", name))
}
