package targets

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/genex"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
	"ortbuild/orchestrator/internal/generate/targets/digraph"
)

var (
	featureAttribute = regexp.MustCompile(`^(LIBRARY_TYPE=(STATIC|SHARED|MODULE|EXECUTABLE)(,(STATIC|SHARED|MODULE|EXECUTABLE))*|` +
		`DEDUPLICATION=(YES|NO|DEFAULT)|OVERRIDE=\w+(,\w+)*)$`)
	processingOption = regexp.MustCompile(`^(ORDER=(FORWARD|REVERSE)|DEDUPLICATION=(ALL|SHARED|NONE))$`)
)

// settings returns the elements of a variable that describes the linker, and refuses those that are not of the form.
func (k *Links) settings(variable, text string, form *regexp.Regexp) []string {
	settings := value.Split(text)
	for _, setting := range settings {
		if !form.MatchString(setting) {
			k.t.p.Failf(k.t.Origin, "target %q cannot be linked: %q is not a valid element of %s", k.t.Name, setting, variable)
		}
	}
	return settings
}

// processing returns what the platform's linker wants done with libraries that are repeated.
func (k *Links) processing(l *Language) []string {
	if !k.t.Policies.IsNew(156) {
		return nil
	}
	return k.settings("CMAKE_"+l.Name+"_LINK_LIBRARIES_PROCESSING", l.Var("LINK_LIBRARIES_PROCESSING"), processingOption)
}

// attribute returns one of the attributes of a link feature, as a list.
func (g *linkGraph) attribute(feature, name string) []string {
	variable := "LINK_LIBRARY_" + feature + "_ATTRIBUTES"
	for _, attribute := range g.t.Links.settings("CMAKE_"+variable, g.l.VarOrGeneral(variable), featureAttribute) {
		if text, ok := strings.CutPrefix(attribute, name+"="); ok {
			return strings.Split(text, ",")
		}
	}
	return nil
}

// featureFor returns the feature that a library is linked with, after the target's overrides; "" for the default.
func (g *linkGraph) featureFor(library LinkItem) string {
	feature := cmp.Or(g.override(library), library.Feature)
	if feature == "" || feature == "DEFAULT" {
		return ""
	}
	if linked := library.Target; linked != nil {
		types := g.attribute(feature, "LIBRARY_TYPE")
		fits := types == nil || linked.Type == model.UnknownLibrary || slices.Contains(types, strings.TrimSuffix(string(linked.Type), "_LIBRARY"))
		if !linked.HasArtifact() || !fits {
			g.t.p.Warn(diag.Warningf(library.Origin, "the link feature %s does not apply to the %s %q, and is ignored", feature, linked.Type, linked.Name))
			return ""
		}
	}
	return feature
}

func (g *linkGraph) override(library LinkItem) string {
	if !g.overrides {
		return ""
	}
	ctx := g.t.LinkContext(g.l.Name, genex.LinkSettings)
	if text := g.t.Props.Get(overrideProperty + "_" + library.Text); text != "" {
		return g.t.p.Eval(ctx, text)
	}
	for _, setting := range value.Split(g.t.p.Eval(ctx, g.t.Props.Get(overrideProperty))) {
		if words := strings.Split(setting, ","); slices.Contains(words[1:], library.Text) {
			return words[0]
		}
	}
	return ""
}

// settleFeature decides between the features of two mentions of one library.
func (g *linkGraph) settleFeature(entry *LinkEntry, library LinkItem) {
	before, now := cmp.Or(entry.Feature, "DEFAULT"), cmp.Or(library.Feature, "DEFAULT")
	wins, loses := slices.Contains(g.attribute(now, "OVERRIDE"), before), slices.Contains(g.attribute(before, "OVERRIDE"), now)
	if wins == loses {
		g.t.p.Fail(diag.Errorf(g.t.Origin, "target %q links %q both with the feature %s and with %s", g.t.Name, library.Text, before, now).
			WithNote("the second is at %s", library.Origin).WithHint("choose one with the target's LINK_LIBRARY_OVERRIDE property"))
	} else if wins {
		entry.Feature = library.Feature
	}
}

// checkGroupFeature refuses a library that joins a group when it is in one of another feature.
func (g *linkGraph) checkGroupFeature(member int, group LinkItem) {
	entry := g.entries[member]
	if len(entry.groups) > 0 && g.entries[entry.groups[0]].Feature != group.Feature {
		g.t.p.Fail(diag.Errorf(g.t.Origin, "target %q links %q both in a group of the feature %s and in one of %s",
			g.t.Name, entry.Text, g.entries[entry.groups[0]].Feature, group.Feature).WithNote("the second is at %s", group.Origin))
	}
}

// checkGroupCycles refuses groups that need each other.
func (g *linkGraph) checkGroupCycles() {
	isGroup := func(entry *LinkEntry) bool { return entry.Kind == GroupEntry }
	if !slices.ContainsFunc(g.entries, isGroup) {
		return
	}
	cycles, _ := digraph.Components(g.problem.Needs)
	for _, cycle := range cycles {
		var groups []*LinkEntry
		for _, index := range cycle {
			// Groups that share a library need each other only in that each needs what it needs.
			entry := g.entries[index]
			if isGroup(entry) && !slices.ContainsFunc(entry.members, func(member int) bool { return len(g.entries[member].groups) > 1 }) {
				groups = append(groups, entry)
			}
		}
		if len(groups) > 1 {
			g.t.p.Fail(diag.Errorf(g.t.Origin, "target %q links groups of libraries that depend on each other", g.t.Name).
				WithNote("they are at %s and %s", groups[0].Origin, groups[1].Origin).WithHint("make one $<LINK_GROUP> of them"))
		}
	}
}
