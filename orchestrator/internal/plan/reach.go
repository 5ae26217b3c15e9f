package plan

import "ortbuild/internal/cmake/model"

// reachKey names one question about everything below a target: which of those
// targets have a property.
type reachKey struct {
	why      purpose
	property string
}

// reachMemo is the answer for one target, itself included. Consumers build
// theirs from these, so that a deep graph is not walked again for each of them.
type reachMemo struct {
	providers []*target
	// shared is false while the answer is being worked out, and stays so if a
	// cycle or an expression below makes it depend on who asks.
	shared bool
}

func (t *target) provides(property string) bool {
	return t.Props.Has(property) || property == "INTERFACE_INCLUDE_DIRECTORIES" && t.addsOwnDirs()
}

func (t *target) addsOwnDirs() bool {
	return !t.Imported && t.Type != model.InterfaceLibrary && t.dir.on("CMAKE_INCLUDE_CURRENT_DIR_IN_INTERFACE")
}

// providers returns the targets that have a property, among libraries and all
// that they expose to t, depth first and each once. The caller must not change the list.
func (t *target) providers(libraries []linkItem, why purpose, property string) []*target {
	key := reachKey{why, property}
	var parts [][]*target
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
			if visited[next] = true; next.provides(property) {
				parts = append(parts, []*target{next})
			}
			visit(next.interfaceFor(t, why).libraries)
		}
	}
	visit(libraries)
	return t.p.merge(parts)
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
	var parts [][]*target
	if t.provides(key.property) {
		parts = append(parts, []*target{t})
	}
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
func (p *Planner) merge(parts [][]*target) []*target {
	var longest []*target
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
	merged := make([]*target, 0, min(total, len(longest)+len(longest)/8+len(parts)))
	for _, part := range parts {
		for _, t := range part {
			if t.mark != p.epoch {
				t.mark = p.epoch
				merged = append(merged, t)
			}
		}
	}
	return merged
}
