package interp

import (
	"maps"
	"slices"

	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// Lookup returns a normal variable or, failing that, a cache entry.
func (in *Interp) Lookup(name string) (string, bool) {
	if in.config.WatchReads != nil {
		in.config.WatchReads(name)
	}
	if s := in.vars.slots[name]; s != nil {
		if s.watchers != nil {
			in.notifyRead(s, name)
		}
		if s.defined {
			in.offer(s.held)
			return s.text, true
		}
	}
	return in.cached(name)
}

// peek is Lookup for the interpreter's own needs, which nobody watches.
func (in *Interp) peek(name string) (string, bool) {
	if s := in.vars.slots[name]; s != nil && s.defined {
		return s.text, true
	}
	return in.cached(name)
}

// LookupNormal is Lookup without the cache.
func (in *Interp) LookupNormal(name string) (string, bool) {
	if s := in.vars.slots[name]; s != nil {
		in.offer(s.held)
		return s.text, s.defined
	}
	return "", false
}

// LookupIn is Lookup in another directory, finished or still running.
func (in *Interp) LookupIn(dir *model.Directory, name string) (string, bool) {
	if dir == in.Dir() {
		return in.Lookup(name)
	}
	if in.config.WatchReads != nil {
		in.config.WatchReads(name)
	}
	index := in.openIndex(dir)
	if index < 0 {
		return dir.Lookup(name)
	}
	if s := in.vars.slots[name]; s != nil {
		if seen := s.at(in.dirs[index+1].depth - 1); seen.defined {
			return seen.text, true
		}
	}
	return in.cached(name)
}

// Get is Lookup with "" for a variable that is not defined.
func (in *Interp) Get(name string) string {
	text, _ := in.Lookup(name)
	return text
}

// List returns the non-empty elements of a variable.
func (in *Interp) List(name string) []string { return value.Split(in.Get(name)) }

// Truthy is what if(name) gives for a variable: defined and no false constant.
func (in *Interp) Truthy(name string) bool { return !value.IsOff(in.Get(name)) }

// Set sets a normal variable in the current scope.
func (in *Interp) Set(name, text string) { in.set(name, in.hold(text)) }

// SetJoined is Set for pieces with glue between them.
func (in *Interp) SetJoined(name string, pieces []string, glue string) {
	in.set(name, in.holdJoined(pieces, glue))
}

func (in *Interp) set(name string, h held) {
	in.assign(name, h, true)
	in.report(Assignment{Name: name, Value: h.text})
}

// Unset removes a normal variable from the current scope.
func (in *Interp) Unset(name string) {
	in.assign(name, held{}, false)
	in.report(Assignment{Name: name, Unset: true})
}

// bind is Set for what the interpreter itself defines, which Config.Watch is spared.
func (in *Interp) bind(name, text string) { in.assign(name, in.hold(text), true) }

// bindWhole is bind for a text that needs no detaching.
func (in *Interp) bindWhole(name, text string) { in.assign(name, whole(text), true) }

func (in *Interp) assign(name string, h held, defined bool) {
	s := in.vars.slot(name)
	in.vars.set(s, h, defined)
	if s.watchers != nil {
		in.notifyChange(s, h.text, defined)
	}
}

// Append adds text to a variable, after separator unless the variable is empty.
// It takes time proportional to what is added.
func (in *Interp) Append(name, separator, text string) error {
	old := in.Get(name)
	if old == "" {
		in.Set(name, text)
		return nil
	}
	if err := in.CheckSize(len(old) + len(text)); err != nil {
		return err
	}
	// Counting a list's elements takes a pass over it, so that is done only once in each 16 MiB of growth.
	if separator == ";" && len(old)>>24 != (len(old)+len(separator)+len(text))>>24 {
		if err := in.CheckList(old); err != nil {
			return err
		}
	}
	s := in.vars.slot(name)
	in.vars.extend(s, old, separator)
	in.vars.extend(s, s.text, text)
	in.report(Assignment{Name: name, Value: s.text})
	if s.watchers != nil {
		in.notifyChange(s, s.text, true)
	}
	return nil
}

// SetParent is set(PARENT_SCOPE).
func (in *Interp) SetParent(name, text string) { in.assignParent(name, text, true) }

// UnsetParent is unset(PARENT_SCOPE).
func (in *Interp) UnsetParent(name string) { in.assignParent(name, "", false) }

func (in *Interp) assignParent(name, text string, defined bool) {
	if in.vars.depth() == 0 {
		in.AuthorWarnf("%s cannot be set in the parent scope, because this is the top scope", name)
		return
	}
	s, h := in.vars.slot(name), in.hold(text)
	in.vars.setOuter(s, h, defined)
	in.report(Assignment{Name: name, Value: h.text, Unset: !defined})
	if s.watchers != nil {
		in.notifyChange(s, text, true)
	}
}

// propagate gives the parent scope the present state of each variable.
func (in *Interp) propagate(names []string) {
	for _, name := range names {
		text, defined := in.LookupNormal(name)
		in.assignParent(name, text, defined)
	}
}

// VariableNames returns the normal variables that are defined, sorted.
func (in *Interp) VariableNames() []string { return slices.Sorted(maps.Keys(in.vars.snapshot())) }

// InScope runs body in a new variable scope, as a function's body runs.
func (in *Interp) InScope(body func() error) error {
	in.vars.push()
	defer in.vars.pop()
	return body()
}
