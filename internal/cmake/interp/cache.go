package interp

import (
	"strings"

	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// untyped is the type of an entry that only -DNAME=VALUE has declared.
const untyped = "UNINITIALIZED"

func (in *Interp) cached(name string) (string, bool) {
	if entry := in.Project.Cache[name]; entry != nil {
		return entry.Value, true
	}
	return "", false
}

// LookupCache returns a cache entry's value, as $CACHE{name} does.
func (in *Interp) LookupCache(name string) (string, bool) {
	if in.config.WatchReads != nil {
		in.config.WatchReads(name)
	}
	return in.cached(name)
}

// SetCache is set(CACHE), with FORCE when force is set. The type INTERNAL implies
// FORCE, except against a value from -D that has no type yet.
func (in *Interp) SetCache(name, text, entryType, help string, force bool) {
	name, text, entryType, help = in.Detach(name), in.Detach(text), in.Detach(entryType), in.Detach(help)
	entry, internal := in.Project.Cache[name], entryType == "INTERNAL"
	kept := entry != nil && !force && (!internal || entry.Type == untyped)
	in.report(Assignment{
		Name: name, Value: text, Cache: true, Ignored: kept, Help: help,
		Option: !force && !internal && entryType != "STATIC",
	})
	if kept && entry.Type != untyped {
		return
	}
	if entry == nil {
		entry = &model.CacheEntry{Name: name}
		in.Project.Cache[name] = entry
		in.vars.size += bindingSize + len(name)
	}
	if !kept {
		in.vars.size += len(text) - len(entry.Value)
		entry.Value, entry.Origin = text, in.Origin()
	}
	if entryType == "PATH" || entryType == "FILEPATH" {
		entry.Value = in.Detach(in.cachedPaths(entry.Value, entry.Type == untyped))
	}
	entry.Type, entry.Help = entryType, help
	if !in.Policies().IsNew(126) {
		in.hideNormal(name)
	}
}

// cachedPaths spells a list of paths as the cache stores them. Those from the command line become absolute.
func (in *Interp) cachedPaths(list string, fromCommandLine bool) string {
	paths := value.Split(list)
	for i, path := range paths {
		path = strings.ReplaceAll(path, `\`, "/")
		if fromCommandLine && !value.IsOff(path) {
			path = in.CommandLinePath(path)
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
func (in *Interp) hideNormal(name string) {
	if _, defined := in.LookupNormal(name); defined {
		in.Unset(name)
	}
}

// Option is option(name help initial).
func (in *Interp) Option(name, help string, initial bool) {
	text := "OFF"
	if initial {
		text = "ON"
	}
	_, normal := in.LookupNormal(name)
	if normal && in.Policies().IsNew(77) {
		in.report(Assignment{Name: name, Value: text, Cache: true, Ignored: true, Option: true, Help: help})
		return
	}
	entry := in.Project.Cache[name]
	declared := entry != nil && entry.Type != untyped
	in.SetCache(name, text, "BOOL", help, false)
	if declared {
		entry.Help = in.Detach(help)
		return
	}
	in.hideNormal(name)
	if normal && in.Policies().State(77) == model.PolicyUnset {
		in.AuthorWarnf("option() discards the normal variable %s, because policy CMP0077 is not set", name)
	}
}

// UnsetCache removes a cache entry.
func (in *Interp) UnsetCache(name string) {
	if entry := in.Project.Cache[name]; entry != nil {
		in.vars.size -= bindingSize + len(name) + len(entry.Value)
	}
	delete(in.Project.Cache, name)
	in.report(Assignment{Name: name, Cache: true, Unset: true})
}
