package install

import (
	"maps"
	"slices"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/cmake/genex"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
	"ortbuild/orchestrator/internal/generate/targets"
)

// The properties that an imported target gets from the original, by how their values are treated.
const (
	pathProperties    = "INTERFACE_INCLUDE_DIRECTORIES INTERFACE_SOURCES INTERFACE_LINK_DIRECTORIES INTERFACE_LINK_DEPENDS"
	libraryProperties = "INTERFACE_LINK_LIBRARIES INTERFACE_LINK_LIBRARIES_DIRECT INTERFACE_LINK_LIBRARIES_DIRECT_EXCLUDE"
	plainProperties   = `INTERFACE_COMPILE_DEFINITIONS INTERFACE_COMPILE_OPTIONS
		INTERFACE_COMPILE_FEATURES INTERFACE_PRECOMPILE_HEADERS INTERFACE_LINK_OPTIONS INTERFACE_POSITION_INDEPENDENT_CODE
		INTERFACE_AUTOUIC_OPTIONS INTERFACE_AUTOMOC_MACRO_NAMES DEPRECATION IMPORTED_NO_SYSTEM`
	// These list further properties whose INTERFACE_ forms go along.
	listingProperties = `COMPATIBLE_INTERFACE_BOOL COMPATIBLE_INTERFACE_STRING COMPATIBLE_INTERFACE_NUMBER_MIN
		COMPATIBLE_INTERFACE_NUMBER_MAX TRANSITIVE_COMPILE_PROPERTIES TRANSITIVE_LINK_PROPERTIES`
)

// declare writes a target and its usage requirements.
func (e *exportFile) declare(c *code, member exportedTarget) {
	target := member.Target
	installsFiles := slices.ContainsFunc(member.Rules, func(rule *model.Install) bool { return rule.Kind == model.InstallTarget })
	switch {
	case target.Type == model.Executable:
		c.line("\nadd_executable(%s IMPORTED)", member.name)
	case target.Type == model.ObjectLibrary && e.side == genex.InstallSide && !installsFiles: // only its usage requirements go along
		c.line("\nadd_library(%s INTERFACE IMPORTED)", member.name)
	default:
		c.line("\nadd_library(%s %s IMPORTED)", member.name, strings.TrimSuffix(string(target.Type), "_LIBRARY"))
	}
	setProperties(c, member.name, e.interfaceOf(member))
	for _, set := range target.FileSets {
		if set.Visibility != "PRIVATE" {
			e.declareFileSet(c, member, set)
		}
	}
}

func setProperties(c *code, name string, properties map[string]string) {
	maps.DeleteFunc(properties, func(_, text string) bool { return text == "" })
	if len(properties) == 0 {
		return
	}
	c.line("set_target_properties(%s PROPERTIES", name)
	for _, property := range slices.Sorted(maps.Keys(properties)) {
		c.line("  %s %s", property, importing(properties[property]))
	}
	c.line(")")
}

func (e *exportFile) interfaceOf(member exportedTarget) map[string]string {
	target, properties := member.Target, map[string]string{}
	plain := strings.Fields(plainProperties)
	if e.side == genex.InstallSide {
		plain = append(plain, "INTERFACE_SYSTEM_INCLUDE_DIRECTORIES")
	}
	for listing := range strings.FieldsSeq(listingProperties) {
		plain = append(plain, listing)
		for _, lister := range e.listers(target, listing) {
			for _, name := range value.Split(lister.Props.Get(listing)) {
				plain = append(plain, "INTERFACE_"+strings.TrimPrefix(name, "INTERFACE_"))
			}
		}
	}
	for _, name := range plain {
		properties[name] = e.translate(target, target.Props.Entries(name), "", false)
	}
	for name := range strings.FieldsSeq(pathProperties) {
		properties[name] = e.paths(member, name)
	}
	for name := range strings.FieldsSeq(libraryProperties) {
		if isLinkable(target) && (name != "INTERFACE_LINK_LIBRARIES" || !hasOldInterface(target)) {
			properties[name] = e.translate(target, target.Props.Entries(name), "", true)
		}
	}
	if e.planner.Target(target).Modules.Offers() {
		properties["CXX_EXTENSIONS"] = target.Props.Get("CXX_EXTENSIONS") // Clang imports no module of the other dialect
		for name := range strings.FieldsSeq(targets.ModuleProperties) {
			properties[targets.ImportedModulesPrefix+name] = e.translate(target, target.Props.Entries(name), importPrefixFor(name), name == "LINK_LIBRARIES")
		}
	}
	for _, name := range value.Split(target.Props.Get("EXPORT_PROPERTIES")) {
		properties[name] = target.Props.Get(name)
		if strings.HasPrefix(name, "IMPORTED_") || strings.HasPrefix(name, "INTERFACE_") {
			e.fail(diag.Errorf(e.origin, "target %q lists %s in EXPORT_PROPERTIES, but IMPORTED_ and INTERFACE_ properties are reserved", target.Name, name))
		} else if genex.Has(properties[name]) {
			e.fail(diag.Errorf(e.origin, "target %q lists %s in EXPORT_PROPERTIES, but its value holds a generator expression", target.Name, name))
		}
	}
	if target.Policies.IsNew(22) && !e.oldInterface && target.Props.Get("LINK_INTERFACE_LIBRARIES") != "" && properties["INTERFACE_LINK_LIBRARIES"] == "" &&
		target.Type == model.SharedLibrary {
		e.fail(diag.Errorf(e.origin, "target %q has LINK_INTERFACE_LIBRARIES, which policy CMP0022 replaces", target.Name).
			WithHint("use INTERFACE_LINK_LIBRARIES, or export with EXPORT_LINK_INTERFACE_LIBRARIES"))
	}
	if e.layout(target).Bundle != "" {
		for _, name := range []string{"FRAMEWORK", "MACOSX_BUNDLE", "BUNDLE"} {
			properties[name] = target.Props.Get(name)
		}
	}
	if (target.Type == model.Executable || target.Type == model.SharedLibrary && e.planner.Target(target).Scope.Apple) && target.Props.Bool("ENABLE_EXPORTS") {
		properties["ENABLE_EXPORTS"] = "1"
	}
	if target.Props.Bool("EXPORT_NO_SYSTEM") {
		properties["SYSTEM"] = "0"
	}
	return properties
}

// importPrefixFor returns what goes before the relative paths in one of targets.ModuleProperties.
func importPrefixFor(property string) string {
	if property == "INCLUDE_DIRECTORIES" {
		return importPrefix + "/"
	}
	return ""
}

// listers returns the target and those of its libraries whose listing property says which of its own properties go along.
func (e *exportFile) listers(target *model.Target, listing string) []*targets.Target {
	resolved, why := e.planner.Target(target), targets.Linking
	if listing == "TRANSITIVE_COMPILE_PROPERTIES" {
		why = targets.Compiling
	}
	below := []targets.LinkItem{{Target: resolved}}
	if strings.HasPrefix(listing, "COMPATIBLE_") {
		below = resolved.Links.Libraries(why)
	}
	found := []*targets.Target{resolved}
	for _, provider := range resolved.Usage.Providers(below, why, listing) {
		found = append(found, provider.Target)
	}
	return found
}

func isLinkable(target *model.Target) bool {
	return target.Type != model.Executable || target.Props.Bool("ENABLE_EXPORTS")
}

// hasOldInterface reports whether a target's libraries are exported as they are in this configuration, as before CMP0022.
func hasOldInterface(target *model.Target) bool {
	return !target.Policies.IsNew(22) && target.HasArtifact()
}

// paths translates a property of paths. In an install tree, relative ones are below the prefix.
func (e *exportFile) paths(member exportedTarget, property string) string {
	entries := slices.Clip(targets.Rejoin(member.Target.Props.Entries(property)))
	if e.side == genex.BuildSide {
		if target := member.Target; property == "INTERFACE_INCLUDE_DIRECTORIES" && e.planner.Target(target).Usage.AddsOwnDirs() {
			entries = append(entries, model.Entry{Text: target.Dir.BinaryDir + ";" + target.Dir.SourceDir})
		}
		return e.translate(member.Target, entries, "", false)
	}
	if property == "INTERFACE_INCLUDE_DIRECTORIES" {
		for _, dir := range member.IncludeDirs {
			if strings.Contains(dir, "$<CONFIG") {
				e.fail(diag.Errorf(e.origin, "the INCLUDES DESTINATION of target %q depends on the configuration", member.Target.Name).
					WithHint("give the folder to target_include_directories() inside $<INSTALL_INTERFACE:...>"))
			}
			ctx := e.planner.Target(member.Target).Context("")
			ctx.Origin = e.origin
			dirs := e.planner.Eval(ctx, strings.ReplaceAll(genex.KeepSide(dir, e.side, ""), "$<INSTALL_PREFIX>", importPrefix))
			for _, dir := range value.Split(dirs) {
				entries = append(entries, model.Entry{Text: "$<INSTALL_INTERFACE:" + strings.TrimPrefix(dir, importPrefix+"/") + ">", Origin: e.origin})
			}
		}
	}
	for _, entry := range entries {
		e.checkInstallable(member.Target, property, entry)
	}
	return e.translate(member.Target, entries, importPrefix+"/", false)
}

// checkInstallable refuses a path that only exists where the project was built.
func (e *exportFile) checkInstallable(target *model.Target, property string, entry model.Entry) {
	for _, path := range genex.Split(genex.KeepSide(entry.Text, genex.InstallSide, importPrefix+"/")) {
		// Before CMP0041, an include folder with an expression anywhere in it went unchecked.
		if strings.HasPrefix(path, "$<") || strings.HasPrefix(path, importPrefix) ||
			genex.Has(path) && property == "INTERFACE_INCLUDE_DIRECTORIES" && !target.Policies.IsNew(41) {
			continue
		}
		if !cmpath.IsFull(path) {
			e.fail(diag.Errorf(entry.Origin, "%s of target %q contains the relative path %s", property, target.Name, path).
				WithNote("the target is exported at %s", e.origin.Pos).WithHint("wrap a path below the prefix in $<INSTALL_INTERFACE:...>"))
			continue
		}
		if cmpath.IsPrefix(defaultPrefix(target.Dir), path) && !cmpath.IsPrefix(defaultPrefix(target.Dir), e.project.SourceDir) {
			continue
		}
		for _, tree := range [][2]string{{"build", e.project.BinaryDir}, {"source", e.project.SourceDir}} {
			if cmpath.IsPrefix(tree[1], cmpath.Normal(path)) && (target.Policies.IsNew(52) || !cmpath.IsPrefix(defaultPrefix(target.Dir), path)) {
				e.fail(diag.Errorf(entry.Origin, "%s of target %q contains %s, which is prefixed in the %s directory", property, target.Name, path, tree[0]).
					WithNote("the target is exported at %s", e.origin.Pos).WithHint("wrap the path in $<BUILD_INTERFACE:...>"))
			}
		}
	}
}

// translate keeps this file's side of a property and gives the targets in it their exported
// names. In a list of libraries, a bare element may name a target.
func (e *exportFile) translate(owner *model.Target, entries []model.Entry, prefix string, libraries bool) string {
	var pieces []string
	for _, entry := range targets.Rejoin(entries) {
		scope := owner.Dir
		if entry.Dir != nil {
			scope = entry.Dir
		}
		text := genex.KeepSide(entry.Text, e.side, prefix)
		if libraries {
			text = e.renameAll(owner, scope, text)
		}
		text = e.renameInside(owner, scope, text)
		if text != "" {
			pieces = append(pieces, text)
		}
	}
	return value.Join(pieces)
}

func (e *exportFile) renameAll(owner *model.Target, scope *model.Directory, list string) string {
	items := genex.Split(list)
	for i, item := range items {
		items[i] = e.rename(owner, scope, item)
	}
	return value.Join(items)
}

func (e *exportFile) renameInside(owner *model.Target, scope *model.Directory, text string) string {
	return genex.Rewrite(text, func(name, content string) (string, bool) {
		switch name {
		case "INSTALL_PREFIX":
			return importPrefix, e.side == genex.InstallSide
		case "TARGET_NAME":
			return e.rename(owner, scope, content), true
		case "LINK_ONLY", "COMPILE_ONLY":
			return "$<" + name + ":" + e.renameInside(owner, scope, e.renameAll(owner, scope, content)) + ">", true
		case "TARGET_PROPERTY":
			target, property, found := strings.Cut(content, ",")
			if found && !genex.Has(target) {
				return "$<" + name + ":" + e.rename(owner, scope, target) + "," + e.renameInside(owner, scope, property) + ">", true
			}
		}
		return "", false
	})
}

// rename returns the name by which consumers know a target; what names no built target stays as it is.
func (e *exportFile) rename(owner *model.Target, scope *model.Directory, name string) string {
	target := scope.FindTarget(name)
	if target == nil {
		return name
	}
	if own := e.nameOf(target); own != "" {
		return own
	}
	e.used = append(e.used, target)
	if target.Imported {
		return target.Name
	}
	names := e.elsewhere(target)
	slices.Sort(names)
	switch len(names) {
	case 0:
		e.fail(diag.Errorf(e.origin, "this export includes target %q which requires target %q that is not in any export set", owner.Name, target.Name).
			WithHint("export %s too; if it is no shared library and consumers do not need it, link to it as $<BUILD_LOCAL_INTERFACE:%[1]s>", target.Name))
		return name
	case 1:
		if !slices.Contains(e.required, names[0]) {
			e.required = append(e.required, names[0])
		}
	default:
		e.fail(diag.Errorf(e.origin, "this export includes target %q which requires target %q that is in several other export sets", owner.Name, target.Name).
			WithNote("it is exported as %s", strings.Join(names, " and ")).WithHint("export it only once"))
	}
	return names[0]
}

func (e *exportFile) declareFileSet(c *code, member exportedTarget, set *model.FileSet) {
	resolved := e.fileSet(member.Target, set)
	bases, files := resolved.BaseDirs, make([]string, len(resolved.Files))
	installed := slices.IndexFunc(member.Rules, func(rule *model.Install) bool { return rule.FileSet == set })
	if installed < 0 && member.Installed {
		e.fail(diag.Errorf(e.origin, "target %q is exported, but its file set %s is not installed", member.Target.Name, set.Name).
			WithHint("add the set to the target before install(TARGETS), and name it there with FILE_SET"))
		return
	}
	if e.side == genex.InstallSide {
		bases = []string{under(importPrefix, e.ruleDestination(member.Target.Dir, member.Rules[installed]))}
	}
	for i, file := range resolved.Files {
		files[i] = file.Text
		if e.side == genex.InstallSide {
			files[i] = bases[0] + "/" + file.Relative
		}
	}
	if set.Type == model.Headers {
		c.line("if(CMAKE_VERSION VERSION_LESS 3.23)")
		c.line("  set_property(TARGET %s APPEND PROPERTY INTERFACE_INCLUDE_DIRECTORIES %s)", member.name, quoteAll(bases, importing))
		c.line("else()")
	} else {
		c.line("if(NOT CMAKE_VERSION VERSION_LESS 3.28)")
	}
	c.line("  target_sources(%s INTERFACE FILE_SET %s TYPE %s BASE_DIRS %s FILES %s)",
		member.name, set.Name, set.Type, quoteAll(bases, importing), quoteAll(files, importing))
	c.line("endif()")
}
