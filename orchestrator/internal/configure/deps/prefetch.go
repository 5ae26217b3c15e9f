package deps

import (
	"strings"

	"ortbuild/internal/api/source"
	"ortbuild/internal/cmake/value"
)

func (s *Session) cached(name string) string {
	if entry := s.cache[name]; entry != nil {
		return entry.Value
	}
	return ""
}

// startExpected starts what the lock file and the last run say will be needed.
func (s *Session) startExpected() {
	if !s.nested {
		s.expected = s.lock.neededBy(s.Name)
	}
	s.previous, _ = readEntries(listPath(s.BuildDir))
	for _, entry := range s.previous {
		if entry.State == Unused {
			s.idle[entry.identity()] = true
		} else if entry.State.fromPin() {
			s.expected = append(s.expected, entry)
		}
	}
	for _, entry := range s.expected {
		// A guess must not cost a request when the store has it, nor one that is sure to fail.
		spec := entry.Source
		if entry.Kind == Download || entry.NeedsSecrets || strings.Contains(spec.Location(), source.Redacted) {
			continue
		}
		if spec.Git != nil {
			git := *spec.Git
			git.NoUpdate, spec.Git = true, &git
		}
		if entry.State == Deferred && canMove(spec) && !s.Fresh {
			continue // what its folder has is known once it is declared
		}
		s.start(entry.Name, entry.Dir, spec)
	}
}

// wanted reports whether a dependency would come from its pin, as far as the command line tells.
func (s *Session) wanted(name string) bool {
	_, local := s.LocalSource(name)
	return !local && s.cached("FETCHCONTENT_SOURCE_DIR_"+strings.ToUpper(name)) == "" &&
		!value.IsOn(s.cached("FETCHCONTENT_FULLY_DISCONNECTED"))
}

// start begins a download for dir. Populate meets any error again, and reports it there.
func (s *Session) start(name, dir string, spec source.Spec) {
	if spec.IsZero() || !s.wanted(name) {
		return
	}
	if held, err := s.pin(name, spec, nil); err == nil {
		held, _ = s.keep(dir, held)
		s.Fetcher.Start(name, held)
	}
}
