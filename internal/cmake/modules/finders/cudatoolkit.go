package finders

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/commands/search"
	"ortbuild/internal/cmake/lists"
	"ortbuild/internal/cmake/modules/kit"
	"ortbuild/internal/cmake/value"
)

// cudaInstallation is where a CUDA toolkit keeps its parts.
type cudaInstallation struct {
	root, version         string
	includes, libraryDirs []string
}

// newestFirst returns the paths that match the patterns, each pattern's highest version first.
func newestFirst(s *kit.Script, patterns ...string) []string {
	var all []string
	for _, pattern := range patterns {
		matches := search.Glob(s.Interp, pattern)
		slices.SortFunc(matches, func(a, b string) int { return lists.CompareNaturally(b, a) })
		all = append(all, matches...)
	}
	return all
}

// usualCUDARoots returns the folders that NVIDIA's installers use.
func usualCUDARoots(s *kit.Script) []string {
	if s.Truthy("CMAKE_HOST_WIN32") {
		return newestFirst(s, "C:/Program Files/NVIDIA GPU Computing Toolkit/CUDA/v*")
	}
	return newestFirst(s, "/usr/local/cuda", "/usr/local/cuda-*")
}

// askNvcc has nvcc describe its own installation, which no layout rule gets right for every distribution.
func askNvcc(s *kit.Script, nvcc string) cudaInstallation {
	steps := s.Describe(nvcc, "--dryrun", "-x", "cu", "-E", "probe.cu").Stderr
	folders := func(setting, flag string) (list []string) {
		for word := range strings.SplitSeq(kit.Capture(steps, `(?m)^#\$ `+setting+`=(.*)$`), `"`) {
			if folder, ok := strings.CutPrefix(strings.TrimSpace(word), flag); ok && folder != "" {
				list = append(list, s.Host.RealPath(s.SourcePath(strings.ReplaceAll(folder, `\`, "/"))))
			}
		}
		return list
	}
	return cudaInstallation{
		root:        cmp.Or(append(folders("TOP", ""), path.Dir(path.Dir(nvcc)))...),
		version:     nvccVersion(s, nvcc, steps),
		includes:    slices.Concat(folders("INCLUDES", "-I"), folders("SYSTEM_INCLUDES", "")),
		libraryDirs: folders("LIBRARIES", "-L"),
	}
}

// nvccVersion takes the version from the steps of a dry run. There are none without a host compiler.
func nvccVersion(s *kit.Script, nvcc, steps string) string {
	var parts []string
	for _, part := range []string{"MAJOR", "MINOR", "BUILD"} {
		parts = append(parts, kit.Capture(steps, `__CUDACC_VER_`+part+`__=([0-9]+)`))
	}
	if slices.Contains(parts, "") {
		return kit.Capture(s.Describe(nvcc, "--version").Stdout, ` V([0-9]+\.[0-9]+\.[0-9]+)`)
	}
	return strings.Join(parts, ".")
}

func locateCUDAToolkit(s *kit.Script) cudaInstallation {
	const variable = "CUDAToolkit_NVCC_EXECUTABLE"
	if root := s.Get("CMAKE_CUDA_COMPILER_TOOLKIT_ROOT"); s.Enabled("CUDA") && root != "" {
		if version := s.Get("CMAKE_CUDA_COMPILER_TOOLKIT_VERSION"); version != "" {
			s.Set(variable, root+"/bin/nvcc"+map[bool]string{true: ".exe"}[s.Truthy("CMAKE_HOST_WIN32")])
			s.Set("CUDAToolkit_BIN_DIR", root+"/bin")
			return cudaInstallation{root, version, s.List("CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES"), s.List("CMAKE_CUDA_HOST_IMPLICIT_LINK_DIRECTORIES")}
		}
		s.FindProgram(variable, "nvcc", "PATHS", root+"/bin", "NO_DEFAULT_PATH")
	}
	places := kit.Words("PATHS", "ENV", "CUDA_PATH", usualCUDARoots(s))
	if root := cmp.Or(s.Get("CUDAToolkit_ROOT"), s.Env("CUDAToolkit_ROOT")); root != "" {
		places = []string{"PATHS", root, "NO_DEFAULT_PATH"}
	}
	var cuda cudaInstallation
	if nvcc := s.FindProgram(variable, "nvcc", places, "PATH_SUFFIXES", "bin"); nvcc != "" {
		cuda = askNvcc(s, nvcc)
	} else {
		cuda = toolkitWithoutCompiler(s, places)
	}
	if cuda.root != "" {
		s.SetCache("CUDAToolkit_BIN_DIR", cuda.root+"/bin", "PATH", "The CUDA toolkit's programs", true)
		s.Advance("CUDAToolkit_BIN_DIR")
	}
	return cuda
}

// toolkitWithoutCompiler knows an installation of only headers and libraries by its version file.
func toolkitWithoutCompiler(s *kit.Script, places []string) cudaInstallation {
	const variable = "CUDAToolkit_SENTINEL_FILE"
	s.Run("find_file", variable, "NAMES", "version.txt", "version.json", places, "NO_DEFAULT_PATH")
	s.Advance(variable)
	file := s.Found(variable)
	if file == "" {
		return cudaInstallation{}
	}
	return cudaInstallation{root: path.Dir(file), version: kit.Capture(s.Read(file), `([0-9]+\.[0-9]+\.[0-9]+)`)}
}

func findCUDAToolkit(s *kit.Script) {
	cuda := locateCUDAToolkit(s)
	if cuda.root != "" {
		if len(cuda.includes) == 0 {
			cuda.includes = kit.Expand([]string{s.Locate("find_path", []string{"cuda_runtime.h"}, "HINTS", cuda.root+"/include")})
		}
		s.Set("CUDAToolkit_LIBRARY_ROOT", cmp.Or(s.Get("CMAKE_CUDA_COMPILER_LIBRARY_ROOT"), cuda.root))
		s.Set("CUDAToolkit_TARGET_DIR", cuda.root)
		s.SetList("CUDAToolkit_INCLUDE_DIRS", cuda.includes)
		s.Set("CUDAToolkit_VERSION", cuda.version)
		s.SetVersionParts("CUDAToolkit_VERSION", cuda.version)
		s.FindLibrary("CUDA_CUDART", "cudart", "HINTS", cuda.libraryDirs, cuda.root, "PATH_SUFFIXES", "lib64", "lib/x64", "lib")
	}
	if !s.Conclude(kit.Verdict{
		Name: "CUDAToolkit", Version: cuda.version,
		Required: []string{"CUDAToolkit_INCLUDE_DIRS", "CUDA_CUDART", "CUDAToolkit_BIN_DIR"},
		Hint:     "put nvcc on PATH, or set CUDAToolkit_ROOT to the toolkit's folder",
	}) {
		return
	}
	s.Set("CUDAToolkit_LIBRARY_DIR", path.Dir(s.Get("CUDA_CUDART")))
	if !s.ScriptMode() {
		importCUDALibraries(s, cuda)
	}
}

// cudaLibraries lists each library as "target[=file,file] needs...". A need that is absent is left out.
func cudaLibraries(version string) []string {
	atLeast := func(wanted string) bool { return value.CompareVersions(version, wanted) >= 0 }
	rows := []string{
		"cuda_driver=cuda cudart_static_deps", "cudart cudart_static_deps", "cudart_static cudart_static_deps",
		"nvJitLink", "nvJitLink_static cudart_static_deps", "nvfatbin cudart_static_deps", "nvfatbin_static cudart_static_deps",
		"culibos", "cudla", "OpenCL", "nvToolsExt=nvToolsExt,nvToolsExt64",
		"nvml=nvidia-ml,nvml", "nvml_static=libnvidia-ml.a,libnvml.a",
	}
	rows = append(rows,
		"cublasLt", "cublasLt_static cudart_static_deps culibos", "cufft", "cufft_static cudart_static_deps culibos",
		"nvjpeg", "nvjpeg_static cudart_static_deps culibos", "curand", "curand_static culibos", "nppc", "nppc_static culibos",
		"cuFile=cufile culibos", "cuFile_static=cufile_static culibos",
		"cusparse nvJitLink", "cusparse_static nvJitLink_static culibos",
		"cublas cublasLt culibos", "cublas_static cublasLt_static culibos",
		"cuFile_rdma=cufile_rdma cuFile culibos", "cuFile_rdma_static=cufile_rdma_static cuFile_static culibos",
		"cufftw cufft", "cufftw_static cufft_static", "cufft_static_nocallback culibos",
		"cusolver_lapack_static=lapack_static,cusolver_lapack_static", "cusolver_metis_static=metis_static",
		"cusolver cublas cusparse cublasLt",
		"cusolver_static cublas_static cusparse_static culibos cusolver_metis_static cublasLt_static cusolver_lapack_static",
		"nvgraph curand cusolver", "nvgraph_static curand_static cusolver_static",
		"cupti", "cupti_static", "nvperf_host", "nvperf_host_static", "nvperf_target", "pcsamplingutil",
		"nvrtc_builtins=nvrtc-builtins", "nvrtc", "nvrtc_builtins_static=nvrtc-builtins_static")
	for name := range strings.FieldsSeq("nppial nppicc nppidei nppif nppig nppim nppist nppitc npps nppicom nppisu") {
		rows = append(rows, name+" nppc", name+"_static nppc_static")
	}
	if atLeast("11.1") {
		rows = append(rows, "nvptxcompiler_static cudart_static_deps")
	}
	if atLeast("11.5") {
		rows = append(rows, "nvrtc_static nvrtc_builtins_static nvptxcompiler_static")
	}
	return rows
}

func importCUDALibraries(s *kit.Script, cuda cudaInstallation) {
	libraryDir := s.Get("CUDAToolkit_LIBRARY_DIR")
	declare := func(lib kit.Imported, includes ...string) {
		lib.Includes = value.Join(kit.Expand(slices.Concat(cuda.includes, includes)))
		if !s.HasTarget(lib.Name) {
			s.Import(lib)
			s.SetProperties(lib.Name, "INTERFACE_SYSTEM_INCLUDE_DIRECTORIES", lib.Includes)
		}
	}
	declare(kit.Imported{Name: "CUDA::toolkit", LinkDirs: libraryDir})
	var system []string
	if s.Truthy("UNIX") && probeLanguage(s) != "" {
		s.Run("find_package", "Threads", "REQUIRED")
		system = kit.Words("Threads::Threads", s.List("CMAKE_DL_LIBS"))
	}
	if s.Truthy("UNIX") && !s.Truthy("APPLE") {
		system = append(system, s.FindLibrary("CUDAToolkit_rt_LIBRARY", "rt"))
	}
	s.Import(kit.Imported{Name: "CUDA::cudart_static_deps", Links: value.Join(kit.Expand(system))})

	cupti := cuda.root + "/extras/CUPTI"
	cuptiHeaders := s.FindPath("CUDAToolkit_CUPTI_INCLUDE_DIR", "cupti.h", "PATHS", cupti+"/include", cuda.includes, "NO_DEFAULT_PATH")
	folders := kit.Words(libraryDir, cuda.libraryDirs, libraryDir+"/nvidia/current", cupti+"/lib64", cupti+"/lib",
		path.Join(cuda.root, "../../math_libs", kit.Capture(cuda.version, `^([0-9]+\.[0-9]+)`), "lib64"))
	folders = slices.DeleteFunc(distinct.Of(folders), func(folder string) bool { return path.Base(folder) == "stubs" })
	for _, row := range cudaLibraries(cuda.version) {
		fields := strings.Fields(row)
		name, files, _ := strings.Cut(fields[0], "=")
		profiles := strings.HasPrefix(name, "cupti") || strings.HasPrefix(name, "nvperf") || name == "pcsamplingutil"
		if profiles && cuptiHeaders == "" {
			continue
		}
		file := s.FindLibrary("CUDA_"+name+"_LIBRARY", strings.ReplaceAll(cmp.Or(files, name), ",", " "),
			"HINTS", folders, "PATHS", libraryDir+"/stubs", cuda.libraryDirs)
		if file == "" || s.HasTarget("CUDA::"+name) {
			continue
		}
		needs := slices.DeleteFunc(kit.Each("CUDA::", fields[1:]), func(target string) bool { return !s.HasTarget(target) })
		lib := kit.Imported{Name: "CUDA::" + name, Location: file, Links: value.Join(needs)}
		switch {
		case strings.Contains(file, "/stubs/") && path.Ext(file) != ".a" && !s.Truthy("WIN32"):
			// A stub is only to be linked against: it must not reach a run path.
			lib.Type, lib.Location = "SHARED", ""
			declare(lib)
			s.SetProperties(lib.Name, "IMPORTED_IMPLIB", file)
		case profiles:
			declare(lib, cuptiHeaders)
		default:
			declare(lib)
		}
	}
	declare(kit.Imported{Name: "CUDA::nvtx3", Links: s.Get("CMAKE_DL_LIBS")})
}
