package toolchain

import (
	"fmt"
	"strings"

	"ortbuild/internal/base/paths"
	"ortbuild/internal/cmake/vars"
	"ortbuild/toolchain/internal/kits"
)

const toolsetVariable = "CMAKE_GENERATOR_TOOLSET"

// toolsetPrograms returns the compilers that the toolset names for a language, if it names any.
func toolsetPrograms(s vars.Scope, language string) []string {
	toolset, _ := kits.ParseToolset(s.Get(toolsetVariable)) // CheckToolset reports it
	switch {
	case toolset.IsClangCL() && (language == "C" || language == "CXX"):
		return []string{"clang-cl"}
	case language != "CUDA" || toolset.CUDA == "":
		return nil
	case toolset.CUDAIsFolder():
		return []string{toolset.CUDA + "/bin/nvcc", toolset.CUDA + "/nvcc/bin/nvcc"}
	}
	if root := s.Getenv("CUDA_PATH_V" + strings.ReplaceAll(toolset.CUDA, ".", "_")); root != "" {
		return []string{strings.ReplaceAll(root, `\`, "/") + "/bin/nvcc"}
	}
	return nil
}

// CheckToolset returns an error if a language's compiler, after SetRules, is not the one that the toolset asks for.
func CheckToolset(s vars.Scope, language string) error {
	toolset, err := kits.ParseToolset(s.Get(toolsetVariable))
	if err != nil || toolset == (kits.Toolset{}) {
		return err
	}
	variable := "CMAKE_" + language + "_COMPILER"
	program, id, version := s.Get(variable), s.Get(variable+"_ID"), s.Get(variable+"_VERSION")
	matches := true
	switch {
	case language == "CUDA" && toolset.CUDAIsFolder():
		matches = paths.Within(s.RealPath(program), s.RealPath(toolset.CUDA))
	case language == "CUDA":
		matches = toolset.CUDA == "" || strings.HasPrefix(version+".", toolset.CUDA+".")
	case language == "C" || language == "CXX":
		matches = isNamedToolset(s, toolset, id) && hasToolsetVersion(s, toolset)
	}
	if !matches {
		return fmt.Errorf("the toolset %q was asked for, but the %s compiler is %s (%s %s)", s.Get(toolsetVariable), language, program, id, version)
	}
	return nil
}

func isNamedToolset(s vars.Scope, toolset kits.Toolset, id string) bool {
	switch name := strings.ToLower(toolset.Name); {
	case name == "":
		return true
	case toolset.IsClangCL():
		return id == "Clang" && s.Truthy("MSVC")
	case strings.Contains(name, "clang") || strings.Contains(name, "llvm"):
		return strings.HasSuffix(id, "Clang")
	case strings.HasPrefix(name, "intel"):
		return strings.HasPrefix(id, "Intel")
	default:
		return id == "MSVC" && name == "v"+s.Get("MSVC_TOOLSET_VERSION")
	}
}

// hasToolsetVersion compares the minor numbers: the tools 14.38 hold the compiler 19.38.
func hasToolsetVersion(s vars.Scope, toolset kits.Toolset) bool {
	_, rest, _ := strings.Cut(toolset.Version, ".")
	minor, _, _ := strings.Cut(rest, ".")
	return toolset.Version == "" || strings.HasPrefix(s.Get("MSVC_VERSION"), "19"+minor)
}
