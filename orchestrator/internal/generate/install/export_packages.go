package install

import (
	"cmp"
	"slices"

	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/syntax"
)

// findPackages writes a find_dependency for each package that export(SETUP) enables or whose targets the file has named.
func (e *exportFile) findPackages(c *code, set *model.ExportSet) {
	var needed []string
	for _, target := range e.used {
		if name := cmp.Or(target.Props.Get("EXPORT_FIND_PACKAGE_NAME"), target.Package); name != "" && !slices.Contains(needed, name) {
			needed = append(needed, name)
		}
	}
	slices.SortStableFunc(needed, func(a, b string) int {
		return slices.Index(e.project.Packages, a) - slices.Index(e.project.Packages, b)
	})
	var calls [][]string
	for _, dependency := range set.Dependencies {
		at := slices.Index(needed, dependency.Name)
		if dependency.Always || at >= 0 && !dependency.Never {
			calls = append(calls, append([]string{dependency.Name}, dependency.Arguments...))
		}
		if at >= 0 {
			needed = slices.Delete(needed, at, at+1)
		}
	}
	for _, name := range needed {
		calls = append(calls, []string{name})
	}
	if len(calls) == 0 {
		return
	}
	// find_dependency may return from the file, which must not leave a policy scope open.
	c.line("cmake_policy(POP)\ninclude(CMakeFindDependencyMacro)")
	for _, arguments := range calls {
		c.line("find_dependency(%s)", syntax.Quote(arguments...))
	}
	c.line(exportPolicies)
}
