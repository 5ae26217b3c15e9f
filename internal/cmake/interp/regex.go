package interp

import (
	"strconv"
	"strings"

	"ortbuild/internal/cmake/regex"
)

// Regex compiles a pattern, or returns it from the interpreter's cache.
func (in *Interp) Regex(pattern string) (*regex.Regexp, error) {
	const capacity = 4096 // a loop can make up any number of patterns
	if re := in.regexes[pattern]; re != nil {
		return re, nil
	}
	pattern = strings.Clone(pattern) // the cache outlives what it may be a piece of
	re, err := regex.Compile(pattern)
	if err == nil {
		if len(in.regexes) == capacity {
			clear(in.regexes)
		}
		in.regexes[pattern] = re
	}
	return re, err
}

var matchVariables = [regex.MaxGroups + 1]string{
	"CMAKE_MATCH_0", "CMAKE_MATCH_1", "CMAKE_MATCH_2", "CMAKE_MATCH_3", "CMAKE_MATCH_4",
	"CMAKE_MATCH_5", "CMAKE_MATCH_6", "CMAKE_MATCH_7", "CMAKE_MATCH_8", "CMAKE_MATCH_9",
}

// SetMatch sets CMAKE_MATCH_<n> and CMAKE_MATCH_COUNT. The zero Match clears them.
func (in *Interp) SetMatch(match *regex.Match) {
	previous := -1
	if count, ok := in.peek("CMAKE_MATCH_COUNT"); ok {
		previous, _ = strconv.Atoi(count)
	} else if !match.Has(0) {
		return
	}
	highest := 0
	for group, name := range matchVariables {
		if text := match.Group(group); text != "" {
			in.bind(name, text)
			highest = group
		} else if group <= previous {
			if stale, _ := in.peek(name); stale != "" {
				in.bind(name, "")
			}
		}
	}
	switch {
	case match.Has(0) && match.Group(0) == "":
		in.bind("CMAKE_MATCH_COUNT", "")
	default:
		in.bindWhole("CMAKE_MATCH_COUNT", strconv.Itoa(highest))
	}
}
