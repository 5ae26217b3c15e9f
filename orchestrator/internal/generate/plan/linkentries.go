package plan

import (
	"cmp"
	"slices"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
	"ortbuild/orchestrator/internal/generate/plan/linkorder"
)

type entryKind int

const (
	libraryEntry entryKind = iota
	flagEntry
	objectEntry
	hiddenEntry // loaded by a shared library, and not linked
	groupEntry  // on a finished line, the start of a group
	groupEndEntry
)

// linkEntry is one thing that a target is linked with.
type linkEntry struct {
	linkItem
	kind    entryKind
	members []int // of a group
	groups  []int // that it is a member of
	speaker int   // the entry that needs what it needs: itself, or the group in which it was first met
	// followers are, for a library whose needs are unknown, those that came after it in every list that has it.
	followers []int
	listed    bool
	opened    bool // its hidden libraries have been looked at
}

// linkGraph collects everything that one target is linked with, breadth first.
type linkGraph struct {
	t       *target
	l       *language
	entries []*linkEntry
	// The entries' numbers. byTarget is indexed by the target's own, and may hold those of earlier links.
	byText    map[string]int
	byTarget  []int
	problem   linkorder.Problem
	objects   []*linkEntry
	overrides bool // the target has a property that chooses link features
	hidden    []hiddenNeed
}

type hiddenNeed struct {
	by      int
	library *linkItem
}

const (
	theTarget        = -1
	overrideProperty = "LINK_LIBRARY_OVERRIDE"
)

// eachLinkEntry visits what the target is linked with, in order and with the repeats that static libraries need.
// With abridge, it may leave out hidden libraries that lie in the folder of one that it keeps, and then
// the order of the hidden ones is arbitrary. whole says that it did not. visit must not keep an entry.
func (t *target) eachLinkEntry(abridge bool, visit func(*linkEntry)) (whole bool) {
	// The last link's memory is used again. An expression that asks about another link meanwhile finds none.
	last := t.p.lastLink
	t.p.lastLink = linkGraph{}
	g := &linkGraph{t: t, l: t.linker(), byText: map[string]int{}, byTarget: last.byTarget, entries: last.entries[:0], hidden: last.hidden[:0]}
	g.problem.Needs = last.problem.Needs[:0]
	g.overrides = slices.ContainsFunc(t.Props.Names(), func(name string) bool { return strings.HasPrefix(name, overrideProperty) })
	g.addList(theTarget, t, t.libraries(linking))
	for i := 0; i < len(g.entries); i++ {
		if library := g.entries[i].target; library != nil {
			exposed := library.interfaceFor(t, linking)
			g.addList(g.entries[i].speaker, library, exposed.libraries)
			g.noteHidden(i, exposed, false)
		} else if entry := g.entries[i]; entry.kind == libraryEntry {
			g.addList(entry.speaker, t, t.declaredNeeds(entry.linkItem))
		}
	}
	whole = g.addHidden(abridge)
	for i, entry := range g.entries {
		g.problem.Needs[i] = append(g.problem.Needs[i], entry.followers...)
	}
	g.liftToGroups()
	g.problem.Reorder = t.Props.Get("LINK_LIBRARIES_STRATEGY") == "REORDER_FREELY"
	g.problem.Repeats = func(i int) int {
		if library := g.entries[i].target; library != nil {
			return library.multiplicity()
		}
		return 0
	}
	g.spellOut(g.dropRepeats(linkorder.Solve(g.problem)), visit)
	t.p.lastLink = *g
	return whole
}

// declaredNeeds returns the libraries in <item>_LIB_DEPENDS, by which old export files say what a library that is no target needs.
func (t *target) declaredNeeds(library linkItem) (needs []linkItem) {
	applies := true
	for _, word := range value.Split(t.dir.Get(library.text + "_LIB_DEPENDS")) {
		switch word {
		case "general", "debug", "optimized":
			applies = word == "general" || t.dir.isDebug() == (word == "debug")
		default:
			if applies {
				needs = append(needs, linkItem{text: word, target: t.findLibrary(word, nil), origin: library.origin})
			}
			applies = true
		}
	}
	return needs
}

// isDebug reports whether the directory's configuration is one of those that link the libraries marked "debug".
func (d *directory) isDebug() bool {
	listed := value.Split(cmp.Or(d.Project.Props.Get("DEBUG_CONFIGURATIONS"), "Debug"))
	return slices.ContainsFunc(listed, func(config string) bool { return strings.EqualFold(config, d.config) })
}

func (g *linkGraph) entry(key linkKey, library linkItem, kind entryKind) (index int, isNew bool) {
	next := len(g.entries)
	if index = g.number(key, next); index != next {
		return index, false
	}
	g.entries, g.problem.Needs = slices.Grow(g.entries, 1)[:next+1], slices.Grow(g.problem.Needs, 1)[:next+1]
	if g.entries[next] == nil {
		g.entries[next] = &linkEntry{}
	}
	*g.entries[next], g.problem.Needs[next] = linkEntry{linkItem: library, kind: kind, speaker: next}, g.problem.Needs[next][:0]
	return next, true
}

// number returns a key's number, which is next if it had none.
func (g *linkGraph) number(key linkKey, next int) int {
	if key.target == nil {
		if number, known := g.byText[key.text]; known {
			return number
		}
		g.byText[key.text] = next
		return next
	}
	for len(g.byTarget) <= key.target.number {
		g.byTarget = append(g.byTarget, 0)
	}
	number := &g.byTarget[key.target.number]
	if *number >= next || g.entries[*number].target != key.target {
		*number = next
	}
	return *number
}

func (g *linkGraph) need(by, index int) {
	if by == theTarget {
		g.problem.Direct = append(g.problem.Direct, index)
	} else {
		g.problem.Needs[by] = append(g.problem.Needs[by], index)
	}
}

// addList adds the libraries that the entry by, which stands for owner, needs.
func (g *linkGraph) addList(by int, owner *target, libraries []linkItem) {
	var plain []int // those that are not targets, in order
	for at := 0; at < len(libraries); at++ {
		library := libraries[at]
		switch {
		case library.target == g.t:
		case g.t.p.objectOf[library.text] != nil:
			g.objects = append(g.objects, &linkEntry{linkItem: library, kind: objectEntry})
		case strings.HasPrefix(library.text, groupBegin):
			members := libraries[at+1:]
			if end := slices.IndexFunc(members, func(it linkItem) bool { return strings.HasPrefix(it.text, groupEnd) }); end >= 0 {
				members = members[:end]
			}
			g.need(by, g.addGroup(owner, library, members))
			at += len(members) + 1
		default:
			index := g.addLibrary(owner, library)
			entry := g.entries[index]
			for _, group := range entry.groups {
				g.need(by, group)
			}
			if len(entry.groups) > 0 {
				continue
			}
			if g.need(by, index); entry.target == nil && entry.kind == libraryEntry {
				plain = append(plain, index)
			}
		}
	}
	g.inferNeeds(plain)
}

// inferNeeds guesses what plain libraries need from the order in which a list gives them.
func (g *linkGraph) inferNeeds(plain []int) {
	for at, index := range plain {
		if slices.Contains(plain[:at], index) {
			continue
		}
		entry := g.entries[index]
		if !entry.listed {
			entry.listed, entry.followers = true, slices.Clone(plain[at+1:])
		}
		entry.followers = slices.DeleteFunc(entry.followers, func(other int) bool {
			return other == index || !slices.Contains(plain[at+1:], other)
		})
	}
}

func (g *linkGraph) addLibrary(owner *target, library linkItem) int {
	kind := libraryEntry
	if text := library.text; library.target == nil && text[0] == '-' && !strings.HasPrefix(text, "-l") && !strings.HasPrefix(text, "-framework") {
		kind = flagEntry
	}
	library.feature = g.featureFor(library)
	index, isNew := g.entry(library.key(), library, kind)
	if isNew {
		g.t.checkLibrary(owner, library)
	} else if entry := g.entries[index]; entry.feature != library.feature {
		g.settleFeature(entry, library)
	}
	return index
}

func (g *linkGraph) addGroup(owner *target, begin linkItem, members []linkItem) int {
	key := begin.text
	for _, member := range members {
		key += "|" + member.text
	}
	begin.feature = strings.TrimSuffix(strings.TrimPrefix(begin.text, groupBegin), ">")
	group, isNew := g.entry(linkKey{text: key}, begin, groupEntry)
	for _, member := range members {
		if index := g.addLibrary(owner, member); isNew {
			if index > group {
				g.entries[index].speaker = group
			}
			g.entries[group].members = append(g.entries[group].members, index)
			g.entries[index].groups = append(g.entries[index].groups, group)
		}
	}
	return group
}

// liftToGroups makes whatever needs a member of a group need the group in its place.
func (g *linkGraph) liftToGroups() {
	needs := g.problem.Needs
	if !slices.ContainsFunc(g.entries, func(entry *linkEntry) bool { return entry.kind == groupEntry }) {
		return
	}
	for i, entry := range g.entries {
		for _, member := range entry.members {
			// A member that the target names itself is on the line anyway, and brings what it needs.
			if !slices.Contains(g.problem.Direct, member) {
				needs[i] = append(needs[i], needs[member]...)
			}
		}
	}
	for i := range needs {
		var lifted []int
		for _, need := range needs[i] {
			if groups := g.entries[need].groups; len(groups) == 0 {
				lifted = append(lifted, need)
			} else {
				lifted = append(lifted, groups...)
			}
		}
		needs[i] = lifted
	}
}

// noteHidden queues the shared libraries that an entry loads. For one that is itself hidden, those are all of them.
func (g *linkGraph) noteHidden(by int, exposed *linkInterface, all bool) {
	entry := g.entries[by]
	if entry.opened || entry.target.Type == model.InterfaceLibrary && !all {
		return
	}
	entry.opened = true
	if all {
		g.queueHidden(entry.speaker, exposed.libraries)
	}
	g.queueHidden(entry.speaker, entry.target.hiddenLibraries(exposed))
}

func (g *linkGraph) queueHidden(by int, libraries []linkItem) {
	for i := range libraries {
		g.hidden = append(g.hidden, hiddenNeed{by, &libraries[i]})
	}
}

// addHidden adds the queued libraries and those that they load, and reports whether it left none out.
func (g *linkGraph) addHidden(abridge bool) (whole bool) {
	floor := 0
	if whole = true; abridge {
		floor = g.floor()
	}
	for i := 0; i < len(g.hidden); i++ {
		need := g.hidden[i]
		index, _ := g.entry(need.library.key(), *need.library, hiddenEntry)
		g.need(need.by, index)
		switch entry := g.entries[index]; {
		case entry.target == nil || entry.opened:
		case g.standsForRest(entry, floor):
			whole = false
		default:
			g.noteHidden(index, entry.target.interfaceFor(g.t, linking), true)
		}
	}
	return whole
}

// attribute returns one of the attributes of a link feature, as a list.
func (g *linkGraph) attribute(feature, name string) []string {
	for _, attribute := range value.Split(g.l.shared("LINK_LIBRARY_" + feature + "_ATTRIBUTES")) {
		if text, ok := strings.CutPrefix(attribute, name+"="); ok {
			return strings.Split(text, ",")
		}
	}
	return nil
}

// featureFor returns the feature that a library is linked with, after the target's overrides; "" for the default.
func (g *linkGraph) featureFor(library linkItem) string {
	feature := cmp.Or(g.override(library), library.feature)
	if feature == "" || feature == "DEFAULT" {
		return ""
	}
	if linked := library.target; linked != nil {
		types := g.attribute(feature, "LIBRARY_TYPE")
		fits := types == nil || linked.Type == model.UnknownLibrary || slices.Contains(types, strings.TrimSuffix(string(linked.Type), "_LIBRARY"))
		if !linked.HasArtifact() || !fits {
			g.t.p.warn(diag.Warningf(library.origin, "the link feature %s does not apply to the %s %q, and is ignored", feature, linked.Type, linked.Name))
			return ""
		}
	}
	return feature
}

func (g *linkGraph) override(library linkItem) string {
	if !g.overrides {
		return ""
	}
	ctx := g.t.context("")
	ctx.LinkLanguage = g.l.name
	if text := g.t.Props.Get(overrideProperty + "_" + library.text); text != "" {
		return g.t.p.eval(ctx, text)
	}
	for _, setting := range value.Split(g.t.p.eval(ctx, g.t.Props.Get(overrideProperty))) {
		if words := strings.Split(setting, ","); slices.Contains(words[1:], library.text) {
			return words[0]
		}
	}
	return ""
}

// settleFeature decides between the features of two mentions of one library.
func (g *linkGraph) settleFeature(entry *linkEntry, library linkItem) {
	before, now := cmp.Or(entry.feature, "DEFAULT"), cmp.Or(library.feature, "DEFAULT")
	switch {
	case slices.Contains(g.attribute(now, "OVERRIDE"), before):
		entry.feature = library.feature
	case !slices.Contains(g.attribute(before, "OVERRIDE"), now):
		g.t.p.fail(diag.Errorf(library.origin, "target %q links %q both with the feature %s and with %s", g.t.Name, library.text, before, now).
			WithHint("choose one with the target's LINK_LIBRARY_OVERRIDE property"))
	}
}

// dropRepeats removes the repeats that the platform's linker has no use for.
func (g *linkGraph) dropRepeats(line []int) []int {
	var settings []string
	if g.t.Policies.IsNew(156) {
		settings = value.Split(g.l.get("LINK_LIBRARIES_PROCESSING"))
	}
	all, none := slices.Contains(settings, "DEDUPLICATION=ALL"), slices.Contains(settings, "DEDUPLICATION=NONE")
	forward := slices.Contains(settings, "ORDER=FORWARD")
	kept := make([]int, len(g.entries)) // 1 more than the place of the mention that stays; 0 if all do
	for at, index := range line {
		entry := g.entries[index]
		once := all && entry.kind == libraryEntry || !all && !none && entry.target != nil && entry.target.Type == model.SharedLibrary
		if entry.feature != "" && entry.kind != groupEntry {
			setting := g.attribute(entry.feature, "DEDUPLICATION")
			once = slices.Contains(setting, "YES") || once && !slices.Contains(setting, "NO")
		}
		first := forward || all && g.t.Policies.IsNew(179) && entry.target != nil && entry.target.Type == model.StaticLibrary
		if once && (kept[index] == 0 || !first) {
			kept[index] = at + 1
		}
	}
	result := line[:0]
	for at, index := range line {
		if kept[index] == 0 || kept[index] == at+1 {
			result = append(result, index)
		}
	}
	return result
}

// spellOut visits the entries of a line, objects first and groups opened up.
func (g *linkGraph) spellOut(line []int, visit func(*linkEntry)) {
	for _, object := range distinct.InPlaceBy(g.objects, func(object *linkEntry) string { return object.text }) {
		visit(object)
	}
	for _, index := range line {
		entry := g.entries[index]
		visit(entry)
		for _, member := range entry.members {
			visit(g.entries[member])
		}
		if entry.kind == groupEntry {
			visit(&linkEntry{linkItem: entry.linkItem, kind: groupEndEntry})
		}
	}
}
