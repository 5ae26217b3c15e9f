package targets

import (
	"slices"
	"strings"

	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/cmake/genex"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// usage is a target_* command that adds to a property and to its INTERFACE_ twin.
type usage struct {
	property string
	ordered  bool                                        // takes BEFORE
	convert  func(in *interp.Interp, item string) string // may be nil
	// own, when not nil, sees the items that the target itself is to use.
	own func(call *interp.Call, target *model.Target, items []string) error
}

// section is a scope keyword and the items after it.
type section struct {
	scope string
	items []string
}

func isScope(word string) bool { return word == "PUBLIC" || word == "PRIVATE" || word == "INTERFACE" }

func splitSections(call *interp.Call, args []string) ([]section, error) {
	var sections []section
	for _, arg := range args {
		switch {
		case isScope(arg):
			sections = append(sections, section{scope: arg})
		case len(sections) == 0:
			return nil, call.Errorf("%s called with invalid arguments: expected PRIVATE, PUBLIC or INTERFACE before %q", call.Name, arg)
		default:
			last := &sections[len(sections)-1]
			last.items = append(last.items, arg)
		}
	}
	return sections, nil
}

// subject returns the target that a target_* command is about.
func subject(call *interp.Call) (*model.Target, error) {
	if len(call.Args) < 2 {
		return nil, UsageError(call, "<target> <PRIVATE|PUBLIC|INTERFACE> <item>...")
	}
	target, err := Find(call.Interp, call.Args[0])
	if err == nil && target.Type == model.Utility && call.Name != "target_sources" {
		return nil, call.Errorf("%s called on %q, which is a custom target and compiles nothing", call.Name, target.Name)
	}
	return target, err
}

func interfaceOnlyError(call *interp.Call, target *model.Target) error {
	kind := "an INTERFACE library"
	if target.Imported {
		kind = "imported"
	}
	return call.Errorf("%s may only be used with the INTERFACE keyword on %q, which is %s", call.Name, target.Name, kind)
}

func (u usage) run(call *interp.Call) error {
	target, err := subject(call)
	if err != nil {
		return err
	}
	args := call.Args[1:]
	take := func(word string) bool {
		found := len(args) > 0 && args[0] == word
		if found {
			args = args[1:]
		}
		return found
	}
	includes := u.property == "INCLUDE_DIRECTORIES"
	system := includes && take("SYSTEM")
	before := u.ordered && take("BEFORE")
	if includes && !before {
		take("AFTER")
	}
	sections, err := splitSections(call, args)
	if err != nil {
		return err
	}
	for _, s := range sections {
		if err := u.add(call, target, s, system, before); err != nil {
			return err
		}
	}
	return nil
}

func (u usage) add(call *interp.Call, target *model.Target, s section, system, before bool) error {
	if len(s.items) == 0 {
		return nil
	}
	if s.scope != "INTERFACE" && (target.Imported || target.Type == model.InterfaceLibrary) {
		return interfaceOnlyError(call, target)
	}
	piece := entry(call.Interp, convertAll(call.Interp, s.items, u.convert))
	put := func(prefix string, before bool) {
		insertInTarget(&target.Props, prefix+u.property, piece, before)
		if system {
			target.Props.Append(prefix+"SYSTEM_"+u.property, piece)
		}
	}
	if s.scope != "INTERFACE" {
		if u.own != nil {
			if err := u.own(call, target, s.items); err != nil {
				return err
			}
		}
		put("", before && (u.property != "COMPILE_OPTIONS" || call.Policies().IsNew(101)))
	}
	if s.scope != "PRIVATE" {
		put("INTERFACE_", before)
	}
	return nil
}

func insert(props *model.Properties, name string, piece model.Entry, before bool) {
	if before {
		props.Prepend(name, piece)
	} else {
		props.Append(name, piece)
	}
}

// insertInTarget is insert for a target, whose own usage lists keep a value of "" as an empty element.
func insertInTarget(props *model.Properties, name string, piece model.Entry, before bool) {
	entries := props.Entries(name)
	switch {
	case len(entries) != 1 || entries[0].Text != "" || piece.Text == "" || !isUsageList(name):
		insert(props, name, piece, before)
	case before:
		props.SetEntries(name, []model.Entry{piece, entries[0]})
	default:
		props.SetEntries(name, append(entries, piece))
	}
}

func convertAll(in *interp.Interp, items []string, convert func(*interp.Interp, string) string) string {
	if convert == nil {
		return value.Join(items)
	}
	converted := make([]string, len(items))
	for i, item := range items {
		converted[i] = convert(in, item)
	}
	return value.Join(converted)
}

func withoutDefineFlag(_ *interp.Interp, item string) string { return strings.TrimPrefix(item, "-D") }

// InSourceDir puts the current source folder before a relative path, and leaves it otherwise as written.
func InSourceDir(in *interp.Interp, path string) string {
	if genex.IsAnchored(path) {
		return in.ExpandTilde(path)
	}
	return in.Dir().SourceDir + "/" + path
}

func tidyInSourceDir(in *interp.Interp, path string) string {
	return InSourceDir(in, cmpath.ToSlashes(path))
}

// addFeatures checks compile features, and raises <LANG>_STANDARD to one that has them.
func addFeatures(call *interp.Call, target *model.Target, features []string) error {
	for _, feature := range features {
		if genex.Has(feature) || strings.Contains(feature, ">") {
			continue
		}
		language, known := model.FeatureLanguage(feature)
		if !known {
			return call.Errorf("%q is not a compile feature", feature).WithHint("features have names such as cxx_std_17")
		}
		if !slices.Contains(call.Project.Languages, language) {
			continue
		}
		if !slices.Contains(call.List("CMAKE_"+language+"_COMPILE_FEATURES"), feature) {
			return call.Errorf("the feature %q is not known to the %s compiler, %s %s", feature, language,
				call.Get("CMAKE_"+language+"_COMPILER_ID"), call.Get("CMAKE_"+language+"_COMPILER_VERSION"))
		}
		current, ok := target.Props.Lookup(language + "_STANDARD")
		if !ok {
			current = call.Get("CMAKE_" + language + "_STANDARD_DEFAULT")
		}
		if needed := model.FeatureStandard(feature, call.Get); model.CompareStandards(needed, current) > 0 {
			target.Props.Set(language+"_STANDARD", needed, call.Origin())
		}
	}
	return nil
}

func targetPrecompileHeaders(call *interp.Call) error {
	if len(call.Args) < 2 || call.Args[1] != "REUSE_FROM" {
		return usage{property: "PRECOMPILE_HEADERS", convert: func(in *interp.Interp, header string) string {
			if strings.HasPrefix(header, "<") || strings.HasPrefix(header, `"`) {
				return header
			}
			return InSourceDir(in, header)
		}}.run(call)
	}
	target, err := subject(call)
	if err != nil {
		return err
	}
	if len(call.Args) != 3 {
		return UsageError(call, "<target> REUSE_FROM <other>")
	}
	return reuseHeaders(call.Interp, target, call.Args[2])
}

func reuseHeaders(in *interp.Interp, target *model.Target, from string) error {
	if target.Props.Has("PRECOMPILE_HEADERS") {
		return in.Errorf("target %q has PRECOMPILE_HEADERS of its own, so it cannot reuse those of %q", target.Name, from)
	}
	other, err := FindThroughAlias(in, from)
	if err != nil {
		return err
	}
	owner, ok := other.Props.Lookup("PRECOMPILE_HEADERS_REUSE_FROM")
	if !ok {
		owner = other.Name
	}
	target.Props.Set("PRECOMPILE_HEADERS_REUSE_FROM", owner, in.Origin())
	addDependency(in, target, owner)
	return nil
}
