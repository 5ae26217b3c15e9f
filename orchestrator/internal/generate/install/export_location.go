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
	objects := func(place func(setFile) string) {
		var files []string
		for _, object := range e.objects(target) {
			files = append(files, place(object))
		}
		found["OBJECTS"] = value.Join(files)
	}
	if e.side == genex.BuildSide {
		if target.Type == model.ObjectLibrary {
			objects(func(object setFile) string { return object.path })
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
			objects(func(object setFile) string { return folder + object.relative })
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

// privateSharedLibraries returns the shared libraries that a target loads but does not pass on.
func (e *exportFile) privateSharedLibraries(target *model.Target) []string {
	exposed := e.linkedTargets(target, "INTERFACE_LINK_LIBRARIES")
	var names []string
	for _, library := range e.linkedTargets(target, "LINK_LIBRARIES") {
		if library.Type == model.SharedLibrary && !slices.Contains(exposed, library) {
			if name := e.rename(target, library.Dir, library.Name); !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

func (e *exportFile) linkedTargets(target *model.Target, property string) []*model.Target {
	ctx := e.planner.Context(target.Dir)
	ctx.Head, ctx.Linking = target, true
	var found []*model.Target
	for _, entry := range target.Props.Entries(property) {
		ctx.Origin, ctx.Dir = entry.Origin, cmp.Or(entry.Dir, target.Dir)
		names, err := genex.EvalList(ctx, entry.Text)
		e.fail(err)
		for _, name := range names {
			if library := ctx.Dir.FindTarget(name); library != nil {
				found = append(found, library)
			}
		}
	}
	return found
}
