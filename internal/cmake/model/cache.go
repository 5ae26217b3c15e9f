package model

import (
	"maps"
	"slices"

	"ortbuild/internal/base/diag"
)

// CacheEntry is one variable of CMakeCache.txt.
type CacheEntry struct {
	Name   string
	Value  string
	Type   string // BOOL, STRING, PATH, FILEPATH, INTERNAL, STATIC or UNINITIALIZED
	Help   string
	Origin *diag.Origin // what gave it the present value
	Props  Properties   // ADVANCED, STRINGS
	// Placeholder marks an entry that mark_as_advanced made before anything declared it.
	Placeholder bool
}

// HasValue reports whether the entry, which may be nil, defines its variable.
func (e *CacheEntry) HasValue() bool { return e != nil && (!e.Placeholder || e.Value != "") }

// Cache holds the cache variables of one configuration.
type Cache map[string]*CacheEntry

// Names returns the names of the entries, sorted.
func (c Cache) Names() []string { return slices.Sorted(maps.Keys(c)) }

// Value returns an entry's value, or "".
func (c Cache) Value(name string) string {
	if entry := c[name]; entry != nil {
		return entry.Value
	}
	return ""
}

// TolerateWarningsVariable is the entry that stands for --compile-no-warning-as-error.
const TolerateWarningsVariable = "ORTBUILD_TOLERATE_WARNINGS"

// HoldsPaths reports whether the entries of a type are lists of paths, which the cache tidies.
func HoldsPaths(entryType string) bool { return entryType == "PATH" || entryType == "FILEPATH" }
