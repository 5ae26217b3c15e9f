package installs

import (
	"cmp"
	"slices"
	"strings"

	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/cmake/commands/targets"
	"ortbuild/internal/cmake/genex"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/syntax"
)

func install(call *interp.Call) error {
	if len(call.Args) == 0 {
		return nil
	}
	switch mode := call.Args[0]; mode {
	case "TARGETS", "IMPORTED_RUNTIME_ARTIFACTS":
		return installTargets(call)
	case "FILES":
		return installFiles(call, model.InstallFiles)
	case "PROGRAMS":
		return installFiles(call, model.InstallPrograms)
	case "DIRECTORY":
		return installDirectory(call)
	case "SCRIPT", "CODE":
		return installCode(call)
	case "EXPORT":
		return installExport(call)
	case "RUNTIME_DEPENDENCY_SET":
		return installDependencySet(call)
	case "EXPORT_ANDROID_MK", "PACKAGE_INFO":
		return call.Unsupported("install(" + mode + ")")
	default:
		return call.Errorf("install given unknown mode %s", mode).
			WithHint("the modes are TARGETS, FILES, PROGRAMS, DIRECTORY, SCRIPT, CODE, EXPORT, IMPORTED_RUNTIME_ARTIFACTS and RUNTIME_DEPENDENCY_SET")
	}
}

// parse reads the options that every mode has, and those of extra.
func parse(call *interp.Call, args []string, extra interp.Keywords) (interp.Parsed, error) {
	parsed := interp.Keywords{
		Flags:  "OPTIONAL EXCLUDE_FROM_ALL " + extra.Flags,
		Single: "DESTINATION COMPONENT RENAME TYPE " + extra.Single,
		Multi:  "PERMISSIONS CONFIGURATIONS " + extra.Multi,
	}.Parse(args)
	if unknown := slices.IndexFunc(parsed.Rest, func(arg string) bool { return arg != "" }); unknown >= 0 {
		return parsed, call.Errorf("install %s given unknown argument %q", call.Args[0], parsed.Rest[unknown])
	}
	return parsed, checkPermissions(call, parsed.Values("PERMISSIONS"))
}

func checkPermissions(call *interp.Call, permissions []string) error {
	for _, permission := range permissions {
		if !isPermission(permission) {
			return call.Errorf("install given invalid permission %q", permission).WithHint("permissions have names such as OWNER_READ")
		}
	}
	return nil
}

// newRule returns a rule with the common options. A later set of options overrides an earlier one.
func newRule(call *interp.Call, kind model.InstallKind, options ...interp.Parsed) *model.Install {
	rule := &model.Install{
		Kind: kind, Origin: call.Origin(), Policies: *call.Policies(), Message: call.Get("CMAKE_INSTALL_MESSAGE"),
		Component: cmp.Or(call.Get("CMAKE_INSTALL_DEFAULT_COMPONENT_NAME"), "Unspecified"),
	}
	for _, args := range options {
		rule.Destination = cmp.Or(cmpath.ToSlashes(args.Value("DESTINATION")), rule.Destination)
		rule.Component = cmp.Or(args.Value("COMPONENT"), rule.Component)
		rule.Rename = cmp.Or(args.Value("RENAME"), rule.Rename)
		rule.Optional = rule.Optional || args.Has("OPTIONAL")
		rule.ExcludeFromAll = rule.ExcludeFromAll || args.Has("EXCLUDE_FROM_ALL")
		if permissions := args.Values("PERMISSIONS"); len(permissions) > 0 {
			rule.Permissions = permissions
		}
		if configurations := args.Values("CONFIGURATIONS"); len(configurations) > 0 {
			rule.Configurations = configurations
		}
	}
	return rule
}

func record(call *interp.Call, rules ...*model.Install) {
	call.Dir().Installs = append(call.Dir().Installs, rules...)
}

// typeDestination returns the folder for a TYPE, as GNUInstallDirs' variables or their defaults have it; "" if unknown.
func typeDestination(in *interp.Interp, kind string) string {
	var fallback string
	switch kind {
	case "BIN", "SBIN", "LIB", "LIBEXEC", "INCLUDE":
		fallback = strings.ToLower(kind)
	case "SYSCONF":
		fallback = "etc"
	case "SHAREDSTATE":
		fallback = "com"
	case "LOCALSTATE":
		fallback = "var"
	case "RUNSTATE":
		fallback = typeDestination(in, "LOCALSTATE") + "/run"
	case "DATA":
		fallback = cmp.Or(in.Get("CMAKE_INSTALL_DATAROOTDIR"), "share")
	case "INFO", "LOCALE", "MAN", "DOC":
		fallback = cmp.Or(in.Get("CMAKE_INSTALL_DATAROOTDIR"), "share") + "/" + strings.ToLower(kind)
	default:
		return ""
	}
	return cmp.Or(in.Get("CMAKE_INSTALL_"+kind+"DIR"), fallback)
}

// settleDestination gives a rule the folder of its TYPE, and insists on exactly one of TYPE and DESTINATION.
func settleDestination(call *interp.Call, rule *model.Install, kind string) error {
	switch {
	case kind != "" && rule.Destination != "":
		return call.Errorf("install %s given both TYPE and DESTINATION; give only one", call.Args[0])
	case kind != "":
		rule.Destination = typeDestination(call.Interp, kind)
		if rule.Destination == "" {
			return call.Errorf("install %s given unknown TYPE %q", call.Args[0], kind)
		}
	case rule.Destination == "":
		return call.Errorf("install %s given no DESTINATION", call.Args[0])
	}
	return nil
}

// sourcePaths makes names absolute, and refuses those that are there as the wrong kind of thing.
func sourcePaths(call *interp.Call, names []string, folders bool) ([]string, error) {
	var paths []string
	for _, name := range names {
		if name == "" {
			continue
		}
		path := targets.InSourceDir(call.Interp, name)
		if !genex.Has(path) && !strings.HasPrefix(path, call.Project.BinaryDir+"/") {
			info, exists := call.Host.Lstat(strings.TrimSuffix(path, "/"))
			if exists && folders && info.Mode.IsRegular() {
				return nil, call.Errorf("install DIRECTORY given %q, which is a file", name).WithHint("use install(FILES)")
			} else if exists && !folders && info.Mode.IsDir() {
				return nil, call.Errorf("install %s given directory %q to install", call.Args[0], name).WithHint("use install(DIRECTORY)")
			}
		}
		paths = append(paths, path)
	}
	return paths, nil
}

func installFiles(call *interp.Call, kind model.InstallKind) error {
	args, err := parse(call, call.Args, interp.Keywords{Multi: call.Args[0]})
	if err != nil {
		return err
	}
	rule := newRule(call, kind, args)
	if rule.Paths, err = sourcePaths(call, args.Values(call.Args[0]), false); err != nil || len(rule.Paths) == 0 {
		return err
	}
	for _, export := range call.Project.BuildExports {
		if slices.Contains(rule.Paths, export.File) && call.Policies().IsNew(62) {
			return call.Errorf("%s is written by export(), and describes the build folder (policy CMP0062)", export.File).WithHint("use install(EXPORT)")
		}
	}
	if rule.Rename != "" && len(rule.Paths) > 1 {
		return call.Errorf("install %s given RENAME with more than one file", call.Args[0])
	}
	record(call, rule)
	return settleDestination(call, rule, args.Value("TYPE"))
}

func installDirectory(call *interp.Call) error {
	// Match rules are ordered and have PERMISSIONS of their own, so they pass through as they are.
	keywords := interp.Keywords{
		Flags: "USE_SOURCE_PERMISSIONS MESSAGE_NEVER FILES_MATCHING",
		Multi: "DIRECTORY FILE_PERMISSIONS DIRECTORY_PERMISSIONS",
	}
	general, matchRules := splitMatchRules(call.Args)
	if first := slices.IndexFunc(call.Args, opensRule); first >= 0 {
		for _, keyword := range strings.Fields("DESTINATION TYPE OPTIONAL MESSAGE_NEVER FILE_PERMISSIONS DIRECTORY_PERMISSIONS USE_SOURCE_PERMISSIONS " +
			"FILES_MATCHING CONFIGURATIONS COMPONENT EXCLUDE_FROM_ALL") {
			if at := slices.Index(call.Args[first:], keyword); at > 0 && !opensRule(call.Args[first+at-1]) {
				return call.Errorf("install DIRECTORY takes %s only before any PATTERN or REGEX", keyword)
			}
		}
	}
	args, err := parse(call, general, keywords)
	if err != nil {
		return err
	}
	if args.Has("PERMISSIONS") || args.Has("RENAME") {
		return call.Errorf("install DIRECTORY takes no RENAME, and PERMISSIONS only after a PATTERN or a REGEX").
			WithHint("FILE_PERMISSIONS and DIRECTORY_PERMISSIONS apply to all that is installed")
	}
	rule := newRule(call, model.InstallDirectory, args)
	for _, keyword := range []string{"FILE_PERMISSIONS", "DIRECTORY_PERMISSIONS", "USE_SOURCE_PERMISSIONS", "FILES_MATCHING"} {
		if err := checkPermissions(call, args.Values(keyword)); err != nil {
			return err
		}
		if args.Has(keyword) {
			rule.Options = append(append(rule.Options, keyword), args.Values(keyword)...)
		}
	}
	rule.Options = append(rule.Options, matchRules...)
	if args.Has("MESSAGE_NEVER") {
		rule.Message = "NEVER"
	}
	if rule.Paths, err = sourcePaths(call, args.Values("DIRECTORY"), true); err != nil {
		return err
	}
	if len(rule.Paths) == 0 && rule.Destination == "" && !args.Has("TYPE") {
		return nil
	}
	record(call, rule)
	if rule.Destination == "" && len(args.Values("DESTINATION")) > 0 && !args.Has("TYPE") {
		// CMake lets an empty destination pass until the project is installed.
		problem := rule.Origin.String() + ": install DIRECTORY given an empty DESTINATION"
		rule.Kind, rule.Paths = model.InstallCode, []string{"message(FATAL_ERROR " + syntax.Quote(problem) + ")"}
		return nil
	}
	return settleDestination(call, rule, args.Value("TYPE"))
}

func splitMatchRules(args []string) (general, rules []string) {
	inRule := false
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case opensRule(arg) && i+1 < len(args) && !opensRule(args[i+1]):
			rules, inRule = append(rules, arg, args[i+1]), true
			i++
		case opensRule(arg): // its value was an empty variable
		case inRule && (arg == "EXCLUDE" || arg == "PERMISSIONS" || isPermission(arg)):
			rules = append(rules, arg)
		default:
			general, inRule = append(general, arg), false
		}
	}
	return general, rules
}

func opensRule(word string) bool { return word == "PATTERN" || word == "REGEX" }

func isPermission(word string) bool {
	who, what, _ := strings.Cut(word, "_")
	return word == "SETUID" || word == "SETGID" ||
		slices.Contains([]string{"OWNER", "GROUP", "WORLD"}, who) && slices.Contains([]string{"READ", "WRITE", "EXECUTE"}, what)
}

func installCode(call *interp.Call) error {
	options := interp.Keywords{Flags: "ALL_COMPONENTS EXCLUDE_FROM_ALL", Single: "SCRIPT CODE COMPONENT"}.Parse(call.Args)
	if options.Has("ALL_COMPONENTS") && options.Has("COMPONENT") {
		return call.Errorf("install given both ALL_COMPONENTS and COMPONENT; give only one")
	}
	for i := 0; i < len(call.Args); i++ {
		keyword := call.Args[i]
		if keyword != "SCRIPT" && keyword != "CODE" {
			continue
		}
		i++
		if i == len(call.Args) {
			return call.Errorf("install given no value for %s", keyword)
		}
		rule := newRule(call, model.InstallCode, options)
		rule.Paths, rule.AllComponents = []string{call.Args[i]}, options.Has("ALL_COMPONENTS")
		if keyword == "SCRIPT" {
			rule.Kind, rule.Paths[0] = model.InstallScript, targets.InSourceDir(call.Interp, call.Args[i])
		}
		record(call, rule)
	}
	return nil
}
