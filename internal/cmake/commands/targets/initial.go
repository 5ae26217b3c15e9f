package targets

import (
	"slices"
	"strings"
	"sync"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// initializer is a property that takes its first value from a variable.
type initializer struct {
	property, variable string
	fallback           string
	hasFallback        bool
}

// initializerGroup is the initializers that apply to the same targets.
type initializerGroup struct {
	applies func(*model.Target) bool
	list    []initializer
}

func compiles(t *model.Target) bool {
	return !t.Imported && t.Type != model.InterfaceLibrary && t.Type != model.Utility
}

func ofType(types ...model.TargetType) func(*model.Target) bool {
	return func(t *model.Target) bool { return slices.Contains(types, t.Type) }
}

// group reads words of the form PROPERTY or PROPERTY=fallback. <LANG> stands for each language.
func group(applies func(*model.Target) bool, words string) initializerGroup {
	g := initializerGroup{applies: applies}
	for word := range strings.FieldsSeq(words) {
		pattern, fallback, hasFallback := strings.Cut(word, "=")
		for _, language := range []string{"C", "CXX", "CUDA", "OBJC", "OBJCXX", "HIP", "Fortran"} {
			property := strings.Replace(pattern, "<LANG>", language, 1)
			g.list = append(g.list, initializer{property, "CMAKE_" + property, fallback, hasFallback})
			if property == pattern {
				break
			}
		}
	}
	return g
}

var initializerGroups = sync.OnceValue(func() []initializerGroup {
	return []initializerGroup{
		group(func(*model.Target) bool { return true }, `FOLDER VERIFY_INTERFACE_HEADER_SETS`),
		group(func(t *model.Target) bool { return t.Type != model.Utility }, `EXPORT_FIND_PACKAGE_NAME`),
		group(func(t *model.Target) bool { return t.Type != model.Utility && !t.Imported },
			`LINK_LIBRARIES_ONLY_TARGETS LINK_LIBRARIES_STRATEGY`),
		group(ofType(model.Executable), `CROSSCOMPILING_EMULATOR ENABLE_EXPORTS TEST_LAUNCHER`),
		group(ofType(model.Executable, model.SharedLibrary), `WINDOWS_EXPORT_ALL_SYMBOLS`),
		group(ofType(model.SharedLibrary), `DLL_NAME_WITH_SOVERSION`),
		{ofType(model.Executable), []initializer{{property: "ENABLE_EXPORTS", variable: "CMAKE_EXECUTABLE_ENABLE_EXPORTS"}}},
		{ofType(model.SharedLibrary), []initializer{{property: "ENABLE_EXPORTS", variable: "CMAKE_SHARED_LIBRARY_ENABLE_EXPORTS"}}},
		group(compiles, `
			ARCHIVE_OUTPUT_DIRECTORY LIBRARY_OUTPUT_DIRECTORY RUNTIME_OUTPUT_DIRECTORY
			PDB_OUTPUT_DIRECTORY COMPILE_PDB_OUTPUT_DIRECTORY
			BUILD_RPATH BUILD_RPATH_USE_ORIGIN BUILD_WITH_INSTALL_NAME_DIR BUILD_WITH_INSTALL_RPATH=OFF SKIP_BUILD_RPATH=OFF
			INSTALL_NAME_DIR INSTALL_REMOVE_ENVIRONMENT_RPATH INSTALL_RPATH= INSTALL_RPATH_USE_LINK_PATH=OFF MACOSX_RPATH
			<LANG>_STANDARD <LANG>_STANDARD_REQUIRED <LANG>_EXTENSIONS <LANG>_VISIBILITY_PRESET VISIBILITY_INLINES_HIDDEN
			<LANG>_COMPILER_LAUNCHER <LANG>_LINKER_LAUNCHER <LANG>_CLANG_TIDY <LANG>_CLANG_TIDY_EXPORT_FIXES_DIR
			<LANG>_CPPCHECK <LANG>_CPPLINT <LANG>_INCLUDE_WHAT_YOU_USE LINK_WHAT_YOU_USE
			CUDA_ARCHITECTURES CUDA_RESOLVE_DEVICE_SYMBOLS CUDA_RUNTIME_LIBRARY CUDA_SEPARABLE_COMPILATION HIP_ARCHITECTURES
			CXX_MODULE_STD CXX_SCAN_FOR_MODULES Fortran_FORMAT Fortran_MODULE_DIRECTORY Fortran_PREPROCESS
			AUTOMOC AUTORCC AUTOUIC COMPILE_WARNING_AS_ERROR EXPORT_COMPILE_COMMANDS INTERPROCEDURAL_OPTIMIZATION
			POSITION_INDEPENDENT_CODE OPTIMIZE_DEPENDENCIES NO_SYSTEM_FROM_IMPORTED
			DISABLE_PRECOMPILE_HEADERS PCH_INSTANTIATE_TEMPLATES=ON PCH_WARN_INVALID=ON
			UNITY_BUILD UNITY_BUILD_BATCH_SIZE=8 UNITY_BUILD_MODE=BATCH UNITY_BUILD_UNIQUE_ID
			JOB_POOL_COMPILE JOB_POOL_LINK JOB_POOL_PRECOMPILE_HEADER
			LINKER_TYPE LINK_DEPENDS_NO_SHARED LINK_INTERFACE_LIBRARIES LINK_SEARCH_END_STATIC LINK_SEARCH_START_STATIC
			FRAMEWORK MACOSX_BUNDLE OSX_ARCHITECTURES IOS_INSTALL_COMBINED ANDROID_API ANDROID_API_MIN ANDROID_GUI
			WIN32_EXECUTABLE GNUtoMS MSVC_DEBUG_INFORMATION_FORMAT MSVC_RUNTIME_LIBRARY VS_JUST_MY_CODE_DEBUGGING`),
	}
})

// initFromVariables gives a new target the properties that CMAKE_<PROPERTY> variables stand for.
func initFromVariables(in *interp.Interp, target *model.Target) {
	take := func(init initializer) {
		if text, ok := in.Lookup(init.variable); ok {
			target.Props.Set(init.property, text, in.Origin())
		} else if init.hasFallback {
			target.Props.Set(init.property, init.fallback, in.Origin())
		}
	}
	for _, g := range initializerGroups() {
		if g.applies(target) {
			for _, init := range g.list {
				take(init)
			}
		}
	}
	if target.Type == model.SharedLibrary || target.Type == model.ModuleLibrary {
		target.Props.Set("POSITION_INDEPENDENT_CODE", "True", in.Origin())
	}
	if target.Type == model.Utility {
		return
	}
	for _, config := range value.Split(strings.ToUpper(value.Join(model.Configurations(in.Get)))) {
		for _, property := range configProperties(target, config) {
			take(initializer{property: property, variable: "CMAKE_" + property})
		}
	}
	for _, init := range interp.State[definitions](in).initializers {
		take(init)
	}
}

func configProperties(target *model.Target, config string) []string {
	properties := []string{"MAP_IMPORTED_CONFIG_" + config}
	if target.Type == model.InterfaceLibrary {
		return properties
	}
	for _, kind := range []string{"ARCHIVE", "LIBRARY", "RUNTIME", "PDB", "COMPILE_PDB"} {
		properties = append(properties, kind+"_OUTPUT_DIRECTORY_"+config)
	}
	if target.Type != model.Executable {
		properties = append(properties, config+"_POSTFIX")
	}
	return append(properties, "INTERPROCEDURAL_OPTIMIZATION_"+config)
}
