package targets

import (
	"slices"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// declaration is the arguments of add_library or add_executable.
type declaration struct {
	name     string
	kind     model.TargetType
	imported bool
	global   bool
	alias    bool
	flags    []string // properties to switch on
	rest     []string // the sources, or the target of an alias
}

func addLibrary(call *interp.Call) error {
	if len(call.Args) == 0 {
		return UsageError(call, "<name> [<type>] [EXCLUDE_FROM_ALL] <sources>...")
	}
	d := declaration{name: call.Args[0], rest: call.Args[1:]}
	for ; len(d.rest) > 0; d.rest = d.rest[1:] {
		word := d.rest[0]
		if slices.Contains([]string{"STATIC", "SHARED", "MODULE", "OBJECT", "INTERFACE", "UNKNOWN"}, word) {
			if d.kind == model.InterfaceLibrary || d.kind != "" && word == "INTERFACE" {
				return call.Errorf("library %q is given INTERFACE together with another type", d.name)
			}
			d.kind = model.TargetType(word + "_LIBRARY")
		} else if !d.takeCommon(word) {
			break
		}
	}
	switch {
	case d.kind == "" && d.imported:
		return call.Errorf("imported library %q needs a type, such as SHARED, STATIC or UNKNOWN", d.name)
	case d.kind == model.UnknownLibrary && !d.imported:
		return call.Errorf("library %q: the type UNKNOWN is only for IMPORTED libraries", d.name)
	case d.kind == "" && !value.IsOff(call.Get("BUILD_SHARED_LIBS")):
		d.kind = model.SharedLibrary
	case d.kind == "":
		d.kind = model.StaticLibrary
	}
	supported, said := call.Project.Props.Lookup("TARGET_SUPPORTS_SHARED_LIBS")
	dynamic := d.kind == model.SharedLibrary || d.kind == model.ModuleLibrary
	if dynamic && said && !value.IsOn(supported) && !d.imported && !d.alias {
		if call.Policies().IsNew(164) {
			return call.Errorf("library %q is shared, but the target platform does not support dynamic linking", d.name)
		}
		call.Warnf("the target platform does not support dynamic linking: %q is built as a static library", d.name)
		d.kind = model.StaticLibrary
	}
	return d.declare(call)
}

func addExecutable(call *interp.Call) error {
	if len(call.Args) == 0 {
		return UsageError(call, "<name> [WIN32] [MACOSX_BUNDLE] [EXCLUDE_FROM_ALL] <sources>...")
	}
	d := declaration{name: call.Args[0], kind: model.Executable, rest: call.Args[1:]}
	for ; len(d.rest) > 0; d.rest = d.rest[1:] {
		if word := d.rest[0]; word == "WIN32" {
			d.flags = append(d.flags, "WIN32_EXECUTABLE")
		} else if word == "MACOSX_BUNDLE" {
			d.flags = append(d.flags, word)
		} else if !d.takeCommon(word) {
			break
		}
	}
	return d.declare(call)
}

func (d *declaration) takeCommon(word string) bool {
	switch {
	case word == "EXCLUDE_FROM_ALL":
		d.flags = append(d.flags, word)
	case word == "IMPORTED":
		d.imported = true
	case word == "GLOBAL" && d.imported:
		d.global = true
	case word == "ALIAS":
		d.alias = true
	default:
		return false
	}
	return true
}

func (d *declaration) declare(call *interp.Call) error {
	check := checkNewName
	if d.alias && (d.kind == model.Executable || !call.Policies().IsNew(107)) {
		check = checkValidName // the name may be in use: CMP0107 binds only add_library
	}
	if err := check(call, d.name, d.imported || d.alias); err != nil {
		return err
	}
	// These kinds are younger than CMP0037, so they never had its OLD behaviour.
	if (d.alias || d.kind == model.InterfaceLibrary) && (!model.IsTargetName(d.name) || !d.alias && !d.imported && strings.Contains(d.name, "::")) {
		return invalidName(call, d.name)
	}
	if d.alias {
		return d.declareAlias(call)
	}
	if d.imported && len(d.flags) > 0 {
		return call.Errorf("imported target %q cannot be given %s", d.name, d.flags[0])
	}
	target := &model.Target{Name: d.name, Type: d.kind, Imported: d.imported, Global: d.global}
	if name := call.Get("CMAKE_FIND_PACKAGE_NAME"); d.imported && name != "" {
		target.Package, target.Global = name, d.global || call.Truthy("CMAKE_FIND_PACKAGE_TARGETS_GLOBAL")
		if !slices.Contains(call.Project.Packages, name) {
			call.Project.Packages = append(call.Project.Packages, name)
		}
	}
	addTarget(call.Interp, target)
	for _, flag := range d.flags {
		text := "ON"
		if flag == "EXCLUDE_FROM_ALL" {
			text = "TRUE"
		}
		target.Props.Set(flag, text, call.Origin())
	}
	if !d.imported {
		target.Props.Append("SOURCES", entry(call.Interp, joinNonEmpty(d.rest)))
	}
	return nil
}

func (d *declaration) declareAlias(call *interp.Call) error {
	if len(d.rest) != 1 || d.imported || len(d.flags) > 0 {
		return UsageError(call, "<name> ALIAS <target>")
	}
	target, err := Find(call.Interp, d.rest[0])
	if err != nil {
		return err
	}
	if (target.Type == model.Executable) != (d.kind == model.Executable) || target.Type == model.Utility {
		return call.Errorf("%s cannot make an alias of %q, which is of type %s", call.Name, target.Name, target.Type)
	}
	call.Dir().AddName(d.name, target)
	return nil
}

// checkNewName refuses a name that is malformed, reserved or taken. Only names that are never built may hold "::".
func checkNewName(call *interp.Call, name string, unbuilt bool) error {
	if err := checkValidName(call, name, unbuilt); err != nil {
		return err
	}
	return checkNameIsFree(call, name, unbuilt)
}

func checkValidName(call *interp.Call, name string, unbuilt bool) error {
	reserved := []string{"all", "clean", "help", "install", "preinstall", "edit_cache", "rebuild_cache", "ALL_BUILD", "ZERO_CHECK", "INSTALL"}
	malformed := !model.IsTargetName(name) || !unbuilt && slices.Contains([]byte(name), ':')
	if (malformed || slices.Contains(reserved, name)) && call.Policies().IsNew(37) || name == "" {
		return invalidName(call, name)
	}
	if call.Policies().IsNew(37) && !slices.Contains(call.Args, "IMPORTED") {
		reserveWhenEnabled(call, name)
	}
	return nil
}

func checkNameIsFree(call *interp.Call, name string, unbuilt bool) error {
	existing := call.Dir().FindTarget(name)
	if existing == nil {
		return nil
	}
	if !call.Policies().IsNew(2) && !unbuilt && !existing.Imported && existing.Name == name && existing.Dir != call.Dir() {
		return nil
	}
	if call.Name == "add_custom_target" && existing.Type == model.Utility && existing.Dir != call.Dir() && call.Project.Props.Bool("ALLOW_DUPLICATE_CUSTOM_TARGETS") {
		return nil
	}
	return call.Errorf("%s cannot create target %q because another target with the same name already exists", call.Name, name).
		WithNote("the existing one was declared at %s", existing.Origin.Pos)
}

func invalidName(call *interp.Call, name string) error {
	return call.Errorf("the target name %q is reserved or not valid", name).
		WithHint("use letters, digits and _.+- only; :: is for imported targets and aliases")
}

// reserveWhenEnabled refuses the names that testing and packaging take for themselves, if the project turns out to use those.
func reserveWhenEnabled(call *interp.Call, name string) {
	if name != "test" && name != "package" && name != "package_source" {
		return
	}
	in, top, problem := call.Interp, call.Project.Top(), call.Errorf("the target name %q is reserved when testing or packaging is enabled", name)
	in.AtDirectoryEnd(top, func() error {
		config := top.BinaryDir + map[string]string{"package": "/CPackConfig.cmake", "package_source": "/CPackSourceConfig.cmake"}[name]
		if testing, _ := in.LookupIn(top, "CMAKE_TESTING_ENABLED"); name == "test" && value.IsOn(testing) || name != "test" && exists(in, config) {
			return problem
		}
		return nil
	})
}

// addTarget puts a new target into the current directory and gives it its initial properties.
func addTarget(in *interp.Interp, target *model.Target) {
	target.Origin, target.Policies = in.Origin(), *in.Policies()
	in.Dir().AddTarget(target)
	initFromVariables(in, target)
	if target.Imported || in.Dir().Props.Bool("SYSTEM") {
		target.Props.Set("SYSTEM", "ON", in.Origin())
	}
	if target.Imported || target.Type == model.Utility {
		return
	}
	for _, name := range []string{"INCLUDE_DIRECTORIES", "SYSTEM_INCLUDE_DIRECTORIES", "COMPILE_OPTIONS", "LINK_OPTIONS", "LINK_DIRECTORIES"} {
		if entries := in.Dir().Props.Entries(name); len(entries) > 0 {
			target.Props.SetEntries(name, entries)
		}
	}
	if target.Type != model.InterfaceLibrary {
		inheritLinkLibraries(in, target)
	}
}

// Find returns the target that a command is about to change. An alias is an error.
func Find(in *interp.Interp, name string) (*model.Target, error) {
	target, err := FindThroughAlias(in, name)
	if err == nil && target.Name != name {
		return nil, in.Errorf("%s cannot be used on %q, which is an ALIAS", in.Origin().Command, name).
			WithHint("name the target itself, %s", target.Name)
	}
	return target, err
}

// FindThroughAlias returns the target that a name or an alias means here, or an error that suggests a near name.
func FindThroughAlias(in *interp.Interp, name string) (*model.Target, error) {
	if target := in.Dir().FindTarget(name); target != nil {
		return target, nil
	}
	problem := in.Errorf("%s names the target %q, which does not exist", in.Origin().Command, name)
	if near := diag.Nearest(name, in.Dir().TargetNames()); near != "" {
		return nil, problem.WithHint("did you mean %s?", near)
	}
	return nil, problem.WithHint("declare it first, or guard the call with if(TARGET %s)", name)
}

func addDependencies(call *interp.Call) error {
	if len(call.Args) == 0 {
		return UsageError(call, "<target> <dependency>...")
	}
	target, err := Find(call.Interp, call.Args[0])
	if err != nil {
		return err
	}
	for _, name := range call.Args[1:] {
		addDependency(call.Interp, target, name)
	}
	return nil
}

// dependencies holds what add_dependencies has given, since one target may wait for thousands.
type dependencies map[dependency]bool

type dependency struct {
	of   *model.Target
	name string
}

func addDependency(in *interp.Interp, target *model.Target, name string) {
	given := interp.MapState[dependencies](in)
	if key := (dependency{target, name}); name != "" && !given[key] {
		given[key] = true
		target.Dependencies = append(target.Dependencies, entry(in, name))
	}
}

// entry returns a piece of a property that the running command contributes.
func entry(in *interp.Interp, text string) model.Entry {
	in.CountProperty(text)
	return model.Entry{Text: in.Detach(text), Origin: in.Origin()}
}

func joinNonEmpty(items []string) string {
	return value.Join(slices.DeleteFunc(slices.Clone(items), func(item string) bool { return item == "" }))
}
