package interp

import (
	"slices"
	"strings"

	"ortbuild/internal/cmake/model"
)

// scopes holds the normal variables of every open scope.
//
// A name has one slot, whose current binding is the visible one, so a look-up
// costs the same at any depth and opening a scope copies nothing. The bindings
// that inner scopes hide wait in the slot until those scopes close.
type scopes struct {
	slots map[string]*slot
	cache model.Cache // shows where no normal variable is defined
	// bound lists, for each open scope, the slots that have a binding of its depth.
	bound   [][]*slot
	size    int // counted against maxVariablesSize, with the cache entries that the run set
	largest int // the size of the largest value that was ever set
}

type slot struct {
	binding
	hidden   []binding // by rising depth
	watchers []Watcher
}

type binding struct {
	held
	defined bool
	depth   int
	// room holds text with spare capacity once it has been appended to, which makes appending linear.
	room *strings.Builder
}

func newScopes(cache model.Cache) *scopes {
	return &scopes{cache: cache, slots: make(map[string]*slot, 1024), bound: make([][]*slot, 1, 16)}
}

func (v *scopes) depth() int { return len(v.bound) - 1 }

func (v *scopes) push() {
	// Growing by reslicing reuses the list of the last scope of this depth.
	v.bound = slices.Grow(v.bound, 1)[:len(v.bound)+1]
}

func (v *scopes) pop() {
	depth := v.depth()
	for _, s := range v.bound[depth] {
		v.size -= bindingSize + len(s.text)
		last := len(s.hidden) - 1
		s.binding, s.hidden[last] = s.hidden[last], binding{}
		s.hidden = s.hidden[:last]
	}
	v.bound[depth] = v.bound[depth][:0]
	v.bound = v.bound[:depth]
}

func (v *scopes) slot(name string) *slot {
	s := v.slots[name]
	if s == nil {
		s = &slot{}
		v.slots[strings.Clone(name)] = s
		v.size += bindingSize + len(name)
	}
	return s
}

// own gives the innermost scope a binding of its own, with the value that it saw before.
func (v *scopes) own(s *slot) {
	if depth := v.depth(); s.depth != depth {
		s.hidden = append(s.hidden, s.binding)
		s.depth, s.room = depth, nil
		v.size += bindingSize + len(s.text)
		v.bound[depth] = append(v.bound[depth], s)
	}
}

func (v *scopes) set(s *slot, h held, defined bool) {
	v.own(s)
	v.size += len(h.text) - len(s.text)
	v.largest = max(v.largest, len(h.text))
	s.held, s.defined, s.room = h, defined, nil
}

// setOuter sets a variable in the scope around the innermost, which goes on seeing the old value.
func (v *scopes) setOuter(s *slot, h held, defined bool) {
	v.own(s)
	outer := binding{held: h, defined: defined, depth: v.depth() - 1}
	if last := &s.hidden[len(s.hidden)-1]; last.depth == outer.depth {
		v.size += len(h.text) - len(last.text)
		*last = outer
		return
	}
	v.size += bindingSize + len(h.text)
	s.hidden = append(s.hidden, outer)
	v.bound[outer.depth] = append(v.bound[outer.depth], s)
}

// extend sets a variable to old, which is its present value, followed by more.
func (v *scopes) extend(s *slot, old, more string) {
	v.own(s)
	if s.room == nil {
		s.room = &strings.Builder{}
		s.room.Grow(len(old) + len(more))
		s.room.WriteString(old)
	}
	s.room.Grow(len(more)) // doubles, where WriteString alone would add a quarter
	s.room.WriteString(more)
	v.size += s.room.Len() - len(s.text)
	s.held, s.defined = held{s.room.String(), s.room.Cap()}, true
}

// at returns the binding that the scope of a depth sees.
func (s *slot) at(depth int) binding {
	seen := s.binding
	for i := len(s.hidden) - 1; seen.depth > depth; i-- {
		seen = s.hidden[i]
	}
	return seen
}

// snapshot returns the variables that the innermost scope sees.
func (v *scopes) snapshot() map[string]string {
	values := make(map[string]string, len(v.slots))
	for name, s := range v.slots {
		if s.defined {
			values[name] = s.text
		}
	}
	return values
}

// clone returns the same variables, without their watchers, over another cache.
func (v *scopes) clone(cache model.Cache) scopes {
	copied := scopes{slots: make(map[string]*slot, len(v.slots)), cache: cache, bound: make([][]*slot, len(v.bound)), size: v.size}
	for name, original := range v.slots {
		s := &slot{hidden: append(slices.Clip(original.hidden), original.binding)}
		for i := range s.hidden {
			b := &s.hidden[i]
			b.room = nil
			if b.depth > 0 {
				copied.bound[b.depth] = append(copied.bound[b.depth], s)
			}
		}
		s.binding, s.hidden = s.hidden[len(original.hidden)], s.hidden[:len(original.hidden)]
		copied.slots[name] = s
	}
	return copied
}

func (v *scopes) cached(name string) (string, bool) {
	if entry := v.cache[name]; entry.HasValue() {
		return entry.Value, true
	}
	return "", false
}

// peek is Lookup for the interpreter's own needs, which nobody watches.
func (v *scopes) peek(name string) (string, bool) {
	if s := v.slots[name]; s != nil && s.defined {
		return s.text, true
	}
	return v.cached(name)
}
