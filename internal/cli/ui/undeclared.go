package ui

import (
	"fmt"
	"io"
	"strings"

	"ortbuild/internal/api/report"
)

// WriteUndeclared prints each rule as a compiler prints a message, so that editors can jump to it.
func WriteUndeclared(w io.Writer, list report.Undeclared, workDir string) error {
	var text strings.Builder
	for _, rule := range list.Rules {
		fmt.Fprintf(&text, "%s:%d: %s\n", Relative(workDir, rule.File), rule.Line, rule.Description)
		for _, kind := range []struct {
			format string
			files  []string
		}{
			{"  reads %s: add it to DEPENDS, or for a step to the target's LINK_DEPENDS\n", rule.Inputs},
			{"  reads %s without waiting for the rule that makes it: depend on that file or its target\n", rule.Unordered},
			{"  writes %s: add it to BYPRODUCTS\n", rule.Outputs},
		} {
			for _, file := range kind.files {
				fmt.Fprintf(&text, kind.format, Relative(workDir, file))
			}
		}
		if rule.Unknown != "" {
			fmt.Fprintf(&text, "  was not checked: %s\n", rule.Unknown)
		}
	}
	if list.Count() == 0 {
		text.WriteString("No command was seen to use a file of the project undeclared.\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}
