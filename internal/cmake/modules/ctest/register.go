// Package ctest holds the modules that declare tests.
package ctest

import (
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/modules/kit"
)

// Register adds this package's part to a library.
func Register(lib *interp.Library) {
	lib.Modules["CTest"] = kit.Module(includeCTest)
	lib.Modules["Dart"] = kit.Module(includeDart)
	lib.Modules["CTestUseLaunchers"] = func(*interp.Interp) error { return nil } // they serve only dashboards
	lib.Modules["GoogleTest"] = kit.Module(includeGoogleTest)
	lib.Modules[discoveryModule] = kit.Module(includeDiscovery)
}
