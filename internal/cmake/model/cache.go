package model

import (
	"maps"
	"slices"

	"ortbuild/internal/diag"
)

// CacheEntry is one variable of CMakeCache.txt.
type CacheEntry struct {
	Name   string
	Value  string
	Type   string // BOOL, STRING, PATH, FILEPATH, INTERNAL, STATIC or UNINITIALIZED
	Help   string
	Origin *diag.Origin // what gave it the present value
	Props  Properties   // ADVANCED, STRINGS
}

// Cache holds the cache variables of one configuration.
type Cache map[string]*CacheEntry

// Names returns the names of the entries, sorted.
func (c Cache) Names() []string { return slices.Sorted(maps.Keys(c)) }
