package rules

import (
	"cmp"
	"strconv"
	"strings"

	"ortbuild/internal/cmake/vars"
)

// microsoftLinker holds wherever link or lld-link is called directly.
const microsoftLinker vars.Table = `
CMAKE_LIBRARY_PATH_FLAG = -LIBPATH:
CMAKE_LINK_LIBRARY_FLAG =
CMAKE_LINK_DEF_FILE_FLAG = /DEF:
CMAKE_CL_NOLOGO = /nologo
CMAKE_SUPPORT_WINDOWS_EXPORT_ALL_SYMBOLS = 1
CMAKE_LINK_LIBRARY_USING_WHOLE_ARCHIVE = LINKER:/WHOLEARCHIVE:<LIBRARY>
CMAKE_LINK_LIBRARY_USING_WHOLE_ARCHIVE_SUPPORTED = TRUE
CMAKE_LINK_LIBRARY_WHOLE_ARCHIVE_ATTRIBUTES = LIBRARY_TYPE=STATIC;DEDUPLICATION=YES;OVERRIDE=DEFAULT
CMAKE_{L}_LINK_LIBRARIES_PROCESSING = ORDER=FORWARD;DEDUPLICATION=ALL
CMAKE_{L}_LINKER_SUPPORTS_PDB = ON
CMAKE_{L}_USE_RESPONSE_FILE_FOR_OBJECTS = 1
CMAKE_{L}_CREATE_CONSOLE_EXE = /subsystem:console
CMAKE_{L}_CREATE_WIN32_EXE = /subsystem:windows
CMAKE_{L}_LINKER_MANIFEST_FLAG = /MANIFEST:EMBED /MANIFESTINPUT:
CMAKE_{L}_USING_LINKER_MODE = TOOL
CMAKE_{L}_USING_LINKER_SYSTEM = link
CMAKE_{L}_USING_LINKER_MSVC = link
CMAKE_{L}_USING_LINKER_LLD = lld-link
CMAKE_{L}_STANDARD_LIBRARIES_INIT = kernel32.lib user32.lib gdi32.lib winspool.lib shell32.lib ole32.lib oleaut32.lib uuid.lib comdlg32.lib advapi32.lib
CMAKE_{L}_CREATE_STATIC_LIBRARY = <CMAKE_AR> /nologo <LINK_FLAGS> /out:<TARGET> <OBJECTS>
CMAKE_{L}_CREATE_SHARED_LIBRARY = <CMAKE_LINKER> /nologo <OBJECTS> /out:<TARGET> /implib:<TARGET_IMPLIB> /pdb:<TARGET_PDB> /dll /version:<TARGET_VERSION_MAJOR>.<TARGET_VERSION_MINOR> <LINK_FLAGS> <LINK_LIBRARIES> <MANIFESTS>
CMAKE_{L}_CREATE_SHARED_MODULE = ${CMAKE_{L}_CREATE_SHARED_LIBRARY}
CMAKE_{L}_LINK_EXECUTABLE = <CMAKE_LINKER> /nologo <OBJECTS> /out:<TARGET> /implib:<TARGET_IMPLIB> /pdb:<TARGET_PDB> /version:<TARGET_VERSION_MAJOR>.<TARGET_VERSION_MINOR> <CMAKE_{L}_LINK_FLAGS> <LINK_FLAGS> <LINK_LIBRARIES> <MANIFESTS>
`

const microsoftDriver vars.Table = `
CMAKE_DEPFILE_FLAGS_{L} = /showIncludes
CMAKE_{L}_DEPFILE_FORMAT = msvc
CMAKE_{L}_COMPILE_OPTIONS_WARNING_AS_ERROR = -WX
CMAKE_{L}_COMPILE_OPTIONS_MSVC_RUNTIME_LIBRARY_MultiThreaded = -MT
CMAKE_{L}_COMPILE_OPTIONS_MSVC_RUNTIME_LIBRARY_MultiThreadedDLL = -MD
CMAKE_{L}_COMPILE_OPTIONS_MSVC_RUNTIME_LIBRARY_MultiThreadedDebug = -MTd
CMAKE_{L}_COMPILE_OPTIONS_MSVC_RUNTIME_LIBRARY_MultiThreadedDebugDLL = -MDd
CMAKE_{L}_COMPILE_OPTIONS_MSVC_DEBUG_INFORMATION_FORMAT_Embedded = -Z7
CMAKE_{L}_COMPILE_OPTIONS_MSVC_DEBUG_INFORMATION_FORMAT_ProgramDatabase = -Zi
CMAKE_{L}_COMPILE_OPTIONS_CREATE_PCH = /Yc<PCH_HEADER>;/Fp<PCH_FILE>;/FI<PCH_HEADER>
CMAKE_{L}_COMPILE_OPTIONS_USE_PCH = /Yu<PCH_HEADER>;/Fp<PCH_FILE>;/FI<PCH_HEADER>
CMAKE_PCH_EXTENSION = .pch
CMAKE_LINK_PCH = ON
_CMAKE_{L}_IPO_SUPPORTED_BY_CMAKE = YES
_CMAKE_{L}_IPO_MAY_BE_SUPPORTED_BY_COMPILER = YES
`

const clOnly vars.Table = `
CMAKE_{L}_COMPILE_OPTIONS_MSVC_DEBUG_INFORMATION_FORMAT_EditAndContinue = -ZI
CMAKE_{L}_COMPILE_OPTIONS_IPO = /GL
CMAKE_{L}_LINK_OPTIONS_IPO = /INCREMENTAL:NO;/LTCG
CMAKE_{L}_CREATE_STATIC_LIBRARY_IPO = <CMAKE_AR> /nologo /LTCG <LINK_FLAGS> /out:<TARGET> <OBJECTS>
CMAKE_PCH_PROLOGUE = #pragma system_header
`

const clangCLOnly vars.Table = `
CMAKE_INCLUDE_SYSTEM_FLAG_{L} = -imsvc
CMAKE_{L}_COMPILE_OPTIONS_TARGET = --target=
CMAKE_{L}_COMPILE_OPTIONS_IPO = -flto=thin
CMAKE_PCH_PROLOGUE = #pragma clang system_header
`

// microsoft describes cl and clang-cl.
func (c compiler) microsoft() {
	c.microsoftSystem()
	c.apply(microsoftLinker, microsoftDriver)
	kind, ending := "", " /FS -c <SOURCE>"
	if c.isCXX() {
		kind = " /TP"
	}
	if c.id == "MSVC" {
		c.apply(clOnly)
		c.setOwn("COMPILE_OPTIONS_EXPLICIT_LANGUAGE", strings.Replace(cmp.Or(kind, " /TC"), " /", "-", 1))
		if c.atLeast("19.29.30036.3") {
			c.Set("CMAKE_INCLUDE_SYSTEM_FLAG_"+c.language, "-external:I")
			c.Set("_CMAKE_INCLUDE_SYSTEM_FLAG_"+c.language+"_WARNING", "-external:W0 ")
		}
	} else {
		c.apply(clangCLOnly)
		kind, ending = strings.Replace(kind, "/", "-", 1), " -c -- <SOURCE>"
	}
	c.setOwn("COMPILE_OBJECT", "<CMAKE_"+c.language+"_COMPILER> /nologo"+kind+" <DEFINES> <INCLUDES> <FLAGS> /Fo<OBJECT> /Fd<TARGET_COMPILE_PDB>"+ending)
	if c.language != "ASM" {
		c.microsoftFlags()
	}
}

func (c compiler) appendInitial(config, flags string) {
	name := "CMAKE_" + c.language + "_FLAGS" + config + "_INIT"
	c.Set(name, c.Get(name)+" "+strings.Join(strings.Fields(flags), " "))
}

// unlessNew returns a flag that a policy's NEW behaviour leaves to a target property.
func (c compiler) unlessNew(policy uint8, flag string) string {
	if c.PolicyIsNew(policy) {
		return ""
	}
	return flag
}

func (c compiler) microsoftFlags() {
	flags := "/DWIN32 /D_WINDOWS " + c.unlessNew(92, "/W3")
	if c.isCXX() {
		flags += " " + c.unlessNew(117, "/GR") + " /EHsc"
	}
	runtime, debugInfo := c.unlessNew(91, "/MD"), c.unlessNew(141, "/Zi")
	c.appendInitial("", flags)
	c.appendInitial("_DEBUG", c.unlessNew(91, "/MDd")+" "+debugInfo+" /Ob0 /Od /RTC1")
	c.appendInitial("_RELEASE", runtime+" /O2 /Ob2 /DNDEBUG")
	c.appendInitial("_RELWITHDEBINFO", runtime+" "+debugInfo+" /O2 /Ob1 /DNDEBUG")
	c.appendInitial("_MINSIZEREL", runtime+" /O1 /Ob1 /DNDEBUG")
}

// microsoftDefaults sets what holds for any compiler that uses Microsoft's runtime.
func (c compiler) microsoftDefaults() {
	c.Set("CMAKE_BUILD_TYPE_INIT", "Debug")
	if c.PolicyIsNew(91) {
		c.Set("CMAKE_MSVC_RUNTIME_LIBRARY_DEFAULT", "MultiThreaded$<$<CONFIG:Debug>:Debug>DLL")
	}
	if c.PolicyIsNew(141) {
		c.Set("CMAKE_MSVC_DEBUG_INFORMATION_FORMAT_DEFAULT", "$<$<CONFIG:Debug,RelWithDebInfo>:ProgramDatabase>")
	}
}

// microsoftSystem sets, for the first such language, what all of them share.
func (c compiler) microsoftSystem() {
	if c.Truthy("MSVC_VERSION") {
		return
	}
	c.microsoftDefaults()
	parts := strings.Split(cmp.Or(c.own("SIMULATE_VERSION"), c.version)+".0", ".")
	major, _ := strconv.Atoi(parts[0])
	minor, _ := strconv.Atoi(parts[1])
	c.Set("MSVC_VERSION", strconv.Itoa(major*100+minor))
	toolset := 140 + min(minor/10, 3)
	if minor >= 50 {
		toolset = 145
	}
	c.Set("MSVC_TOOLSET_VERSION", strconv.Itoa(toolset))
	c.apply("MSVC = 1\nMSVC14 = 1\nMSVC_IDE = 0")
	machine := c.own("COMPILER_ARCHITECTURE_ID")
	if machine == "x64" || strings.HasPrefix(machine, "ARM64") {
		c.Set("CMAKE_CL_64", "1")
	}
	c.Set("CMAKE_STATIC_LINKER_FLAGS_INIT", c.Get("CMAKE_STATIC_LINKER_FLAGS_INIT")+" /machine:"+strings.Replace(machine, "EC", "X", 1))
	for _, kind := range []string{"EXE", "SHARED", "MODULE"} {
		vars.Table(`
CMAKE_{L}_LINKER_FLAGS_INIT .= /machine:`+strings.TrimSuffix(machine, "V7")+`
CMAKE_{L}_LINKER_FLAGS_DEBUG_INIT .= /debug /INCREMENTAL
CMAKE_{L}_LINKER_FLAGS_RELWITHDEBINFO_INIT .= /debug /INCREMENTAL
CMAKE_{L}_LINKER_FLAGS_RELEASE_INIT .= /INCREMENTAL:NO
CMAKE_{L}_LINKER_FLAGS_MINSIZEREL_INIT .= /INCREMENTAL:NO`).Apply(c.Scope, kind)
	}
	c.apply("CMAKE_RC_FLAGS_INIT .= -DWIN32\nCMAKE_RC_FLAGS_DEBUG_INIT .= -D_DEBUG")
}

// clangWithMicrosoftRuntime is clang or clang++ when it builds for Microsoft's runtime.
const clangWithMicrosoftRuntime vars.Table = `
CMAKE_LINK_DEF_FILE_FLAG = -Xlinker /DEF:
CMAKE_SUPPORT_WINDOWS_EXPORT_ALL_SYMBOLS = 1
CMAKE_{L}_LINKER_SUPPORTS_PDB = ON
CMAKE_{L}_COMPILE_OPTIONS_PIC =
CMAKE_{L}_COMPILE_OPTIONS_PIE =
CMAKE_{L}_LINK_OPTIONS_PIE =
CMAKE_{L}_LINK_OPTIONS_NO_PIE =
CMAKE_SHARED_LIBRARY_{L}_FLAGS =
CMAKE_{L}_FLAGS_DEBUG_INIT .= -O0
CMAKE_{L}_FLAGS_MINSIZEREL_INIT .= -Os -DNDEBUG
CMAKE_{L}_FLAGS_RELEASE_INIT .= -O3 -DNDEBUG
CMAKE_{L}_FLAGS_RELWITHDEBINFO_INIT .= -O2 -DNDEBUG
CMAKE_{L}_COMPILE_OPTIONS_MSVC_RUNTIME_LIBRARY_MultiThreaded = -D_MT;-Xclang;-flto-visibility-public-std;-Xclang;--dependent-lib=libcmt
CMAKE_{L}_COMPILE_OPTIONS_MSVC_RUNTIME_LIBRARY_MultiThreadedDLL = -D_DLL;-D_MT;-Xclang;--dependent-lib=msvcrt
CMAKE_{L}_COMPILE_OPTIONS_MSVC_RUNTIME_LIBRARY_MultiThreadedDebug = -D_DEBUG;-D_MT;-Xclang;-flto-visibility-public-std;-Xclang;--dependent-lib=libcmtd
CMAKE_{L}_COMPILE_OPTIONS_MSVC_RUNTIME_LIBRARY_MultiThreadedDebugDLL = -D_DEBUG;-D_DLL;-D_MT;-Xclang;--dependent-lib=msvcrtd
CMAKE_{L}_COMPILE_OPTIONS_MSVC_DEBUG_INFORMATION_FORMAT_Embedded = -g;-Xclang;-gcodeview
CMAKE_{L}_CREATE_WIN32_EXE = -Xlinker /subsystem:windows
CMAKE_{L}_CREATE_CONSOLE_EXE = -Xlinker /subsystem:console
CMAKE_{L}_LINKER_MANIFEST_FLAG = -Xlinker /MANIFESTINPUT:
CMAKE_{L}_USING_LINKER_DEFAULT = -fuse-ld=lld-link
CMAKE_{L}_USING_LINKER_SYSTEM = -fuse-ld=link
CMAKE_{L}_USING_LINKER_MSVC = -fuse-ld=link
CMAKE_{L}_USING_LINKER_LLD = -fuse-ld=lld-link
CMAKE_{L}_LINK_LIBRARY_USING_WHOLE_ARCHIVE = LINKER:/WHOLEARCHIVE:<LIBRARY>
CMAKE_{L}_LINK_LIBRARY_USING_WHOLE_ARCHIVE_SUPPORTED = TRUE
CMAKE_{L}_STANDARD_LIBRARIES_INIT = -lkernel32 -luser32 -lgdi32 -lwinspool -lshell32 -lole32 -loleaut32 -luuid -lcomdlg32 -ladvapi32 -loldnames
CMAKE_{L}_CREATE_SHARED_LIBRARY = <CMAKE_{L}_COMPILER> -nostartfiles -nostdlib <CMAKE_SHARED_LIBRARY_{L}_FLAGS> <LANGUAGE_COMPILE_FLAGS> <LINK_FLAGS> <CMAKE_SHARED_LIBRARY_CREATE_{L}_FLAGS> -o <TARGET> -Xlinker /MANIFEST:EMBED -Xlinker /implib:<TARGET_IMPLIB> -Xlinker /pdb:<TARGET_PDB> -Xlinker /version:<TARGET_VERSION_MAJOR>.<TARGET_VERSION_MINOR> <OBJECTS> <LINK_LIBRARIES> <MANIFESTS>
CMAKE_{L}_LINK_EXECUTABLE = <CMAKE_{L}_COMPILER> -nostartfiles -nostdlib <FLAGS> <CMAKE_{L}_LINK_FLAGS> <LINK_FLAGS> <OBJECTS> -o <TARGET> -Xlinker /MANIFEST:EMBED -Xlinker /implib:<TARGET_IMPLIB> -Xlinker /pdb:<TARGET_PDB> -Xlinker /version:<TARGET_VERSION_MAJOR>.<TARGET_VERSION_MINOR> <LINK_LIBRARIES> <MANIFESTS>
`

func (c compiler) clangForMicrosoft() {
	c.microsoftDefaults()
	if c.PolicyIsNew(141) {
		c.Set("CMAKE_MSVC_DEBUG_INFORMATION_FORMAT_DEFAULT", "$<$<CONFIG:Debug,RelWithDebInfo>:Embedded>")
	}
	c.apply(clangWithMicrosoftRuntime)
	const runtime = "-D_DLL -D_MT -Xclang --dependent-lib=msvcrt"
	debugInfo := c.unlessNew(141, "-g -Xclang -gcodeview")
	c.appendInitial("_DEBUG", debugInfo+" "+c.unlessNew(91, "-D_DEBUG "+runtime+"d"))
	c.appendInitial("_RELEASE", c.unlessNew(91, runtime))
	c.appendInitial("_MINSIZEREL", c.unlessNew(91, runtime))
	c.appendInitial("_RELWITHDEBINFO", debugInfo+" "+c.unlessNew(91, runtime))
}
