package plan

import (
	"slices"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/shell"
	"ortbuild/internal/cmake/value"
	"ortbuild/orchestrator/internal/generate/targets"
)

// linkFeature is how the libraries inside one $<LINK_LIBRARY> are spelled.
type linkFeature struct {
	name             string
	forPath, forName []string
	closing          []string
}

// spell returns the words for a library, or nil if there is no feature.
func (f linkFeature) spell(isPath bool, library, linkItem, given string) []string {
	pattern := f.forName
	if isPath {
		pattern = f.forPath
	}
	var words []string
	for _, word := range pattern {
		words = append(words, strings.NewReplacer("<LIBRARY>", library, "<LINK_ITEM>", linkItem, "<LIB_ITEM>", given).Replace(word))
	}
	return words
}

// featureDefinition returns the elements of CMAKE_[<LANG>_]LINK_<kind>_USING_<feature>.
func (b *lineBuilder) featureDefinition(kind string, user targets.LinkItem, lengths ...int) []string {
	name := "LINK_" + kind + "_USING_" + user.Feature
	prefix := "CMAKE_"
	if _, own := b.LookupVar(name + "_SUPPORTED"); own {
		prefix += b.Name + "_"
	}
	elements := value.SplitAll(b.Get(prefix + name))
	problem := ""
	switch {
	case !b.On(prefix + name + "_SUPPORTED"):
		problem = "is not supported for the " + b.Name + " link language"
	case !slices.Contains(lengths, len(elements)):
		problem = "is defined with the wrong number of elements"
	case kind == "LIBRARY" && !namesLibrary(elements[len(elements)/2]):
		problem = "is defined without <LIBRARY>, <LIB_ITEM> or <LINK_ITEM>"
	}
	if problem != "" {
		b.p.Fail(diag.Errorf(b.t.Origin, "the feature %s, which target %q uses through $<LINK_%s>, %s", user.Feature, b.t.Name, kind, problem).
			WithNote("it is asked for at %s", user.Origin).WithHint("define %s%s and %[1]s%[2]s_SUPPORTED", prefix, name))
		return make([]string, lengths[0])
	}
	return elements
}

// namesLibrary reports whether both variants of a feature's pattern have a place for the library.
func namesLibrary(pattern string) bool {
	has := func(variant string) bool {
		return strings.Contains(variant, "<LIBRARY>") || strings.Contains(variant, "<LIB_ITEM>") || strings.Contains(variant, "<LINK_ITEM>")
	}
	return has(keepVariant(pattern, "PATH{", "NAME{")) && has(keepVariant(pattern, "NAME{", "PATH{"))
}

func (b *lineBuilder) featureWords(element string) []string {
	if strings.HasPrefix(element, "LINKER:") {
		return b.linkerWords([]string{element})
	}
	return shell.POSIX.Words(element)
}

func (b *lineBuilder) addWords(words []string) {
	if len(words) > 0 {
		b.words = append(b.words, linkWord{text: words[0], words: words})
	}
}

// useFeature ends the run of libraries with the current feature, if the next library has another.
func (b *lineBuilder) useFeature(next targets.LinkItem) {
	if next.Feature == b.feature.name {
		return
	}
	b.addWords(b.feature.closing)
	b.feature = (linkFeature{name: next.Feature})
	if next.Feature == "" {
		return
	}
	elements := b.featureDefinition("LIBRARY", next, 1, 3)
	pattern := elements[len(elements)/2]
	if len(elements) == 3 {
		b.addWords(b.featureWords(elements[0]))
		b.feature.closing = b.featureWords(elements[2])
	}
	b.feature.forPath = b.featureWords(keepVariant(pattern, "PATH{", "NAME{"))
	b.feature.forName = b.featureWords(keepVariant(pattern, "NAME{", "PATH{"))
}

// keepVariant unwraps the part of a pattern in keep...} and removes the part in drop...}.
func keepVariant(pattern, keep, drop string) string {
	if before, rest, ok := strings.Cut(pattern, drop); ok {
		_, after, _ := strings.Cut(rest, "}")
		pattern = before + after
	}
	if before, rest, ok := strings.Cut(pattern, keep); ok {
		pattern = before + strings.Replace(rest, "}", "", 1)
	}
	return pattern
}

func (b *lineBuilder) addGroupEdge(entry *targets.LinkEntry) {
	edges := b.featureDefinition("GROUP", entry.LinkItem, 2)
	if entry.Kind == targets.GroupEntry {
		b.addWords(b.featureWords(edges[0]))
	} else {
		b.addWords(b.featureWords(edges[1]))
	}
}
