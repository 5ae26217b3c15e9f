package options

import (
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/value"
)

// giveROCmArchitectures passes --rocm-arch to CMake's language, to ROCm's own package, and to a project that reads only the environment.
func (r *Resolved) giveROCmArchitectures(text string) {
	list := value.Join(distinct.InPlace(architectureWords(text)))
	for _, variable := range []string{"CMAKE_HIP_ARCHITECTURES", "GPU_TARGETS"} {
		r.set(variable, list, "--rocm-arch")
	}
	if name := r.profile.Features["rocm"].ArchitecturesEnv; name != "" {
		if r.Env == nil {
			r.Env = map[string]*string{}
		}
		r.Env[name] = &list
	}
}
