package request

import (
	"maps"
	"slices"
	"strings"

	"ortbuild/internal/base/proc"
)

// Overlay returns env, a list of NAME=VALUE, with changes made to it. A nil change removes the variable.
func Overlay(env []string, changes map[string]*string) []string {
	changed := map[string]bool{}
	for name := range changes {
		changed[proc.EnvKey(name)] = true
	}
	result := slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return changed[proc.EnvKey(name)]
	})
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		if text := changes[name]; text != nil {
			result = append(result, name+"="+*text)
		}
	}
	return result
}
