package targets

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/genex"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// resolver answers the questions of generator expressions.
type resolver struct{ p *Project }

type question struct {
	target   *Target
	property string
}

func (r resolver) Property(ctx genex.Context, m *model.Target, name string) (string, error) {
	p, t := r.p, r.p.Target(m)
	if i := slices.Index(p.asked, question{t, name}); i == len(p.asked)-1 && i >= 0 {
		return "", fmt.Errorf("the property %s of target %q refers to itself", name, t.Name)
	} else if i >= 0 {
		return "", nil // a longer loop adds nothing that the outer question will not find
	}
	p.asked = append(p.asked, question{t, name})
	text := t.Usage.property(ctx, name)
	p.asked = p.asked[:len(p.asked)-1]
	return text, p.err
}

func (u *Usage) property(ctx genex.Context, name string) string {
	t := u.t
	base, exported := strings.CutPrefix(name, "INTERFACE_")
	why, transitive := u.transitive(base)
	switch {
	case name == "LINKER_LANGUAGE" && t.Compiles():
		return t.Links.LinkerLanguage()
	case (name == "LOCATION" || strings.HasPrefix(name, "LOCATION_")) && t.HasArtifact():
		return t.Output.MainFile()
	case transitive && exported:
		head, key := t, reachKey{why, name, true}
		if ctx.Head != nil {
			head = t.p.Target(ctx.Head)
		}
		if memo := u.reachable(head, key); !memo.shared && ctx.Usage != nil {
			ctx.Usage.HeadSensitive = true
		}
		ctx.Head = head.Target
		var elements []string
		for _, provider := range head.Usage.search([]LinkItem{{Target: t}}, key) {
			elements = append(elements, Texts(provider.Usage.exports(ctx, name))...)
		}
		return value.Join(elements)
	case transitive:
		ctx.Head, ctx.Dir = t.Target, t.Dir
		return value.Join(Texts(u.gatherFrom(ctx, name, u.search(t.Links.Libraries(why), reachKey{why, "INTERFACE_" + name, true}))))
	}
	if text, ok := u.agreed(name); ok {
		return text
	}
	return t.Props.Get(name)
}

// transitive reports whether a property is passed on by linking, and along which graph.
func (u *Usage) transitive(name string) (Purpose, bool) {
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
	if u.declares("TRANSITIVE_LINK_PROPERTIES", name, Linking) {
		return Linking, true
	}
	return Compiling, u.declares("TRANSITIVE_COMPILE_PROPERTIES", name, Compiling)
}

// declares reports whether the target, or something it links, lists name in a property.
func (u *Usage) declares(list, name string, why Purpose) bool {
	below := slices.Concat([]LinkItem{{Target: u.t}}, u.t.Links.Libraries(why))
	return slices.ContainsFunc(u.Providers(below, why, list), func(provider Provider) bool {
		return slices.Contains(value.Split(provider.Props.Get(list)), name)
	})
}

// agreed returns the value of a property on which a target and its libraries have to agree.
func (u *Usage) agreed(name string) (string, bool) {
	if !u.t.Compiles() {
		return "", false
	}
	if name == "POSITION_INDEPENDENT_CODE" {
		return u.reconcile(name, "BOOL"), true
	}
	for _, kind := range []string{"BOOL", "STRING", "NUMBER_MIN", "NUMBER_MAX"} {
		if u.declares("COMPATIBLE_INTERFACE_"+kind, name, Compiling) {
			return u.reconcile(name, kind), true
		}
	}
	return "", false
}

// reconcile combines a property with the INTERFACE_ forms of the target's libraries.
func (u *Usage) reconcile(name, kind string) string {
	t := u.t
	reading := func(text string) string {
		if kind != "BOOL" {
			return text
		} else if value.IsOn(text) {
			return "1"
		}
		return "0"
	}
	result, set := t.Props.Lookup(name)
	result = reading(result)
	for _, provider := range u.Providers(t.Links.Libraries(Compiling), Compiling, "INTERFACE_"+name) {
		wanted := reading(value.Join(Texts(provider.Usage.exports(t.Context(""), "INTERFACE_"+name))))
		have, _ := strconv.ParseInt(result, 0, 64)
		offer, _ := strconv.ParseInt(wanted, 0, 64)
		switch {
		case !set, kind == "NUMBER_MIN" && offer < have, kind == "NUMBER_MAX" && offer > have:
			result, set = wanted, true
		case wanted != result && !strings.HasPrefix(kind, "NUMBER"):
			t.p.Fail(diag.Errorf(t.Origin, "the property %s of target %q does not match the INTERFACE_%[1]s of its dependency %[3]q", name, t.Name, provider.Name))
		}
	}
	return result
}

func (r resolver) File(m *model.Target, artifact genex.Artifact) (genex.File, error) {
	t := r.p.Target(m)
	l := t.Output.Files()
	file := l.name
	switch artifact {
	case genex.MainFile:
		file.Path = t.Output.MainFile()
	case genex.LinkerFile:
		if file.Path = t.Output.LinkerFile(); l.ImportLibrary != "" {
			file.Prefix, file.BaseName, file.Suffix = l.importName.Prefix, l.importName.BaseName, l.importName.Suffix
		} else if !t.Imported {
			file.Path = l.NameLink
		}
	case genex.SonameFile:
		file.Path = l.SonameFile
	case genex.ImportFile:
		if file = (genex.File{}); l.ImportLibrary != "" {
			file = l.importName
			file.Path = l.ImportLibrary
		}
	case genex.PDBFile:
		file.Path, file.Suffix = l.PDB, ".pdb"
		file.BaseName = strings.TrimSuffix(strings.TrimPrefix(path.Base(l.PDB), file.Prefix), ".pdb")
	}
	return file, r.p.err
}

func (r resolver) Objects(m *model.Target) ([]string, error) {
	return r.p.Target(m).Sources.Objects(), r.p.err
}

func (r resolver) RuntimeDLLs(m *model.Target) ([]string, error) {
	t := r.p.Target(m)
	if !t.Scope.DLLs || t.Imported {
		return nil, nil
	}
	var dlls []string
	t.Links.EachEntry(false, func(entry *LinkEntry) {
		if library := entry.Target; library != nil && library.Type == model.SharedLibrary && library.Output.Files().File != "" {
			dlls = append(dlls, library.Output.Files().File)
		}
	})
	return distinct.InPlace(dlls), r.p.err
}

// IsPositionIndependent reports whether the target's code is compiled to run at any address.
func (u *Usage) IsPositionIndependent() bool {
	const property = "POSITION_INDEPENDENT_CODE"
	if u.t.Is(model.SharedLibrary, model.ModuleLibrary) && !u.t.Props.Has(property) {
		return true
	}
	return u.reconcile(property, "BOOL") == "1"
}
