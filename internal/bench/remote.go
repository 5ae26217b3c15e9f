package main

import (
	"path/filepath"

	"ortbuild/internal/testenv/worker"
)

// freshMachine sets a new checkout with an empty store and a warm server on loopback against a cold build of theirs.
func freshMachine(s *side) (measured sample, err error) {
	if !s.ours {
		return s.start(job{sources: s.sources, folder: s.fresh("build"), build: true})
	}
	inNewCheckout := func(flags ...string) (sample, error) {
		dir, err := s.checkout()
		if err != nil {
			return sample{}, err
		}
		flags = append(flags, "--remote-cache", s.server.URL)
		return s.start(job{sources: dir, folder: filepath.Join(dir, "bench-build"), cache: s.fresh("cache"), build: true, flags: flags})
	}
	if s.server == nil {
		if s.server, err = worker.Start(s.ctx, s.fresh("server"), 1); err != nil {
			return sample{}, err
		}
		if _, err := inNewCheckout("--remote-upload"); err != nil {
			return sample{}, err
		}
	}
	return inNewCheckout()
}

func (s *side) stopServer() {
	if s.server != nil {
		s.server.Kill()
	}
}
