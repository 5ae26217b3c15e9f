package targets

import (
	"maps"
	"slices"
	"strings"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// editMode is how set_property combines a value with the one that is there.
type editMode int

const (
	replace editMode = iota
	remove
	appendItem
	appendString
)

// edit is one change to a property.
type edit struct {
	name, text string
	mode       editMode
}

// holder is something that has properties: what a scope keyword and a name select.
type holder interface {
	get(in *interp.Interp, name string) (text string, ok bool, err error)
	set(in *interp.Interp, change edit) error
}

func (e edit) apply(in *interp.Interp, props *model.Properties) {
	switch e.mode {
	case replace:
		props.Set(e.name, e.text, in.Origin())
	case remove:
		props.Unset(e.name)
	case appendItem:
		props.Append(e.name, entry(in, e.text))
	case appendString:
		in.CountProperty(e.text)
		props.AppendString(e.name, e.text, in.Origin())
	}
}

// isUsageList reports whether a property of a target or directory is a list even to APPEND_STRING.
func isUsageList(name string) bool {
	switch name {
	case "INCLUDE_DIRECTORIES", "COMPILE_DEFINITIONS", "COMPILE_OPTIONS", "LINK_OPTIONS", "LINK_DIRECTORIES":
		return true
	}
	return false
}

func (e edit) applyToUsage(in *interp.Interp, props *model.Properties) {
	if e.mode == appendString && isUsageList(e.name) {
		e.mode = appendItem
	}
	e.apply(in, props)
}

// inheriting returns a stored property or, if it is unset and was defined as INHERITED, the enclosing scope's.
func inheriting(in *interp.Interp, props *model.Properties, scope, name string, dir *model.Directory) (string, bool, error) {
	text, ok := props.Lookup(name)
	if ok || !interp.State[definitions](in).inherited(scope, name) {
		return text, ok, nil
	}
	for ; dir != nil; dir = dir.Parent {
		if text, ok := dir.Props.Lookup(name); ok {
			return text, true, nil
		}
	}
	return globalHolder{}.get(in, name)
}

type globalHolder struct{}

func (globalHolder) set(in *interp.Interp, change edit) error {
	change.apply(in, &in.Project.Props)
	return nil
}

func (globalHolder) get(in *interp.Interp, name string) (string, bool, error) {
	if text, ok := in.Project.Props.Lookup(name); ok {
		return text, true, nil
	}
	switch name {
	case "CACHE_VARIABLES":
		return value.Join(in.Project.Cache.Names()), true, nil
	case "COMMANDS":
		return value.Join(in.CommandNames()), true, nil
	case "ENABLED_LANGUAGES":
		languages := slices.Clone(in.Project.Languages)
		if in.Project.NoneEnabled {
			languages = append(languages, "NONE")
		}
		slices.Sort(languages)
		return value.Join(languages), true, nil
	case "GENERATOR_IS_MULTI_CONFIG":
		return value.Bit(model.IsMultiConfig(in.Project.Cache.Value)), true, nil
	case "IN_TRY_COMPILE":
		return "0", true, nil
	case "CMAKE_ROLE":
		if in.ScriptMode() {
			return "SCRIPT", true, nil
		}
		return "PROJECT", true, nil
	}
	if standard, known := strings.CutSuffix(name, "_KNOWN_FEATURES"); known {
		text, ok := in.Lookup(standard + "_COMPILE_FEATURES")
		return text, ok, nil
	}
	return "", false, nil
}

type directoryHolder struct{ *model.Directory }

func (d directoryHolder) set(in *interp.Interp, change edit) error {
	if change.name == "VARIABLES" || change.name == "MACROS" {
		return in.Errorf("the directory property %s is read-only", change.name)
	}
	change.applyToUsage(in, &d.Props)
	return nil
}

func (d directoryHolder) get(in *interp.Interp, name string) (string, bool, error) {
	if text, ok := d.computed(in, name); ok {
		return text, true, nil
	}
	return inheriting(in, &d.Props, "DIRECTORY", name, d.Parent)
}

func (d directoryHolder) computed(in *interp.Interp, name string) (string, bool) {
	targetName := func(t *model.Target) string { return t.Name }
	switch name {
	case "SOURCE_DIR":
		return d.SourceDir, true
	case "BINARY_DIR":
		return d.BinaryDir, true
	case "PARENT_DIRECTORY":
		if d.Parent == nil {
			return "", true
		}
		return d.Parent.SourceDir, true
	case "SUBDIRECTORIES":
		return listOf(d.Children, func(child *model.Directory) string { return child.SourceDir }), true
	case "BUILDSYSTEM_TARGETS":
		return listOf(d.Targets, targetName), true
	case "IMPORTED_TARGETS":
		return listOf(d.Imported, targetName), true
	case "TESTS":
		tests := slices.SortedFunc(slices.Values(d.Tests), func(a, b *model.Test) int { return strings.Compare(a.Name, b.Name) })
		return listOf(tests, func(test *model.Test) string { return test.Name }), true
	case "CACHE_VARIABLES":
		return value.Join(in.Project.Cache.Names()), true
	case "VARIABLES":
		names := in.VariableNames()
		if d.Directory != in.Dir() && d.Vars != nil {
			names = slices.Collect(maps.Keys(d.Vars))
		}
		return value.Join(slices.Sorted(slices.Values(append(names, in.Project.Cache.Names()...)))), true
	case "LISTFILE_STACK":
		return value.Join(in.ListFiles()), true
	case "MACROS":
		return value.Join(in.MacroNames()), true
	case "DEFINITIONS":
		return d.definitionFlags(), !in.Policies().IsNew(59)
	}
	return d.Props.Get(name), isUsageList(name)
}

func (d directoryHolder) definitionFlags() string {
	flags := " "
	for _, definition := range value.Split(d.Props.Get("COMPILE_DEFINITIONS")) {
		flags += " -D" + definition
	}
	for _, flag := range d.Definitions {
		flags += " " + flag.Text
	}
	return flags
}

func listOf[T any](items []T, name func(T) string) string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = name(item)
	}
	return value.Join(names)
}

type sourceHolder struct {
	dir  *model.Directory
	name string
}

func (s sourceHolder) set(in *interp.Interp, change edit) error {
	generated := change.name == "GENERATED" && !value.IsOff(change.text)
	file := sourcePath(in, s.dir, s.name, generated)
	if generated {
		markGenerated(in, s.dir, file)
	}
	if change.mode == appendString && isUsageList(change.name) {
		change.mode = appendItem
	}
	change.apply(in, &s.dir.Source(file).Props)
	return nil
}

func (s sourceHolder) get(in *interp.Interp, name string) (string, bool, error) {
	file := sourcePath(in, s.dir, s.name, false)
	props := &model.Properties{}
	if source := s.dir.Sources[file]; source != nil {
		props = &source.Props
	}
	switch {
	case name == "LOCATION":
		return file, true, nil
	case name == "GENERATED":
		return value.Bit(s.dir.Generated[file] || in.Policies().IsNew(163) && in.Project.GeneratedSources[file]), true, nil
	case name == "LANGUAGE" && !props.Has(name):
		return in.Project.LanguageOf(file[strings.LastIndexByte(file, '.')+1:]), true, nil
	}
	return inheriting(in, props, "SOURCE", name, s.dir)
}

// plainHolder has only stored properties: a test, or an installed file.
type plainHolder struct {
	scope string
	props *model.Properties
	dir   *model.Directory
}

func (p plainHolder) set(in *interp.Interp, change edit) error {
	change.apply(in, p.props)
	return nil
}

func (p plainHolder) get(in *interp.Interp, name string) (string, bool, error) {
	return inheriting(in, p.props, p.scope, name, p.dir)
}

// installedFiles holds the properties of the INSTALL scope, which only installer generators act on.
type installedFiles map[string]*model.Properties

func installedFile(in *interp.Interp, name string) holder {
	files := interp.MapState[installedFiles](in)
	if files[name] == nil {
		files[name] = &model.Properties{}
	}
	return plainHolder{scope: "INSTALL", props: files[name]}
}

type cacheHolder struct{ name string }

// cacheField returns the part of a cache entry that a property stands for, or nil for one kept in Props.
func cacheField(e *model.CacheEntry, name string) *string {
	switch name {
	case "VALUE":
		return &e.Value
	case "TYPE":
		return &e.Type
	case "HELPSTRING":
		return &e.Help
	}
	return nil
}

func (c cacheHolder) get(in *interp.Interp, name string) (string, bool, error) {
	e := in.Project.Cache[c.name]
	if e == nil {
		return "", false, nil
	}
	if field := cacheField(e, name); field != nil {
		return *field, true, nil
	}
	text, ok := e.Props.Lookup(name)
	return text, ok, nil
}

func (c cacheHolder) set(in *interp.Interp, change edit) error {
	e := in.Project.Cache[c.name]
	if e == nil {
		return in.Errorf("set_property could not find the CACHE variable %s", c.name).WithHint("create it first with set(... CACHE ...)")
	}
	field := cacheField(e, change.name)
	switch {
	case change.name == "ADVANCED" || change.name == "STRINGS":
		change.apply(in, &e.Props)
		return nil
	case field == nil:
		return in.Errorf("%s is no property of a cache entry", change.name).WithHint("they are ADVANCED, HELPSTRING, STRINGS, TYPE and VALUE")
	case change.name == "TYPE" && !slices.Contains(strings.Fields("BOOL PATH FILEPATH STRING INTERNAL STATIC UNINITIALIZED"), change.text):
		return in.Errorf("%q is no type of cache entry", change.text)
	case change.name == "VALUE":
		e.Origin = in.Origin()
	}
	var scratch model.Properties
	scratch.Set(change.name, *field, nil)
	change.apply(in, &scratch)
	*field = scratch.Get(change.name)
	return nil
}
