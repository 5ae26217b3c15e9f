package targets

import (
	"slices"
	"strings"

	"ortbuild/internal/cmake/model"
)

// reachKey names one question about everything below a target: which of those targets have a property.
type reachKey struct {
	why      Purpose
	property string
	// repeats keeps the providers that give just what an earlier one gave.
	repeats bool
}

// reachMemo is the answer for one target, itself included. Consumers build
// theirs from these, so that a deep graph is not walked again for each of them.
type reachMemo struct {
	providers []Provider
	// shared is false while the answer is being worked out, and stays so if a
	// cycle or an expression below makes it depend on who asks.
	shared bool
}

// Provider is a target that has a property.
type Provider struct {
	*Target
	contribution *contribution
}

// contribution stands for all providers that give the same thing. Keeping only the first of
// them makes an answer no longer than the flags that come of it.
type contribution struct {
	mark int // the epoch in which a merge last met it
}

type contributionKey struct {
	text   string
	system bool
	dir    *model.Directory // if the text's meaning depends on it
	target *Target          // if nothing else can stand in for it
}

// asProvider returns the target as a list of one provider, or of none.
func (u *Usage) asProvider(key reachKey) []Provider {
	t := u.t
	text, has := t.Props.Lookup(key.property)
	ownDirs := key.property == "INTERFACE_INCLUDE_DIRECTORIES" && u.AddsOwnDirs()
	if !has && !ownDirs {
		return nil
	}
	same := contributionKey{text: text, system: t.Props.Bool("SYSTEM")}
	if key.repeats || ownDirs || t.Imported {
		same = contributionKey{target: t}
	} else if strings.Count(text, "$<") > strings.Count(text, "$<BUILD_INTERFACE:")+strings.Count(text, "$<INSTALL_INTERFACE:") {
		same.dir = t.Dir
	}
	if t.p.contributions[same] == nil {
		t.p.contributions[same] = &contribution{}
	}
	return []Provider{{t, t.p.contributions[same]}}
}

// AddsOwnDirs reports whether the target's source and binary folders are among the include folders that it passes on.
func (u *Usage) AddsOwnDirs() bool {
	t := u.t
	passesOn := t.ExportsSymbols() || t.Is(model.StaticLibrary, model.InterfaceLibrary)
	return !t.Imported && passesOn && t.Scope.On("CMAKE_INCLUDE_CURRENT_DIR_IN_INTERFACE")
}

// Providers returns the targets that have a property, among libraries and all
// that they expose to the target, depth first and without repeats.
func (u *Usage) Providers(libraries []LinkItem, why Purpose, property string) []Provider {
	return u.search(libraries, reachKey{why: why, property: property})
}

func (u *Usage) search(libraries []LinkItem, key reachKey) []Provider {
	t := u.t
	if len(libraries) == 0 || !t.p.isProvided(key.property) {
		return nil
	}
	var parts [][]Provider
	var visited map[*Target]bool
	var visit func(libraries []LinkItem)
	visit = func(libraries []LinkItem) {
		for _, library := range libraries {
			next := library.Target
			if next == nil || visited[next] {
				continue
			}
			if memo := next.Usage.reachable(t, key); memo.shared {
				parts = append(parts, memo.providers)
				continue
			}
			if visited == nil {
				visited = map[*Target]bool{}
			}
			visited[next], parts = true, append(parts, next.Usage.asProvider(key))
			visit(next.Links.InterfaceFor(t, key.why).Libraries)
		}
	}
	visit(libraries)
	return t.p.merge(parts)
}

// isProvided reports whether any target may have a property. Most are had by none, and need no search.
func (p *Project) isProvided(property string) bool {
	provided, known := p.provided[property]
	if !known {
		has := func(t *model.Target) bool { return t.Props.Has(property) }
		provided = property == "INTERFACE_INCLUDE_DIRECTORIES" || slices.ContainsFunc(p.Model.Directories, func(dir *model.Directory) bool {
			return slices.ContainsFunc(dir.Targets, has) || slices.ContainsFunc(dir.Imported, has)
		})
		p.provided[property] = provided
	}
	return provided
}

func (u *Usage) reachable(head *Target, key reachKey) *reachMemo {
	if memo := u.reach[key]; memo != nil {
		return memo
	}
	if u.reach == nil {
		u.reach = map[reachKey]*reachMemo{}
	}
	memo := &reachMemo{}
	u.reach[key] = memo
	exposed := u.t.Links.InterfaceFor(head, key.why)
	if exposed.headSensitive {
		return memo
	}
	parts := append(make([][]Provider, 0, 8), u.asProvider(key))
	for _, library := range exposed.Libraries {
		if library.Target != nil {
			below := library.Target.Usage.reachable(head, key)
			if !below.shared {
				return memo
			}
			parts = append(parts, below.providers)
		}
	}
	memo.providers, memo.shared = u.t.p.merge(parts), true
	return memo
}

// merge concatenates lists without repeats. The result may be one of them.
func (p *Project) merge(parts [][]Provider) []Provider {
	var longest []Provider
	total := 0
	for _, part := range parts {
		total += len(part)
		if len(part) > len(longest) {
			longest = part
		}
	}
	if total == len(longest) {
		return longest
	}
	p.epoch++
	merged := make([]Provider, 0, min(total, len(longest)+len(longest)/8+len(parts)))
	for _, part := range parts {
		for _, next := range part {
			if next.contribution.mark != p.epoch {
				next.contribution.mark = p.epoch
				merged = append(merged, next)
			}
		}
	}
	return merged
}
