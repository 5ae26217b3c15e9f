package installs

import (
	"cmp"
	"crypto/md5"
	"fmt"
	"slices"
	"strings"

	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/cmake/commands/targets"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
)

func installExport(call *interp.Call) error {
	args, err := parse(call, call.Args, interp.Keywords{
		Flags: "EXPORT_LINK_INTERFACE_LIBRARIES" + dependenciesFlag(call), Single: "EXPORT NAMESPACE FILE CXX_MODULES_DIRECTORY",
	})
	if err != nil {
		return err
	}
	rule := newRule(call, model.InstallExport, args)
	rule.Export, rule.Namespace = call.Project.ExportSet(args.Value("EXPORT")), args.Value("NAMESPACE")
	rule.OldInterface, rule.FindsPackages = args.Has("EXPORT_LINK_INTERFACE_LIBRARIES"), args.Has("EXPORT_PACKAGE_DEPENDENCIES")
	rule.Rename = cmp.Or(args.Value("FILE"), rule.Export.Name+".cmake")
	if strings.ContainsAny(rule.Rename, `:/\`) || !strings.HasSuffix(rule.Rename, ".cmake") {
		return call.Errorf("install EXPORT given invalid file name %q", rule.Rename).
			WithHint("FILE takes a name that ends in .cmake; the folder goes in DESTINATION")
	}
	rule.Export.Installs = append(rule.Export.Installs, rule)
	record(call, rule)
	return settleDestination(call, rule, "")
}

func export(call *interp.Call) error {
	const form = "TARGETS <target>...|EXPORT <name> [NAMESPACE <namespace>] [APPEND] FILE <file>"
	if len(call.Args) < 2 {
		return targets.UsageError(call, form)
	}
	args := interp.Keywords{
		Flags: "APPEND EXPORT_LINK_INTERFACE_LIBRARIES" + dependenciesFlag(call), Multi: "TARGETS",
		Single: "EXPORT PACKAGE NAMESPACE FILE ANDROID_MK CXX_MODULES_DIRECTORY",
	}.Parse(call.Args)
	switch {
	case call.Args[0] == "SETUP":
		return exportSetup(call)
	case args.Has("ANDROID_MK"):
		return call.Unsupported("export(ANDROID_MK)")
	case len(args.Rest) > 0:
		return call.Errorf("export given unknown argument %q", args.Rest[0])
	case call.Args[0] == "PACKAGE":
		return registerPackage(call, call.Args[1])
	case !args.Has("TARGETS") && !args.Has("EXPORT"):
		return targets.UsageError(call, form)
	case args.Has("EXPORT") && (args.Has("APPEND") || args.Has("EXPORT_LINK_INTERFACE_LIBRARIES") || args.Has("TARGETS")):
		return call.Errorf("export(EXPORT) takes no APPEND, EXPORT_LINK_INTERFACE_LIBRARIES or TARGETS")
	case args.Has("EXPORT") && call.Project.ExportSets[args.Value("EXPORT")] == nil:
		return call.Errorf("there is no export set %q", args.Value("EXPORT")).WithHint("name it in an install(TARGETS ... EXPORT) before this call")
	}
	export := &model.BuildExport{Dir: call.Dir(), Origin: call.Origin(), Namespace: args.Value("NAMESPACE"), Append: args.Has("APPEND")}
	export.OldInterface = args.Has("EXPORT_LINK_INTERFACE_LIBRARIES")
	export.FindsPackages = args.Has("EXPORT_PACKAGE_DEPENDENCIES") && args.Has("EXPORT")
	file := args.Value("FILE")
	if args.Has("EXPORT") {
		export.Set = call.Project.ExportSet(args.Value("EXPORT"))
		file = cmp.Or(file, export.Set.Name+".cmake")
	}
	if !strings.HasSuffix(file, ".cmake") {
		return call.Errorf("export needs a FILE whose name ends in .cmake, not %q", file)
	}
	export.File = call.BinaryPath(file)
	for _, name := range args.Values("TARGETS") {
		target, err := targets.Find(call.Interp, name)
		if err != nil {
			return err
		}
		if target.Imported || target.Type == model.Utility {
			return call.Errorf("export given %q, which is no library or executable built by this project", name)
		}
		export.Targets = append(export.Targets, target)
	}
	return addBuildExport(call, export)
}

func addBuildExport(call *interp.Call, export *model.BuildExport) error {
	sameFile := func(other *model.BuildExport) bool { return other.File == export.File }
	exports := call.Project.BuildExports
	if earlier := slices.IndexFunc(exports, sameFile); earlier >= 0 && !export.Append {
		if call.Policies().IsNew(103) {
			return call.Errorf("export already wrote %s, at %s", export.File, exports[earlier].Origin.Pos).WithHint("add APPEND, or name another FILE")
		}
		exports = slices.DeleteFunc(exports, sameFile)
	}
	call.Project.BuildExports = append(exports, export)
	return nil
}

// registerPackage enters the build folder in the user's package registry, where
// other projects find it. CMP0090 decides whether that is opt-in or opt-out.
func registerPackage(call *interp.Call, name string) error {
	if !model.IsTargetName(name) || strings.ContainsAny(name, ":+") || strings.Trim(name, ".") == "" {
		return call.Errorf("export PACKAGE given invalid package name %q", name)
	}
	wanted := !call.Truthy("CMAKE_EXPORT_NO_PACKAGE_REGISTRY")
	if call.Policies().IsNew(90) {
		wanted = call.Truthy("CMAKE_EXPORT_PACKAGE_REGISTRY")
	}
	if !wanted {
		return nil
	}
	home, ok := call.Host.LookupEnv("HOME")
	if !ok {
		return nil
	}
	folder := call.Dir().BinaryDir
	entry := fmt.Sprintf("%s/.cmake/packages/%s/%x", cmpath.Generic(home), name, md5.Sum([]byte(folder)))
	if err := call.Host.WriteFile(entry, []byte(folder+"\n"), 0); err != nil {
		// A home that cannot be written, as in a packager's sandbox, must not stop the build.
		call.Warnf("cannot register the package %s: %v", name, err)
	}
	return nil
}
