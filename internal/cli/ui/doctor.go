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
	for _, problem := range doctor.Problems {
		fmt.Fprintf(table, "\n%s\n", problem)
	}
	if doctor.OK {
		fmt.Fprint(table, "\nNothing is missing for these flags.\n")
	}
	return table.Flush()
}
