package ui

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"ortbuild/internal/api/report"
)

// WriteDependencies prints a paragraph for each dependency, with paths relative to workDir.
func WriteDependencies(to io.Writer, dependencies []report.Dependency, workDir string) error {
	var text strings.Builder
	for _, d := range dependencies {
		state := map[string]string{
			"deferred": "fetched while building", "unused": "declared, not used", "missing": "could not be had",
			"custom": "the project's own", "local": "from a local folder, not from its pin",
			"system": "from the system, not from its pin", "provider": "from the dependency provider, not from its pin",
		}[d.State]
		kind := d.Kind
		if d.Nested {
			kind += " in a nested build"
		}
		fmt.Fprintf(&text, "%s (%s)\n", d.Name, strings.TrimSuffix(kind+"; "+state, "; "))
		line := func(label string, values ...string) {
			for _, value := range values {
				if value != "" {
					fmt.Fprintf(&text, "  %-9s %s\n", label, strings.ReplaceAll(value, filepath.ToSlash(workDir)+"/", ""))
				}
			}
		}
		line("origin", d.Origin)
		line("pin", d.Pin)
		line("patch", d.Patches...)
		line("asked by", strings.Join(d.AskedBy, ", from "))
		line("folder", d.Dir)
		line("licence", d.LicenceFile)
	}
	if len(dependencies) == 0 {
		text.WriteString("This configuration has no dependencies to fetch.\n")
	}
	_, err := io.WriteString(to, text.String())
	return err
}
