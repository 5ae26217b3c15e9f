package languages

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/value"
	"ortbuild/toolchain"
)

// checkHIP finds the toolkit that goes with a compiler, and settles the architectures.
func checkHIP(s recorder, clang *toolchain.Compiler) error {
	const platform, architectures = "CMAKE_HIP_PLATFORM", "CMAKE_HIP_ARCHITECTURES"
	compiler := s.Get("CMAKE_HIP_COMPILER")
	s.SetCache(platform, "amd", "STRING", "The maker of the GPUs.", false)
	switch {
	case s.Get(platform) != "amd":
		return s.Unsupported("HIP for the platform " + s.Get(platform))
	case strings.HasPrefix(path.Base(compiler), "hipcc"):
		return s.Errorf("the HIP compiler %s is a wrapper", compiler).WithHint("name the Clang that it runs in HIPCXX, or name none")
	case clang.ID != "Clang":
		return s.Errorf("the HIP compiler %s is not Clang", compiler).WithHint("name ROCm's clang++ in HIPCXX")
	case lacksROCm(clang):
		return s.Errorf("the HIP compiler %s does not find ROCm", compiler).WithNote("%s", clang.Problem).
			WithHint("install it (%s); name its Clang in HIPCXX, and give --rocm-path=DIR and --rocm-device-lib-path=DIR in HIPFLAGS", toolchain.Describe("HIP").Install)
	}
	s.Set(platform, "amd")
	root := cmp.Or(s.Get("CMAKE_HIP_COMPILER_ROCM_ROOT"), clang.HIP.Root)
	if root == "" {
		root = toolchain.AskROCm(s, "--rocmpath")
	}
	folders := []string{root + "/lib", root + "/lib64", root + "/lib/" + s.Get("CMAKE_LIBRARY_ARCHITECTURE")}
	if given := s.Get("CMAKE_HIP_COMPILER_ROCM_LIB"); given != "" {
		folders = []string{given}
	}
	at := slices.IndexFunc(folders, func(folder string) bool { return s.Exists(folder + "/cmake/hip-lang/hip-lang-config.cmake") })
	if at < 0 {
		return s.Errorf("ROCm's package hip-lang is in none of %s", strings.Join(folders, ", ")).
			WithHint("install HIP's development files (Debian: libamdhip64-dev), or set CMAKE_HIP_COMPILER_ROCM_ROOT")
	}
	s.Set("CMAKE_HIP_COMPILER_ROCM_ROOT", root)
	s.Set("CMAKE_HIP_COMPILER_ROCM_LIB", folders[at])
	s.Set("CMAKE_HIP_IMPLICIT_LINK_LIBRARIES", value.Join(distinctFirst("amdhip64", clang.LinkLibraries)))
	if s.Get(architectures) == "" {
		s.SetCache(architectures, cmp.Or(presentAMDGPUs(s.scope, root), clang.HIP.DefaultArchitecture), "STRING", "The GPU architectures to compile for.", false)
	}
	return nil
}

func lacksROCm(clang *toolchain.Compiler) bool { return strings.Contains(clang.Problem, "--rocm-path") }

// isPlainClang reports whether what was found for HIP is only a Clang without ROCm, and says so.
func isPlainClang(in *interp.Interp, command []string) bool {
	if in.Truthy("CMAKE_HIP_COMPILER_ID_RUN") || in.Truthy("CMAKE_HIP_INFORMATION_LOADED") {
		return false
	}
	clang, err := in.Host.Identify(toolchain.NewQuery(scopeOf(in), "HIP", command))
	if err != nil || !lacksROCm(clang) { // enabling the language reports the error
		return false
	}
	in.Status("HIP is not used: %s does not find ROCm", command[0])
	return true
}

// distinctFirst returns a list that starts with one element, and has it only there.
func distinctFirst(first string, rest []string) []string {
	return append([]string{first}, slices.DeleteFunc(slices.Clone(rest), func(other string) bool { return other == first })...)
}

// presentAMDGPUs lists the architectures of this machine. Without a driver it runs nothing.
func presentAMDGPUs(s scope, root string) string {
	if !s.Exists("/dev/kfd") {
		return ""
	}
	enumerator := s.FindProgram([]string{"rocm_agent_enumerator"}, root+"/bin")
	if enumerator == "" {
		return ""
	}
	const processor = "gfx000"
	return value.Join(distinct.Of(slices.DeleteFunc(strings.Fields(s.Output(enumerator, "-t", "GPU")), func(name string) bool { return name == processor })))
}

// loadHIPRuntime imports the target whose usage requirements every HIP source has.
func loadHIPRuntime(in *interp.Interp) error {
	folder := in.Get("CMAKE_HIP_COMPILER_ROCM_LIB")
	if folder == "" { // a toolchain file vouches for the compiler
		return nil
	}
	in.Set("hip-lang_DIR", folder+"/cmake/hip-lang")
	if err := in.Invoke("find_package", "hip-lang", "CONFIG", "QUIET", "NO_DEFAULT_PATH", "REQUIRED"); err != nil {
		return err
	}
	for _, kind := range []string{"SHARED", "STATIC"} {
		in.Set("CMAKE_HIP_RUNTIME_LIBRARIES_"+kind, in.Get("_CMAKE_HIP_DEVICE_RUNTIME_TARGET"))
	}
	return nil
}
