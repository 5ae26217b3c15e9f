package support

import (
	"strings"

	"ortbuild/internal/cmake/modules/kit"
	"ortbuild/internal/cmake/value"
)

func dependentOptionModule(s *kit.Script) { s.Function("cmake_dependent_option", 5, dependentOption) }

func dependentOption(s *kit.Script, args []string) {
	name, help, initial, conditions, forced := args[0], args[1], args[2], args[3], args[4]
	if s.Defined(name + "_ISSET") {
		s.Set(name, s.Get(name+"_ISSET"))
		return
	}
	available := true
	for _, condition := range value.Split(conditions) {
		available = holds(s, condition) && available
	}
	if available {
		s.Run("option", name, help, initial)
		s.SetCache(name, s.Get(name), "BOOL", help, true)
		return
	}
	// The user's choice is kept out of sight, for when the option is available again.
	if s.Defined(name) {
		s.SetCache(name, s.Get(name), "INTERNAL", help, true)
	}
	s.Set(name, forced)
}

// holds evaluates the text of an if() condition. Before CMP0127 that is only divided at spaces.
func holds(s *kit.Script, condition string) (result bool) {
	s.Scoped(func() {
		if !s.Policies().IsNew(127) {
			s.SetList("_ortbuild_condition", strings.Fields(condition))
			condition = "${_ortbuild_condition}"
		}
		s.Fail(s.Eval("cmake_dependent_option", "if("+condition+")\nset("+kit.Answer+" 1)\nendif()"))
		result = s.Truthy(kit.Answer)
	})
	return result
}
