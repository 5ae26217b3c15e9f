// Package textmerge combines two changes of one text, line by line.
package textmerge

import (
	"cmp"
	"slices"
	"strings"
)

// hunk replaces the lines from start up to end.
type hunk struct {
	start, end int
	lines      []string
}

func (h hunk) meets(other hunk) bool {
	return h.start < other.end && other.start < h.end || h.start == h.end && other.start <= h.start && h.start <= other.end
}

// mayBeIn reports whether another hunk of the same base may hold this one's insertion or removal. Among equal lines, that can be seen at several places.
func (h hunk) mayBeIn(other hunk, base []string) bool {
	holds := func(whole, part []string) bool {
		return strings.Contains(strings.Join(whole, ""), strings.Join(part, ""))
	}
	return holds(other.lines, h.lines) && holds(base[other.start:other.end], base[h.start:h.end])
}

// Merge returns base with both the change that led to one and that which led to other.
// It reports false if they meet in a line, or if other may have the change of one already.
func Merge(base, one, other string) (merged string, ok bool) {
	if other == base {
		return one, true
	}
	lines := split(base)
	ones, others := hunks(lines, split(one), 0), hunks(lines, split(other), 0)
	for _, a := range ones {
		for _, b := range others {
			if a.meets(b) || a.mayBeIn(b, lines) {
				return "", false
			}
		}
	}
	all := slices.Concat(ones, others)
	slices.SortFunc(all, func(a, b hunk) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end)) })
	var result []string
	at := 0
	for _, h := range all {
		result, at = append(append(result, lines[at:h.start]...), h.lines...), h.end
	}
	return strings.Join(append(result, lines[at:]...), ""), true
}

func split(text string) []string { return slices.Collect(strings.Lines(text)) }

// hunks returns what turns old, whose first line has the number offset, into changed. It aligns them at lines that each has once.
func hunks(old, changed []string, offset int) []hunk {
	for len(old) > 0 && len(changed) > 0 && old[0] == changed[0] {
		old, changed, offset = old[1:], changed[1:], offset+1
	}
	for len(old) > 0 && len(changed) > 0 && old[len(old)-1] == changed[len(changed)-1] {
		old, changed = old[:len(old)-1], changed[:len(changed)-1]
	}
	if len(old)+len(changed) == 0 {
		return nil
	}
	inOld, inChanged := places(old), places(changed)
	for step := range old {
		i := (len(old)/2 + step) % len(old) // from the middle, which keeps the recursion shallow
		if j, found := inChanged[old[i]]; found && j >= 0 && inOld[old[i]] >= 0 {
			return append(hunks(old[:i], changed[:j], offset), hunks(old[i+1:], changed[j+1:], offset+i+1)...)
		}
	}
	return []hunk{{offset, offset + len(old), changed}}
}

// places gives the index of each line, or -1 for one that comes more than once.
func places(lines []string) map[string]int {
	found := make(map[string]int, len(lines))
	for i, line := range lines {
		if _, again := found[line]; again {
			i = -1
		}
		found[line] = i
	}
	return found
}
