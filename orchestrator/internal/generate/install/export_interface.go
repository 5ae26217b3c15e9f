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
)

// The properties that an imported target gets from the original, by how their values are treated.
const (
	pathProperties    = "INTERFACE_INCLUDE_DIRECTORIES INTERFACE_SOURCES INTERFACE_LINK_DIRECTORIES INTERFACE_LINK_DEPENDS"
	libraryProperties = "INTERFACE_LINK_LIBRARIES INTERFACE_LINK_LIBRARIES_DIRECT INTERFACE_LINK_LIBRARIES_DIRECT_EXCLUDE"
	plainProperties   = `INTERFACE_COMPILE_DEFINITIONS INTERFACE_COMPILE_OPTIONS
		INTERFACE_COMPILE_FEATURES INTERFACE_PRECOMPILE_HEADERS INTERFACE_LINK_OPTIONS INTERFACE_POSITION_INDEPENDENT_CODE
		INTERFACE_AUTOUIC_OPTIONS INTERFACE_AUTOMOC_MACRO_NAMES DEPRECATION IMPORTED_NO_SYSTEM ENABLE_EXPORTS`
	// These list further properties whose INTERFACE_ forms go along.
	listingProperties = `COMPATIBLE_INTERFACE_BOOL COMPATIBLE_INTERFACE_STRING COMPATIBLE_INTERFACE_NUMBER_MIN
		COMPATIBLE_INTERFACE_NUMBER_MAX TRANSITIVE_COMPILE_PROPERTIES TRANSITIVE_LINK_PROPERTIES`
)

// declare writes a target and its usage requirements.
func (e *exportFile) declare(c *code, member exportedTarget) {
	target := member.Target
	if target.Type == model.Executable {
		c.line("\nadd_executable(%s IMPORTED)", member.name)
	} else {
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
		for _, name := range value.Split(target.Props.Get(listing)) {
			plain = append(plain, "INTERFACE_"+name)
		}
	}
	for _, name := range plain {
		properties[name] = e.translate(target, target.Props.Entries(name), "", false)
	}
	for name := range strings.FieldsSeq(pathProperties) {
		properties[name] = e.paths(member, name)
	}
	for name := range strings.FieldsSeq(libraryProperties) {
		if target.Type != model.ModuleLibrary && (target.Type != model.Executable || target.Props.Bool("ENABLE_EXPORTS")) {
			properties[name] = e.translate(target, target.Props.Entries(name), "", true)
		}
	}
	for _, name := range value.Split(target.Props.Get("EXPORT_PROPERTIES")) {
		properties[name] = target.Props.Get(name)
	}
	if e.layout(target).Bundle != "" {
		for _, name := range []string{"FRAMEWORK", "MACOSX_BUNDLE", "BUNDLE"} {
			properties[name] = target.Props.Get(name)
		}
	}
	if target.Props.Bool("EXPORT_NO_SYSTEM") {
		properties["SYSTEM"] = "0"
	}
	return properties
}

// paths translates a property of paths. In an install tree, relative ones are below the prefix.
func (e *exportFile) paths(member exportedTarget, property string) string {
	entries := member.Target.Props.Entries(property)
	if e.side == genex.BuildSide {
		return e.translate(member.Target, entries, "", false)
	}
	if property == "INTERFACE_INCLUDE_DIRECTORIES" {
		for _, dir := range member.IncludeDirs {
			dirs := e.eval(member.Target.Dir, e.origin, strings.ReplaceAll(dir, "$<INSTALL_PREFIX>", importPrefix))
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
		if genex.Has(path) || cmpath.IsPrefix(defaultPrefix(target.Dir), path) && !cmpath.IsPrefix(defaultPrefix(target.Dir), e.project.SourceDir) {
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
	for _, entry := range entries {
		scope := owner.Dir
		if entry.Dir != nil {
			scope = entry.Dir
		}
		text := genex.KeepSide(entry.Text, e.side, prefix)
		if libraries {
			text = e.renameAll(owner, scope, text)
		}
		if text = e.renameInside(owner, scope, text); text != "" {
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
			return "$<" + name + ":" + e.rename(owner, scope, target) + "," + property + ">", found && !genex.Has(content)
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
	if target.Imported {
		return target.Name
	}
	if own := e.nameOf(target); own != "" {
		return own
	}
	names := e.elsewhere(target)
	slices.Sort(names)
	switch names = slices.Compact(names); len(names) {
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
	bases, files := e.evalPaths(member.Target, set.BaseDirs), e.evalPaths(member.Target, set.Files)
	for _, rule := range member.Rules {
		if rule.FileSet == set && e.side == genex.InstallSide {
			bases, files = []string{under(importPrefix, e.ruleDestination(member.Target.Dir, rule))}, nil
			for _, file := range e.fileSetFiles(member.Target, set) {
				files = append(files, bases[0]+"/"+file.relative)
			}
		}
	}
	c.line("if(CMAKE_VERSION VERSION_LESS 3.23)")
	c.line("  set_property(TARGET %s APPEND PROPERTY INTERFACE_INCLUDE_DIRECTORIES %s)", member.name, quoteAll(bases, importing))
	c.line("else()")
	c.line("  target_sources(%s INTERFACE FILE_SET %s TYPE %s BASE_DIRS %s FILES %s)",
		member.name, set.Name, set.Type, quoteAll(bases, importing), quoteAll(files, importing))
	c.line("endif()")
}
