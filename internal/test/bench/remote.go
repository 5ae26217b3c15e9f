package main

import (
	"path/filepath"

	"ortbuild/internal/test/testenv/worker"
)

// freshMachine sets a new checkout, with an empty store and a warm server on
// loopback, against a cold build of theirs. The jobs of a CI service check out
// at the same path; developers do not, and must compile what embeds that path.
func freshMachine(samePath bool) func(*side) (sample, error) {
	return func(s *side) (measured sample, err error) {
		if !s.ours {
			return s.start(job{sources: s.sources, folder: s.fresh("build"), build: true})
		}
		first := filepath.Join(s.dir, "ortbuild-uploader")
		if s.server == nil {
			if s.server, err = worker.Start(s.ctx, s.fresh("server"), 1); err != nil {
				return sample{}, err
			}
			if _, err := s.buildWithServer(first, "--remote-upload"); err != nil {
				return sample{}, err
			}
		}
		if samePath {
			return s.buildWithServer(first)
		}
		return s.buildWithServer(s.fresh("checkout"))
	}
}

// buildWithServer replaces dir by a new copy of the tree, and builds that with an empty store.
func (s *side) buildWithServer(dir string, flags ...string) (sample, error) {
	if err := s.replaceByCopy(dir); err != nil {
		return sample{}, err
	}
	flags = append(flags, "--remote-cache", s.server.URL)
	return s.start(job{sources: dir, folder: filepath.Join(dir, "bench-build"), cache: s.fresh("cache"), build: true, flags: flags})
}

func (s *side) stopServer() {
	if s.server != nil {
		s.server.Kill()
	}
}
