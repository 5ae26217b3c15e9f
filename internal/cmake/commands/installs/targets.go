package installs

import (
	"cmp"
	"slices"
	"strings"

	"ortbuild/internal/cmake/commands/targets"
	"ortbuild/internal/cmake/genex"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// artifactOptions is the arguments of an install(TARGETS), by the kind of artifact that they follow.
type artifactOptions struct {
	call     *interp.Call
	general  interp.Parsed
	byKind   map[string]interp.Parsed // a file set's kind is "FILE_SET name"
	includes []string
}

func parseArtifactOptions(call *interp.Call, general interp.Keywords) (*artifactOptions, error) {
	kinds := strings.Fields(`ARCHIVE LIBRARY RUNTIME OBJECTS FRAMEWORK BUNDLE PRIVATE_HEADER PUBLIC_HEADER RESOURCE
		INCLUDES FILE_SET CXX_MODULES_BMI`)
	words, order, kind := map[string][]string{}, []string{""}, ""
	for i := 0; i < len(call.Args); i++ {
		if !slices.Contains(kinds, call.Args[i]) {
			words[kind] = append(words[kind], call.Args[i])
			continue
		}
		kind = call.Args[i]
		if kind == "FILE_SET" && i+1 < len(call.Args) {
			i++
			kind += " " + call.Args[i]
		}
		order = append(order, kind)
	}
	o := &artifactOptions{call: call, byKind: map[string]interp.Parsed{}}
	for _, kind := range order {
		var extra interp.Keywords
		if kind == "INCLUDES" {
			o.includes = slices.DeleteFunc(slices.Clone(words[kind]), func(word string) bool { return word == "DESTINATION" })
			continue
		} else if kind == "" {
			extra = general
		}
		extra.Flags, extra.Single = extra.Flags+" NAMELINK_ONLY NAMELINK_SKIP", extra.Single+" NAMELINK_COMPONENT"
		var err error
		if o.byKind[kind], err = parse(call, words[kind], extra); err != nil {
			return nil, err
		}
		if o.byKind[kind].Has("TYPE") {
			return nil, call.Errorf("install %s takes no TYPE", call.Args[0]).WithHint("give a DESTINATION")
		}
	}
	o.general = o.byKind[""]
	return o, nil
}

// rule returns the rule for one kind of artifact. Without a DESTINATION it has that of defaultType, or none.
func (o *artifactOptions) rule(target *model.Target, kind, defaultType string) *model.Install {
	rule := newRule(o.call, model.InstallTarget, o.general, o.byKind[kind])
	rule.Target, rule.Destination = target, cmp.Or(rule.Destination, typeDestination(o.call.Interp, defaultType))
	return rule
}

func (o *artifactOptions) libraryFlag(name string) bool {
	return o.byKind["LIBRARY"].Has(name)
}

func installTargets(call *interp.Call) error {
	mode := call.Args[0]
	o, err := parseArtifactOptions(call, interp.Keywords{
		Flags: "RUNTIME_DEPENDENCIES", Single: "EXPORT RUNTIME_DEPENDENCY_SET", Multi: mode + " " + dependencyFilters,
	})
	if err != nil {
		return err
	}
	if o.libraryFlag("NAMELINK_ONLY") && o.libraryFlag("NAMELINK_SKIP") {
		return call.Errorf("install given both NAMELINK_ONLY and NAMELINK_SKIP; give only one")
	}
	if o.general.Has("RUNTIME_DEPENDENCIES") && o.general.Value("RUNTIME_DEPENDENCY_SET") != "" {
		return call.Errorf("install given both RUNTIME_DEPENDENCIES and RUNTIME_DEPENDENCY_SET; give only one")
	}
	for kind, options := range o.byKind {
		if kind != "LIBRARY" && kind != "ARCHIVE" && (options.Has("NAMELINK_ONLY") || options.Has("NAMELINK_SKIP") || options.Value("NAMELINK_COMPONENT") != "") {
			return call.Errorf("NAMELINK_ONLY, NAMELINK_SKIP and NAMELINK_COMPONENT may follow only LIBRARY or ARCHIVE")
		}
	}
	if name := o.general.Value("EXPORT"); name != "" && len(o.general.Values(mode)) > 0 {
		call.Project.ExportSet(name).Declared = true
	}
	dependencies := dependencySet(call.Interp, o.general.Value("RUNTIME_DEPENDENCY_SET"))
	for _, name := range o.general.Values(mode) {
		target, err := installable(call, name)
		if err != nil {
			return err
		}
		rules, err := o.binaryRules(target)
		if err != nil {
			return err
		}
		target.Installed = target.Installed || len(rules) > 0
		if target.HasArtifact() && target.Type != model.StaticLibrary {
			dependencies.Targets = append(dependencies.Targets, target)
		}
		if !o.libraryFlag("NAMELINK_ONLY") && !target.Imported {
			if rules, err = o.addCompanions(target, rules); err != nil {
				return err
			}
		}
		record(call, rules...)
	}
	if o.general.Has("RUNTIME_DEPENDENCIES") {
		record(call, o.dependencyRule(dependencies))
	}
	return nil
}

func installable(call *interp.Call, name string) (*model.Target, error) {
	if call.Args[0] == "IMPORTED_RUNTIME_ARTIFACTS" {
		target, err := targets.FindThroughAlias(call.Interp, name)
		if err == nil && (!target.Imported || !target.HasArtifact() || target.Type == model.StaticLibrary || target.Type == model.UnknownLibrary) {
			return nil, call.Errorf("%q is no imported executable, shared library or module", name)
		}
		return target, err
	}
	target, err := targets.Find(call.Interp, name)
	switch {
	case err != nil:
		return nil, err
	case target.Imported:
		return nil, call.Errorf("install TARGETS given %q, which is imported", name).WithHint("use install(IMPORTED_RUNTIME_ARTIFACTS)")
	case target.Type == model.Utility:
		return nil, call.Errorf("install TARGETS given %q, which is a custom target", name).WithHint("install what it makes with install(FILES)")
	}
	return target, nil
}

func (o *artifactOptions) isApple(target *model.Target, property string) bool {
	return o.call.Truthy("APPLE") && target.Props.Bool(property)
}

// binaryRules returns the rules for the files that are built for a target.
func (o *artifactOptions) binaryRules(target *model.Target) ([]*model.Install, error) {
	required := func(kind, defaultType string) ([]*model.Install, error) {
		rule := o.rule(target, kind, defaultType)
		if rule.Destination == "" {
			return nil, o.call.Errorf("install given no %s DESTINATION for target %q", kind, target.Name)
		}
		return []*model.Install{rule}, nil
	}
	hasImportLibraries := o.call.Get("CMAKE_IMPORT_LIBRARY_SUFFIX") != ""
	plainShared := target.Type == model.SharedLibrary && !hasImportLibraries && !o.isApple(target, "FRAMEWORK")
	switch {
	case plainShared:
		return o.sharedLibraryRules(target), nil
	case target.Type == model.InterfaceLibrary || o.libraryFlag("NAMELINK_ONLY") && target.Type != model.Executable:
		return nil, nil
	case target.Type == model.ObjectLibrary:
		return withDestination(o.rule(target, "OBJECTS", "")), nil
	case target.Type == model.ModuleLibrary && target.Imported:
		return required("LIBRARY", "LIB")
	case target.Type == model.ModuleLibrary:
		return required("LIBRARY", "")
	case target.Type == model.Executable && o.isApple(target, "MACOSX_BUNDLE"):
		return required("BUNDLE", "")
	case target.Type != model.Executable && o.isApple(target, "FRAMEWORK"):
		return required("FRAMEWORK", "")
	case target.Type == model.StaticLibrary:
		return required("ARCHIVE", "LIB")
	case target.Imported || target.Type == model.Executable && (!hasImportLibraries || !target.Props.Bool("ENABLE_EXPORTS")):
		return required("RUNTIME", "BIN")
	}
	return o.dllRules(target), nil
}

func withDestination(rules ...*model.Install) []*model.Install {
	return slices.DeleteFunc(rules, func(rule *model.Install) bool { return rule.Destination == "" })
}

// dllRules installs a binary and its import library: those that were given a DESTINATION, or else both.
func (o *artifactOptions) dllRules(target *model.Target) []*model.Install {
	archive, runtime := o.rule(target, "ARCHIVE", ""), o.rule(target, "RUNTIME", "")
	if target.Type == model.Executable {
		runtime = o.rule(target, "RUNTIME", "BIN")
	} else if archive.Destination == "" && runtime.Destination == "" {
		archive, runtime = o.rule(target, "ARCHIVE", "LIB"), o.rule(target, "RUNTIME", "BIN")
	}
	// A linker writes no import library for a binary that exports nothing.
	archive.ImportLibrary, archive.Optional = true, true
	return withDestination(archive, runtime)
}

func (o *artifactOptions) sharedLibraryRules(target *model.Target) []*model.Install {
	library, link := o.rule(target, "LIBRARY", "LIB"), o.rule(target, "LIBRARY", "LIB")
	library.Namelink, link.Namelink = model.NamelinkSkip, model.NamelinkOnly
	link.Component = cmp.Or(o.byKind["LIBRARY"].Value("NAMELINK_COMPONENT"), link.Component)
	switch {
	case o.libraryFlag("NAMELINK_ONLY"):
		return []*model.Install{link}
	case o.libraryFlag("NAMELINK_SKIP") || target.Imported:
		return []*model.Install{library}
	}
	return []*model.Install{library, link}
}

// placesBinary reports whether the call says where the target's binary goes. Its headers then have no default place.
func (o *artifactOptions) placesBinary(target *model.Target) bool {
	placed := func(kind string) bool { return o.rule(target, kind, "").Destination != "" }
	switch {
	case target.Type == model.SharedLibrary && o.call.Get("CMAKE_IMPORT_LIBRARY_SUFFIX") != "":
		return placed("ARCHIVE") || placed("RUNTIME")
	case target.Type == model.SharedLibrary:
		return placed("LIBRARY")
	case target.Type == model.StaticLibrary:
		return placed("ARCHIVE")
	}
	return target.Type == model.Executable && placed("RUNTIME")
}

// addCompanions adds the rules for a target's headers and resources, and enters it in its export set.
func (o *artifactOptions) addCompanions(target *model.Target, rules []*model.Install) ([]*model.Install, error) {
	for _, kind := range []string{"PRIVATE_HEADER", "PUBLIC_HEADER", "RESOURCE"} {
		if o.isApple(target, "FRAMEWORK") || o.isApple(target, "MACOSX_BUNDLE") || target.Props.Get(kind) == "" {
			continue
		}
		rule := o.rule(target, kind, "INCLUDE")
		if o.rule(target, kind, "").Destination == "" && (kind == "RESOURCE" || o.placesBinary(target)) {
			o.call.AuthorWarnf("target %s has %s files but no %[2]s DESTINATION", target.Name, kind)
			continue
		}
		rule.Kind = model.InstallFiles
		for _, file := range genex.Split(target.Props.Get(kind)) {
			if !genex.IsAnchored(file) {
				file = o.call.Dir().SourceDir + "/" + file // not the target's, if that is another
			}
			rule.Paths = append(rule.Paths, file)
		}
		rules = append(rules, rule)
	}
	export := o.general.Value("EXPORT")
	for _, set := range target.FileSets {
		kind := "FILE_SET " + set.Name
		if _, named := o.byKind[kind]; named && set.Visibility != "PRIVATE" {
			rule := o.rule(target, kind, "INCLUDE")
			if set.Type == model.CXXModules && o.rule(target, kind, "").Destination == "" {
				return nil, o.call.Errorf("the file set %s of target %q needs a DESTINATION", set.Name, target.Name)
			}
			rule.Kind, rule.FileSet = model.InstallFileSet, set
			rules = append(rules, rule)
		} else if export != "" && set.Visibility != "PRIVATE" {
			return nil, o.call.Errorf("target %q is exported, but its file set %s is not installed", target.Name, set.Name).
				WithHint("add FILE_SET %s to this call", set.Name)
		}
	}
	if _, named := o.byKind["CXX_MODULES_BMI"]; named && o.rule(target, "CXX_MODULES_BMI", "").Destination != "" {
		rule := o.rule(target, "CXX_MODULES_BMI", "")
		rule.Kind, rule.Paths, rule.Optional = model.InstallDirectory, []string{target.PublicModulesDir() + "/"}, true
		rules = append(rules, rule)
	}
	if export != "" {
		set := o.call.Project.ExportSet(export)
		set.Members = append(set.Members, &model.ExportMember{Target: target, Rules: rules, Installed: true, IncludeDirs: genex.Split(value.Join(o.includes))})
	}
	return rules, nil
}
