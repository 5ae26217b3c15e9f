package languages

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/cmake/value"
	"ortbuild/toolchain"
)

// chooseCUDAHost settles the compiler that nvcc is told to use, if any.
func chooseCUDAHost(s scope) error {
	given := cmp.Or(s.Getenv("CUDAHOSTCXX"), s.Get("CMAKE_CUDA_HOST_COMPILER"))
	if given == "" {
		return nil
	}
	found := s.FindProgram([]string{strings.ReplaceAll(given, `\`, "/")})
	if info, exists := s.Host.Stat(given); exists && info.Mode.IsDir() {
		found = given
	}
	if found == "" {
		return s.Errorf("the CUDA host compiler %s was not found", given).WithHint("correct CUDAHOSTCXX or CMAKE_CUDA_HOST_COMPILER")
	}
	s.Set("CMAKE_CUDA_HOST_COMPILER", found)
	return nil
}

// checkCUDA settles the architectures, and explains the two usual reasons why nvcc cannot build.
func checkCUDA(s recorder, nvcc *toolchain.Compiler) error {
	toolkit := nvcc.CUDA
	if nvcc.Version == "" {
		return s.Unsupported("compiling CUDA with " + s.Get("CMAKE_CUDA_COMPILER") + ", which is not nvcc,")
	}
	for line := range strings.Lines(nvcc.Problem) {
		if _, limit, found := strings.Cut(line, "#error -- unsupported"); found {
			limit, _, _ = strings.Cut(limit, " The nvcc flag")
			return s.Errorf("nvcc %s does not work with its host compiler, %s %s", nvcc.Version, toolkit.HostID, toolkit.HostVersion).
				WithNote("nvcc says: unsupported %s", strings.TrimSpace(limit)).
				WithHint("name a compiler that it supports with -DCMAKE_CUDA_HOST_COMPILER=PATH or CUDAHOSTCXX, or install a newer CUDA toolkit")
		}
	}
	const name = "CMAKE_CUDA_ARCHITECTURES"
	s.Set(name+"_NATIVE", nativeArchitectures(s.scope))
	if s.Get(name) == "" {
		initial := s.Getenv("CUDAARCHS")
		if initial == "" && s.PolicyIsNew(104) {
			initial = cmp.Or(value.Join(toolkit.PreferredArchitectures), value.Join(toolkit.DefaultArchitectures))
		}
		if initial != "" {
			s.SetCache(name, initial, "STRING", "The GPU architectures to compile for.", false)
		}
	}
	if !s.Truthy(name) || slices.Contains([]string{"all", "all-major", "native"}, s.Get(name)) {
		return nil
	}
	for _, architecture := range s.List(name) {
		number := strings.TrimRight(strings.TrimSuffix(strings.TrimSuffix(architecture, "-real"), "-virtual"), "af")
		if len(toolkit.Architectures) > 0 && !slices.Contains(toolkit.Architectures, number) {
			return s.Errorf("nvcc %s cannot compile for the architecture %q", nvcc.Version, architecture).
				WithHint("set --cuda-arch or %s to some of %s, or to all, all-major or native", name, strings.Join(toolkit.Architectures, ", "))
		}
	}
	return nil
}

// nativeArchitectures lists the GPUs of this machine. Without a driver it runs nothing.
func nativeArchitectures(s scope) string {
	if !s.Exists("/dev/nvidiactl") && !s.Exists("/dev/dxg") && !s.Truthy("CMAKE_HOST_WIN32") {
		return ""
	}
	query := s.FindProgram([]string{"__nvcc_device_query"}, path.Dir(s.RealPath(s.Get("CMAKE_CUDA_COMPILER"))))
	if query == "" {
		return ""
	}
	numbers := strings.FieldsFunc(s.Output(query), func(r rune) bool { return r < '0' || r > '9' })
	for i := range numbers {
		numbers[i] += "-real"
	}
	return value.Join(slices.Compact(numbers))
}
