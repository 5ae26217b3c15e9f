package rules

import (
	"strings"

	"ortbuild/internal/cmake/value"
	"ortbuild/internal/cmake/vars"
)

const nvcc vars.Table = `
CMAKE_CUDA_COMPILER_HAS_DEVICE_LINK_PHASE = True
CMAKE_CUDA_VERBOSE_FLAG = -v
CMAKE_CUDA_VERBOSE_COMPILE_FLAG = -Xcompiler=-v
CMAKE_CUDA_COMPILE_OPTIONS_WARNING_AS_ERROR = -Werror;all-warnings
CMAKE_CUDA_DEVICE_COMPILER_WRAPPER_FLAG = -Xcompiler=
CMAKE_CUDA_DEVICE_COMPILER_WRAPPER_FLAG_SEP = ,
CMAKE_CUDA_DEVICE_LINKER_WRAPPER_FLAG = -Xlinker=
CMAKE_CUDA_DEVICE_LINKER_WRAPPER_FLAG_SEP = ,
CMAKE_CUDA_DEVICE_LINK_OPTIONS_IPO = ' -dlto'
CMAKE_CUDA_DEPFILE_FORMAT = gcc
CMAKE_DEPFILE_FLAGS_CUDA = -MD -MT <DEP_TARGET> -MF <DEP_FILE>
CMAKE_INCLUDE_SYSTEM_FLAG_CUDA = '-isystem '
CMAKE_CUDA_RESPONSE_FILE_FLAG = '--options-file '
CMAKE_CUDA_RESPONSE_FILE_DEVICE_LINK_FLAG = '--options-file '
CMAKE_CUDA_USE_RESPONSE_FILE_FOR_INCLUDES = 1
CMAKE_CUDA_USE_RESPONSE_FILE_FOR_LIBRARIES = 1
CMAKE_CUDA_USE_RESPONSE_FILE_FOR_OBJECTS = 1
CMAKE_CUDA_RUNTIME_LIBRARY_LINK_OPTIONS_NONE =
CMAKE_CUDA_RUNTIME_LIBRARY_LINK_OPTIONS_SHARED = cudadevrt;cudart
CMAKE_CUDA_RUNTIME_LIBRARY_LINK_OPTIONS_STATIC = cudadevrt;cudart_static
_CMAKE_CUDA_WHOLE_FLAG = -c
_CMAKE_CUDA_RDC_FLAG = -rdc=true
_CMAKE_CUDA_PTX_FLAG = -ptx
_CMAKE_CUDA_CUBIN_FLAG = -cubin
_CMAKE_CUDA_FATBIN_FLAG = -fatbin
_CMAKE_CUDA_OPTIX_FLAG = -optix-ir
_CMAKE_CUDA_IPO_SUPPORTED_BY_CMAKE = YES
_CMAKE_CUDA_IPO_MAY_BE_SUPPORTED_BY_COMPILER = YES
`

const nvccOverGNU vars.Table = `
CMAKE_CUDA_COMPILE_OPTIONS_PIC = -Xcompiler=-fPIC
CMAKE_CUDA_COMPILE_OPTIONS_PIE = -Xcompiler=-fPIE
CMAKE_CUDA_COMPILE_OPTIONS_VISIBILITY = -Xcompiler=-fvisibility=
CMAKE_CUDA_LINK_OPTIONS_PIE = -fPIE;-pie
CMAKE_CUDA_LINK_OPTIONS_NO_PIE = -no-pie
CMAKE_CUDA_LINKER_WRAPPER_FLAG = -Wl,
CMAKE_CUDA_LINKER_WRAPPER_FLAG_SEP = ,
CMAKE_SHARED_LIBRARY_CUDA_FLAGS = -fPIC
CMAKE_SHARED_LIBRARY_CREATE_CUDA_FLAGS = -shared
CMAKE_CUDA_RUNTIME_LIBRARY_LINK_OPTIONS_STATIC += rt;pthread;dl
CMAKE_CUDA_FLAGS_INIT .=
CMAKE_CUDA_FLAGS_DEBUG_INIT .= -g
CMAKE_CUDA_FLAGS_MINSIZEREL_INIT .= -O1 -DNDEBUG
CMAKE_CUDA_FLAGS_RELEASE_INIT .= -O3 -DNDEBUG
CMAKE_CUDA_FLAGS_RELWITHDEBINFO_INIT .= -O2 -g -DNDEBUG
`

const nvccOverMicrosoft vars.Table = `
CMAKE_CUDA_COMPILE_OPTIONS_PIC =
CMAKE_CUDA_COMPILE_OPTIONS_MSVC_RUNTIME_LIBRARY_MultiThreaded = -Xcompiler=-MT
CMAKE_CUDA_COMPILE_OPTIONS_MSVC_RUNTIME_LIBRARY_MultiThreadedDLL = -Xcompiler=-MD
CMAKE_CUDA_COMPILE_OPTIONS_MSVC_RUNTIME_LIBRARY_MultiThreadedDebug = -Xcompiler=-MTd
CMAKE_CUDA_COMPILE_OPTIONS_MSVC_RUNTIME_LIBRARY_MultiThreadedDebugDLL = -Xcompiler=-MDd
CMAKE_CUDA_COMPILE_OPTIONS_MSVC_DEBUG_INFORMATION_FORMAT_Embedded = -Xcompiler=-Z7
CMAKE_CUDA_COMPILE_OPTIONS_MSVC_DEBUG_INFORMATION_FORMAT_ProgramDatabase = -Xcompiler=-Zi
CMAKE_CUDA_COMPILE_OPTIONS_MSVC_DEBUG_INFORMATION_FORMAT_EditAndContinue = -Xcompiler=-ZI
`

func (c compiler) nvcc() {
	c.apply(nvcc)
	driver := "<CMAKE_CUDA_COMPILER> -forward-unknown-to-host-compiler"
	if c.own("HOST_COMPILER") != "" {
		driver += " -ccbin=<CMAKE_CUDA_HOST_COMPILER>"
	}
	compile := driver + " <DEFINES> <INCLUDES> <FLAGS> -x cu <CUDA_COMPILE_MODE> <SOURCE> -o <OBJECT>"
	deviceLink := driver + " <LANGUAGE_COMPILE_FLAGS> <LINK_FLAGS> " + "%s-Wno-deprecated-gpu-targets -shared -dlink <OBJECTS> -o <TARGET> <LINK_LIBRARIES>"
	if c.own("SIMULATE_ID") == "MSVC" {
		c.nvccOverMicrosoft()
		const database = " -Xcompiler=-Fd<TARGET_COMPILE_PDB>,-FS"
		compile, deviceLink = compile+database, strings.Replace(deviceLink, "%s", "", 1)+database
	} else {
		c.nvccOverGNU()
		deviceLink = strings.Replace(deviceLink, "%s", "-Xcompiler=-fPIC ", 1)
	}
	c.setOwn("COMPILE_OBJECT", compile)
	c.setOwn("DEVICE_LINK_LIBRARY", deviceLink)
	c.setOwn("DEVICE_LINK_EXECUTABLE", deviceLink)
}

// toolkitFolders spells the toolkit's library folders for the host's linker.
func (c compiler) toolkitFolders(flag string) string {
	var text strings.Builder
	for _, folder := range value.Split(c.own("HOST_IMPLICIT_LINK_DIRECTORIES")) {
		text.WriteString(" " + flag + `"` + folder + `"`)
	}
	return text.String()
}

func (c compiler) nvccOverGNU() {
	c.apply(nvccOverGNU, linkerChoices, elfLinker)
	ending := " <LINK_LIBRARIES>" + c.toolkitFolders("-L")
	c.setOwn("LINK_EXECUTABLE", "<CMAKE_CUDA_HOST_LINK_LAUNCHER> <LINK_FLAGS> <OBJECTS> -o <TARGET>"+ending)
	c.setOwn("CREATE_SHARED_LIBRARY", "<CMAKE_CUDA_HOST_LINK_LAUNCHER> <CMAKE_SHARED_LIBRARY_CUDA_FLAGS> <LINK_FLAGS> "+
		"<CMAKE_SHARED_LIBRARY_CREATE_CUDA_FLAGS> <SONAME_FLAG><TARGET_SONAME> -o <TARGET> <OBJECTS>"+ending)
}

func (c compiler) nvccOverMicrosoft() {
	c.microsoftSystem()
	c.apply(microsoftLinker, nvccOverMicrosoft)
	for _, rule := range []string{"LINK_EXECUTABLE", "CREATE_SHARED_LIBRARY", "CREATE_SHARED_MODULE"} {
		c.setOwn(rule, c.own(rule)+c.toolkitFolders("-LIBPATH:"))
	}
	host := func(flags string) string { return `-Xcompiler="` + strings.Join(strings.Fields(flags), " ") + `"` }
	runtime, debugInfo := c.unlessNew(91, "-MD"), c.unlessNew(141, "-Zi")
	c.appendInitial("", "-D_WINDOWS "+host(c.unlessNew(92, "/W3")+" "+c.unlessNew(117, "/GR")+" /EHsc"))
	c.appendInitial("_DEBUG", host(c.unlessNew(91, "-MDd")+" "+debugInfo+" -Ob0 -Od /RTC1"))
	c.appendInitial("_RELEASE", host(runtime+" -O2 -Ob2")+" -DNDEBUG")
	c.appendInitial("_RELWITHDEBINFO", host(runtime+" "+debugInfo+" -O2 -Ob1")+" -DNDEBUG")
	c.appendInitial("_MINSIZEREL", host(runtime+" -O1 -Ob1")+" -DNDEBUG")
}
