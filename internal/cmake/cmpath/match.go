package cmpath

import (
	"runtime"
	"strings"
)

// Match reports whether a file name fits a glob pattern of *, ? and [set].
// Letter case counts only where the system's file names usually heed it.
func Match(pattern, name string) bool {
	if runtime.GOOS == "windows" || runtime.GOOS == "darwin" {
		pattern, name = strings.ToLower(pattern), strings.ToLower(name)
	}
	return match(pattern, name, false)
}

func match(pattern, name string, starTakesSlash bool) bool {
	p, n := 0, 0
	afterStar, resume := -1, 0
	for n < len(name) {
		if p < len(pattern) && pattern[p] == '*' {
			p++
			afterStar, resume = p, n
		} else if width := matchByte(pattern[p:], name[n]); width > 0 {
			p, n = p+width, n+1
		} else if afterStar >= 0 && (starTakesSlash || name[resume] != '/') {
			resume++
			p, n = afterStar, resume
		} else {
			return false
		}
	}
	return strings.Trim(pattern[p:], "*") == ""
}

// matchByte returns the length of the pattern's first element if that accepts c, or else 0.
func matchByte(pattern string, c byte) int {
	if pattern == "" {
		return 0
	}
	if pattern[0] == '[' {
		set := pattern[1:]
		negated := strings.HasPrefix(set, "!") || strings.HasPrefix(set, "^")
		if negated {
			set = set[1:]
		}
		if end := strings.IndexByte(set[min(1, len(set)):], ']') + 1; end > 0 {
			if inSet(set[:end], c) == negated {
				return 0
			}
			return len(pattern) - len(set) + end + 1
		}
	}
	if pattern[0] == c || pattern[0] == '?' && c != '/' {
		return 1
	}
	return 0
}

func inSet(set string, c byte) bool {
	for i := 0; i < len(set); i++ {
		low, high := set[i], set[i]
		if i+2 < len(set) && set[i+1] == '-' {
			high = set[i+2]
			i += 2
		}
		if low <= c && c <= high {
			return true
		}
	}
	return false
}
