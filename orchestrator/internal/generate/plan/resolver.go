package plan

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
type resolver struct{ p *Planner }

type question struct {
	target   *target
	property string
}

func (r resolver) Property(ctx genex.Context, m *model.Target, name string) (string, error) {
	p, t := r.p, r.p.target(m)
	if i := slices.Index(p.asked, question{t, name}); i == len(p.asked)-1 && i >= 0 {
		return "", fmt.Errorf("the property %s of target %q refers to itself", name, t.Name)
	} else if i >= 0 {
		return "", nil // a longer loop adds nothing that the outer question will not find
	}
	p.asked = append(p.asked, question{t, name})
	text := t.property(ctx, name)
	p.asked = p.asked[:len(p.asked)-1]
	return text, p.err
}

func (t *target) property(ctx genex.Context, name string) string {
	base, exported := strings.CutPrefix(name, "INTERFACE_")
	why, transitive := t.transitive(base)
	switch {
	case name == "LINKER_LANGUAGE" && t.compiles():
		return t.linkerLanguage()
	case (name == "LOCATION" || strings.HasPrefix(name, "LOCATION_")) && t.HasArtifact():
		return t.mainFile()
	case transitive && exported:
		head, key := t, reachKey{why, name, true}
		if ctx.Head != nil {
			head = t.p.target(ctx.Head)
		}
		if memo := t.reachable(head, key); !memo.shared && ctx.Usage != nil {
			ctx.Usage.HeadSensitive = true
		}
		ctx.Head = head.Target
		var elements []string
		for _, provider := range head.search([]linkItem{{target: t}}, key) {
			elements = append(elements, texts(provider.exports(ctx, name))...)
		}
		return value.Join(elements)
	case transitive:
		ctx.Head, ctx.Dir = t.Target, t.Dir
		return value.Join(texts(t.gatherFrom(ctx, name, t.search(t.libraries(why), reachKey{why, "INTERFACE_" + name, true}))))
	}
	if text, ok := t.agreed(name); ok {
		return text
	}
	return t.Props.Get(name)
}

// transitive reports whether a property is passed on by linking, and along which graph.
func (t *target) transitive(name string) (purpose, bool) {
	switch name {
	case "INCLUDE_DIRECTORIES", "SYSTEM_INCLUDE_DIRECTORIES", "COMPILE_DEFINITIONS", "COMPILE_OPTIONS", "COMPILE_FEATURES",
		"SOURCES", "PRECOMPILE_HEADERS", "AUTOUIC_OPTIONS", "AUTOMOC_MACRO_NAMES":
		return compiling, true
	case "LINK_OPTIONS", "LINK_DIRECTORIES", "LINK_DEPENDS":
		if t.Dir.Policies.IsNew(166) {
			return linking, true
		}
		return compiling, true
	}
	if t.declares("TRANSITIVE_LINK_PROPERTIES", name, linking) {
		return linking, true
	}
	return compiling, t.declares("TRANSITIVE_COMPILE_PROPERTIES", name, compiling)
}

// declares reports whether the target, or something it links, lists name in a property.
func (t *target) declares(list, name string, why purpose) bool {
	below := slices.Concat([]linkItem{{target: t}}, t.libraries(why))
	return slices.ContainsFunc(t.providers(below, why, list), func(provider provider) bool {
		return slices.Contains(value.Split(provider.Props.Get(list)), name)
	})
}

// agreed returns the value of a property on which a target and its libraries have to agree.
func (t *target) agreed(name string) (string, bool) {
	if !t.compiles() {
		return "", false
	}
	if name == "POSITION_INDEPENDENT_CODE" {
		return t.reconcile(name, "BOOL"), true
	}
	for _, kind := range []string{"BOOL", "STRING", "NUMBER_MIN", "NUMBER_MAX"} {
		if t.declares("COMPATIBLE_INTERFACE_"+kind, name, compiling) {
			return t.reconcile(name, kind), true
		}
	}
	return "", false
}

// reconcile combines a property with the INTERFACE_ forms of the target's libraries.
func (t *target) reconcile(name, kind string) string {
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
	for _, provider := range t.providers(t.libraries(compiling), compiling, "INTERFACE_"+name) {
		wanted := reading(value.Join(texts(provider.exports(t.context(""), "INTERFACE_"+name))))
		have, _ := strconv.ParseInt(result, 0, 64)
		offer, _ := strconv.ParseInt(wanted, 0, 64)
		switch {
		case !set, kind == "NUMBER_MIN" && offer < have, kind == "NUMBER_MAX" && offer > have:
			result, set = wanted, true
		case wanted != result && !strings.HasPrefix(kind, "NUMBER"):
			t.p.fail(diag.Errorf(t.Origin, "the property %s of target %q does not match the INTERFACE_%[1]s of its dependency %[3]q", name, t.Name, provider.Name))
		}
	}
	return result
}

func (r resolver) File(m *model.Target, artifact genex.Artifact) (genex.File, error) {
	t := r.p.target(m)
	l := t.files()
	file := l.name
	switch artifact {
	case genex.MainFile:
		file.Path = t.mainFile()
	case genex.LinkerFile:
		if file.Path = t.linkerFile(); l.ImportLibrary != "" {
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
	return r.p.target(m).objectFiles(), r.p.err
}

// objectFiles returns the objects that the target offers to others.
func (t *target) objectFiles() []string {
	var objects []string
	if t.Imported {
		objects = value.Split(t.importedProperty("IMPORTED_OBJECTS"))
	} else {
		objects = t.sourceSet().objects()
	}
	for _, object := range objects {
		t.p.objectOf[object] = t
	}
	return objects
}

func (r resolver) RuntimeDLLs(m *model.Target) ([]string, error) {
	t := r.p.target(m)
	if !t.dir.dlls || t.Imported {
		return nil, nil
	}
	var dlls []string
	t.eachLinkEntry(false, func(entry *linkEntry) {
		if library := entry.target; library != nil && library.Type == model.SharedLibrary && library.files().File != "" {
			dlls = append(dlls, library.files().File)
		}
	})
	return distinct.InPlace(dlls), r.p.err
}
