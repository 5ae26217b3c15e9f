package interp

import (
	"strings"

	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// untyped is the type of an entry that only -DNAME=VALUE has declared.
const untyped = "UNINITIALIZED"

// LookupCache returns a cache entry's value, as $CACHE{name} does.
func (v *variables) LookupCache(name string) (string, bool) {
	if v.watchReads != nil {
		v.watchReads(name)
	}
	return v.scopes.cached(name)
}

// SetCache is set(CACHE), with FORCE when force is set. The type INTERNAL implies
// FORCE, except against a value from -D that has no type yet.
func (v *variables) SetCache(name, text, entryType, help string, force bool) {
	name, text, entryType, help = v.texts.Detach(name), v.texts.Detach(text), v.texts.Detach(entryType), v.texts.Detach(help)
	entry, internal := v.scopes.cache[name], entryType == "INTERNAL"
	kept := entry.HasValue() && !force && (!internal || entry.Type == untyped)
	v.report(Assignment{
		Name: name, Value: text, Cache: true, Ignored: kept, Help: help,
		Option: !force && !internal && entryType != "STATIC",
	})
	if kept && entry.Type != untyped {
		return
	}
	if entry == nil {
		entry = &model.CacheEntry{Name: name}
		v.scopes.cache[name] = entry
		v.scopes.size += bindingSize + len(name)
	}
	fromCommandLine := entry.Type == untyped && entry.HasValue()
	if !kept {
		v.scopes.size += len(text) - len(entry.Value)
		entry.Value, entry.Origin, entry.Placeholder = text, v.stack.Origin(), false
	}
	if model.HoldsPaths(entryType) {
		entry.Value = v.texts.Detach(v.cachedPaths(entry.Value, fromCommandLine))
	}
	entry.Type, entry.Help = entryType, help
	if !v.policies.Policies().IsNew(126) {
		v.hideNormal(name)
	}
}

// cachedPaths spells a list of paths as the cache stores them. Those from the command line become absolute.
func (v *variables) cachedPaths(list string, fromCommandLine bool) string {
	paths := value.Split(list)
	for i, path := range paths {
		path = v.dirs.ExpandTilde(strings.ReplaceAll(path, `\`, "/"))
		if fromCommandLine && !value.IsOff(path) {
			path = v.dirs.CommandLinePath(path)
		}
		path = path[:1] + singleSlashes(path[1:]) // two at the start name a server
		if len(path) > 1 && !strings.HasSuffix(path, ":/") {
			path = strings.TrimSuffix(path, "/")
		}
		paths[i] = path
	}
	return value.Join(paths)
}

// hideNormal removes a normal variable so that the cache entry of its name shows.
func (v *variables) hideNormal(name string) {
	if _, defined := v.LookupNormal(name); defined {
		v.Unset(name)
	}
}

// Option is option(name help initial).
func (v *variables) Option(name, help string, initial bool) {
	text := "OFF"
	if initial {
		text = "ON"
	}
	_, normal := v.LookupNormal(name)
	if normal && v.policies.Policies().IsNew(77) {
		v.report(Assignment{Name: name, Value: text, Cache: true, Ignored: true, Option: true, Help: help})
		return
	}
	entry := v.scopes.cache[name]
	declared := entry.HasValue() && entry.Type != untyped
	v.SetCache(name, text, "BOOL", help, false)
	if declared {
		entry.Help = v.texts.Detach(help)
		return
	}
	v.hideNormal(name)
	if normal && v.policies.Policies().State(77) == model.PolicyUnset {
		v.log.AuthorWarnf("option() discards the normal variable %s, because policy CMP0077 is not set", name)
	}
}

// UnsetCache removes a cache entry.
func (v *variables) UnsetCache(name string) {
	if entry := v.scopes.cache[name]; entry != nil {
		v.scopes.size -= bindingSize + len(name) + len(entry.Value)
	}
	delete(v.scopes.cache, name)
	v.report(Assignment{Name: name, Cache: true, Unset: true})
}
