package ui

import (
	"cmp"
	_ "embed"
	"fmt"
	"html"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"ortbuild/internal/api/event"
)

//go:embed timings.css
var timingsStyle string

// WriteTimings writes the timeline as one HTML page that needs no other file and no script.
// It is put together by hand because html/template would add to every start of the program.
func (t *Timeline) WriteTimings(to io.Writer) error {
	all := t.arranged()
	var page strings.Builder
	fmt.Fprintf(&page, "<!doctype html>\n<html lang=en><meta charset=utf-8><title>ortbuild timings</title>\n<style>%s</style>\n<h1>Build timings</h1>\n", timingsStyle)
	if len(all) == 0 {
		page.WriteString("<p>Nothing ran: everything was up to date.</p>\n")
	} else {
		writeTimings(&page, all)
	}
	_, err := io.WriteString(to, page.String())
	return err
}

func writeTimings(page *strings.Builder, all []slice) {
	jobs := slices.DeleteFunc(slices.Clone(all), func(s slice) bool { return s.finished == nil })
	critical := criticalPath(jobs)
	total := slices.MaxFunc(all, func(a, b slice) int { return a.end.Compare(b.end) }).end.Sub(all[0].start)
	fmt.Fprintf(page, "<p>%s in all. %d jobs took %s between them; with any number of processors, the critical path would still take %s.</p>\n",
		seconds(total), len(jobs), seconds(sumOf(jobs)), seconds(sumOf(critical)))
	writeTimeline(page, all, critical, max(total, time.Millisecond))
	writeJobs(page, "Critical path", critical)
	const listed = 15
	slices.SortStableFunc(jobs, func(a, b slice) int { return cmp.Compare(b.duration(), a.duration()) })
	writeJobs(page, "Slowest jobs", jobs[:min(listed, len(jobs))])
	jobs = slices.DeleteFunc(jobs, func(s slice) bool { return s.finished.PeakMemory == 0 })
	slices.SortStableFunc(jobs, func(a, b slice) int { return cmp.Compare(b.finished.PeakMemory, a.finished.PeakMemory) })
	writeJobs(page, "Largest jobs, by memory", jobs[:min(listed, len(jobs))])
}

func (s slice) duration() time.Duration { return s.end.Sub(s.start) }

func sumOf(jobs []slice) (sum time.Duration) {
	for _, job := range jobs {
		sum += job.duration()
	}
	return sum
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.2f s", d.Seconds()) }

// criticalPath returns the longest chain of jobs in which each needed an output
// of the one before. jobs are ordered by start, so makers come before users.
func criticalPath(jobs []slice) []slice {
	type chain struct {
		job    slice
		length time.Duration
		before *chain
	}
	longest := &chain{}
	ending := map[string]*chain{} // by output
	for _, job := range jobs {
		a, next := job.finished.Action, &chain{job: job}
		for _, input := range slices.Concat(a.Inputs, a.OrderOnly) {
			if before := ending[input]; before != nil && before.length > next.length {
				next.before, next.length = before, before.length
			}
		}
		next.length += job.duration()
		for _, output := range slices.Concat(a.Outputs, a.Byproducts) {
			ending[output] = next
		}
		if next.length > longest.length {
			longest = next
		}
	}
	var path []slice
	for link := longest; link != nil && link.job.finished != nil; link = link.before {
		path = append(path, link.job)
	}
	slices.Reverse(path)
	return path
}

func writeTimeline(page *strings.Builder, all, critical []slice, total time.Duration) {
	const laneHeight, ticks = 24, 5
	percent := func(d time.Duration) float64 { return 100 * float64(d) / float64(total) }
	lanes := 1 + slices.MaxFunc(all, func(a, b slice) int { return a.lane - b.lane }).lane
	page.WriteString("<h2>Timeline</h2>\n<p class=legend>")
	for _, class := range []string{"configure", "fetch", "compile", "archive", "link", "custom", "cached", "failed", "critical"} {
		fmt.Fprintf(page, "<span class=%q>%s</span>", class, class)
	}
	fmt.Fprintf(page, "</p>\n<div class=timeline style=\"height:%dpx\">\n", lanes*laneHeight)
	for _, s := range all {
		class := s.category
		if f := s.finished; f != nil && f.Outcome != event.Ran {
			class += " " + outcomeName(f.Outcome)
		}
		if slices.ContainsFunc(critical, func(c slice) bool { return c.finished == s.finished }) {
			class += " critical"
		}
		name := html.EscapeString(s.name)
		fmt.Fprintf(page, "<div class=\"%s\" style=\"top:%dpx;left:%.3f%%;width:%.3f%%\" title=\"%s (%s)\">%s</div>\n",
			html.EscapeString(class), s.lane*laneHeight, percent(s.start.Sub(all[0].start)), percent(s.duration()), name, seconds(s.duration()), name)
	}
	page.WriteString("</div>\n<div class=axis>")
	for i := range ticks + 1 {
		fmt.Fprintf(page, "<span>%s</span>", seconds(total*time.Duration(i)/ticks))
	}
	page.WriteString("</div>\n")
}

func writeJobs(page *strings.Builder, title string, jobs []slice) {
	if len(jobs) == 0 {
		return
	}
	fmt.Fprintf(page, "<h2>%s</h2>\n<table><tr><th>Job<th>Target<th>Outcome<th class=number>Time<th class=number>Peak memory\n", title)
	for _, job := range jobs {
		f, memory := job.finished, ""
		if f.PeakMemory > 0 {
			memory = humanize.Bytes(uint64(f.PeakMemory))
		}
		fmt.Fprintf(page, "<tr><td>%s<td>%s<td>%s<td class=number>%s<td class=number>%s\n",
			html.EscapeString(job.name), html.EscapeString(f.Action.Target), outcomeName(f.Outcome), seconds(job.duration()), memory)
	}
	page.WriteString("</table>\n")
}
