package cmpath

import (
	"fmt"
	"path"
)

// Selection picks members of an archive by patterns. A pattern that fits a folder picks all below it.
type Selection struct {
	patterns []string
	used     []bool
}

// NewSelection returns a selection, which with no patterns picks everything.
func NewSelection(patterns []string) *Selection {
	return &Selection{patterns: patterns, used: make([]bool, len(patterns))}
}

// Selects reports whether a member is picked.
func (s *Selection) Selects(name string) bool {
	picked := len(s.patterns) == 0
	for i, pattern := range s.patterns {
		for at := path.Clean(name); at != "." && at != "/"; at = path.Dir(at) {
			if match(path.Clean(pattern), at, true) {
				picked, s.used[i] = true, true
			}
		}
	}
	return picked
}

// Missing returns an error for the first pattern that has picked nothing.
func (s *Selection) Missing() error {
	for i, pattern := range s.patterns {
		if !s.used[i] {
			return fmt.Errorf("the archive has nothing that matches %s", pattern)
		}
	}
	return nil
}
