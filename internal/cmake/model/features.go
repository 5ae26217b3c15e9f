package model

import (
	"slices"
	"strings"

	"ortbuild/internal/cmake/value"
)

// FeatureLanguage returns the language that a compile feature belongs to.
func FeatureLanguage(feature string) (string, bool) {
	prefix, _, _ := strings.Cut(feature, "_")
	language := strings.ToUpper(prefix)
	return language, prefix != language && slices.Contains([]string{"C", "CXX", "CUDA", "HIP"}, language)
}

// FeatureStandard returns the first standard, such as "17", that has a compile feature, or "". get reads a variable.
func FeatureStandard(feature string, get func(name string) string) string {
	if _, standard, ok := strings.Cut(feature, "_std_"); ok {
		return standard
	}
	language, _ := FeatureLanguage(feature)
	for _, standard := range []string{"90", "98", "99", "03", "11", "14", "17", "20", "23", "26"} {
		if slices.Contains(value.Split(get("CMAKE_"+language+standard+"_COMPILE_FEATURES")), feature) {
			return standard
		}
	}
	return ""
}

// CompareStandards orders two-digit language standards by year. "" comes before all.
func CompareStandards(a, b string) int { return strings.Compare(standardYear(a), standardYear(b)) }

func standardYear(standard string) string {
	switch {
	case standard == "":
		return ""
	case standard[0] == '9':
		return "19" + standard
	}
	return "20" + standard
}
