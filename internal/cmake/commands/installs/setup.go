package installs

import (
	"slices"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// exportsDependencies reports whether the project has opted in to CMake 3.31's experiment of export files that find packages.
func exportsDependencies(call *interp.Call) bool {
	return call.Get("CMAKE_EXPERIMENTAL_EXPORT_PACKAGE_DEPENDENCIES") == "1942b4fa-b2c5-4546-9385-83f254070067"
}

// dependenciesFlag returns the keyword that the experiment adds, to follow others.
func dependenciesFlag(call *interp.Call) string {
	if exportsDependencies(call) {
		return " EXPORT_PACKAGE_DEPENDENCIES"
	}
	return ""
}

func exportSetup(call *interp.Call) error {
	keywords := "TARGET"
	if exportsDependencies(call) {
		keywords += " PACKAGE_DEPENDENCY"
	}
	args := interp.Keywords{Single: "SETUP", Multi: keywords}.Parse(call.Args)
	if len(args.Rest) > 0 {
		return call.Errorf("export SETUP given unknown argument %q", args.Rest[0])
	}
	for _, words := range args.Groups("TARGET") {
		if len(words) > 1 {
			return call.Unsupported("export(SETUP ... TARGET ... " + words[1] + ")")
		}
	}
	set := call.Project.ExportSet(args.Value("SETUP"))
	for _, words := range args.Groups("PACKAGE_DEPENDENCY") {
		if len(words) == 0 {
			continue
		}
		if err := setUpDependency(call, set, words[0], words[1:]); err != nil {
			return err
		}
	}
	return nil
}

func setUpDependency(call *interp.Call, set *model.ExportSet, name string, words []string) error {
	args := interp.Keywords{Single: "ENABLED", Multi: "EXTRA_ARGS"}.Parse(words)
	if len(args.Rest) > 0 {
		return call.Errorf("export SETUP given unknown argument %q", args.Rest[0])
	}
	at := slices.IndexFunc(set.Dependencies, func(known *model.PackageDependency) bool { return known.Name == name })
	if at < 0 {
		at, set.Dependencies = len(set.Dependencies), append(set.Dependencies, &model.PackageDependency{Name: name})
	}
	dependency := set.Dependencies[at]
	if enabled := args.Value("ENABLED"); enabled != "" {
		dependency.Always, dependency.Never = value.IsOn(enabled), value.IsOff(enabled)
		if !dependency.Always && !dependency.Never && enabled != "AUTO" {
			return call.Errorf("ENABLED takes a boolean or AUTO, not %q", enabled)
		}
	}
	dependency.Arguments = append(dependency.Arguments, args.Values("EXTRA_ARGS")...)
	return nil
}
