package ui

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"ortbuild/internal/api/event"
	"ortbuild/internal/api/report"
)

// stepLines lists what stood for an action's commands.
func stepLines(steps []event.Step) string {
	var text strings.Builder
	for _, step := range steps {
		cost := fmt.Sprintf(" (%.1f s, %s)", step.Duration.Seconds(), humanize.Bytes(uint64(step.PeakMemory)))
		if step.Outcome != event.Ran {
			cost = outcomeNote(step.Outcome)
		}
		fmt.Fprintf(&text, "  %s%s: %s\n", strings.TrimSpace(step.Kind+" "+step.Variant), cost, ShellLine(step.Args))
	}
	return text.String()
}

func stepsSummary(counts report.Counts) (text string) {
	var kinds []string
	for _, kind := range slices.Sorted(maps.Keys(counts.Steps)) {
		steps, remote := counts.Steps[kind], ""
		if steps.Remote > 0 {
			remote = fmt.Sprintf(" %d remote,", steps.Remote)
		}
		kinds = append(kinds, fmt.Sprintf("%s %d ran,%s %d cached", kind, steps.Ran, remote, steps.Cached))
	}
	if len(kinds) > 0 {
		text = "CUDA steps: " + strings.Join(kinds, "; ") + ".\n"
	}
	for _, reason := range slices.Sorted(maps.Keys(counts.Unsplit)) {
		text += fmt.Sprintf("%d compiled by one nvcc call: %s.\n", counts.Unsplit[reason], reason)
	}
	return text
}
