package interp

import (
	"maps"
	"slices"

	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// variables is what commands see of normal variables and the cache. It adds to
// scopes the language's rules, and tells those who watch of each access.
type variables struct {
	scopes   *scopes
	texts    *textPool
	policies *policyStack
	dirs     *directories
	stack    *callStack
	log      *reporter
	limits   *limits

	watch      func(Assignment) // see Config
	watchReads func(name string)
}

// Lookup returns a normal variable or, failing that, a cache entry.
func (v *variables) Lookup(name string) (string, bool) {
	if v.watchReads != nil {
		v.watchReads(name)
	}
	if s := v.scopes.slots[name]; s != nil {
		if s.watchers != nil {
			v.notifyRead(s, name)
		}
		if s.defined {
			v.texts.offer(s.held)
			return s.text, true
		}
	}
	return v.scopes.cached(name)
}

// LookupNormal is Lookup without the cache.
func (v *variables) LookupNormal(name string) (string, bool) {
	if s := v.scopes.slots[name]; s != nil {
		v.texts.offer(s.held)
		return s.text, s.defined
	}
	return "", false
}

// LookupIn is Lookup in another directory, finished or still running.
func (v *variables) LookupIn(dir *model.Directory, name string) (string, bool) {
	if dir == v.dirs.Dir() {
		return v.Lookup(name)
	}
	if v.watchReads != nil {
		v.watchReads(name)
	}
	index := v.dirs.openIndex(dir)
	if index < 0 {
		return dir.Lookup(name)
	}
	if s := v.scopes.slots[name]; s != nil {
		if seen := s.at(v.dirs.running[index+1].depth - 1); seen.defined {
			return seen.text, true
		}
	}
	return v.scopes.cached(name)
}

// Get is Lookup with "" for a variable that is not defined.
func (v *variables) Get(name string) string {
	text, _ := v.Lookup(name)
	return text
}

// List returns the non-empty elements of a variable.
func (v *variables) List(name string) []string { return value.Split(v.Get(name)) }

// Truthy is what if(name) gives for a variable: defined and no false constant.
func (v *variables) Truthy(name string) bool { return !value.IsOff(v.Get(name)) }

// Set sets a normal variable in the current scope.
func (v *variables) Set(name, text string) { v.set(name, v.texts.hold(text)) }

// SetJoined is Set for pieces with glue between them.
func (v *variables) SetJoined(name string, pieces []string, glue string) {
	v.set(name, v.texts.holdJoined(pieces, glue))
}

func (v *variables) set(name string, h held) {
	v.assign(name, h, true)
	v.report(Assignment{Name: name, Value: h.text})
}

// Unset removes a normal variable from the current scope.
func (v *variables) Unset(name string) {
	v.assign(name, held{}, false)
	v.report(Assignment{Name: name, Unset: true})
}

// bind is Set for what the interpreter itself defines, which Config.Watch is spared.
func (v *variables) bind(name, text string) { v.assign(name, v.texts.hold(text), true) }

// bindWhole is bind for a text that needs no detaching.
func (v *variables) bindWhole(name, text string) { v.assign(name, whole(text), true) }

func (v *variables) assign(name string, h held, defined bool) {
	s := v.scopes.slot(name)
	v.scopes.set(s, h, defined)
	if s.watchers != nil {
		v.notifyChange(s, h.text, defined)
	}
}

// Append adds text to a variable, after separator unless the variable is empty.
// It takes time proportional to what is added.
func (v *variables) Append(name, separator, text string) error {
	old := v.Get(name)
	if old == "" {
		v.Set(name, text)
		return nil
	}
	if err := v.limits.CheckSize(len(old) + len(text)); err != nil {
		return err
	}
	// Counting a list's elements takes a pass over it, so that is done only once in each 16 MiB of growth.
	if separator == ";" && len(old)>>24 != (len(old)+len(separator)+len(text))>>24 {
		if err := v.limits.CheckList(old); err != nil {
			return err
		}
	}
	s := v.scopes.slot(name)
	v.scopes.extend(s, old, separator)
	v.scopes.extend(s, s.text, text)
	v.report(Assignment{Name: name, Value: s.text})
	if s.watchers != nil {
		v.notifyChange(s, s.text, true)
	}
	return nil
}

// SetParent is set(PARENT_SCOPE).
func (v *variables) SetParent(name, text string) { v.assignParent(name, text, true) }

// UnsetParent is unset(PARENT_SCOPE).
func (v *variables) UnsetParent(name string) { v.assignParent(name, "", false) }

func (v *variables) assignParent(name, text string, defined bool) {
	if v.scopes.depth() == 0 {
		v.log.AuthorWarnf("%s cannot be set in the parent scope, because this is the top scope", name)
		return
	}
	s, h := v.scopes.slot(name), v.texts.hold(text)
	v.scopes.setOuter(s, h, defined)
	v.report(Assignment{Name: name, Value: h.text, Unset: !defined})
	if s.watchers != nil {
		v.notifyChange(s, text, true)
	}
}

// propagate gives the parent scope the present state of each variable.
func (v *variables) propagate(names []string) {
	for _, name := range names {
		text, defined := v.LookupNormal(name)
		v.assignParent(name, text, defined)
	}
}

// VariableNames returns the normal variables that are defined, sorted.
func (v *variables) VariableNames() []string { return slices.Sorted(maps.Keys(v.scopes.snapshot())) }

// InScope runs body in a new variable scope, as a function's body runs.
func (v *variables) InScope(body func() error) error {
	v.scopes.push()
	defer v.scopes.pop()
	return body()
}
