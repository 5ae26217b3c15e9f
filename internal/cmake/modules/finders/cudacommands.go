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
	outputs := wrapSources(s, target, "OBJ", parsed)
	objects := slices.DeleteFunc(slices.Clone(outputs), func(file string) bool { return path.Ext(file) != objectExtension(s) })
	if s.Truthy("CUDA_SEPARABLE_COMPILATION") && len(objects) > 0 {
		linked := s.BinaryPath("CMakeFiles/" + target + ".dir/" + target + "_intermediate_link" + objectExtension(s))
		s.Run("add_custom_command", "OUTPUT", linked, "DEPENDS", objects, "VERBATIM", "COMMAND_EXPAND_LISTS",
			"COMMAND", s.Get("CUDA_NVCC_EXECUTABLE"), deviceLinkFlags(s, parsed), objects, "-o", linked, deviceLinkHostFlags(s))
		outputs = append(outputs, linked)
	}
	kinds := slices.DeleteFunc(strings.Fields("STATIC SHARED MODULE WIN32 MACOSX_BUNDLE EXCLUDE_FROM_ALL"), func(kind string) bool { return !parsed.Has(kind) })
	s.Run(command, target, kinds, outputs, parsed.Rest)
	s.Run("target_link_libraries", target, s.List("CUDA_LINK_LIBRARIES_KEYWORD"), s.List("CUDA_LIBRARIES"))
	if runtime := s.Found("CUDA_cudadevrt_LIBRARY"); runtime != "" && s.Truthy("CUDA_SEPARABLE_COMPILATION") {
		s.Run("target_link_libraries", target, s.List("CUDA_LINK_LIBRARIES_KEYWORD"), runtime)
	}
	s.SetProperties(target, "LINKER_LANGUAGE", cudaHostLanguage(s))
}

func objectExtension(s *kit.Script) string { return cmp.Or(s.Get("CMAKE_CXX_OUTPUT_EXTENSION"), ".o") }

func cudaHostLanguage(s *kit.Script) string {
	if s.Truthy("CUDA_HOST_COMPILATION_CPP") {
		return "CXX"
	}
	return "C"
}

// forConfigurations returns the flags of the configuration being built, for a command that expands lists: those of others come out empty.
func forConfigurations(s *kit.Script, flagsOf func(config string) []string) (flags []string) {
	if !model.IsMultiConfig(s.Get) {
		return flagsOf(strings.ToUpper(model.BuildType(s.Get)))
	}
	for _, config := range model.Configurations(s.Get) {
		for _, flag := range flagsOf(strings.ToUpper(config)) {
			flags = append(flags, "$<$<CONFIG:"+config+">:"+flag+">")
		}
	}
	return flags
}

func hasFlag(flags []string, prefixes ...string) bool {
	return slices.ContainsFunc(flags, func(flag string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(flag, prefix) })
	})
}

// machineFlags choose the host compiler, unless the given flags do, and the width of pointers.
func machineFlags(s *kit.Script, given []string) (compiler []string, width string) {
	if host := s.Found("CUDA_HOST_COMPILER"); host != "" && !hasFlag(given, "-ccbin", "--compiler-bindir") {
		compiler = []string{"-ccbin", host}
	}
	if s.Truthy("CUDA_64_BIT_DEVICE_CODE") {
		return compiler, "-m64"
	}
	return compiler, "-m32"
}

// hostFlags returns the host language's flags, of all configurations or with ending those of one.
func hostFlags(s *kit.Script, ending string) []string {
	return shell.POSIX.Words(s.Get("CMAKE_" + cudaHostLanguage(s) + "_FLAGS" + ending))
}

// propagatedFlags is hostFlags for a compile, which a project may keep them from.
func propagatedFlags(s *kit.Script, ending string) []string {
	if !s.Truthy("CUDA_PROPAGATE_HOST_FLAGS") {
		return nil
	}
	return hostFlags(s, ending)
}

func deviceLinkFlags(s *kit.Script, parsed interp.Parsed) []string {
	compiler, width := machineFlags(s, nil)
	return kit.Words(s.List("CUDA_NVCC_FLAGS"), forConfigurations(s, func(config string) []string {
		return kit.Words(s.List("CUDA_NVCC_FLAGS_"+config), parsed.Values("OPTIONS"), parsed.Values(config))
	}), width, compiler, "-dlink")
}

// deviceLinkHostFlags are those of the host's flags that the object of a device link must share with the others.
func deviceLinkHostFlags(s *kit.Script) []string {
	return forConfigurations(s, func(config string) (flags []string) {
		for _, flag := range kit.Words(hostFlags(s, ""), hostFlags(s, "_"+config)) {
			if slices.Contains([]string{"-fPIC", "/MD", "/MDd", "/MT", "/MTd"}, flag) {
				flags = append(flags, "-Xcompiler", flag)
			}
		}
		return flags
	})
}

// asArguments reads lists of flags as the text of a command's arguments, so that spaces divide them and quotes group them.
// CMake pastes them into a script, and many projects therefore keep their flags in one string.
func asArguments(s *kit.Script, lists ...[]string) (words []string) {
	s.Scoped(func() {
		s.Run("cmake_language", "EVAL", "CODE", "set(words ; "+strings.Join(slices.Concat(lists...), ";")+"\n)")
		words = s.List("words")
	})
	return words
}

// nvccFlags returns the project's flags for a compile. Only an object gets the host's and those of a configuration.
func nvccFlags(s *kit.Script, format string, parsed interp.Parsed) []string {
	own, host := asArguments(s, s.List("CUDA_NVCC_FLAGS"), parsed.Values("OPTIONS")), propagatedFlags(s, "")
	if s.Truthy("CUDA_VERBOSE_BUILD") {
		own = append(own, "-v")
	}
	// C++11 alone becomes nvcc's own dialect. Any other goes to the host compiler.
	var dialect []string
	if i := slices.Index(host, "-std=c++11"); i >= 0 {
		host = slices.Delete(host, i, i+1)
		if !strings.Contains(s.Get("CUDA_NVCC_FLAGS"), "-std=c++11") {
			dialect = []string{"--std", "c++11"}
		}
	}
	if format != "OBJ" {
		return kit.Words(dialect, own)
	}
	if parsed.Has("SHARED") || parsed.Has("MODULE") {
		host = append(host, s.List("CMAKE_SHARED_LIBRARY_"+cudaHostLanguage(s)+"_FLAGS")...)
	}
	return forConfigurations(s, func(config string) (flags []string) {
		config = cmp.Or(config, "DEBUG")
		if all := kit.Words(host, propagatedFlags(s, "_"+config)); len(all) > 0 {
			flags = []string{"-Xcompiler", `,"` + strings.Join(all, `","`) + `"`} // quoted, or nvcc would divide each at its commas
		}
		return kit.Words(dialect, flags, own, asArguments(s, s.List("CUDA_NVCC_FLAGS_"+config), parsed.Values(config)))
	})
}

// targetSetting returns a flag for each of first and of the values of a property, once each.
func targetSetting(s *kit.Script, target, property, flag string, first []string) string {
	// The target, if there is to be one, does not exist yet.
	list := fmt.Sprintf("%[4]s$<IF:$<TARGET_EXISTS:%[1]s>,$<$<TARGET_EXISTS:%[1]s>:$<TARGET_PROPERTY:%[1]s,%[2]s>>,%[3]s>", target, property,
		strings.ReplaceAll(s.Dir().Props.Get(property), ";", "$<SEMICOLON>"), strings.Join(append(first, ""), "$<SEMICOLON>"))
	return fmt.Sprintf("$<$<BOOL:%[1]s>:%[2]s$<JOIN:$<REMOVE_DUPLICATES:%[1]s>,$<SEMICOLON>%[2]s>>", list, flag)
}

// wrapSources adds a command that runs nvcc for each file of CUDA code, and returns the outputs.
func wrapSources(s *kit.Script, target, format string, parsed interp.Parsed) []string {
	if s.Truthy("CUDA_BUILD_CUBIN") {
		s.Fail(s.Unsupported("CUDA_BUILD_CUBIN"))
	}
	s.Run("include_directories", s.List("CUDA_INCLUDE_DIRS"))
	var outputs []string
	flags := map[string][]string{} // by format
	for _, source := range parsed.Rest {
		property := func(name string) string {
			return s.Query("get_property", kit.Answer, "SOURCE", source, "PROPERTY", name)
		}
		own := property("CUDA_SOURCE_PROPERTY_FORMAT")
		if (path.Ext(source) == ".cu" || own != "") && !value.IsOn(property("HEADER_FILE_ONLY")) {
			own = cmp.Or(own, format)
			if flags[own] == nil {
				flags[own] = wrappingFlags(s, target, own, parsed)
			}
			outputs = append(outputs, wrapSource(s, target, s.SourcePath(source), own, flags[own]))
		}
	}
	return outputs
}

// wrappingFlags returns what nvcc is given for every file of a target that has one format.
func wrappingFlags(s *kit.Script, target, format string, parsed interp.Parsed) []string {
	flags := kit.Words(machineFlags(s, asArguments(s, s.List("CUDA_NVCC_FLAGS"))))
	if parsed.Has("SHARED") || parsed.Has("MODULE") {
		flags = append(flags, "-D"+value.CIdentifier(target)+"_EXPORTS")
	}
	return kit.Words(flags, targetSetting(s, target, "COMPILE_DEFINITIONS", "-D", nil), nvccFlags(s, format, parsed), "-DNVCC",
		targetSetting(s, target, "INCLUDE_DIRECTORIES", "-I", kit.Words(s.List("CUDA_NVCC_INCLUDE_DIRS_USER"), s.List("CUDA_INCLUDE_DIRS"))))
}

func wrapSource(s *kit.Script, target, source, format string, flags []string) (output string) {
	input := []string{source}
	if path.Ext(source) != ".cu" {
		input = append(input, "-x=cu")
	}
	mode, extension, folder := "-"+strings.ToLower(format), "."+strings.ToLower(format), s.BinaryPath(".")
	if format == "OBJ" {
		mode, extension = "-c", objectExtension(s)
		folder = path.Join(s.BinaryPath("CMakeFiles/"+target+".dir"), strings.ReplaceAll(path.Dir(kit.Relative(s.SourcePath("."), source)), "..", "__"))
		if s.Truthy("CUDA_SEPARABLE_COMPILATION") {
			mode = "-dc"
		}
	}
	relation := "DEPENDS"
	if s.Truthy("CUDA_ATTACH_VS_BUILD_RULE_TO_CUDA_FILE") {
		relation = "MAIN_DEPENDENCY" // which keeps a target that lists the file from compiling it too
	}
	output = path.Join(cmp.Or(s.Get("CUDA_GENERATED_OUTPUT_DIR"), folder), target+"_generated_"+path.Base(source)+extension)
	s.Run("add_custom_command", "OUTPUT", output, relation, source, "DEPFILE", output+".d", "VERBATIM", "COMMAND_EXPAND_LISTS",
		"COMMAND", s.Get("CUDA_NVCC_EXECUTABLE"), input, mode, "-o", output, flags, "-MD", "-MF", output+".d",
		"COMMENT", "Compiling "+path.Base(source)+" with nvcc")
	return output
}
