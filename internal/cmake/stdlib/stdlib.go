// Package stdlib assembles every built-in command and module.
package stdlib

import (
	"ortbuild/internal/cmake/commands/core"
	"ortbuild/internal/cmake/commands/files"
	"ortbuild/internal/cmake/commands/installs"
	"ortbuild/internal/cmake/commands/languages"
	"ortbuild/internal/cmake/commands/pkgconfig"
	"ortbuild/internal/cmake/commands/search"
	"ortbuild/internal/cmake/commands/targets"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/modules/checks"
	"ortbuild/internal/cmake/modules/content"
	"ortbuild/internal/cmake/modules/cpack"
	"ortbuild/internal/cmake/modules/ctest"
	"ortbuild/internal/cmake/modules/externaldata"
	"ortbuild/internal/cmake/modules/finders"
	"ortbuild/internal/cmake/modules/java"
	"ortbuild/internal/cmake/modules/support"
	"ortbuild/internal/cmake/modules/swig"
)

// New returns the library that ortbuild interprets projects with.
func New() *interp.Library {
	lib := &interp.Library{Commands: map[string]interp.Command{}, Modules: map[string]interp.Module{}}
	lib.Retired = map[string]model.Policy{
		"Documentation": 106, "WriteCompilerDetectionHeader": 120, "FindDart": 145, "FindCUDA": 146,
		"FindPythonInterp": 148, "FindPythonLibs": 148, "FindBoost": 167, "CMakeFindFrameworks": 173,
	}
	lib.Files = support.Files()
	for _, register := range []func(*interp.Library){
		core.Register, files.Register, targets.Register, installs.Register, search.Register, languages.Register,
		checks.Register, finders.Register, support.Register, content.Register, ctest.Register, cpack.Register,
		java.Register, swig.Register, pkgconfig.Register, externaldata.Register,
	} {
		register(lib)
	}
	return lib
}
