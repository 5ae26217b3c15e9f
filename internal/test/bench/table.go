package main

import (
	"fmt"
	"strings"
	"time"
)

// result is one line of the table.
type result struct {
	row          row
	tree         tree
	ours, theirs sample
	runs         int
}

func (r result) line() string {
	quotient := float64(r.ours.wall) / float64(r.theirs.wall)
	ratio := fmt.Sprintf("%.2f", quotient)
	if quotient > r.row.goal(r.tree) {
		ratio += " (missed)"
	}
	return fmt.Sprintf("| %s | %s | %s | %s | %s | %.2f | %s | %s | %d |\n",
		r.tree.name, r.row.title, duration(r.ours.wall), duration(r.theirs.wall), ratio, r.row.goal(r.tree),
		megabytes(r.ours.own), megabytes(r.ours.memory), r.runs)
}

func duration(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}

func megabytes(bytes int64) string {
	if bytes == 0 {
		return ""
	}
	return fmt.Sprintf("%d MB", bytes/1e6)
}

func table(results []result, againstBaseline bool) string {
	theirs := "CMake + Ninja"
	if againstBaseline {
		theirs = "Baseline"
	}
	var text strings.Builder
	text.WriteString("| Tree | Work | ortbuild | " + theirs + " | Ratio | Goal | Own peak | Largest process | Runs |\n|---|---|--:|--:|--:|--:|--:|--:|--:|\n")
	for _, r := range results {
		text.WriteString(r.line())
	}
	return text.String()
}

// scaling compares ortbuild with itself on generated trees of which one is ten times the other.
func scaling(results []result) string {
	var text strings.Builder
	for _, small := range results {
		for _, large := range results {
			if small.row.name != large.row.name || small.tree.sources == 0 || large.tree.sources != 10*small.tree.sources {
				continue
			}
			if text.Len() == 0 {
				fmt.Fprintf(&text, "\n| From %s to %s | Time grows | Own peak grows | Largest process grows |\n|---|--:|--:|--:|\n", small.tree.name, large.tree.name)
			}
			from, to := small.ours, large.ours
			fmt.Fprintf(&text, "| %s | %s | %s | %s |\n", small.row.title, growth(from.wall, to.wall), growth(from.own, to.own), growth(from.memory, to.memory))
		}
	}
	return text.String()
}

func growth[N ~int64](from, to N) string {
	if from == 0 {
		return ""
	}
	return fmt.Sprintf("%.1f times", float64(to)/float64(from))
}
