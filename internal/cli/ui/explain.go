package ui

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"ortbuild/internal/api/report"
)

// WriteExplanation prints the answer to a why, with paths as seen from workDir.
func WriteExplanation(to io.Writer, explanation report.Explanation, workDir string) error {
	var text strings.Builder
	for i, topic := range explanation.Topics {
		if i > 0 {
			text.WriteString("\n")
		}
		text.WriteString(strings.TrimPrefix(topic.Summary, filepath.ToSlash(workDir)+"/") + "\n")
		for _, step := range topic.Steps {
			text.WriteString("  " + placed(step) + "\n")
			for _, via := range step.Via {
				fmt.Fprintf(&text, "      %s at %s\n", via.Text, via.At)
			}
		}
	}
	_, err := io.WriteString(to, strings.ReplaceAll(text.String(), " "+filepath.ToSlash(workDir)+"/", " "))
	return err
}

func placed(step report.Step) string {
	if step.At == "" {
		return step.Text
	}
	return step.At + ": " + step.Text
}

// WriteDifference prints what a second configuration gains and loses against a first.
func WriteDifference(to io.Writer, d report.Difference, workDir string) error {
	var text strings.Builder
	if len(d.Options) > 0 {
		text.WriteString("Options\n")
		table := newTable(&text)
		for _, change := range d.Options {
			fmt.Fprint(table, row("  "+change.Name, declared(change.From), "-> "+declared(change.To)))
		}
		if err := table.Flush(); err != nil {
			return err
		}
	}
	section := func(title string, changes report.Changes) {
		if changes.Empty() {
			return
		}
		text.WriteString(title + "\n")
		for _, gained := range changes.Gained {
			text.WriteString("  + " + Relative(workDir, gained) + "\n")
		}
		for _, lost := range changes.Lost {
			text.WriteString("  - " + Relative(workDir, lost) + "\n")
		}
	}
	section("Dependencies", d.Dependencies)
	section("Targets", d.Targets)
	section("Sources", d.Sources)
	for _, flags := range d.Flags {
		section("Flags of "+strings.Join(flags.Targets, ", "), flags.Changes)
	}
	_, err := io.WriteString(to, cmp.Or(text.String(), "The two configurations do not differ.\n"))
	return err
}

func declared(value *string) string {
	if value == nil {
		return "(not declared)"
	}
	return shown(*value)
}
