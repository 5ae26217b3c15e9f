package finders

import (
	"cmp"
	"path"
	"strings"

	"ortbuild/internal/cmake/modules/kit"
)

// findCUDA is the module from before CUDA was a language of CMake's.
func findCUDA(s *kit.Script) {
	declareCUDAOptions(s)
	var places []string
	if root := s.Found("CUDA_TOOLKIT_ROOT_DIR"); root != "" {
		places = []string{"PATHS", root, "NO_DEFAULT_PATH"}
	} else {
		beside, _ := path.Split(s.Found("CMAKE_CUDA_COMPILER"))
		places = kit.Words("HINTS", beside, "ENV", "CUDA_TOOLKIT_ROOT", "ENV", "CUDA_PATH", "ENV", "CUDA_BIN_PATH",
			"PATHS", usualCUDARoots(s))
	}
	if given := s.Env("CUDA_NVCC_EXECUTABLE"); given != "" {
		s.SetCache("CUDA_NVCC_EXECUTABLE", given, "FILEPATH", "The CUDA compiler", false)
	}
	var cuda cudaInstallation
	// CMake looks again in the toolkit's folder. In conda's layout it finds a link there, from which nvcc cannot run.
	if nvcc := s.FindProgram("CUDA_NVCC_EXECUTABLE", "nvcc", places, "PATH_SUFFIXES", "bin"); nvcc != "" {
		cuda = askNvcc(s, nvcc)
		s.SetCache("CUDA_TOOLKIT_ROOT_DIR", cuda.root, "PATH", "The CUDA toolkit's folder", false)
	}
	s.FindPath("CUDA_SDK_ROOT_DIR", "common/inc/cutil.h", "HINTS", "ENV", "NVSDKCOMPUTE_ROOT", "ENV", "NVSDKCUDA_ROOT")
	describeCUDA(s, cuda)
	s.Conclude(kit.Verdict{
		Name: "CUDA", Version: s.Get("CUDA_VERSION"),
		Required: []string{"CUDA_TOOLKIT_ROOT_DIR", "CUDA_NVCC_EXECUTABLE", "CUDA_INCLUDE_DIRS", "CUDA_CUDART_LIBRARY"},
		Hint:     "put nvcc on PATH, or set CUDA_TOOLKIT_ROOT_DIR to the toolkit's folder",
	})
	defineCUDACommands(s)
}

func declareCUDAOptions(s *kit.Script) {
	for _, option := range [][3]string{
		{"64_BIT_DEVICE_CODE", "ON", "Compile device code for 64 bits"},
		{"ATTACH_VS_BUILD_RULE_TO_CUDA_FILE", "ON", "Make the call of nvcc the rule of its source"},
		{"BUILD_CUBIN", "OFF", "Also write a .cubin file for each source"},
		{"BUILD_EMULATION", "OFF", "Has an effect only before CUDA 3.0"},
		{"HOST_COMPILATION_CPP", "ON", "Treat host code as C++"},
		{"PROPAGATE_HOST_FLAGS", "ON", "Pass CMAKE_CXX_FLAGS to the host compiler"},
		{"SEPARABLE_COMPILATION", "OFF", "Compile relocatable device code"},
		{"VERBOSE_BUILD", "OFF", "Have nvcc print its steps"},
	} {
		s.Run("option", "CUDA_"+option[0], option[2], option[1])
		s.Advance("CUDA_" + option[0])
	}
	for _, ending := range []string{"", "_DEBUG", "_MINSIZEREL", "_RELEASE", "_RELWITHDEBINFO"} {
		if !s.Defined("CUDA_NVCC_FLAGS" + ending) {
			s.SetCache("CUDA_NVCC_FLAGS"+ending, "", "STRING", "A list of flags for nvcc", false)
		}
	}
	if !s.Defined("CUDA_GENERATED_OUTPUT_DIR") {
		s.SetCache("CUDA_GENERATED_OUTPUT_DIR", "", "PATH", "Where nvcc's outputs go, if not in the target's own folder", false)
		s.Advance("CUDA_GENERATED_OUTPUT_DIR")
	}
	if !s.Defined("CUDA_HOST_COMPILER") {
		host := cmp.Or(s.Env("CUDAHOSTCXX"), s.Get("CMAKE_C_COMPILER"))
		s.SetCache("CUDA_HOST_COMPILER", host, "FILEPATH", "The compiler that nvcc uses for host code", false)
	}
}

func describeCUDA(s *kit.Script, cuda cudaInstallation) {
	root := s.Found("CUDA_TOOLKIT_ROOT_DIR")
	names := "cublas cufft"
	if cuda.root != "" {
		version := majorMinor(cuda.version)
		s.SetCache("CUDA_VERSION", version, "STRING", "The version that nvcc reports", true)
		s.Set("CUDA_VERSION_STRING", version)
		s.SetVersionParts("CUDA_VERSION", version)
		s.Set("CUDA_TOOLKIT_TARGET_DIR", cuda.root)
		names += " cudart_static cudadevrt cupti curand cusolver cusparse nvToolsExt OpenCL " +
			"nppc nppial nppicc nppidei nppif nppig nppim nppist nppisu nppitc npps"
	}
	include := s.FindPath("CUDA_TOOLKIT_INCLUDE", "device_functions.h", "HINTS", root+"/include", cuda.includes)
	s.Set("CUDA_INCLUDE_DIRS", s.Get("CUDA_TOOLKIT_INCLUDE"))
	s.SetBool("CUDA_HAS_FP16", s.Exists(include+"/cuda_fp16.h"))
	find := func(variable, file string) string {
		s.FindLibrary(variable, file, "HINTS", root+"/lib64", root+"/lib/x64", root+"/lib", root+"/extras/CUPTI/lib64")
		return s.Get(variable)
	}
	find("CUDA_CUDA_LIBRARY", "cuda")
	s.Set("CUDA_LIBRARIES", find("CUDA_CUDART_LIBRARY", "cudart"))
	var npp []string
	for name := range strings.FieldsSeq(names) {
		if file := find("CUDA_"+name+"_LIBRARY", name); strings.HasPrefix(name, "npp") {
			npp = append(npp, file)
		}
	}
	s.SetList("CUDA_npp_LIBRARY", npp)
	s.Set("CUDA_CUBLAS_LIBRARIES", s.Get("CUDA_cublas_LIBRARY"))
	s.Set("CUDA_CUFFT_LIBRARIES", s.Get("CUDA_cufft_LIBRARY"))
	static := s.Found("CUDA_cudart_static_LIBRARY")
	if static == "" {
		s.Set("CUDA_USE_STATIC_CUDA_RUNTIME", "OFF")
		return
	}
	s.Run("option", "CUDA_USE_STATIC_CUDA_RUNTIME", "Link the static CUDA runtime", "ON")
	if s.Truthy("CUDA_USE_STATIC_CUDA_RUNTIME") {
		s.Set("CUDA_LIBRARIES", static)
		if s.Truthy("UNIX") && probeLanguage(s) != "" {
			s.Run("find_package", "Threads", "REQUIRED")
			s.SetList("CUDA_LIBRARIES", static, "Threads::Threads", s.Get("CMAKE_DL_LIBS"), s.FindLibrary("CUDA_rt_LIBRARY", "rt"))
		}
	}
}
