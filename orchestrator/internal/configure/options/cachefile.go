package options

import (
	"cmp"

	"ortbuild/internal/cmake/model"
)

// CacheFile is the name that scripts look for a configuration's values under.
const CacheFile = "CMakeCache.txt"

// NewEntry returns the cache entry that a setting stands for.
func NewEntry(s Setting) *model.CacheEntry {
	return &model.CacheEntry{
		Name: s.Name, Value: s.Value, Type: cmp.Or(s.Type, "UNINITIALIZED"), Origin: s.Origin,
		Help: "No help, variable specified on the command line.",
	}
}
