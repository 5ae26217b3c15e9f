package interp

import (
	"strconv"
	"strings"

	"ortbuild/internal/cmake/regex"
)

// regexCache compiles each pattern once.
type regexCache struct {
	regexes map[string]*regex.Regexp
}

// Regex compiles a pattern, or returns it from the interpreter's cache.
func (r *regexCache) Regex(pattern string) (*regex.Regexp, error) {
	const capacity = 4096 // a loop can make up any number of patterns
	if re := r.regexes[pattern]; re != nil {
		return re, nil
	}
	pattern = strings.Clone(pattern) // the cache outlives what it may be a piece of
	re, err := regex.Compile(pattern)
	if err == nil {
		if len(r.regexes) == capacity {
			clear(r.regexes)
		}
		r.regexes[pattern] = re
	}
	return re, err
}

var matchVariables = [regex.MaxGroups + 1]string{
	"CMAKE_MATCH_0", "CMAKE_MATCH_1", "CMAKE_MATCH_2", "CMAKE_MATCH_3", "CMAKE_MATCH_4",
	"CMAKE_MATCH_5", "CMAKE_MATCH_6", "CMAKE_MATCH_7", "CMAKE_MATCH_8", "CMAKE_MATCH_9",
}

// SetMatch sets CMAKE_MATCH_<n> and CMAKE_MATCH_COUNT. The zero Match clears them.
func (v *variables) SetMatch(match *regex.Match) {
	previous := -1
	if count, ok := v.scopes.peek("CMAKE_MATCH_COUNT"); ok {
		previous, _ = strconv.Atoi(count)
	} else if !match.Has(0) {
		return
	}
	highest := 0
	for group, name := range matchVariables {
		if text := match.Group(group); text != "" {
			v.bind(name, text)
			highest = group
		} else if group <= previous {
			if stale, _ := v.scopes.peek(name); stale != "" {
				v.bind(name, "")
			}
		}
	}
	switch {
	case match.Has(0) && match.Group(0) == "":
		v.bind("CMAKE_MATCH_COUNT", "")
	default:
		v.bindWhole("CMAKE_MATCH_COUNT", strconv.Itoa(highest))
	}
}
