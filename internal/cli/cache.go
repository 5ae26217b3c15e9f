package cli

import (
	"fmt"
	"io"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	"ortbuild/internal/api/report"
	"ortbuild/internal/cli/ui"
	"ortbuild/orchestrator"
)

func (a *app) cacheCommand() *cli.Command {
	sub := func(name, usage, example string, work func(*cli.Context, *orchestrator.Session) error, flags ...cli.Flag) *cli.Command {
		return &cli.Command{
			Name: name, Usage: usage, Description: examples(example), Flags: flags, Before: noOperands,
			Action: func(c *cli.Context) error {
				return a.withSession(c, func(session *orchestrator.Session) error { return work(c, session) })
			},
		}
	}
	return &cli.Command{
		Name: "cache", Usage: "Measure, shrink, check or move the store that all builds share",
		Description: examples("ortbuild cache stats", "ortbuild cache gc --max-size 5GB"),
		Subcommands: []*cli.Command{
			sub("stats", "Show what the store holds", "ortbuild cache stats --json", a.cacheStats, jsonFlag()),
			sub("gc", "Remove what was used least recently", "ortbuild cache gc --max-size 5GB", a.cacheGC,
				textFlag("", "max-size", "keep at most `SIZE` (default: $ORTBUILD_CACHE_SIZE, else 20GiB)")),
			sub("verify", "Read every result, and remove the damaged ones", "ortbuild cache verify", a.cacheVerify),
			a.cacheExportCommand(), a.cacheImportCommand(),
		},
	}
}

func (a *app) cacheStats(c *cli.Context, session *orchestrator.Session) error {
	stats, err := session.CacheStats(a.ctx)
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return ui.WriteJSON(a.stdout, stats)
	}
	text := fmt.Sprintf("%s holds %s of at most %s\n", stats.Dir, byteSize(stats.Bytes), byteSize(stats.Limit))
	for _, row := range []struct {
		report.Usage
		what string
	}{
		{stats.Blobs, "objects, libraries and programs"}, {stats.Results, "results and their lists of headers"},
		{stats.Records, "probes, compilers and timings"}, {stats.Sources, "downloads and source trees"},
	} {
		text += fmt.Sprintf("%10s %8d  %s\n", byteSize(row.Bytes), row.Count, row.what)
	}
	_, err = io.WriteString(a.stdout, text)
	return err
}

func (a *app) cacheGC(c *cli.Context, session *orchestrator.Session) (err error) {
	limit := int64(-1)
	if c.IsSet("max-size") {
		if limit, err = (flagValues{c}).size("max-size"); err != nil {
			return err
		}
	}
	removed, kept, err := session.CollectCache(a.ctx, limit)
	if err != nil {
		return err
	}
	text := fmt.Sprintf("Removed %d entries (%s); %d are left (%s)\n", removed.Count, byteSize(removed.Bytes), kept.Count, byteSize(kept.Bytes))
	if limit >= 0 && kept.Bytes > limit {
		text += "Fetched sources that were used within the last day stay, since a build may be reading them\n"
	}
	_, err = io.WriteString(a.stdout, text)
	return err
}

func (a *app) cacheVerify(_ *cli.Context, session *orchestrator.Session) error {
	checked, damaged, err := session.VerifyCache(a.ctx)
	for _, path := range damaged {
		fmt.Fprintln(a.stdout, "damaged:", path)
	}
	if err != nil {
		return err
	}
	if len(damaged) > 0 {
		return fmt.Errorf("%d of %d entries were damaged and have been removed; builds will make them again", len(damaged), checked)
	}
	_, err = fmt.Fprintf(a.stdout, "All %d entries are intact\n", checked)
	return err
}

func byteSize(bytes int64) string { return humanize.IBytes(uint64(max(bytes, 0))) }
