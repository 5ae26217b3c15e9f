package ui

import (
	"fmt"
	"io"

	"ortbuild/internal/api/report"
)

// WriteDoctor shows the tools as a table, and then the problems.
func WriteDoctor(to io.Writer, doctor report.Doctor) error {
	table := newTable(to)
	fmt.Fprint(table, row("Host", "", doctor.Host))
	for _, tool := range doctor.Tools {
		switch {
		case tool.Found:
			fmt.Fprint(table, row(tool.Name, "found", tool.Detail))
		case tool.Needed:
			fmt.Fprint(table, row(tool.Name, "MISSING", tool.Detail))
		default:
			fmt.Fprint(table, row(tool.Name, "absent", tool.Detail), row("", "", tool.Remedy))
		}
	}
	if doctor.Unobserved == "" {
		fmt.Fprint(table, row("Observing", "on", "ortbuild sees what a project's commands read and write"))
	} else {
		fmt.Fprint(table, row("Observing", "off", doctor.Unobserved),
			row("", "", "a project's commands run again when they would under Ninja, so all that they read must be declared"),
			row("", "", "patched sources, and what wrappers compile, are not cached"))
	}
	for _, problem := range doctor.Problems {
		fmt.Fprintf(table, "\n%s\n", problem)
	}
	if doctor.OK {
		fmt.Fprint(table, "\nNothing is missing for these flags.\n")
	}
	return table.Flush()
}
