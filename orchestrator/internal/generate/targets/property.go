package targets

import (
	"fmt"
	"slices"
	"strings"

	"ortbuild/internal/cmake/genex"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// question is a property that is being evaluated.
type question struct {
	target   *Target
	property string
}

func (r resolver) Property(ctx genex.Context, m *model.Target, name string) (string, error) {
	t := r.p.Target(m)
	base := strings.TrimPrefix(name, "INTERFACE_")
	why, transitive := t.Usage.builtInPurpose(base)
	switch {
	case ctx.Site.ListsLibraries() && (transitive || name == "LINKER_LANGUAGE" && t.Type == model.StaticLibrary):
		return "", fmt.Errorf("the property %s depends on what is linked, so it cannot be used among link libraries", name)
	case name == "LINKER_LANGUAGE" && t.Compiles():
		return t.Links.LinkerLanguage(), nil
	case (name == "LOCATION" || strings.HasPrefix(name, "LOCATION_")) && t.HasArtifact():
		return t.Output.MainFile(), nil
	case ctx.Site.ListsLibraries():
		// The libraries are not known yet, so they can add nothing to the property.
		t.Usage.noteRead(name)
		return t.Props.Get(name), nil
	case !transitive:
		why, transitive = t.Usage.customPurpose(name)
		if !transitive {
			return t.Usage.compatible(name), nil
		}
	}
	asked := r.p.asked
	if len(asked) > 0 && asked[len(asked)-1] == (question{t, name}) {
		return "", fmt.Errorf("the property %s of target %q refers to itself", name, t.Name)
	}
	if slices.Contains(asked, question{t, name}) {
		// A longer loop adds nothing that the outer question will not find, but this answer must not be kept.
		if ctx.Usage != nil {
			ctx.Usage.HeadSensitive = true
		}
		return "", nil
	}
	if ctx.Site == genex.Elsewhere {
		ctx.Site, ctx.Linking = genex.SiteOf(base), why == Linking
	}
	r.p.asked = append(asked, question{t, name})
	items := t.Usage.transitive(ctx, name, why)
	r.p.asked = r.p.asked[:len(asked)]
	return value.Join(Texts(items)), nil
}

// transitive returns a usage requirement, or its INTERFACE_ form, with all that linking adds to it.
func (u *Usage) transitive(ctx genex.Context, name string, why Purpose) []Item {
	t := u.t
	if !strings.HasPrefix(name, "INTERFACE_") {
		ctx.Head, ctx.Dir = t.Target, t.Dir
		return u.gatherFrom(ctx, name, u.search(t.Links.Libraries(why), reachKey{why, "INTERFACE_" + name, true}))
	}
	head, key := t, reachKey{why, name, true}
	if ctx.Head != nil {
		head = t.p.Target(ctx.Head)
	}
	if memo := u.reachable(head, key); !memo.shared && ctx.Usage != nil {
		ctx.Usage.HeadSensitive = true
	}
	ctx.Head = head.Target
	var items []Item
	for _, provider := range head.Usage.search([]LinkItem{{Target: t}}, key) {
		items = append(items, provider.Usage.exports(ctx, name)...)
	}
	return items
}

// builtInPurpose reports whether a property is one of CMake's usage requirements, and along which graph it is passed on.
func (u *Usage) builtInPurpose(name string) (Purpose, bool) {
	switch name {
	case "INCLUDE_DIRECTORIES", "SYSTEM_INCLUDE_DIRECTORIES", "COMPILE_DEFINITIONS", "COMPILE_OPTIONS", "COMPILE_FEATURES",
		"SOURCES", "PRECOMPILE_HEADERS", "AUTOUIC_OPTIONS", "AUTOMOC_MACRO_NAMES":
		return Compiling, true
	case "LINK_OPTIONS", "LINK_DIRECTORIES", "LINK_DEPENDS":
		if u.t.Dir.Policies.IsNew(166) {
			return Linking, true
		}
		return Compiling, true
	}
	return Compiling, false
}

// customPurpose is builtInPurpose for the properties that a project declares transitive. The declaration may be
// the target's own, or that of a library which it links or, for an INTERFACE_ property, passes on.
func (u *Usage) customPurpose(name string) (Purpose, bool) {
	base, exported := strings.CutPrefix(name, "INTERFACE_")
	declares := func(list string, why Purpose) bool {
		lists := func(t *Target) bool {
			names := value.Split(t.Props.Get(list))
			return slices.Contains(names, base) || slices.Contains(names, "INTERFACE_"+base)
		}
		if !u.t.p.isProvided(list) {
			return false
		}
		below := []LinkItem{{Target: u.t}}
		if !exported {
			below = u.t.Links.Libraries(why)
		}
		return lists(u.t) || slices.ContainsFunc(u.Providers(below, why, list), func(provider Provider) bool { return lists(provider.Target) })
	}
	if declares("TRANSITIVE_LINK_PROPERTIES", Linking) {
		return Linking, true
	}
	return Compiling, declares("TRANSITIVE_COMPILE_PROPERTIES", Compiling)
}
