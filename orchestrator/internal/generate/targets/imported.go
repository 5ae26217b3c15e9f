package targets

import (
	"path"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// importedConfig is which of an imported target's configurations is used.
type importedConfig struct {
	suffix string
	found  bool
	// standIns are the configurations that $<CONFIG:...> accepts in the target's properties, besides the one being built.
	standIns []string
}

func (t *Target) importedConfig() importedConfig {
	return t.imported.get(t, "configuration", zero, func() importedConfig {
		wanted := t.p.Directory(t.Dir.Project.Top()).Suffix
		if t.Scope.Suffix != "" {
			wanted = t.Scope.Suffix
		} else if wanted == "" {
			wanted = "_NOCONFIG"
		}
		var suffixes []string
		configs, mapped := t.Props.Lookup("MAP_IMPORTED_CONFIG" + wanted)
		if !mapped {
			suffixes, configs = []string{wanted, ""}, t.Props.Get("IMPORTED_CONFIGURATIONS")
		} else if configs == "" {
			suffixes = []string{""}
		}
		for _, config := range value.SplitAll(configs) {
			suffixes = append(suffixes, strings.TrimSuffix("_"+strings.ToUpper(config), "_"))
		}
		location := "IMPORTED_LOCATION"
		switch t.Type {
		case model.InterfaceLibrary:
			location = "IMPORTED_LIBNAME"
		case model.ObjectLibrary:
			location = "IMPORTED_OBJECTS"
		}
		chosen := func(suffix string) importedConfig {
			if mapped || suffix == "" {
				return importedConfig{suffix, true, value.Split(t.Props.Get("MAP_IMPORTED_CONFIG" + wanted))}
			}
			return importedConfig{suffix, true, []string{suffix[1:]}}
		}
		for _, suffix := range suffixes {
			if t.Props.Has(location+suffix) || t.mayHaveImportFile() && t.Props.Has("IMPORTED_IMPLIB"+suffix) {
				return chosen(suffix)
			}
		}
		if t.Type == model.InterfaceLibrary {
			return chosen(suffixes[len(suffixes)-1]) // it needs no file, and CMake keeps the last one that it tried
		}
		return importedConfig{}
	})
}

func (r resolver) StandInConfigs(m *model.Target) []string {
	return r.p.Target(m).importedConfig().standIns
}

func (t *Target) mayHaveImportFile() bool {
	return t.HasImportLibrary() || t.Type == model.SharedLibrary
}

// ImportedProperty returns an IMPORTED_ property of the configuration in use.
func (t *Target) ImportedProperty(name string) string {
	if text, ok := t.Props.Lookup(name + t.importedConfig().suffix); ok {
		return text
	}
	return t.Props.Get(name)
}

func (o *Output) importedLayout() *Layout {
	t := o.t
	l := &Layout{}
	if t.importedConfig().found {
		l.File, l.Soname = t.ImportedProperty("IMPORTED_LOCATION"), t.ImportedProperty("IMPORTED_SONAME")
		if t.HasImportLibrary() || t.mayHaveImportFile() && t.Scope.Apple {
			l.ImportLibrary = t.ImportedProperty("IMPORTED_IMPLIB")
		} else if t.mayHaveImportFile() && !t.Props.Has("IMPORTED_LOCATION"+t.importedConfig().suffix) {
			l.File, l.Stub = t.ImportedProperty("IMPORTED_IMPLIB"), l.File == ""
		}
	}
	if strings.HasSuffix(l.File, ".framework") && t.Scope.Apple {
		l.File += "/" + strings.TrimSuffix(path.Base(l.File), ".framework")
	}
	l.SonameFile, l.NameLink, l.Bundle = l.File, l.File, t.BundleDir(l.File)
	if l.Soname != "" && l.File != "" {
		l.SonameFile = path.Dir(l.File) + "/" + strings.TrimPrefix(l.Soname, "@rpath/")
	}
	l.name = o.FileName(false)
	l.importName = o.FileName(true)
	return l
}

// located returns a file of the target. An imported target may have failed to say where that is.
func (o *Output) located(file, property string) string {
	t := o.t
	if file != "" {
		return file
	}
	if t.Policies.IsNew(111) {
		t.p.Fail(diag.Errorf(t.Origin, "%s is not set for the imported target %q in the configuration %q", property, t.Name, t.Scope.Config).
			WithHint("set it, or map the configuration to one that the target has with MAP_IMPORTED_CONFIG_<CONFIG>"))
	}
	return t.Name + "-NOTFOUND"
}
