package install

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/cmake/genex"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
	"ortbuild/orchestrator/internal/generate/targets"
)

// locate writes where a target's files are in this configuration, and returns them.
func (e *exportFile) locate(c *code, member exportedTarget) []string {
	properties := e.locations(member)
	maps.DeleteFunc(properties, func(_, text string) bool { return text == "" })
	if len(properties) == 0 {
		return nil
	}
	files := value.Split(value.Join(slices.Sorted(maps.Values(properties))))
	maps.Copy(properties, e.linkDetails(member.Target))
	config := strings.ToUpper(cmp.Or(e.config(), "NOCONFIG"))
	suffixed := map[string]string{}
	for name, text := range properties {
		suffixed["IMPORTED_"+name+"_"+config] = text
	}
	c.line("set_property(TARGET %s APPEND PROPERTY IMPORTED_CONFIGURATIONS %s)", member.name, config)
	setProperties(c, member.name, suffixed)
	return files
}

// locations returns a target's LOCATION, IMPLIB and OBJECTS.
func (e *exportFile) locations(member exportedTarget) map[string]string {
	target, found := member.Target, map[string]string{}
	layout := e.layout(target)
	objects := func(place func(placedFile) string) {
		var files []string
		for _, object := range e.objects(target) {
			files = append(files, place(object))
		}
		found["OBJECTS"] = value.Join(files)
	}
	if e.side == genex.BuildSide {
		if target.Type == model.ObjectLibrary {
			objects(func(object placedFile) string { return object.path })
		}
		found["LOCATION"], found["IMPLIB"] = layout.File, layout.ImportLibrary
		return found
	}
	for _, rule := range member.Rules {
		if rule.Kind != model.InstallTarget || rule.Namelink == model.NamelinkOnly || !e.appliesNow(rule) {
			continue
		}
		folder := under(importPrefix, e.ruleDestination(target.Dir, rule)) + "/"
		switch {
		case target.Type == model.ObjectLibrary:
			objects(func(object placedFile) string { return folder + object.relative })
		case rule.ImportLibrary:
			found["IMPLIB"] = folder + path.Base(layout.ImportLibrary)
		default:
			found["LOCATION"] = folder + installedName(layout)
		}
	}
	return found
}

func (e *exportFile) appliesNow(rule *model.Install) bool {
	return len(rule.Configurations) == 0 ||
		slices.ContainsFunc(rule.Configurations, func(name string) bool { return strings.EqualFold(name, e.config()) })
}

// linkDetails returns what a consumer's linker must know beyond the usage requirements.
func (e *exportFile) linkDetails(target *model.Target) map[string]string {
	details := map[string]string{"LINK_INTERFACE_MULTIPLICITY": target.Props.Get("LINK_INTERFACE_MULTIPLICITY")}
	if isLinkable(target) && (hasOldInterface(target) || e.oldInterface) {
		details["LINK_INTERFACE_LIBRARIES"] = e.oldLinkInterface(target)
	}
	switch target.Type {
	case model.StaticLibrary:
		details["LINK_INTERFACE_LANGUAGES"] = value.Join(slices.Sorted(slices.Values(e.planner.Languages(target))))
	case model.SharedLibrary, model.ModuleLibrary:
		if target.Type == model.SharedLibrary {
			details["LINK_DEPENDENT_LIBRARIES"] = value.Join(e.privateSharedLibraries(target))
		}
		if target.Dir.Get("CMAKE_IMPORT_LIBRARY_SUFFIX") != "" {
			break
		}
		names := e.runPaths(target)
		if e.side == genex.InstallSide {
			names.BuildName = strings.ReplaceAll(names.InstallName, prefixVariable, importPrefix)
		}
		if soname := e.layout(target).Soname; soname != "" {
			details["SONAME"] = cmp.Or(names.BuildName, soname)
		} else {
			details["NO_SONAME"] = "TRUE"
		}
	}
	return details
}

// oldLinkInterface returns the libraries that a target passes on, as they were exported before CMP0022.
func (e *exportFile) oldLinkInterface(target *model.Target) string {
	resolved := e.planner.Target(target)
	if property := resolved.Specific("LINK_INTERFACE_LIBRARIES"); resolved.IsLinked() && target.Props.Has(property) || !hasOldInterface(target) {
		return e.translate(target, target.Props.Entries(property), "", true)
	}
	var names []string
	for _, library := range resolved.Links.InterfaceFor(resolved, targets.Linking).Libraries {
		if linked := library.Target; linked != nil {
			library.Text = e.rename(target, linked.Dir, linked.Name)
		}
		names = append(names, library.Text)
	}
	return value.Join(names)
}

// privateSharedLibraries returns the shared libraries that a target loads but does not pass on.
func (e *exportFile) privateSharedLibraries(target *model.Target) []string {
	resolved := e.planner.Target(target)
	exposed := resolved.Links.InterfaceFor(resolved, targets.Linking).Libraries
	var names []string
	for _, library := range resolved.Links.Libraries(targets.Linking) {
		linked := library.Target
		if linked == nil || linked.Type != model.SharedLibrary || slices.ContainsFunc(exposed, func(other targets.LinkItem) bool { return other.Target == linked }) {
			continue
		}
		if name := e.rename(target, linked.Dir, linked.Name); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
