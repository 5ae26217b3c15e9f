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
		if distance < bestDistance || distance == bestDistance && best != "" && candidate < best {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

// Distance counts the letters to add, drop or change to make one name the other, ignoring their case.
func Distance(a, b string) int {
	return levenshtein.ComputeDistance(strings.ToLower(a), strings.ToLower(b))
}
