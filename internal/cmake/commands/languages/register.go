// Package languages holds project(), enable_language() and the commands that try the compiler.
package languages

import (
	"ortbuild/internal/cmake/interp"
	"ortbuild/platforms"
)

// Register adds this package's part to a library.
func Register(lib *interp.Library) {
	lib.Commands["project"] = inProject(project)
	lib.Commands["enable_language"] = inProject(enableLanguage)
	lib.Commands["try_compile"] = inProject(tryCompile)
	lib.Commands["try_run"] = inProject(tryRun)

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

func inProject(command interp.Command) interp.Command {
	return func(call *interp.Call) error {
		if call.ScriptMode() {
			return call.Errorf("%s() cannot be used in a script", call.Name)
		}
		return command(call)
	}
}
