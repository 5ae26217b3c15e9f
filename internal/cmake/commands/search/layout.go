package search

import (
	"iter"
	"path"
	"slices"
	"strings"
	"unicode"

	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/lists"
)

// searchPrefixes returns the installation prefixes that exist, in order.
func (c *configSearch) searchPrefixes() []string {
	var prefixes []string
	addEach := func(read func(string) []string, names ...string) {
		for _, name := range names {
			prefixes = append(prefixes, read(name)...)
		}
	}
	if c.uses(packageRoots) {
		prefixes = c.rootPrefixes()
	}
	if c.uses(cmakeVariables) {
		addEach(c.variable, "CMAKE_PREFIX_PATH", "CMAKE_FRAMEWORK_PATH", "CMAKE_APPBUNDLE_PATH")
	}
	if c.uses(cmakeEnvironment) {
		addEach(c.environment, c.name+"_DIR", "CMAKE_PREFIX_PATH", "CMAKE_FRAMEWORK_PATH", "CMAKE_APPBUNDLE_PATH")
	}
	prefixes = append(prefixes, c.given(c.args.Values("HINTS"))...)
	if c.uses(systemEnvironment) {
		for _, folder := range c.environment("PATH") {
			if name := path.Base(folder); name == "bin" || name == "sbin" {
				folder = path.Dir(folder)
			}
			prefixes = append(prefixes, folder)
		}
	}
	if c.uses(userRegistry) && (c.Truthy(userRegistry.variable) || !c.Truthy("CMAKE_FIND_PACKAGE_NO_PACKAGE_REGISTRY")) {
		prefixes = append(prefixes, c.registered()...)
	}
	if c.uses(systemVariables) {
		prefixes = append(prefixes, c.systemPrefixes()...)
		addEach(c.variable, "CMAKE_SYSTEM_FRAMEWORK_PATH", "CMAKE_SYSTEM_APPBUNDLE_PATH")
	}
	prefixes = append(prefixes, c.given(c.args.Values("PATHS"))...)
	prefixes = c.withoutIgnoredFolders(c.withoutIgnoredPrefixes(c.rerooted(c.withoutIgnoredPrefixes(prefixes), "PACKAGE")))
	return c.log.existing(c.Interp, prefixes)
}

// registered returns the build folders that export(PACKAGE) left in the user's package registry.
func (c *configSearch) registered() []string {
	var folders []string
	for _, home := range c.environment("HOME") {
		for _, entry := range Glob(c.Interp, path.Join(home, ".cmake/packages", c.name, "*")) {
			if text, err := c.Host.ReadFile(entry); err == nil {
				folders = append(folders, strings.TrimSpace(string(text)))
			}
		}
	}
	return c.absolute(folders)
}

// passes returns, for each pass over the prefixes, the layouts of the folders that may hold the config file, in the manual's order.
func (c *configSearch) passes() [][]string {
	plain := []string{
		"", "CMAKE", "NAME", "NAME CMAKE", "NAME CMAKE NAME",
		"LIB cmake NAME", "LIB NAME", "LIB NAME CMAKE",
		"NAME LIB cmake NAME", "NAME LIB NAME", "NAME LIB NAME CMAKE",
	}
	var first, last [][]string
	for _, bundle := range []struct {
		variable string
		layouts  []string
	}{
		{"CMAKE_FIND_FRAMEWORK", []string{"NAME Resources", "NAME Resources CMAKE", "NAME Versions ANY Resources", "NAME Versions ANY Resources CMAKE"}},
		{"CMAKE_FIND_APPBUNDLE", []string{"NAME Contents Resources", "NAME Contents Resources CMAKE"}},
	} {
		switch c.Get(bundle.variable) {
		case "ONLY":
			first, plain = append(first, bundle.layouts), nil
		case "FIRST":
			first = append(first, bundle.layouts)
		case "LAST":
			last = append(last, bundle.layouts)
		}
	}
	return slices.Concat(first, [][]string{plain}, last)
}

// candidates yields the folders under a prefix that have one of the layouts.
func (c *configSearch) candidates(prefix string, layouts []string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, layout := range layouts {
			folders := []string{prefix}
			for _, step := range strings.Fields(layout) {
				var next []string
				for _, folder := range folders {
					next = append(next, c.children(folder, step)...)
				}
				folders = next
			}
			for _, folder := range folders {
				for _, suffix := range append([]string{""}, c.args.Values("PATH_SUFFIXES")...) {
					if !yield(path.Join(folder, suffix)) {
						return
					}
				}
			}
		}
	}
}

// children returns the subfolders that one step of a layout stands for.
func (c *configSearch) children(folder, step string) []string {
	names := []string{step}
	switch step {
	case "CMAKE":
		names = []string{"cmake", "CMake"}
	case "LIB":
		names = nil
		if arch := c.Get("CMAKE_LIBRARY_ARCHITECTURE"); arch != "" {
			names = append(names, "lib/"+arch)
		}
		names = distinct.InPlace(append(names, "lib"+wordSizeSuffix(c.Interp), "lib", "share"))
	case "NAME":
		names = c.entriesStarting(folder, c.names)
	case "ANY":
		names = c.entriesStarting(folder, []string{""})
	}
	var children []string
	for _, name := range names {
		if child := path.Join(folder, name); isDir(c.Interp, child) {
			children = append(children, child)
		}
	}
	return children
}

// entriesStarting lists the names in a folder that start with one of the stems, in any case.
func (c *configSearch) entriesStarting(folder string, stems []string) []string {
	var names []string
	for _, stem := range stems {
		for _, match := range Glob(c.Interp, path.Join(strings.ReplaceAll(folder, "[", "[[]"), anyCase(stem)+"*")) {
			names = append(names, path.Base(match))
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	order := c.Get("CMAKE_FIND_PACKAGE_SORT_ORDER")
	if order == "NATURAL" {
		slices.SortStableFunc(names, lists.CompareNaturally)
	}
	if (order == "NATURAL" || order == "NAME") && c.Get("CMAKE_FIND_PACKAGE_SORT_DIRECTION") == "DEC" {
		slices.Reverse(names)
	}
	return names
}

// anyCase returns a glob pattern that matches text in any letter case.
func anyCase(text string) string {
	var pattern strings.Builder
	for _, letter := range text {
		if lower, upper := unicode.ToLower(letter), unicode.ToUpper(letter); lower != upper {
			pattern.WriteString("[" + string(lower) + string(upper) + "]")
		} else {
			pattern.WriteRune(letter)
		}
	}
	return pattern.String()
}
