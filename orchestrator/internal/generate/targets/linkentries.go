package targets

import (
	"cmp"
	"slices"
	"strings"

	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
	"ortbuild/orchestrator/internal/generate/targets/linkorder"
)

// EntryKind says what an entry of a link is.
type EntryKind int

// The kinds of entry.
const (
	LibraryEntry EntryKind = iota
	FlagEntry
	ObjectEntry
	HiddenEntry // loaded by a shared library, and not linked
	GroupEntry  // on a finished line, the start of a group
	GroupEndEntry
)

// LinkEntry is one thing that a target is linked with.
type LinkEntry struct {
	LinkItem
	Kind           EntryKind
	members        []int // of a group
	groups         []int // that it is a member of
	representative int   // the entry that needs what it needs: itself, or the group in which it was first met
	// followers are, for a library whose needs are unknown, those that came after it in every list that has it.
	followers []int
	listed    bool
	opened    bool // its hidden libraries have been looked at
}

// linkGraph collects everything that one target is linked with, breadth first.
type linkGraph struct {
	t       *Target
	l       *Language
	entries []*LinkEntry
	// The entries' numbers. byTarget is indexed by the target's own, and may hold those of earlier links.
	byText    map[string]int
	byTarget  []int
	problem   linkorder.Problem
	objects   []*LinkEntry
	overrides bool // the target has a property that chooses link features
	hidden    []hiddenNeed
}

type hiddenNeed struct {
	by      int
	library *LinkItem
}

const (
	theTarget        = -1
	overrideProperty = "LINK_LIBRARY_OVERRIDE"
)

// EachEntry visits what the target is linked with, in order and with the repeats that static libraries need.
// With abridge, it may leave out hidden libraries that lie in the folder of one that it keeps, and then
// the order of the hidden ones is arbitrary. whole says that it did not. visit must not keep an entry.
func (k *Links) EachEntry(abridge bool, visit func(*LinkEntry)) (whole bool) {
	t := k.t
	// The last link's memory is used again. An expression that asks about another link meanwhile finds none.
	last := t.p.lastLink
	t.p.lastLink = linkGraph{}
	g := &linkGraph{t: t, l: k.Linker(), byText: map[string]int{}, byTarget: last.byTarget, entries: last.entries[:0], hidden: last.hidden[:0]}
	g.problem.Needs = last.problem.Needs[:0]
	g.overrides = slices.ContainsFunc(t.Props.Names(), func(name string) bool { return strings.HasPrefix(name, overrideProperty) })
	g.addList(theTarget, t, k.Libraries(Linking))
	for i := 0; i < len(g.entries); i++ {
		if library := g.entries[i].Target; library != nil {
			exposed := library.Links.InterfaceFor(t, Linking)
			g.addList(g.entries[i].representative, library, exposed.Libraries)
			g.noteHidden(i, exposed, false)
		} else if entry := g.entries[i]; entry.Kind == LibraryEntry {
			g.addList(entry.representative, t, k.declaredNeeds(entry.LinkItem))
		}
	}
	whole = g.addHidden(abridge)
	for i, entry := range g.entries {
		g.problem.Needs[i] = append(g.problem.Needs[i], entry.followers...)
	}
	g.liftToGroups()
	g.checkGroupCycles()
	g.problem.Reorder = t.Props.Get("LINK_LIBRARIES_STRATEGY") == "REORDER_FREELY"
	g.problem.Repeats = func(i int) int {
		if library := g.entries[i].Target; library != nil {
			return library.Links.multiplicity()
		}
		return 0
	}
	g.spellOut(g.dropRepeats(linkorder.Solve(g.problem)), visit)
	t.p.lastLink = *g
	return whole
}

// declaredNeeds returns the libraries in <item>_LIB_DEPENDS, by which old export files say what a library that is no target needs.
func (k *Links) declaredNeeds(library LinkItem) (needs []LinkItem) {
	applies := true
	for _, word := range value.Split(k.t.Scope.Get(library.Text + "_LIB_DEPENDS")) {
		switch word {
		case "general", "debug", "optimized":
			applies = word == "general" || k.t.Scope.isDebug() == (word == "debug")
		default:
			if applies {
				needs = append(needs, LinkItem{Text: word, Target: k.findLibrary(word, nil), Origin: library.Origin})
			}
			applies = true
		}
	}
	return needs
}

// isDebug reports whether the directory's configuration is one of those that link the libraries marked "debug".
func (d *Directory) isDebug() bool {
	listed := value.Split(cmp.Or(d.Project.Props.Get("DEBUG_CONFIGURATIONS"), "Debug"))
	return slices.ContainsFunc(listed, func(config string) bool { return strings.EqualFold(config, d.Config) })
}

func (g *linkGraph) entry(key linkKey, library LinkItem, kind EntryKind) (index int, isNew bool) {
	next := len(g.entries)
	index = g.number(key, next)
	if index != next {
		return index, false
	}
	g.entries, g.problem.Needs = slices.Grow(g.entries, 1)[:next+1], slices.Grow(g.problem.Needs, 1)[:next+1]
	if g.entries[next] == nil {
		g.entries[next] = &LinkEntry{}
	}
	*g.entries[next], g.problem.Needs[next] = LinkEntry{LinkItem: library, Kind: kind, representative: next}, g.problem.Needs[next][:0]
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
	if *number >= next || g.entries[*number].Target != key.target {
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
func (g *linkGraph) addList(by int, owner *Target, libraries []LinkItem) {
	var plain []int // those that are not targets, in order
	for at := 0; at < len(libraries); at++ {
		library := libraries[at]
		switch {
		case library.Target == g.t || library.Text == g.t.Name: // a program that exports nothing is no target here
		case g.t.p.objectOf[library.Text] != nil:
			g.objects = append(g.objects, &LinkEntry{LinkItem: library, Kind: ObjectEntry})
		case strings.HasPrefix(library.Text, groupBegin):
			members := libraries[at+1:]
			if end := slices.IndexFunc(members, func(it LinkItem) bool { return strings.HasPrefix(it.Text, groupEnd) }); end >= 0 {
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
			g.need(by, index)
			if entry.Target == nil && entry.Kind == LibraryEntry {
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

func (g *linkGraph) addLibrary(owner *Target, library LinkItem) int {
	kind := LibraryEntry
	if text := library.Text; library.Target == nil && text[0] == '-' && !strings.HasPrefix(text, "-l") && !strings.HasPrefix(text, "-framework") {
		kind = FlagEntry
	}
	library.Feature = g.featureFor(library)
	index, isNew := g.entry(library.key(), library, kind)
	if isNew {
		owner.Links.checkItem(library)
	} else if entry := g.entries[index]; entry.Feature != library.Feature {
		g.settleFeature(entry, library)
	}
	return index
}

func (g *linkGraph) addGroup(owner *Target, begin LinkItem, members []LinkItem) int {
	key := begin.Text
	for _, member := range members {
		key += "|" + member.Text
	}
	begin.Feature = strings.TrimSuffix(strings.TrimPrefix(begin.Text, groupBegin), ">")
	group, isNew := g.entry(linkKey{text: key}, begin, GroupEntry)
	for _, member := range members {
		if index := g.addLibrary(owner, member); isNew {
			g.checkGroupFeature(index, begin)
			if index > group {
				g.entries[index].representative = group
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
	if !slices.ContainsFunc(g.entries, func(entry *LinkEntry) bool { return entry.Kind == GroupEntry }) {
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
func (g *linkGraph) noteHidden(by int, exposed *LinkInterface, all bool) {
	entry := g.entries[by]
	if entry.opened || entry.Target.Type == model.InterfaceLibrary && !all {
		return
	}
	entry.opened = true
	if all {
		g.queueHidden(entry.representative, exposed.Libraries)
	}
	g.queueHidden(entry.representative, entry.Target.Links.hiddenLibraries(exposed))
}

func (g *linkGraph) queueHidden(by int, libraries []LinkItem) {
	for i := range libraries {
		g.hidden = append(g.hidden, hiddenNeed{by, &libraries[i]})
	}
}

// addHidden adds the queued libraries and those that they load, and reports whether it left none out.
func (g *linkGraph) addHidden(abridge bool) (whole bool) {
	floor := 0
	whole = true
	if abridge {
		floor = g.floor()
	}
	for i := 0; i < len(g.hidden); i++ {
		need := g.hidden[i]
		index, _ := g.entry(need.library.key(), *need.library, HiddenEntry)
		g.need(need.by, index)
		switch entry := g.entries[index]; {
		case entry.Target == nil || entry.opened:
		case g.standsForRest(entry, floor):
			whole = false
		default:
			g.noteHidden(index, entry.Target.Links.InterfaceFor(g.t, Linking), true)
		}
	}
	return whole
}

// dropRepeats removes the repeats that the platform's linker has no use for.
func (g *linkGraph) dropRepeats(line []int) []int {
	settings := g.t.Links.processing(g.l)
	all, none := slices.Contains(settings, "DEDUPLICATION=ALL"), slices.Contains(settings, "DEDUPLICATION=NONE")
	forward := slices.Contains(settings, "ORDER=FORWARD")
	kept := make([]int, len(g.entries)) // 1 more than the place of the mention that stays; 0 if all do
	for at, index := range line {
		entry := g.entries[index]
		once := all && entry.Kind == LibraryEntry || !all && !none && entry.Target != nil && entry.Target.Type == model.SharedLibrary
		if entry.Feature != "" && entry.Kind != GroupEntry {
			setting := g.attribute(entry.Feature, "DEDUPLICATION")
			once = slices.Contains(setting, "YES") || once && !slices.Contains(setting, "NO")
		}
		first := forward || all && g.t.Policies.IsNew(179) && entry.Target != nil && entry.Target.Type == model.StaticLibrary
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
func (g *linkGraph) spellOut(line []int, visit func(*LinkEntry)) {
	for _, object := range distinct.InPlaceBy(g.objects, func(object *LinkEntry) string { return object.Text }) {
		visit(object)
	}
	for _, index := range line {
		entry := g.entries[index]
		visit(entry)
		for _, member := range entry.members {
			visit(g.entries[member])
		}
		if entry.Kind == GroupEntry {
			visit(&LinkEntry{LinkItem: entry.LinkItem, Kind: GroupEndEntry})
		}
	}
}
