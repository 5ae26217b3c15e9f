package targets

import (
	"cmp"
	"path"
	"strings"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// targetHolder is a target under the name that it was asked for by.
type targetHolder struct {
	*model.Target
	used string
}

func (t targetHolder) get(in *interp.Interp, name string) (string, bool, error) {
	if text, ok := model.AliasProperty(t.used, t.Target, name); ok {
		return text, true, nil
	}
	if text, ok := t.Computed(name); ok {
		return text, true, nil
	}
	if config, ok := locationConfig(name); ok && t.HasArtifact() {
		return t.location(in, config)
	}
	return inheriting(in, &t.Props, "TARGET", name, t.Dir)
}

func (t targetHolder) set(in *interp.Interp, change edit) error {
	switch change.name {
	case "NAME", "TYPE", "MANUALLY_ADDED_DEPENDENCIES", "HEADER_SETS", "INTERFACE_HEADER_SETS", "CXX_MODULE_SETS", "INTERFACE_CXX_MODULE_SETS":
		return in.Errorf("the target property %s is read-only", change.name)
	case "IMPORTED", "SOURCE_DIR", "BINARY_DIR", "ALIAS_GLOBAL":
		if in.Policies().IsNew(160) {
			return in.Errorf("the target property %s is read-only", change.name)
		}
	case "SOURCES", "EXPORT_NAME":
		if t.Imported {
			return in.Errorf("%s cannot be set on %q, which is imported", change.name, t.Name)
		}
	case "IMPORTED_GLOBAL":
		return t.promote(in, change)
	case "PRECOMPILE_HEADERS_REUSE_FROM":
		if change.text != "" {
			return reuseHeaders(in, t.Target, change.text)
		}
	}
	if strings.HasPrefix(change.name, "IMPORTED_LIBNAME") {
		switch {
		case !t.Imported || t.Type != model.InterfaceLibrary:
			return in.Errorf("%s can be set only on an imported INTERFACE library", change.name)
		case change.mode == appendItem || change.mode == appendString || strings.HasPrefix(change.text, "-") || strings.ContainsAny(change.text, `:/\;`):
			return in.Errorf("%s takes one name of a library, and no flag, path or list", change.name).WithHint("use INTERFACE_LINK_LIBRARIES")
		}
	}
	if set, dirs := t.FileSetOfProperty(change.name); set != nil {
		entries := &set.Files
		if dirs {
			entries = &set.BaseDirs
		}
		var scratch model.Properties
		scratch.SetEntries(change.name, *entries)
		change.apply(in, &scratch)
		*entries = scratch.Entries(change.name)
		return nil
	}
	change.applyToUsage(in, &t.Props)
	return nil
}

func (t targetHolder) promote(in *interp.Interp, change edit) error {
	switch {
	case !t.Imported:
		return in.Errorf("IMPORTED_GLOBAL cannot be set on %q, which is not imported", t.Name)
	case change.mode != replace || !value.IsOn(change.text):
		return in.Errorf("IMPORTED_GLOBAL of %q can only be set to TRUE", t.Name)
	case !t.Global && t.Dir != in.Dir():
		return in.Errorf("imported target %q can be made global only in the directory that created it, %s", t.Name, t.Dir.SourceDir)
	}
	t.Promote()
	return nil
}

// locationConfig recognises LOCATION, LOCATION_<CONFIG> and <CONFIG>_LOCATION.
func locationConfig(property string) (string, bool) {
	if config, ok := strings.CutPrefix(property, "LOCATION_"); ok {
		return config, true
	}
	if config, ok := strings.CutSuffix(property, "_LOCATION"); ok {
		return config, config != "IMPORTED" && !strings.Contains(config, "_")
	}
	return "", property == "LOCATION"
}

func (t targetHolder) location(in *interp.Interp, config string) (string, bool, error) {
	config = strings.ToUpper(config)
	if t.Imported {
		return t.importedLocation(config), true, nil
	}
	if in.Policies().IsNew(26) {
		return "", false, in.Errorf("the LOCATION property may not be read from target %q", t.Name).
			WithHint("use $<TARGET_FILE:%s>, or the target's name in add_custom_command", t.Name)
	}
	kind := map[model.TargetType]string{model.Executable: "RUNTIME", model.StaticLibrary: "ARCHIVE"}[t.Type]
	if t.Type == model.SharedLibrary && in.Get("CMAKE_IMPORT_LIBRARY_SUFFIX") != "" {
		kind = "RUNTIME"
	}
	kind = cmp.Or(kind, "LIBRARY")
	setting := func(name string) string { return cmp.Or(t.Props.Get(name+"_"+config), t.Props.Get(name)) }
	affix := func(part string) string {
		if text, ok := t.Props.Lookup(part); ok {
			return text
		}
		return in.Get("CMAKE_" + strings.Replace(string(t.Type), "MODULE_LIBRARY", "SHARED_MODULE", 1) + "_" + part)
	}
	legacy := "LIBRARY_OUTPUT_PATH"
	if t.Type == model.Executable {
		legacy = "EXECUTABLE_OUTPUT_PATH"
	}
	folder := cmp.Or(setting(kind+"_OUTPUT_DIRECTORY"), in.Get(legacy))
	if !path.IsAbs(folder) && !strings.Contains(folder, ":") {
		folder = path.Join(t.Dir.BinaryDir, folder)
	}
	name := cmp.Or(setting(kind+"_OUTPUT_NAME"), setting("OUTPUT_NAME"), t.Name) + t.Props.Get(config+"_POSTFIX")
	return path.Join(folder, affix("PREFIX")+name+affix("SUFFIX")), true, nil
}

func (t targetHolder) importedLocation(config string) string {
	config = cmp.Or(config, "NOCONFIG")
	candidates := append(value.SplitAll(t.Props.Get("MAP_IMPORTED_CONFIG_"+config)), config, "")
	for _, candidate := range append(candidates, value.Split(t.Props.Get("IMPORTED_CONFIGURATIONS"))...) {
		if location, ok := t.Props.Lookup(strings.TrimSuffix("IMPORTED_LOCATION_"+strings.ToUpper(candidate), "_")); ok {
			return location
		}
	}
	return t.Name + "-NOTFOUND"
}
