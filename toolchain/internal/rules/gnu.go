package rules

import (
	"strings"

	"ortbuild/internal/cmake/vars"
	"ortbuild/platforms"
)

// gnuDriver holds for GCC, and for Clang when it takes the flags of GCC.
const gnuDriver vars.Table = `
CMAKE_{L}_VERBOSE_FLAG = -v
CMAKE_{L}_COMPILE_OPTIONS_PIC = -fPIC
CMAKE_{L}_COMPILE_OPTIONS_SYSROOT = --sysroot=
CMAKE_{L}_COMPILE_OPTIONS_WARNING_AS_ERROR = -Werror
CMAKE_SHARED_LIBRARY_{L}_FLAGS = -fPIC
CMAKE_SHARED_LIBRARY_CREATE_{L}_FLAGS = -shared
CMAKE_INCLUDE_SYSTEM_FLAG_{L} = '-isystem '
CMAKE_DEPFILE_FLAGS_{L} = -MD -MT <DEP_TARGET> -MF <DEP_FILE>
CMAKE_{L}_DEPFILE_FORMAT = gcc
CMAKE_{L}_LINKER_WRAPPER_FLAG = -Wl,
CMAKE_{L}_LINKER_WRAPPER_FLAG_SEP = ,
CMAKE_{L}_CREATE_PREPROCESSED_SOURCE = <CMAKE_{L}_COMPILER> <DEFINES> <INCLUDES> <FLAGS> -E <SOURCE> > <PREPROCESSED_SOURCE>
CMAKE_{L}_CREATE_ASSEMBLY_SOURCE = <CMAKE_{L}_COMPILER> <DEFINES> <INCLUDES> <FLAGS> -S <SOURCE> -o <ASSEMBLY_SOURCE>
`

const gnuOptimisation vars.Table = `
CMAKE_{L}_FLAGS_INIT .=
CMAKE_{L}_FLAGS_DEBUG_INIT .= -g
CMAKE_{L}_FLAGS_MINSIZEREL_INIT .= -Os -DNDEBUG
CMAKE_{L}_FLAGS_RELEASE_INIT .= -O3 -DNDEBUG
CMAKE_{L}_FLAGS_RELWITHDEBINFO_INIT .= -O2 -g -DNDEBUG
`

// gnuCompiled is left out for assembly.
const gnuCompiled vars.Table = `
CMAKE_{L}_COMPILE_OPTIONS_PIE = -fPIE
CMAKE_{L}_LINK_OPTIONS_PIE = -fPIE;-pie
CMAKE_{L}_LINK_OPTIONS_NO_PIE = -no-pie
CMAKE_{L}_COMPILE_OPTIONS_VISIBILITY = -fvisibility=
CMAKE_{L}_COMPILE_OPTIONS_INVALID_PCH = -Winvalid-pch
_CMAKE_{L}_PIE_MAY_BE_SUPPORTED_BY_LINKER = YES
_CMAKE_{L}_IPO_SUPPORTED_BY_CMAKE = YES
_CMAKE_{L}_IPO_MAY_BE_SUPPORTED_BY_COMPILER = YES
`

const pluginArchiver vars.Table = `
CMAKE_{L}_ARCHIVE_CREATE_IPO = "${CMAKE_{L}_COMPILER_AR}" qc <TARGET> <LINK_FLAGS> <OBJECTS>
CMAKE_{L}_ARCHIVE_APPEND_IPO = "${CMAKE_{L}_COMPILER_AR}" q <TARGET> <LINK_FLAGS> <OBJECTS>
CMAKE_{L}_ARCHIVE_FINISH_IPO = "${CMAKE_{L}_COMPILER_RANLIB}" <TARGET>
`

const gccOnly vars.Table = `
CMAKE_{L}_COMPILE_OPTIONS_COLOR_DIAGNOSTICS = -fdiagnostics-color=always
CMAKE_{L}_COMPILE_OPTIONS_COLOR_DIAGNOSTICS_OFF = -fno-diagnostics-color
CMAKE_{L}_COMPILE_OPTIONS_IPO = -flto;-fno-fat-lto-objects
CMAKE_{L}_COMPILE_OPTIONS_USE_PCH = -include;<PCH_HEADER>
CMAKE_PCH_EXTENSION = .gch
CMAKE_PCH_PROLOGUE = #pragma GCC system_header
`

const clangDriver vars.Table = `
CMAKE_{L}_COMPILE_OPTIONS_TARGET = --target=
CMAKE_{L}_COMPILE_OPTIONS_EXTERNAL_TOOLCHAIN = --gcc-toolchain=
CMAKE_{L}_LINKER_WRAPPER_FLAG = '-Xlinker; '
CMAKE_{L}_LINKER_WRAPPER_FLAG_SEP unset
`

const clangOnly vars.Table = `
CMAKE_{L}_COMPILE_OPTIONS_COLOR_DIAGNOSTICS = -fcolor-diagnostics
CMAKE_{L}_COMPILE_OPTIONS_COLOR_DIAGNOSTICS_OFF = -fno-color-diagnostics
CMAKE_{L}_COMPILE_OPTIONS_IPO = -flto=thin
CMAKE_{L}_COMPILE_OPTIONS_USE_PCH = -Xclang;-include-pch;-Xclang;<PCH_FILE>;-Xclang;-include;-Xclang;<PCH_HEADER>
CMAKE_PCH_EXTENSION = .pch
CMAKE_PCH_PROLOGUE = #pragma clang system_header
`

func (c compiler) gnu() {
	c.apply(gnuDriver)
	if c.isClang() {
		c.apply(clangDriver)
	}
	if c.language != "ASM" {
		c.gnuCompiled()
	}
	optimisation := gnuOptimisation
	if c.language == "Fortran" {
		optimisation = gfortranOptimisation
	}
	c.onSystem(optimisation)
	switch c.language {
	case "CXX":
		c.modules()
	case "Fortran":
		c.apply(gfortran)
	case "HIP":
		c.apply(clangForHIP)
	}
}

func (c compiler) onSystem(optimisation vars.Table) {
	switch system := c.Get("CMAKE_SYSTEM_NAME"); {
	case c.Truthy("APPLE"):
		c.apply(optimisation)
		c.apple()
	case c.Truthy("WIN32") && c.own("SIMULATE_ID") == "MSVC":
		c.clangForMicrosoft()
	case c.Truthy("WIN32"):
		c.apply(optimisation)
		c.mingw()
	case system == "Linux" || system == "Android" || c.Truthy("BSD"):
		c.apply(optimisation)
		c.elf()
	default:
		c.apply(optimisation)
	}
}

func (c compiler) gnuCompiled() {
	c.apply(gnuCompiled)
	name := strings.NewReplacer("OBJ", "objective-", "CXX", "c++", "C", "c").Replace(c.language)
	if strings.HasPrefix(c.language, "OBJ") {
		c.setOwn("COMPILE_OBJECT", "<CMAKE_"+c.language+"_COMPILER> <DEFINES> <INCLUDES> -x "+name+" <FLAGS> -o <OBJECT> -c <SOURCE>")
	} else {
		c.setOwn("COMPILE_OPTIONS_EXPLICIT_LANGUAGE", "-x;"+name)
	}
	if c.isCXX() {
		c.setOwn("COMPILE_OPTIONS_VISIBILITY_INLINES_HIDDEN", "-fvisibility-inlines-hidden")
	}
	if c.id != "AppleClang" {
		c.apply(pluginArchiver)
	}
	if c.isClang() {
		c.apply(clangOnly)
		c.setOwn("COMPILE_OPTIONS_CREATE_PCH", "-Xclang;-emit-pch;-Xclang;-include;-Xclang;<PCH_HEADER>;-x;"+name+"-header")
		if c.id == "Clang" && c.atLeast("11") {
			c.setOwn("COMPILE_OPTIONS_INSTANTIATE_TEMPLATES_PCH", "-fpch-instantiate-templates")
		}
		return
	}
	c.apply(gccOnly)
	c.setOwn("COMPILE_OPTIONS_CREATE_PCH", "-x;"+name+"-header;-include;<PCH_HEADER>")
	if c.atLeast("10.1") {
		c.setOwn("COMPILE_OPTIONS_IPO", "-flto=auto;-fno-fat-lto-objects")
	}
}

const linkerChoices vars.Table = `
CMAKE_{L}_USING_LINKER_SYSTEM =
CMAKE_{L}_USING_LINKER_LLD = -fuse-ld=lld
CMAKE_{L}_USING_LINKER_BFD = -fuse-ld=bfd
CMAKE_{L}_VERBOSE_LINK_FLAG = -Wl,-v
`

const elfLinker vars.Table = `
CMAKE_SHARED_LIBRARY_LINK_{L}_FLAGS = -rdynamic
CMAKE_{L}_USING_LINKER_GOLD = -fuse-ld=gold
CMAKE_{L}_USING_LINKER_MOLD = -fuse-ld=mold
CMAKE_{L}_LINK_LIBRARY_USING_WHOLE_ARCHIVE = ${CMAKE_LINK_LIBRARY_USING_WHOLE_ARCHIVE}
CMAKE_{L}_LINK_LIBRARY_USING_WHOLE_ARCHIVE_SUPPORTED = TRUE
CMAKE_{L}_LINK_LIBRARY_WHOLE_ARCHIVE_ATTRIBUTES = ${CMAKE_LINK_LIBRARY_WHOLE_ARCHIVE_ATTRIBUTES}
`

func (c compiler) elf() {
	if c.language != "ASM" {
		c.apply(linkerChoices, elfLinker)
	}
}

const mingw vars.Table = `
CMAKE_GNULD_IMAGE_VERSION = -Wl,--major-image-version,<TARGET_VERSION_MAJOR>,--minor-image-version,<TARGET_VERSION_MINOR>
CMAKE_{L}_COMPILE_OPTIONS_PIC =
CMAKE_{L}_COMPILE_OPTIONS_PIE =
CMAKE_{L}_LINK_OPTIONS_PIE =
CMAKE_{L}_LINK_OPTIONS_NO_PIE =
_CMAKE_{L}_PIE_MAY_BE_SUPPORTED_BY_LINKER = NO
CMAKE_SHARED_LIBRARY_{L}_FLAGS =
CMAKE_{L}_CREATE_WIN32_EXE = -mwindows
CMAKE_{L}_RESPONSE_FILE_LINK_FLAG = @
CMAKE_{L}_USE_RESPONSE_FILE_FOR_INCLUDES = 1
CMAKE_{L}_USE_RESPONSE_FILE_FOR_LIBRARIES = 1
CMAKE_{L}_USE_RESPONSE_FILE_FOR_OBJECTS = 1
CMAKE_{L}_STANDARD_LIBRARIES_INIT = -lkernel32 -luser32 -lgdi32 -lwinspool -lshell32 -lole32 -loleaut32 -luuid -lcomdlg32 -ladvapi32
CMAKE_{L}_CREATE_SHARED_LIBRARY = <CMAKE_{L}_COMPILER> <CMAKE_SHARED_LIBRARY_{L}_FLAGS> <LANGUAGE_COMPILE_FLAGS> <LINK_FLAGS> <CMAKE_SHARED_LIBRARY_CREATE_{L}_FLAGS> -o <TARGET> -Wl,--out-implib,<TARGET_IMPLIB> ${CMAKE_GNULD_IMAGE_VERSION} <OBJECTS> <LINK_LIBRARIES>
CMAKE_{L}_CREATE_SHARED_MODULE = <CMAKE_{L}_COMPILER> <CMAKE_SHARED_MODULE_{L}_FLAGS> <LANGUAGE_COMPILE_FLAGS> <LINK_FLAGS> <CMAKE_SHARED_MODULE_CREATE_{L}_FLAGS> -o <TARGET> ${CMAKE_GNULD_IMAGE_VERSION} <OBJECTS> <LINK_LIBRARIES>
CMAKE_{L}_LINK_EXECUTABLE = <CMAKE_{L}_COMPILER> <FLAGS> <CMAKE_{L}_LINK_FLAGS> <LINK_FLAGS> <OBJECTS> -o <TARGET> -Wl,--out-implib,<TARGET_IMPLIB> ${CMAKE_GNULD_IMAGE_VERSION} <LINK_LIBRARIES>
`

func (c compiler) mingw() {
	platforms.DescribeMinGW(c.Scope)
	c.apply(mingw, linkerChoices)
	if c.isCXX() && c.id == "GNU" {
		c.setOwn("COMPILE_OPTIONS_VISIBILITY_INLINES_HIDDEN", "-fno-keep-inline-dllexport")
	}
}
