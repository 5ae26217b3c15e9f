package toolchain

import (
	"slices"
	"strings"

	"ortbuild/internal/cmake/value"
	"ortbuild/internal/cmake/vars"
)

func recordToolkit(s vars.Scope, c *Compiler) {
	set := func(name, text string) { s.Set("CMAKE_CUDA_"+name, text) }
	toolkit := c.CUDA
	set("HOST_COMPILER", s.Get("CMAKE_CUDA_HOST_COMPILER"))
	set("HOST_COMPILER_ENV_VAR", "CUDAHOSTCXX")
	set("HOST_COMPILER_ID", toolkit.HostID)
	set("HOST_COMPILER_VERSION", toolkit.HostVersion)
	set("HOST_LINK_LAUNCHER", toolkit.HostLinker)
	set("HOST_IMPLICIT_LINK_DIRECTORIES", value.Join(toolkit.LibraryDirs))
	set("HOST_IMPLICIT_LINK_LIBRARIES", "")
	set("HOST_IMPLICIT_LINK_FRAMEWORK_DIRECTORIES", "")
	set("TOOLKIT_INCLUDE_DIRECTORIES", value.Join(toolkit.IncludeDirs))
	set("COMPILER_TOOLKIT_ROOT", toolkit.Root)
	set("COMPILER_TOOLKIT_LIBRARY_ROOT", toolkit.Root)
	set("COMPILER_LIBRARY_ROOT", toolkit.Root)
	set("COMPILER_TOOLKIT_VERSION", c.Version)
	set("DEVICE_LINKER", toolkit.Root+"/bin/nvlink")
	set("FATBINARY", toolkit.Root+"/bin/fatbinary")
	set("RUNTIME_LIBRARY_DEFAULT", toolkit.Runtime)
	set("ARCHITECTURES_DEFAULT", value.Join(toolkit.DefaultArchitectures))
	set("ARCHITECTURES_ALL", realThenVirtual(toolkit.Architectures))
	major := slices.DeleteFunc(slices.Clone(toolkit.Architectures), func(architecture string) bool {
		return !strings.HasSuffix(architecture, "0") && architecture != toolkit.Architectures[0]
	})
	set("ARCHITECTURES_ALL_MAJOR", realThenVirtual(major))
}

// realThenVirtual lists machine code for every architecture, and PTX as well for the last.
func realThenVirtual(architectures []string) string { return strings.Join(architectures, "-real;") }
