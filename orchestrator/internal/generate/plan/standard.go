package plan

import (
	"cmp"
	"slices"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// standardLevels returns a language's standards, oldest first.
func standardLevels(language string) []string {
	switch language {
	case "C", "OBJC":
		return []string{"90", "99", "11", "17", "23"}
	case "CXX", "OBJCXX", "HIP":
		return []string{"98", "11", "14", "17", "20", "23", "26"}
	case "CUDA":
		return []string{"03", "11", "14", "17", "20", "23", "26"}
	}
	return nil
}

// baseLanguage returns the language whose standard settings another one takes when it has none, or "".
func (p *Planner) baseLanguage(language string) string {
	base := ""
	switch language {
	case "OBJC":
		base = "C"
	case "OBJCXX", "CUDA", "HIP":
		base = "CXX"
	}
	if !p.enabled(base) {
		return ""
	}
	return base
}

// standard returns the standard that the target's property and its compile features ask for, or "".
func (t *target) standard(language string) string {
	if t.standards == nil {
		t.standards = map[string]string{}
		for _, enabled := range t.Dir.Project.Languages {
			t.standards[enabled] = t.Props.Get(enabled + "_STANDARD")
		}
		for _, feature := range t.requirement(t.context(""), "COMPILE_FEATURES") {
			t.requireFeature(feature)
		}
	}
	return t.standards[language]
}

// requireFeature raises a standard to one that has the feature.
func (t *target) requireFeature(feature item) {
	name, known := model.FeatureLanguage(feature.text)
	if !known {
		t.p.failf(feature.origin, "target %q asks for the unknown compile feature %q", t.Name, feature.text)
		return
	}
	l := t.dir.lang(name)
	if l.get("COMPILE_FEATURES") == "" {
		return
	}
	if value.Index(l.get("COMPILE_FEATURES"), feature.text) < 0 {
		t.p.fail(diag.Errorf(feature.origin, "target %q needs the feature %s, which the %s compiler %s %s does not have",
			t.Name, feature.text, name, l.get("COMPILER_ID"), l.get("COMPILER_VERSION")).WithHint("use a newer compiler"))
		return
	}
	needed := model.FeatureStandard(feature.text, l.Get)
	if model.CompareStandards(needed, cmp.Or(t.standards[name], l.get("STANDARD_DEFAULT"))) > 0 {
		t.standards[name] = needed
	}
}

// standardSetting returns <LANG>_EXTENSIONS or <LANG>_STANDARD_REQUIRED.
func (t *target) standardSetting(language, setting string) (string, bool) {
	text, set := t.Props.Lookup(language + setting)
	if base := t.p.baseLanguage(language); !set && base != "" {
		return t.Props.Lookup(base + setting)
	}
	return text, set
}

// standardFlags returns the flags that select the language's dialect, if the compiler's default will not do.
func (t *target) standardFlags(l *language) []string {
	fallback, levels := l.get("STANDARD_DEFAULT"), standardLevels(l.name)
	wanted := t.standard(l.name)
	if fallback == "" || levels == nil {
		return nil
	}
	if base := t.p.baseLanguage(l.name); wanted == "" && base != "" {
		if wanted = t.standard(base); wanted == "" {
			wanted = t.dir.lang(base).get("STANDARD_DEFAULT")
		}
	}
	if l.name == "CUDA" && wanted == "98" {
		wanted = "03"
	}
	// CMP0128 leaves out flags that change nothing, and heeds <LANG>_EXTENSIONS with no standard.
	minimal, usual := t.Dir.Policies.IsNew(128), value.IsOn(l.get("EXTENSIONS_DEFAULT"))
	extensions := usual || !minimal
	if text, set := t.standardSetting(l.name, "_EXTENSIONS"); set {
		extensions = value.IsOn(text)
	}
	option := func(level string) (string, bool) {
		if extensions {
			return l.Lookup("CMAKE_" + l.name + level + "_EXTENSION_COMPILE_OPTION")
		}
		return l.Lookup("CMAKE_" + l.name + level + "_STANDARD_COMPILE_OPTION")
	}
	flags := func(level string) []string {
		text, _ := option(level)
		return value.Split(text)
	}
	switch {
	case wanted == "" && minimal && extensions != usual:
		return flags(fallback)
	case wanted == "" && !minimal && extensions:
		return flags("")
	case wanted == "":
		return nil
	}
	origin, level, usualLevel := t.originOf(l.name+"_STANDARD"), slices.Index(levels, wanted), slices.Index(levels, fallback)
	if level < 0 {
		t.p.fail(diag.Errorf(origin, "%s_STANDARD of target %q is set to the invalid value %q", l.name, t.Name, wanted).
			WithHint("the standards are %s", strings.Join(levels, ", ")))
		return nil
	}
	if required, _ := t.standardSetting(l.name, "_STANDARD_REQUIRED"); value.IsOn(required) {
		if _, known := option(wanted); !known {
			t.p.fail(diag.Errorf(origin, "target %q requires the language dialect %s%s, which the compiler %s %s does not support",
				t.Name, l.name, wanted, l.get("COMPILER_ID"), l.get("COMPILER_VERSION")).WithHint("use a newer compiler"))
		}
		return flags(wanted)
	}
	// A standard that is too new decays to the newest one that the compiler has.
	for ; level > usualLevel; level-- {
		if _, known := option(levels[level]); known {
			return flags(levels[level])
		}
	}
	if levels[level] == wanted && (!minimal || level < usualLevel) || minimal && extensions != usual {
		return flags(levels[level])
	}
	return nil
}
