package finders

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/base/shell"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/modules/kit"
	"ortbuild/internal/cmake/value"
)

func defineCUDACommands(s *kit.Script) {
	s.Function("cuda_add_library", 1, func(s *kit.Script, args []string) { addCUDATarget(s, "add_library", args) })
	s.Function("cuda_add_executable", 1, func(s *kit.Script, args []string) { addCUDATarget(s, "add_executable", args) })
	s.Function("cuda_wrap_srcs", 3, func(s *kit.Script, args []string) {
		s.SetList(args[2], wrapSources(s, args[0], args[1], parseCUDASources(args[3:])))
	})
	for name, format := range map[string]string{"": "OBJ", "_ptx": "PTX", "_fatbin": "FATBIN", "_cubin": "CUBIN"} {
		s.Function("cuda_compile"+name, 1, func(s *kit.Script, args []string) {
			calls := interp.State[cudaCompileCalls](s.Interp)
			*calls++
			s.SetList(args[0], wrapSources(s, fmt.Sprintf("cuda_compile%s_%d", name, *calls), format, parseCUDASources(args[1:])))
		})
	}
	for _, name := range []string{"cublas", "cufft"} {
		s.Function("cuda_add_"+name+"_to_target", 1, func(s *kit.Script, args []string) {
			s.Run("target_link_libraries", args[0], s.List("CUDA_LINK_LIBRARIES_KEYWORD"), s.List("CUDA_"+name+"_LIBRARY"))
		})
	}
	s.Function("cuda_include_directories", 0, func(s *kit.Script, args []string) {
		s.SetList("CUDA_NVCC_INCLUDE_DIRS_USER", s.Get("CUDA_NVCC_INCLUDE_DIRS_USER"), args)
	})
	s.Function("cuda_build_clean_target", 0, func(s *kit.Script, _ []string) {
		// Header dependencies come from depfiles, so there are no scanned files for this target to remove.
		s.Run("add_custom_target", "clean_cuda_depends")
	})
	architecturesModule(s)
}

// cudaCompileCalls numbers the calls of cuda_compile, whose outputs must not collide.
type cudaCompileCalls int

func parseCUDASources(args []string) interp.Parsed {
	return interp.Keywords{
		Flags: "STATIC SHARED MODULE EXCLUDE_FROM_ALL WIN32 MACOSX_BUNDLE",
		Multi: "OPTIONS DEBUG RELEASE MINSIZEREL RELWITHDEBINFO",
	}.Parse(kit.Expand(args))
}

func addCUDATarget(s *kit.Script, command string, args []string) {
	target, rest := args[0], args[1:]
	parsed := parseCUDASources(rest)
	if command == "add_library" && s.Truthy("BUILD_SHARED_LIBS") && !parsed.Has("STATIC") && !parsed.Has("MODULE") {
		parsed = parseCUDASources(kit.Words("SHARED", rest))
	}
	objects := wrapSources(s, target, "OBJ", parsed)
	if s.Truthy("CUDA_SEPARABLE_COMPILATION") && len(objects) > 0 {
		linked := s.BinaryPath("CMakeFiles/" + target + ".dir/" + target + "_intermediate_link" + s.Get("CMAKE_CXX_OUTPUT_EXTENSION"))
		s.Run("add_custom_command", "OUTPUT", linked, "DEPENDS", objects, "VERBATIM", "COMMAND_EXPAND_LISTS",
			"COMMAND", s.Get("CUDA_NVCC_EXECUTABLE"), nvccFlags(s, parsed), "-dlink", objects, "-o", linked)
		objects = append(objects, linked)
	}
	kinds := slices.DeleteFunc(strings.Fields("STATIC SHARED MODULE WIN32 MACOSX_BUNDLE EXCLUDE_FROM_ALL"), func(kind string) bool { return !parsed.Has(kind) })
	s.Run(command, target, kinds, objects, slices.DeleteFunc(slices.Clone(parsed.Rest), func(file string) bool { return path.Ext(file) == ".cu" }))
	s.Run("target_link_libraries", target, s.List("CUDA_LINK_LIBRARIES_KEYWORD"), s.List("CUDA_LIBRARIES"))
	if runtime := s.Found("CUDA_cudadevrt_LIBRARY"); runtime != "" && s.Truthy("CUDA_SEPARABLE_COMPILATION") {
		s.Run("target_link_libraries", target, s.List("CUDA_LINK_LIBRARIES_KEYWORD"), runtime)
	}
	s.SetProperties(target, "LINKER_LANGUAGE", cudaHostLanguage(s))
}

func cudaHostLanguage(s *kit.Script) string {
	if s.Truthy("CUDA_HOST_COMPILATION_CPP") {
		return "CXX"
	}
	return "C"
}

// nvccFlags is for a command that expands lists, since the flags of other configurations come out empty.
func nvccFlags(s *kit.Script, parsed interp.Parsed) (flags []string) {
	if !model.IsMultiConfig(s.Get) {
		return nvccFlagsFor(s, parsed, strings.ToUpper(model.BuildType(s.Get)))
	}
	for _, config := range model.Configurations(s.Get) {
		for _, flag := range nvccFlagsFor(s, parsed, strings.ToUpper(config)) {
			flags = append(flags, "$<$<CONFIG:"+config+">:"+flag+">")
		}
	}
	return flags
}

func nvccFlagsFor(s *kit.Script, parsed interp.Parsed, config string) []string {
	flags := kit.Words(s.List("CUDA_NVCC_FLAGS"), s.List("CUDA_NVCC_FLAGS_"+config), parsed.Values("OPTIONS"), parsed.Values(config))
	given := func(prefixes ...string) bool {
		return slices.ContainsFunc(flags, func(flag string) bool {
			return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(flag, prefix) })
		})
	}
	if host := s.Found("CUDA_HOST_COMPILER"); host != "" && !given("-ccbin", "--compiler-bindir") {
		flags = append(flags, "-ccbin", host)
	}
	var host []string
	if variable := "CMAKE_" + cudaHostLanguage(s) + "_FLAGS"; s.Truthy("CUDA_PROPAGATE_HOST_FLAGS") {
		host = shell.POSIX.Words(s.Get(variable) + " " + s.Get(variable+"_"+config))
	}
	if parsed.Has("SHARED") || parsed.Has("MODULE") {
		host = append(host, s.List("CMAKE_SHARED_LIBRARY_"+cudaHostLanguage(s)+"_FLAGS")...)
	}
	for _, flag := range host {
		if !strings.HasPrefix(flag, "-std=") {
			flags = append(flags, "-Xcompiler", `"`+flag+`"`) // quoted, or nvcc would divide it at commas
		} else if !given("-std", "--std") {
			flags = append(flags, strings.Replace(flag, "gnu++", "c++", 1))
		}
	}
	if s.Truthy("CUDA_VERBOSE_BUILD") {
		flags = append(flags, "-v")
	}
	return flags
}

// wrapSources adds a command that runs nvcc for each .cu file, and returns the outputs.
func wrapSources(s *kit.Script, target, format string, parsed interp.Parsed) []string {
	if s.Truthy("CUDA_BUILD_CUBIN") {
		s.Fail(s.Unsupported("CUDA_BUILD_CUBIN"))
	}
	s.Run("include_directories", s.List("CUDA_INCLUDE_DIRS"))
	flags := kit.Words(nvccFlags(s, parsed), "-DNVCC", kit.Each("-I", kit.Words(s.List("CUDA_NVCC_INCLUDE_DIRS_USER"), s.List("CUDA_INCLUDE_DIRS"))))
	for _, setting := range [][2]string{{"-I", "INCLUDE_DIRECTORIES"}, {"-D", "COMPILE_DEFINITIONS"}} {
		// The target, if there is to be one, does not exist yet.
		list := fmt.Sprintf("$<IF:$<TARGET_EXISTS:%[1]s>,$<$<TARGET_EXISTS:%[1]s>:$<TARGET_PROPERTY:%[1]s,%[2]s>>,%[3]s>", target, setting[1],
			strings.ReplaceAll(s.Dir().Props.Get(setting[1]), ";", "$<SEMICOLON>"))
		flags = append(flags, fmt.Sprintf("$<$<BOOL:%[1]s>:%[2]s$<JOIN:%[1]s,$<SEMICOLON>%[2]s>>", list, setting[0]))
	}
	if parsed.Has("SHARED") || parsed.Has("MODULE") {
		flags = append(flags, "-D"+value.CIdentifier(target)+"_EXPORTS")
	}
	mode, extension, folder := "-"+strings.ToLower(format), "."+strings.ToLower(format), s.BinaryPath(".")
	if format == "OBJ" {
		mode, extension, folder = "-c", cmp.Or(s.Get("CMAKE_CXX_OUTPUT_EXTENSION"), ".o"), s.BinaryPath("CMakeFiles/"+target+".dir")
		if s.Truthy("CUDA_SEPARABLE_COMPILATION") {
			mode = "-dc"
		}
	}
	var outputs []string
	for _, source := range parsed.Rest {
		if path.Ext(source) != ".cu" {
			continue
		}
		source = s.SourcePath(source)
		place := folder
		if format == "OBJ" {
			place = path.Join(folder, strings.ReplaceAll(path.Dir(kit.Relative(s.SourcePath("."), source)), "..", "__"))
		}
		output := path.Join(cmp.Or(s.Get("CUDA_GENERATED_OUTPUT_DIR"), place), target+"_generated_"+path.Base(source)+extension)
		s.Run("add_custom_command", "OUTPUT", output, "DEPENDS", source, "DEPFILE", output+".d", "VERBATIM", "COMMAND_EXPAND_LISTS",
			"COMMAND", s.Get("CUDA_NVCC_EXECUTABLE"), flags, "-MD", "-MF", output+".d", mode, source, "-o", output,
			"COMMENT", "Compiling "+path.Base(source)+" with nvcc")
		outputs = append(outputs, output)
	}
	return outputs
}
