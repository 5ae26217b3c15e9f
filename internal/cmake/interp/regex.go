package interp

import (
	"strconv"

	"ortbuild/internal/cmake/regex"
)

// Regex compiles a pattern, or returns it from the interpreter's cache.
func (in *Interp) Regex(pattern string) (*regex.Regexp, error) { panic("pending") }

// SetMatch sets CMAKE_MATCH_<n> and CMAKE_MATCH_COUNT. The zero Match clears them.
func (in *Interp) SetMatch(match *regex.Match) { panic("pending" + strconv.Itoa(0)) }
