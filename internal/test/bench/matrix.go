package main

import (
	"os"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"
)

func hasSwitches(t tree) bool { return len(t.switches) > 0 }

// checkMatrix configures every combination of the switches, starting with an empty store.
// CMake gets a new folder for each, and runs as many at a time as ortbuild has jobs.
func checkMatrix(s *side) (sample, error) {
	if s.ours {
		command := slices.Concat([]string{s.ortbuild, "matrix", "--check", "-S", s.sources, "-j", strconv.Itoa(s.jobs)}, s.tree.defines)
		for _, name := range s.tree.switches {
			command = append(command, "--axis", name+"=ON,OFF")
		}
		return s.time([]string{"ORTBUILD_CACHE_DIR=" + s.fresh("cache")}, command)
	}
	parent := s.fresh("cells")
	defer os.RemoveAll(parent)
	var configures errgroup.Group
	configures.SetLimit(s.jobs)
	start := time.Now()
	for cell := range 1 << len(s.tree.switches) {
		command := slices.Concat([]string{s.cmake, "-G", "Ninja", "-S", s.sources, "-B", parent + "/" + strconv.Itoa(cell)}, s.tree.defines)
		for bit, name := range s.tree.switches {
			command = append(command, "-D"+name+"="+[]string{"ON", "OFF"}[cell>>bit&1])
		}
		configures.Go(func() error {
			_, err := s.time(nil, command)
			return err
		})
	}
	err := configures.Wait()
	return sample{wall: time.Since(start)}, err
}
