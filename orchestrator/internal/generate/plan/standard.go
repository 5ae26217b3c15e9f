package plan

import (
	"slices"
	"strings"

	"ortbuild/internal/base/diag"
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

// standard returns the flags that select the language's dialect, if the compiler's default will not do.
func (f flagSpeller) standard() []string {
	t, l := f.t, f.l
	fallback, levels := l.Var("STANDARD_DEFAULT"), standardLevels(l.Name)
	wanted := t.Usage.Standard(l.Name)
	if fallback == "" || levels == nil {
		return nil
	}
	if base := t.p.BaseLanguage(l.Name); wanted == "" && base != "" {
		wanted = t.Usage.Standard(base)
		if wanted == "" {
			wanted = t.Scope.Lang(base).Var("STANDARD_DEFAULT")
		}
	}
	if l.Name == "CUDA" && wanted == "98" {
		wanted = "03"
	}
	// CMP0128 leaves out flags that change nothing, and heeds <LANG>_EXTENSIONS with no standard.
	minimal, usual := t.Dir.Policies.IsNew(128), value.IsOn(l.Var("EXTENSIONS_DEFAULT"))
	extensions := usual || !minimal
	if text, set := t.Usage.StandardSetting(l.Name, "_EXTENSIONS"); set {
		extensions = value.IsOn(text)
	}
	option := func(level string) (string, bool) {
		if extensions {
			return l.Lookup("CMAKE_" + l.Name + level + "_EXTENSION_COMPILE_OPTION")
		}
		return l.Lookup("CMAKE_" + l.Name + level + "_STANDARD_COMPILE_OPTION")
	}
	flags := func(level string) []string {
		text, _ := option(level)
		return value.Split(text)
	}
	switch {
	case wanted == "" && t.Props.Has(l.Name+"_STANDARD"): // refused below
	case wanted == "" && minimal && extensions != usual:
		return flags(fallback)
	case wanted == "" && !minimal && extensions:
		return flags("")
	case wanted == "":
		return nil
	}
	origin, level, usualLevel := t.OriginOf(l.Name+"_STANDARD"), slices.Index(levels, wanted), slices.Index(levels, fallback)
	if level < 0 {
		t.p.Fail(diag.Errorf(origin, "%s_STANDARD of target %q is set to the invalid value %q", l.Name, t.Name, wanted).
			WithHint("the standards are %s", strings.Join(levels, ", ")))
		return nil
	}
	if required, _ := t.Usage.StandardSetting(l.Name, "_STANDARD_REQUIRED"); value.IsOn(required) {
		if _, known := option(wanted); !known {
			t.p.Fail(diag.Errorf(origin, "target %q requires the language dialect %s%s, which the compiler %s %s does not support",
				t.Name, l.Name, wanted, l.Var("COMPILER_ID"), l.Var("COMPILER_VERSION")).WithHint("use a newer compiler"))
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
