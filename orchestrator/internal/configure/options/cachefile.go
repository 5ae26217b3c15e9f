package options

import (
	"cmp"

	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// CacheFile is the name that scripts look for a configuration's values under.
const CacheFile = "CMakeCache.txt"

// NewEntry returns the cache entry that a setting stands for.
func NewEntry(s Setting, env interp.Environment) *model.CacheEntry {
	if model.HoldsPaths(s.Type) {
		paths := value.Split(s.Value)
		for i, path := range paths {
			paths[i] = cmpath.ExpandTilde(cmpath.ToSlashes(path), env.LookupEnv)
		}
		s.Value = value.Join(paths)
	}
	return &model.CacheEntry{
		Name: s.Name, Value: s.Value, Type: cmp.Or(s.Type, "UNINITIALIZED"), Origin: s.Origin,
		Help: "No help, variable specified on the command line.",
	}
}
