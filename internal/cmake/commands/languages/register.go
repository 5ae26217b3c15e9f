// Package languages holds project(), enable_language() and the commands that try the compiler.
package languages

import (
	"ortbuild/internal/cmake/commands/targets"
	"ortbuild/internal/cmake/interp"
	"ortbuild/platforms"
)

// Register adds this package's part to a library.
func Register(lib *interp.Library) {
	lib.Commands["project"] = interp.Fatal(targets.ProjectOnly(project))
	lib.Commands["enable_language"] = interp.Fatal(targets.ProjectOnly(enableLanguage))
	lib.Commands["try_compile"] = interp.Fatal(targets.ProjectOnly(tryCompile))
	lib.Commands["try_run"] = interp.Fatal(targets.ProjectOnly(tryRun))

	// A project's own platform file usually starts from one of these.
	lib.Modules["CMakeGenericSystem"] = func(in *interp.Interp) error {
		platforms.DescribeCommon(scopeOf(in))
		return nil
	}
	for _, name := range []string{"Linux", "Darwin", "Windows", "Generic", "Android", "UnixPaths", "WindowsPaths"} {
		lib.Modules["Platform/"+name] = func(in *interp.Interp) error {
			system, _ := platforms.Lookup(name)
			system.Initialize(scopeOf(in))
			system.Describe(scopeOf(in))
			return nil
		}
	}
}
