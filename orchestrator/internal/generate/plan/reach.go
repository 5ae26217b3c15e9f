package plan

import (
	"slices"
	"strings"

	"ortbuild/internal/cmake/model"
)

// reachKey names one question about everything below a target: which of those targets have a property.
type reachKey struct {
	why      purpose
	property string
	// repeats keeps the providers that give just what an earlier one gave.
	repeats bool
}

// reachMemo is the answer for one target, itself included. Consumers build
// theirs from these, so that a deep graph is not walked again for each of them.
type reachMemo struct {
	providers []provider
	// shared is false while the answer is being worked out, and stays so if a
	// cycle or an expression below makes it depend on who asks.
	shared bool
}

// provider is a target that has a property.
type provider struct {
	*target
	offer *offer
}

// offer stands for all providers that give the same thing. Keeping only the first of
// them makes an answer no longer than the flags that come of it.
type offer struct {
	mark int // the epoch in which a merge last met it
}

type offerKey struct {
	text   string
	system bool
	dir    *model.Directory // if the text's meaning depends on it
	target *target          // if nothing else can stand in for it
}

// asProvider returns the target as a list of one provider, or of none.
func (t *target) asProvider(key reachKey) []provider {
	text, has := t.Props.Lookup(key.property)
	ownDirs := key.property == "INTERFACE_INCLUDE_DIRECTORIES" && t.addsOwnDirs()
	if !has && !ownDirs {
		return nil
	}
	same := offerKey{text: text, system: t.Props.Bool("SYSTEM")}
	if key.repeats || ownDirs || t.Imported {
		same = offerKey{target: t}
	} else if strings.Count(text, "$<") > strings.Count(text, "$<BUILD_INTERFACE:")+strings.Count(text, "$<INSTALL_INTERFACE:") {
		same.dir = t.Dir
	}
	if t.p.offers[same] == nil {
		t.p.offers[same] = &offer{}
	}
	return []provider{{t, t.p.offers[same]}}
}

func (t *target) addsOwnDirs() bool {
	return !t.Imported && t.Type != model.InterfaceLibrary && t.dir.on("CMAKE_INCLUDE_CURRENT_DIR_IN_INTERFACE")
}

// providers returns the targets that have a property, among libraries and all
// that they expose to t, depth first and without repeats. The caller must not change the list.
func (t *target) providers(libraries []linkItem, why purpose, property string) []provider {
	return t.search(libraries, reachKey{why: why, property: property})
}

func (t *target) search(libraries []linkItem, key reachKey) []provider {
	if len(libraries) == 0 || !t.p.isProvided(key.property) {
		return nil
	}
	var parts [][]provider
	var visited map[*target]bool
	var visit func(libraries []linkItem)
	visit = func(libraries []linkItem) {
		for _, library := range libraries {
			next := library.target
			if next == nil || visited[next] {
				continue
			}
			if memo := next.reachable(t, key); memo.shared {
				parts = append(parts, memo.providers)
				continue
			}
			if visited == nil {
				visited = map[*target]bool{}
			}
			visited[next], parts = true, append(parts, next.asProvider(key))
			visit(next.interfaceFor(t, key.why).libraries)
		}
	}
	visit(libraries)
	return t.p.merge(parts)
}

// isProvided reports whether any target may have a property. Most are had by none, and need no search.
func (p *Planner) isProvided(property string) bool {
	provided, known := p.provided[property]
	if !known {
		has := func(t *model.Target) bool { return t.Props.Has(property) }
		provided = property == "INTERFACE_INCLUDE_DIRECTORIES" || slices.ContainsFunc(p.project.Directories, func(dir *model.Directory) bool {
			return slices.ContainsFunc(dir.Targets, has) || slices.ContainsFunc(dir.Imported, has)
		})
		p.provided[property] = provided
	}
	return provided
}

func (t *target) reachable(head *target, key reachKey) *reachMemo {
	if memo := t.reach[key]; memo != nil {
		return memo
	}
	if t.reach == nil {
		t.reach = map[reachKey]*reachMemo{}
	}
	memo := &reachMemo{}
	t.reach[key] = memo
	exposed := t.interfaceFor(head, key.why)
	if exposed.variable {
		return memo
	}
	parts := append(make([][]provider, 0, 8), t.asProvider(key))
	for _, library := range exposed.libraries {
		if library.target != nil {
			below := library.target.reachable(head, key)
			if !below.shared {
				return memo
			}
			parts = append(parts, below.providers)
		}
	}
	memo.providers, memo.shared = t.p.merge(parts), true
	return memo
}

// merge concatenates lists without repeats. The result may be one of them.
func (p *Planner) merge(parts [][]provider) []provider {
	var longest []provider
	total := 0
	for _, part := range parts {
		if total += len(part); len(part) > len(longest) {
			longest = part
		}
	}
	if total == len(longest) {
		return longest
	}
	p.epoch++
	merged := make([]provider, 0, min(total, len(longest)+len(longest)/8+len(parts)))
	for _, part := range parts {
		for _, next := range part {
			if next.offer.mark != p.epoch {
				next.offer.mark = p.epoch
				merged = append(merged, next)
			}
		}
	}
	return merged
}
