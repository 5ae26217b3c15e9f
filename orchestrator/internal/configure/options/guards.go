package options

import (
	"slices"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
	"ortbuild/orchestrator/internal/configure/host"
)

// Guard is a cache value by which a project remembers that it has edited some sources:
//
//	if(NOT PATCHED)
//	  execute_process(COMMAND patch ...)
//	  set(PATCHED ON CACHE INTERNAL "")
//	endif()
//
// ortbuild starts each configure with an empty cache, but the edits stay. So the value stays too, for as long as they do.
type Guard struct {
	Name  string      `json:"name"`
	Value string      `json:"value"`
	Type  string      `json:"type"`
	Edits []host.Edit `json:"edits"`
}

// Holds reports whether all of a guard's edits are still in their files.
func (g Guard) Holds(files *host.Files) bool {
	return !slices.ContainsFunc(g.Edits, func(edit host.Edit) bool { return !files.HasEdit(edit) })
}

// hasCopies reports whether the dependencies that it edited are still on disk.
func (g Guard) hasCopies() bool {
	return !slices.ContainsFunc(g.Edits, func(edit host.Edit) bool { return edit.Dir != "" && host.CopyIdentity(edit.Dir) != edit.Copy })
}

// Guards finds the guards of one configure. A variable is one if the project reads it and then, right
// before or as the first cache value after an edit, gives it a true value with set(CACHE).
type Guards struct {
	files *host.Files
	// readAt holds, for each variable that has been read, how many edits had been made before that.
	readAt      map[string]int
	kept, found []Guard
	// claimed counts the edits that are accounted for.
	claimed int
	// open is a value that has just been set, and guards the edits that follow at once.
	open *Guard
	// last is the edits of a guard that was just found, and passed the other values that were set since the last edit.
	// The code that a guard skips would set those around it too, so they stay with it.
	last     []host.Edit
	lastIn   *diag.Origin
	passed   []Guard
	passedAt int
}

// IsUnseen reports whether none of a guard's edits is known, so that nothing will ever show them to be gone.
func (g Guard) IsUnseen() bool {
	return !slices.ContainsFunc(g.Edits, func(edit host.Edit) bool { return !edit.IsUnseen() })
}

// NewGuards returns guards that start with those of an earlier configure, which it enters in cache.
func NewGuards(files *host.Files, kept []Guard, cache model.Cache) *Guards {
	g := &Guards{files: files, readAt: map[string]int{}}
	for _, guard := range kept {
		if cache[guard.Name] == nil && guard.Holds(files) && guard.hasCopies() {
			cache[guard.Name] = &model.CacheEntry{Name: guard.Name, Value: guard.Value, Type: guard.Type, Help: "Kept with the edits that it stands for."}
			g.kept = append(g.kept, guard)
			files.Reuse()
		}
	}
	return g
}

// Lost returns the name of a kept value whose edits have gone while configuring, as when their dependency was replaced; or "".
func (g *Guards) Lost() string {
	if at := slices.IndexFunc(g.kept, func(guard Guard) bool { return !guard.Holds(g.files) }); at >= 0 {
		return g.kept[at].Name
	}
	return ""
}

// Read must be told of every variable that is read.
func (g *Guards) Read(name string) {
	if _, known := g.readAt[name]; !known {
		g.readAt[name] = len(g.files.Edits())
	}
}

// Called must see every call of a built-in command.
func (g *Guards) Called(call *interp.Call) {
	if !slices.Contains([]string{"set", "message", "mark_as_advanced"}, call.Name) {
		g.last = nil
	}
	if g.open != nil && !slices.Contains([]string{"execute_process", "file", "message", "string"}, call.Name) {
		g.close(*g.open)
		g.open = nil
	}
}

// Assigned must see every assignment.
func (g *Guards) Assigned(a interp.Assignment) {
	if !a.Cache || a.Ignored || a.Unset || a.Origin == nil || !strings.EqualFold(a.Origin.Command, "set") {
		return
	}
	readAt, wasRead := g.readAt[a.Name]
	if !wasRead || value.IsOff(a.Value) {
		g.pass(Guard{Name: a.Name, Value: a.Value, Edits: g.last}, a.Origin)
		return
	}
	g.claimed = max(g.claimed, readAt)
	guard := Guard{Name: a.Name, Value: a.Value}
	if !g.close(guard) {
		g.open = &guard
		return
	}
	g.last, g.lastIn = g.found[len(g.found)-1].Edits, a.Origin
	for _, other := range g.passed {
		if g.passedAt == g.claimed {
			other.Edits = g.last
			g.found = append(g.found, other)
		}
	}
	g.passed = nil
}

// pass notes a value that is no guard itself.
func (g *Guards) pass(other Guard, origin *diag.Origin) {
	if g.last != nil && sameBlock(origin, g.lastIn) {
		g.found = append(g.found, other)
		return
	}
	if count := len(g.files.Edits()); count != g.passedAt {
		g.passed, g.passedAt = nil, count
	}
	if g.passedAt > g.claimed {
		g.passed = append(g.passed, other)
	}
}

func sameBlock(a, b *diag.Origin) bool {
	return a.File == b.File && (a.Parent == nil && b.Parent == nil || a.Parent != nil && b.Parent != nil && a.Parent.Pos == b.Parent.Pos)
}

// close gives a value the edits that have no guard yet, and reports whether there are any.
func (g *Guards) close(guard Guard) bool {
	edits := g.files.Edits()
	guard.Edits = slices.DeleteFunc(slices.Clone(edits[g.claimed:]), func(edit host.Edit) bool { return !g.files.HasEdit(edit) })
	g.claimed = len(edits)
	if len(guard.Edits) > 0 {
		g.found = append(g.found, guard)
	}
	return len(guard.Edits) > 0
}

// Cached returns the guards whose values the cache ended up with.
func (g *Guards) Cached(cache model.Cache) (guards []Guard) {
	if g.open != nil {
		g.close(*g.open)
		g.open = nil
	}
	for _, guard := range slices.Concat(g.kept, g.found) {
		if entry := cache[guard.Name]; entry != nil && entry.Value == guard.Value && guard.Holds(g.files) {
			guard.Type = entry.Type
			guards = append(guards, guard)
		}
	}
	return guards
}
