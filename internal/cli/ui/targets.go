package ui

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"ortbuild/internal/api/report"
)

// WriteTargets lists targets with their kinds and files.
func WriteTargets(w io.Writer, listed report.Targets, workDir string) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, target := range listed.Targets {
		line := target.Name + "\t" + strings.ReplaceAll(target.Kind, "_", " ")
		separator := "\t"
		for _, file := range target.Artifacts {
			line, separator = line+separator+Relative(workDir, file), " "
		}
		fmt.Fprintln(table, line)
	}
	return table.Flush()
}
