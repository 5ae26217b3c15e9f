package finders

import (
	"strings"

	"ortbuild/internal/cmake/modules/kit"
)

// vulkanSDK searches the folders of the SDK that VULKAN_SDK names before the system's.
type vulkanSDK struct {
	*kit.Script
	include string
}

// hints are /bin and its like when there is no SDK, as under CMake.
func (v vulkanSDK) hints(folders ...string) []string {
	return kit.Words("HINTS", kit.Each(v.Env("VULKAN_SDK")+"/", folders))
}

func (v vulkanSDK) library(variable, names string) string {
	if v.Truthy("WIN32") && v.Get("CMAKE_SIZEOF_VOID_P") == "4" {
		return v.FindLibrary(variable, names, v.hints("Lib32"))
	}
	return v.FindLibrary(variable, names, v.hints("lib", "Lib"))
}

func (v vulkanSDK) program(component, variable, name string) {
	file := v.FindProgram(variable, name, v.hints("bin", "Bin"))
	v.SetBool("Vulkan_"+component+"_FOUND", file != "")
}

// archive finds a component that is a static library, and returns its target.
func (v vulkanSDK) archive(component, file string) kit.Imported {
	release, debug := v.library("Vulkan_"+component+"_LIBRARY", file), v.library("Vulkan_"+component+"_DEBUG_LIBRARY", file+"d")
	v.SetBool("Vulkan_"+component+"_FOUND", release+debug != "")
	return kit.Imported{Name: "Vulkan::" + component, Type: "STATIC", Release: release, Debug: debug, Includes: v.include}
}

func findVulkan(s *kit.Script) {
	v := vulkanSDK{Script: s}
	v.include = s.FindPath("Vulkan_INCLUDE_DIR", "vulkan/vulkan.h", v.hints("include", "Include"))
	loader := "vulkan"
	if s.Truthy("WIN32") {
		loader = "vulkan-1"
	}
	v.library("Vulkan_LIBRARY", loader)
	v.program("glslc", "Vulkan_GLSLC_EXECUTABLE", "glslc")
	v.program("glslangValidator", "Vulkan_GLSLANG_VALIDATOR_EXECUTABLE", "glslangValidator")
	var targets []kit.Imported
	for _, component := range s.List("Vulkan_FIND_COMPONENTS") {
		targets = append(targets, v.component(component)...)
	}
	header := s.Read(v.include + "/vulkan/vulkan_core.h")
	version := kit.Macro(header, "VK_HEADER_VERSION")
	if series := kit.Capture(header, `define VK_HEADER_VERSION_COMPLETE \w+\((?:0, *)?([0-9]+, *[0-9]+), *VK_HEADER_VERSION`); series != "" {
		version = strings.NewReplacer(",", ".", " ", "").Replace(series) + "." + version
	}
	s.Set("Vulkan_VERSION", version)
	s.Set("Vulkan_INCLUDE_DIRS", s.Get("Vulkan_INCLUDE_DIR"))
	s.Set("Vulkan_LIBRARIES", s.Get("Vulkan_LIBRARY"))
	if !s.Conclude(kit.Verdict{
		Name: "Vulkan", Required: []string{"Vulkan_LIBRARY", "Vulkan_INCLUDE_DIR"}, Version: version, Components: true,
		Hint: "install Vulkan's development files, or set VULKAN_SDK to the SDK's folder",
	}) {
		return
	}
	s.Import(kit.Imported{Name: "Vulkan::Vulkan", Location: s.Get("Vulkan_LIBRARY"), Includes: v.include})
	s.Import(kit.Imported{Name: "Vulkan::Headers", Includes: v.include})
	s.ImportProgram("Vulkan::glslc", s.Found("Vulkan_GLSLC_EXECUTABLE"))
	s.ImportProgram("Vulkan::glslangValidator", s.Found("Vulkan_GLSLANG_VALIDATOR_EXECUTABLE"))
	s.ImportProgram("Vulkan::dxc_exe", s.Found("Vulkan_dxc_EXECUTABLE"))
	for _, target := range targets {
		if target.Location+target.Release+target.Debug != "" {
			s.Import(target)
		}
	}
}

// component finds one of the SDK's optional parts, and returns the targets that it may have.
func (v vulkanSDK) component(name string) []kit.Imported {
	switch name {
	case "SPIRV-Tools":
		return []kit.Imported{v.archive(name, name)}
	case "volk":
		target := v.archive(name, name)
		target.Links = v.Get("CMAKE_DL_LIBS")
		return []kit.Imported{target}
	case "shaderc_combined":
		target := v.archive(name, name)
		if v.Truthy("UNIX") && v.Truthy("Vulkan_shaderc_combined_FOUND") && v.FindDependency("Vulkan", "Threads") {
			target.Links = "Threads::Threads"
		}
		return []kit.Imported{target}
	case "glslang":
		whole, parts := v.archive(name, name), []kit.Imported{v.archive("glslang-spirv", "SPIRV")}
		whole.Links = parts[0].Name
		for _, file := range []string{"OGLCompiler", "OSDependent", "MachineIndependent", "GenericCodeGen"} {
			part := v.archive("glslang-"+strings.ToLower(file), file)
			parts, whole.Links = append(parts, part), whole.Links+";$<TARGET_NAME_IF_EXISTS:"+part.Name+">"
		}
		if !v.Truthy("Vulkan_glslang-spirv_FOUND") {
			v.SetBool("Vulkan_glslang_FOUND", false)
			return nil
		}
		return append(parts, whole)
	case "dxc":
		file := v.library("Vulkan_dxc_LIBRARY", "dxcompiler")
		v.program("dxc_exe", "Vulkan_dxc_EXECUTABLE", "dxc")
		v.SetBool("Vulkan_dxc_FOUND", file != "")
		v.SetBool("Vulkan_dxc_lib_FOUND", file != "")
		return []kit.Imported{{Name: "Vulkan::dxc_lib", Location: file, Includes: v.include}}
	case "MoltenVK":
		file := v.FindLibrary("Vulkan_MoltenVK_LIBRARY", name, v.hints("lib", "../MoltenVK/dylib/macOS"))
		headers := v.FindPath("Vulkan_MoltenVK_INCLUDE_DIR", "MoltenVK/mvk_vulkan.h", v.hints("include", "../MoltenVK/include"))
		v.SetBool("Vulkan_MoltenVK_FOUND", file != "" && headers != "")
		return []kit.Imported{{Name: "Vulkan::MoltenVK", Location: file, Includes: headers}}
	}
	return nil
}
