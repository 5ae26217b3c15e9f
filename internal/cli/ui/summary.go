package ui

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"ortbuild/internal/api/action"
	"ortbuild/internal/api/report"
)

// ShowBuilt ends a build: the artifacts with their sizes, and what it took.
func (c *Console) ShowBuilt(built report.Build, workDir string) {
	var text strings.Builder
	for _, artifact := range built.Artifacts {
		fmt.Fprintf(&text, "%8s  %s\n", humanize.Bytes(uint64(artifact.Size)), Relative(workDir, artifact.Path))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	text.WriteString(c.warnings.summary() + stepsSummary(built.Actions) + remoteLines(built) + pathLine(built.Actions) + countsLine(built.Actions) + "\n")
	c.progress, c.warnings = progress{}, shownWarnings{}
	c.write(c.out, text.String())
}

func remoteLines(built report.Build) (text string) {
	if r := built.Remote; r != nil && built.Actions.UpToDate < built.Actions.Total {
		text = fmt.Sprintf("Remote: %d cache hits, %s received, %s sent.\n", r.Hits, humanize.Bytes(uint64(r.BytesReceived)), humanize.Bytes(uint64(r.BytesSent)))
	}
	for _, reason := range slices.Sorted(maps.Keys(built.Actions.KeptLocal)) {
		text += fmt.Sprintf("%d compiled here: %s.\n", built.Actions.KeptLocal[reason], reason)
	}
	return text
}

func pathLine(counts report.Counts) string {
	if counts.ForPath == 0 {
		return ""
	}
	return fmt.Sprintf("%d compiled again (%.1f s) only because the stored objects hold another folder's path; --relocatable shares them.\n",
		counts.ForPath, counts.ForPathSeconds)
}

func countsLine(counts report.Counts) string {
	if counts.UpToDate == counts.Total {
		return fmt.Sprintf("Nothing to do: %d actions are up to date.", counts.Total)
	}
	parts := []string{fmt.Sprintf("%d ran", counts.Ran)}
	if counts.Remote > 0 {
		parts = append(parts, fmt.Sprintf("%d remote", counts.Remote))
	}
	parts = append(parts, fmt.Sprintf("%d cached", counts.Cached), fmt.Sprintf("%d up to date", counts.UpToDate))
	return fmt.Sprintf("Done: %d actions (%s).", counts.Total, strings.Join(parts, ", "))
}

// WritePlan lists actions with their commands.
func WritePlan(to io.Writer, actions []*action.Action) error {
	buffered := bufio.NewWriter(to)
	for _, a := range actions {
		if len(a.Commands) > 0 {
			fmt.Fprintf(buffered, "# %s\n%s", a.Description, commandLines(a))
		}
	}
	return buffered.Flush()
}

// WritePending answers a dry run.
func WritePending(to io.Writer, pending []report.Pending) error {
	buffered := bufio.NewWriter(to)
	for i, p := range pending {
		fmt.Fprintf(buffered, "[%d/%d] %s: %s\n", i+1, len(pending), oneLine(p.Description), p.Reason)
	}
	if len(pending) == 0 {
		fmt.Fprintln(buffered, "Nothing to do.")
	} else {
		fmt.Fprintf(buffered, "Dry run: a build would run %d actions at most.\n", len(pending))
	}
	return buffered.Flush()
}
