package diag

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the candidate that name is most likely a misspelling of, or
// "" when none is close. Letter case is ignored; ties go to the smaller name.
func Nearest(name string, candidates []string) string {
	best, bestDistance := "", max(2, len(name)/4)+1
	lower := strings.ToLower(name)
	for _, candidate := range candidates {
		distance := levenshtein.ComputeDistance(lower, strings.ToLower(candidate))
		if distance < bestDistance || distance == bestDistance && best != "" && candidate < best {
			best, bestDistance = candidate, distance
		}
	}
	return best
}
