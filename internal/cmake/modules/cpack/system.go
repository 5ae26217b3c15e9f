package cpack

import (
	"cmp"
	"slices"
	"strings"

	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/value"
)

// installSystemLibraries installs the compiler's runtime, which only Microsoft's compilers need, and any that the project lists.
func installSystemLibraries(in *interp.Interp) error {
	libraries := in.List("CMAKE_INSTALL_SYSTEM_RUNTIME_LIBS")
	if in.Truthy("MSVC") {
		for _, option := range []string{"CMAKE_INSTALL_DEBUG_LIBRARIES", "CMAKE_INSTALL_MFC_LIBRARIES", "CMAKE_INSTALL_UCRT_LIBRARIES"} {
			if in.Truthy(option) {
				return in.Unsupported(option)
			}
		}
		found := redistributables(in)
		if len(found) == 0 && !in.Truthy("CMAKE_INSTALL_SYSTEM_RUNTIME_LIBS_NO_WARNINGS") {
			in.Warnf("the Visual C++ runtime libraries were not found and will not be installed; set MSVC_REDIST_DIR")
		}
		libraries = append(libraries, found...)
		in.Set("CMAKE_INSTALL_SYSTEM_RUNTIME_LIBS", value.Join(libraries))
	}
	if len(libraries) == 0 || in.Truthy("CMAKE_INSTALL_SYSTEM_RUNTIME_LIBS_SKIP") {
		return nil
	}
	destination := "lib"
	if in.Truthy("WIN32") {
		destination = "bin"
	}
	options := []string{"DESTINATION", cmp.Or(in.Get("CMAKE_INSTALL_SYSTEM_RUNTIME_DESTINATION"), destination)}
	if component := in.Get("CMAKE_INSTALL_SYSTEM_RUNTIME_COMPONENT"); component != "" {
		options = append(options, "COMPONENT", component)
	}
	return in.Invoke("install", slices.Concat([]string{"PROGRAMS"}, libraries, options)...)
}

// redistributables lists the DLLs in <redist>/<architecture>/Microsoft.VC*.CRT, and with OpenMP in *.OpenMP.
func redistributables(in *interp.Interp) []string {
	fromEnvironment, _ := in.Host.LookupEnv("VCToolsRedistDir")
	root := cmp.Or(in.Get("MSVC_REDIST_DIR"), fromEnvironment)
	if root == "" {
		return nil
	}
	architecture := cmp.Or(in.Get("CMAKE_CXX_COMPILER_ARCHITECTURE_ID"), in.Get("CMAKE_C_COMPILER_ARCHITECTURE_ID"), "x64")
	root = cmpath.ToSlashes(root) + "/" + strings.ToLower(architecture)
	var found []string
	// A folder that cannot be listed holds no runtime; the caller warns.
	folders, _ := in.Host.ReadDir(root)
	for _, folder := range folders {
		if strings.HasSuffix(folder.Name, ".CRT") || strings.HasSuffix(folder.Name, ".OpenMP") && in.Truthy("CMAKE_INSTALL_OPENMP_LIBRARIES") {
			files, _ := in.Host.ReadDir(root + "/" + folder.Name)
			for _, file := range files {
				if strings.HasSuffix(file.Name, ".dll") {
					found = append(found, root+"/"+folder.Name+"/"+file.Name)
				}
			}
		}
	}
	return found
}
