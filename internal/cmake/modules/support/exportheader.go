package support

import (
	"cmp"
	"strings"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/modules/kit"
	"ortbuild/internal/cmake/value"
)

// exportHeader gives the macros that GenerateExportHeader documents. A word in braces is filled in.
const exportHeader = `
#ifndef {guard}
#define {guard}

#ifdef {static}
#  define {export}
#  define {noExport}
#else
#  ifndef {export}
#    ifdef {building}
#      define {export} {exported}
#    else
#      define {export} {imported}
#    endif
#  endif

#  ifndef {noExport}
#    define {noExport} {hidden}
#  endif
#endif

#ifndef {deprecated}
#  define {deprecated} {deprecation}
#endif

#ifndef {deprecated}_EXPORT
#  define {deprecated}_EXPORT {export} {deprecated}
#endif

#ifndef {deprecated}_NO_EXPORT
#  define {deprecated}_NO_EXPORT {noExport} {deprecated}
#endif

#if {dropDeprecated} /* DEFINE_NO_DEPRECATED */
#  ifndef {noDeprecated}
#    define {noDeprecated}
#  endif
#endif
{custom}
#endif
`

func exportHeaderModule(s *kit.Script) {
	s.Include("CheckCCompilerFlag", "CheckCXXCompilerFlag", "CheckCSourceCompiles", "CheckCXXSourceCompiles")
	s.Function("generate_export_header", 1, generateExportHeader)
	s.Function("add_compiler_export_flags", 0, func(s *kit.Script, args []string) {
		variable := cmp.Or(append(args, "CMAKE_CXX_FLAGS")...)
		if hasHiddenVisibility(s) {
			s.Set(variable, s.Get(variable)+" -fvisibility=hidden -fvisibility-inlines-hidden")
		}
	})
}

func hasHiddenVisibility(s *kit.Script) bool {
	if s.Truthy("WIN32") || s.Truthy("CYGWIN") {
		return false
	}
	if s.Enabled("CXX") {
		s.Run("check_cxx_compiler_flag", "-fvisibility=hidden", "COMPILER_HAS_HIDDEN_VISIBILITY")
		s.Run("check_cxx_compiler_flag", "-fvisibility-inlines-hidden", "COMPILER_HAS_HIDDEN_INLINE_VISIBILITY")
	} else {
		s.Run("check_c_compiler_flag", "-fvisibility=hidden", "COMPILER_HAS_HIDDEN_VISIBILITY")
	}
	return s.Truthy("COMPILER_HAS_HIDDEN_VISIBILITY")
}

func generateExportHeader(s *kit.Script, args []string) {
	parsed := s.Parse("generate_export_header", interp.Keywords{
		Flags: "DEFINE_NO_DEPRECATED",
		Single: "BASE_NAME EXPORT_MACRO_NAME EXPORT_FILE_NAME DEPRECATED_MACRO_NAME NO_EXPORT_MACRO_NAME INCLUDE_GUARD_NAME " +
			"STATIC_DEFINE NO_DEPRECATED_MACRO_NAME PREFIX_NAME CUSTOM_CONTENT_FROM_VARIABLE",
	}, args[1:])
	target := s.Dir().FindTarget(args[0])
	switch {
	case target == nil:
		s.Failf("generate_export_header: there is no target %s", args[0])
		return
	case !strings.HasSuffix(string(target.Type), "_LIBRARY") || target.Type == model.InterfaceLibrary:
		s.Warnf("generate_export_header is only for libraries that are built, and %s is none", args[0])
		return
	}
	base := cmp.Or(parsed.Value("BASE_NAME"), args[0])
	macro := func(keyword, ending string) string {
		return value.CIdentifier(parsed.Value("PREFIX_NAME") + cmp.Or(parsed.Value(keyword), strings.ToUpper(base)+ending))
	}
	var exported, imported, hidden string
	switch visibility := hasHiddenVisibility(s); {
	case target.Type == model.StaticLibrary:
	case s.Truthy("WIN32") || s.Truthy("CYGWIN"):
		exported, imported = "__declspec(dllexport)", "__declspec(dllimport)"
	case visibility:
		exported, hidden = `__attribute__((visibility("default")))`, `__attribute__((visibility("hidden")))`
		imported = exported
	}
	deprecation, dropDeprecated := "__attribute__ ((__deprecated__))", "0"
	if s.Truthy("MSVC") {
		deprecation = "__declspec(deprecated)"
	}
	if parsed.Has("DEFINE_NO_DEPRECATED") {
		dropDeprecated = "1"
	}
	export := macro("EXPORT_MACRO_NAME", "_EXPORT")
	s.Write(s.BinaryPath(cmp.Or(parsed.Value("EXPORT_FILE_NAME"), strings.ToLower(base)+"_export.h")), strings.NewReplacer(
		"{guard}", cmp.Or(parsed.Value("INCLUDE_GUARD_NAME"), export+"_H"), "{static}", macro("STATIC_DEFINE", "_STATIC_DEFINE"),
		"{export}", export, "{noExport}", macro("NO_EXPORT_MACRO_NAME", "_NO_EXPORT"),
		"{deprecated}", macro("DEPRECATED_MACRO_NAME", "_DEPRECATED"), "{noDeprecated}", macro("NO_DEPRECATED_MACRO_NAME", "_NO_DEPRECATED"),
		"{building}", value.CIdentifier(cmp.Or(target.Props.Get("DEFINE_SYMBOL"), args[0]+"_EXPORTS")),
		"{exported}", exported, "{imported}", imported, "{hidden}", hidden, "{deprecation}", deprecation,
		"{dropDeprecated}", dropDeprecated, "{custom}", s.Get(parsed.Value("CUSTOM_CONTENT_FROM_VARIABLE")),
	).Replace(exportHeader))
}
