package diag

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the candidate that name is most likely a misspelling of, or
// "" when none is close. Letter case is ignored; ties go to the smaller name.
func Nearest(name string, candidates []string) string {
	best, bestDistance := "", max(2, len(name)/4)+1
	for _, candidate := range candidates {
		if max(len(name)-len(candidate), len(candidate)-len(name)) > bestDistance {
			continue // a project has thousands of names, and most are told apart by their length
		}
		distance := Distance(name, candidate)
		if replacesAWord(strings.ToLower(name), strings.ToLower(candidate), distance) {
			continue
		}
		if distance < bestDistance || distance == bestDistance && best != "" && candidate < best {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

// replacesAWord tells another name with a long part in common, such as the same prefix, from a slip.
func replacesAWord(a, b string, distance int) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return a != "" && b != "" && distance > 2 && 2*distance > max(len(a), len(b))
}

// Distance counts the letters to add, drop or change to make one name the other, ignoring their case.
func Distance(a, b string) int {
	return levenshtein.ComputeDistance(strings.ToLower(a), strings.ToLower(b))
}
