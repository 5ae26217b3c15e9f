package targets

import (
	"cmp"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// BaseLanguage returns the language whose standard settings another one takes when it has none, or "".
func (p *Project) BaseLanguage(language string) string {
	base := ""
	switch language {
	case "OBJC":
		base = "C"
	case "OBJCXX", "CUDA", "HIP":
		base = "CXX"
	}
	if !p.Enabled(base) {
		return ""
	}
	return base
}

// Standard returns the standard that the target's property and its compile features ask for, or "".
func (u *Usage) Standard(language string) string {
	t := u.t
	if u.standards == nil {
		u.standards = map[string]string{}
		for _, enabled := range t.Dir.Project.Languages {
			u.standards[enabled] = t.Props.Get(enabled + "_STANDARD")
		}
		for _, feature := range u.Requirement(t.Context(""), "COMPILE_FEATURES") {
			u.requireFeature(feature)
		}
	}
	return u.standards[language]
}

// requireFeature raises a standard to one that has the feature.
func (u *Usage) requireFeature(feature Item) {
	t := u.t
	name, known := model.FeatureLanguage(feature.Text)
	if !known {
		t.p.Failf(feature.Origin, "target %q asks for the unknown compile feature %q", t.Name, feature.Text)
		return
	}
	l := t.Scope.Lang(name)
	if l.Var("COMPILE_FEATURES") == "" {
		return
	}
	if value.Index(l.Var("COMPILE_FEATURES"), feature.Text) < 0 {
		t.p.Fail(diag.Errorf(feature.Origin, "target %q needs the feature %s, which the %s compiler %s %s does not have",
			t.Name, feature.Text, name, l.Var("COMPILER_ID"), l.Var("COMPILER_VERSION")).WithHint("use a newer compiler"))
		return
	}
	needed := model.FeatureStandard(feature.Text, l.Get)
	if model.CompareStandards(needed, cmp.Or(u.standards[name], l.Var("STANDARD_DEFAULT"))) > 0 {
		u.standards[name] = needed
	}
}

// StandardSetting returns <LANG>_EXTENSIONS or <LANG>_STANDARD_REQUIRED.
func (u *Usage) StandardSetting(language, setting string) (string, bool) {
	t := u.t
	text, set := t.Props.Lookup(language + setting)
	if base := t.p.BaseLanguage(language); !set && base != "" {
		return t.Props.Lookup(base + setting)
	}
	return text, set
}
