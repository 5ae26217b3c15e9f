package targets

import (
	"fmt"
	"slices"
	"strings"

	"ortbuild/internal/cmake/syntax"
)

// ByConfiguration joins the CMake code that each resolution of a project gave for one generated script. Where
// they differ, the result runs the code of the configuration that a variable names, and fails for any other.
func ByConfiguration(projects []*Project, codes []string, variable string) string {
	if !slices.ContainsFunc(codes, func(code string) bool { return code != codes[0] }) {
		return codes[0]
	}
	var joined strings.Builder
	var names []string
	fmt.Fprintf(&joined, "string(TOUPPER \"${%s}\" _ortbuild_config)\n", variable)
	for i, project := range projects {
		fmt.Fprintf(&joined, "if(_ortbuild_config STREQUAL %s)\n%selse", syntax.Quote(strings.ToUpper(project.Config)), codes[i])
		names = append(names, project.Config)
	}
	fmt.Fprintf(&joined, "()\n  message(FATAL_ERROR \"there is no configuration ${%s}; choose among \" %s)\nendif()\n",
		variable, syntax.Quote(strings.Join(names, ", ")))
	return joined.String()
}
