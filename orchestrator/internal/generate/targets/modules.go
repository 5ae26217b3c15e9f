package targets

import (
	"cmp"
	"crypto/md5"
	"fmt"
	"slices"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// Modules knows which of a target's sources are scanned for modules, and whose modules they may use.
type Modules struct {
	t        *Target
	inReach  lazy[bool]
	compiled *Target // see Compiled
}

// ModuleProperties are those with which the sources of a target's C++ modules are compiled.
// An imported target has them after ImportedModulesPrefix.
const (
	ModuleProperties      = "COMPILE_DEFINITIONS COMPILE_FEATURES COMPILE_OPTIONS INCLUDE_DIRECTORIES LINK_LIBRARIES"
	ImportedModulesPrefix = "IMPORTED_CXX_MODULES_"
)

// Offers reports whether other targets may import C++ modules from the target.
func (m *Modules) Offers() bool {
	return slices.ContainsFunc(m.t.FileSets, func(set *model.FileSet) bool { return set.Type == model.CXXModules && set.Visibility != "PRIVATE" })
}

// classify notes in the sources which set of C++ modules they are in.
func (m *Modules) classify(sources []*Source) {
	t := m.t
	for _, set := range t.FileSets {
		if set.Type != model.CXXModules {
			continue
		}
		for _, file := range t.Sources.FileSet(t.Context(""), set).Files {
			if at := slices.IndexFunc(sources, func(src *Source) bool { return src.Text == file.Text }); at >= 0 {
				sources[at].ModuleSet, sources[at].takesNoPrefix = set, t.Scope.Lang("CXX").Var("MODULE_MAP_FORMAT") == "gcc"
			}
		}
	}
}

// Scans reports whether one of the target's compiled sources is scanned. Where no C++ module
// is in reach, none can be provided or imported, so that scanning C++ would find nothing.
func (m *Modules) Scans(src *Source) bool {
	return src.ModuleSet != nil || m.isOpenToScans(src) && (src.Language != "CXX" || m.isInReach() && m.hasCXX20())
}

// isOpenToScans reports whether the project's properties and policies let a source be scanned.
func (m *Modules) isOpenToScans(src *Source) bool {
	t, property := m.t, src.Language+"_SCAN_FOR_MODULES"
	wanted := cmp.Or(src.Props.Get(property), t.Props.Get(property))
	switch {
	case src.Creates != nil || wanted != "" && value.IsOff(wanted):
		return false
	case src.Language == "CXX":
		return wanted != "" || t.Policies.IsNew(155)
	}
	return t.Scope.Lang(src.Language).Var("MODDIR_FLAG") != ""
}

// keepsApart reports whether a source stays out of a unity build. So does one that CMake would scan, though no module is in reach.
func (m *Modules) keepsApart(src *Source) bool {
	return m.Scans(src) || m.isOpenToScans(src) && m.t.Scope.Lang(src.Language).Var("SCANDEP_SOURCE") != "" && m.hasCXX20()
}

func (m *Modules) hasCXX20() bool {
	standard := cmp.Or(m.t.Usage.Standard("CXX"), m.t.Scope.Lang("CXX").Var("STANDARD_DEFAULT"))
	return standard != "" && model.CompareStandards(standard, "20") >= 0
}

func (m *Modules) isInReach() bool {
	t := m.t
	return t.p.hasCXXModules() && m.inReach.get(t, "modules", zero, func() bool {
		found := hasCXXModules(t.Target)
		t.Links.EachLinked(func(library *Target) { found = found || hasCXXModules(library.Target) })
		return found
	})
}

func hasCXXModules(t *model.Target) bool {
	return slices.ContainsFunc(t.FileSets, func(set *model.FileSet) bool { return set.Type == model.CXXModules })
}

// hasCXXModules spares most projects all further questions.
func (p *Project) hasCXXModules() bool {
	if !p.anyModules.done {
		p.anyModules.done = true
		p.anyModules.value = slices.ContainsFunc(p.Model.Directories, func(dir *model.Directory) bool {
			return slices.ContainsFunc(dir.Targets, hasCXXModules) || slices.ContainsFunc(dir.Imported, hasCXXModules)
		})
	}
	return p.anyModules.value
}

// check refuses C++ modules in a target that cannot have any.
func (m *Modules) check(set *SourceSet) {
	t := m.t
	for _, src := range set.All {
		switch {
		case src.ModuleSet == nil:
		case src.Language != "CXX":
			t.p.Fail(diag.Errorf(src.Origin, "%s is in a file set of C++ modules of target %q, but is not compiled as C++", src.Text, t.Name).
				WithHint("set its LANGUAGE property to CXX"))
		case !m.hasCXX20():
			t.p.Fail(diag.Errorf(t.Origin, "target %q has C++ modules, but is not compiled as C++20 or later", t.Name).
				WithHint("add target_compile_features(%s PUBLIC cxx_std_20)", t.Name))
			return
		}
	}
}

// Below returns the targets whose modules the target's sources may use, the nearest first. Each is built before it,
// and may be one that Compiled has made.
func (m *Modules) Below() []*Target {
	t := m.t
	var below []*Target
	t.Links.EachLinked(func(library *Target) { below = append(below, library) })
	below = slices.Concat(below, t.Sources.Set().owners, slices.DeleteFunc(slices.Clone(t.Order.Required), func(other *Target) bool {
		return other.Type == model.Executable
	}))
	for i, other := range below {
		if other.Imported && other.Modules.Offers() {
			below[i] = other.Modules.Compiled()
		}
	}
	return slices.DeleteFunc(distinct.InPlace(below), func(other *Target) bool { return !other.Compiles() || other == t || !t.Order.follows(other) })
}

// Beside returns the other libraries of the target's cycle that Below leaves out. Their modules may be used too.
func (m *Modules) Beside() []*Target {
	t := m.t
	return slices.DeleteFunc(slices.Clone(t.Order.Peers), func(other *Target) bool { return other == t || t.Order.follows(other) })
}

// Scanned returns the target's sources in a language that are scanned.
func (m *Modules) Scanned(language string) []*Source {
	return slices.DeleteFunc(slices.Clone(m.t.Sources.Set().Compiled), func(src *Source) bool { return src.Language != language || !m.Scans(src) })
}

// Compiled returns a target that compiles the modules of an imported one, whose interfaces only come as sources.
func (m *Modules) Compiled() *Target {
	t := m.t
	if m.compiled != nil {
		return m.compiled
	}
	own := &model.Target{
		Name: fmt.Sprintf("%s@%.4x", value.CIdentifier(t.Name), md5.Sum([]byte(t.Name))), Type: model.ObjectLibrary,
		Dir: t.Dir, Origin: t.Origin, Policies: t.Policies,
	}
	for name := range strings.FieldsSeq(ModuleProperties) {
		own.Props.Set(name, t.Props.Get(ImportedModulesPrefix+name), t.Origin)
	}
	// Its own usage requirements count too: they are all that names its installed headers.
	own.Props.Append("LINK_LIBRARIES", model.Entry{Text: "$<COMPILE_ONLY:" + t.Name + ">", Origin: t.Origin})
	for _, name := range []string{"CXX_STANDARD", "CXX_EXTENSIONS"} {
		if text := cmp.Or(t.Scope.Get("CMAKE_"+name), t.Props.Get(name)); text != "" {
			own.Props.Set(name, text, t.Origin)
		}
	}
	for _, set := range t.FileSets {
		if public := *set; set.Type == model.CXXModules {
			public.Visibility = "PUBLIC"
			own.FileSets = append(own.FileSets, &public)
		}
	}
	m.compiled = t.p.Target(own)
	return m.compiled
}

// Dir returns the folder in which a source's modules are written.
func (m *Modules) Dir(src *Source) string {
	t := m.t
	switch given := t.Props.Get(src.Language + "_MODULE_DIRECTORY"); {
	case src.ModuleSet != nil && src.ModuleSet.Visibility == "PUBLIC":
		return t.PublicModulesDir()
	case t.Scope.Lang(src.Language).Var("MODDIR_FLAG") == "":
		return t.WorkDir()
	default:
		return t.p.Absolute(t.Dir.BinaryDir, given)
	}
}
