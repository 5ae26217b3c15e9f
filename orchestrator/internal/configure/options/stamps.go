package options

import (
	"strconv"
	"strings"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
)

// Stamps keeps the times and random strings that a project puts in its cache.
// Under CMake the cache preserves them; ortbuild starts each configure with an
// empty one, and a new stamp in a generated header would rebuild for nothing.
type Stamps struct {
	kept, drawn map[string]string // by call: its file and arguments
	calls       map[string]int
	// waiting is the call whose result the next assignment to variable is.
	waiting, variable string
}

// NewStamps returns stamps that replay what an earlier Cached returned.
func NewStamps(kept map[string]string) *Stamps {
	return &Stamps{kept: kept, drawn: map[string]string{}, calls: map[string]int{}}
}

// Replays gives a string(TIMESTAMP) or string(RANDOM) its kept result, if it has one.
func (s *Stamps) Replays(call *interp.Call) bool {
	if call.Name != "string" || len(call.Args) < 2 {
		return false
	}
	switch call.Args[0] {
	case "TIMESTAMP":
		s.variable = call.Args[1]
	case "RANDOM":
		s.variable = call.Args[len(call.Args)-1]
	default:
		return false
	}
	epoch, _ := call.Host.LookupEnv("SOURCE_DATE_EPOCH")
	site := call.Origin().File + " " + strings.Join(call.Args, " ") + " " + epoch
	s.calls[site]++
	s.waiting = site + " " + strconv.Itoa(s.calls[site])
	text, kept := s.kept[s.waiting]
	if kept {
		call.Set(s.variable, text)
	}
	return kept
}

// Assigned must see every assignment.
func (s *Stamps) Assigned(a interp.Assignment) {
	if s.waiting != "" && a.Name == s.variable {
		s.drawn[s.waiting], s.waiting = a.Value, ""
	}
}

// Cached returns the stamps that ended up as cache values.
func (s *Stamps) Cached(cache model.Cache) map[string]string {
	cached := map[string]string{}
	for call, text := range s.drawn {
		for _, entry := range cache {
			// A short stamp, such as a month, could be inside any value by chance.
			if entry.Value == text || len(text) >= 6 && strings.Contains(entry.Value, text) {
				cached[call] = text
			}
		}
	}
	return cached
}
