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
	return fmt.Sprintf("| %s | %s | %s | %s | %s | %.2f | %d MB | %d |\n",
		r.tree.name, r.row.title, duration(r.ours.wall), duration(r.theirs.wall), ratio, r.row.goal(r.tree), r.ours.memory/1e6, r.runs)
}

func duration(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}

func table(results []result) string {
	var text strings.Builder
	text.WriteString("| Tree | Work | ortbuild | CMake + Ninja | Ratio | Goal | Largest process | Runs |\n|---|---|--:|--:|--:|--:|--:|--:|\n")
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
				fmt.Fprintf(&text, "\n| From %s to %s | Time grows | Peak memory grows |\n|---|--:|--:|\n", small.tree.name, large.tree.name)
			}
			fmt.Fprintf(&text, "| %s | %.1f times | %.1f times |\n", small.row.title,
				float64(large.ours.wall)/float64(small.ours.wall), float64(large.ours.memory)/float64(max(small.ours.memory, 1)))
		}
	}
	return text.String()
}
