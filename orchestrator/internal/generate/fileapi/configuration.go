package fileapi

import (
	"slices"
	"sort"

	"ortbuild/internal/base/distinct"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/cmake/value"
)

// This file has the objects that describe how the project was configured.

func (r *reply) cache() object {
	entries := []object{}
	for _, name := range r.project.Cache.Names() {
		entry := r.project.Cache[name]
		names := append(entry.Props.Names(), "HELPSTRING")
		slices.Sort(names)
		var properties []object
		for _, property := range slices.Compact(names) {
			text := entry.Props.Get(property)
			if property == "HELPSTRING" {
				text = entry.Help
			}
			properties = append(properties, object{"name": property, "value": text})
		}
		entries = append(entries, object{"name": name, "value": entry.Value, "type": entry.Type, "properties": properties})
	}
	return object{"entries": entries}
}

func (r *reply) cmakeFiles() object {
	source, build := r.project.SourceDir, r.project.BinaryDir
	var inputs, globs []object
	for _, file := range distinct.InPlace(append([]string{source + "/CMakeLists.txt"}, r.listfiles...)) {
		inBuild := paths.Within(file, build)
		inputs = append(inputs, object{"path": r.inSource(file)}.
			with("isGenerated", inBuild && source != build).with("isExternal", !inBuild && !paths.Within(file, source)))
	}
	watched := slices.Clone(r.project.WatchedGlobs)
	sort.SliceStable(watched, func(i, j int) bool { return watched[i].Pattern < watched[j].Pattern })
	for _, glob := range watched {
		globs = append(globs, object{"expression": glob.Pattern, "paths": append([]string{}, glob.Matches...)}.
			with("recurse", glob.Recurse).with("listDirectories", glob.Directories).
			with("followSymlinks", glob.FollowSymlinks).with("relative", glob.RelativeTo))
	}
	return object{"paths": r.topPaths(), "inputs": inputs}.with("globsDependent", globs)
}

func (r *reply) toolchains() object {
	toolchains := []object{}
	for _, name := range slices.Sorted(slices.Values(r.project.Languages)) {
		l := r.planners[0].Directory(r.project.Top()).Lang(name).Home.Lang(name)
		addList := func(to object, member, variable string) {
			if text, defined := l.LookupVar(variable); defined {
				to[member] = append([]string{}, value.Split(text)...)
			}
		}
		implicit := object{}
		addList(implicit, "includeDirectories", "IMPLICIT_INCLUDE_DIRECTORIES")
		addList(implicit, "linkDirectories", "IMPLICIT_LINK_DIRECTORIES")
		addList(implicit, "linkFrameworkDirectories", "IMPLICIT_LINK_FRAMEWORK_DIRECTORIES")
		addList(implicit, "linkLibraries", "IMPLICIT_LINK_LIBRARIES")
		toolchain := object{"language": name, "compiler": object{"implicit": implicit}.
			with("path", l.Var("COMPILER")).with("id", l.Var("COMPILER_ID")).
			with("version", l.Var("COMPILER_VERSION")).with("target", l.Var("COMPILER_TARGET"))}
		addList(toolchain, "sourceFileExtensions", "SOURCE_FILE_EXTENSIONS")
		toolchains = append(toolchains, toolchain)
	}
	return object{"toolchains": toolchains}
}
