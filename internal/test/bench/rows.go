package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// row is one kind of work. measure is called for each side in turn; only what it returns is timed.
type row struct {
	name, title string
	goal        func(tree) float64 // for the ratio of wall times
	runs        int
	applies     func(tree) bool // nil means to every tree
	measure     func(*side) (sample, error)
}

func rows() []row {
	goal := func(ratio float64) func(tree) float64 { return func(tree) float64 { return ratio } }
	notHuge := func(t tree) bool { return !t.huge() }
	idleGoal := func(t tree) float64 {
		if t.sources >= 2000 {
			return 0.5
		}
		return 2
	}
	return []row{
		{name: "cold", title: "Cold build", goal: goal(1), runs: 3, measure: coldBuild},
		{name: "configure-cold", title: "Configure, store empty", goal: goal(0.5), runs: 5, measure: configureCold},
		{name: "configure-warm", title: "Configure into a new folder, store warm", goal: goal(0.1), runs: 5, measure: configureWarm},
		{name: "checkout", title: "Fresh checkout, caches warm, same path", goal: goal(0.1), runs: 3, measure: checkoutAtOnePath},
		{name: "checkout-moved", title: "Fresh checkout, caches warm, another path", goal: goal(0.1), runs: 3, measure: checkoutAtNewPaths()},
		{
			name: "checkout-relocatable", title: "Fresh checkout, caches warm, another path, `--relocatable`", goal: goal(0.1), runs: 3,
			applies: func(t tree) bool { return t.sources == 0 }, measure: checkoutAtNewPaths("--relocatable"),
		},
		{name: "remote", title: "Fresh machine, remote cache warm, same path", goal: goal(0.1), runs: 3, applies: notHuge, measure: freshMachine(true)},
		{name: "remote-moved", title: "Fresh machine, remote cache warm, another path", goal: goal(0.1), runs: 3, applies: notHuge, measure: freshMachine(false)},
		{name: "nothing", title: "Nothing to do", goal: idleGoal, runs: 21, measure: nothingToDo},
		{name: "edit", title: "One edited source", goal: goal(0.8), runs: 9, measure: appendToSource("extern int bench_edit%[1]d;\nint bench_edit%[1]d = 1;")},
		{name: "comment", title: "One edited comment", goal: goal(0.8), runs: 5, measure: appendToSource("/* %d */")},
		{name: "comment-cached", title: "One edited comment, against ccache", goal: goal(0.8), runs: 5, applies: notHuge, measure: commentWithCaches},
		{name: "matrix", title: "Check every combination of switches", goal: goal(0.05), runs: 1, applies: hasSwitches, measure: checkMatrix},
	}
}

func rowNames() (names []string) {
	for _, r := range rows() {
		names = append(names, r.name)
	}
	return names
}

// coldBuild runs without ccache, which would only slow a first build down.
func coldBuild(s *side) (sample, error) {
	s.built = s.fresh("build")
	cache := s.fresh("cache")
	if s.ours {
		s.cache = cache
	}
	return s.start(job{sources: s.sources, folder: s.built, cache: cache, build: true})
}

func configureCold(s *side) (sample, error) {
	return s.start(job{sources: s.sources, folder: s.fresh("build"), cache: s.fresh("cache")})
}

// configureWarm measures a folder that two others came before: only then are the project's own processes restored.
func configureWarm(s *side) (sample, error) {
	if s.ours && s.configured == "" {
		s.configured = s.fresh("cache")
		for range 2 {
			if _, err := configureWarm(s); err != nil {
				return sample{}, err
			}
		}
	}
	return s.start(job{sources: s.sources, folder: s.fresh("build"), cache: s.configured})
}

// checkoutAtOnePath is the job of a CI service, which checks out at the same path every time.
func checkoutAtOnePath(s *side) (sample, error) {
	return s.secondTime("checkout", func() (sample, error) { return s.buildCheckout(s.jobFolder()) })
}

func (s *side) jobFolder() string { return filepath.Join(s.dir, s.owner()+"-job") }

// commentWithCaches adds a comment to a file of such a checkout, whose build goes through ccache.
func commentWithCaches(s *side) (sample, error) {
	dir := s.jobFolder()
	folder := filepath.Join(dir, checkoutBuild)
	if _, err := os.Stat(folder); err != nil {
		if _, err := s.buildCheckout(dir); err != nil {
			return sample{}, err
		}
	}
	if err := s.appendTo(dir, "/* %d */"); err != nil {
		return sample{}, err
	}
	if s.ours {
		return s.start(job{sources: dir, folder: folder, cache: s.cache, build: true})
	}
	return s.time(ccacheEnv(s.cache, dir), s.ninja(folder))
}

// checkoutBuild is the build folder within a checkout.
const checkoutBuild = "bench-build"

// checkoutAtNewPaths gives the flags to ortbuild alone: ccache is always set up to hit across paths.
func checkoutAtNewPaths(flags ...string) func(*side) (sample, error) {
	return func(s *side) (sample, error) {
		if !s.ours {
			return s.secondTime("checkout", func() (sample, error) { return s.buildCheckout(s.fresh("checkout")) })
		}
		return s.secondTime(fmt.Sprint("moved", flags), func() (sample, error) { return s.buildCheckout(s.fresh("checkout"), flags...) })
	}
}

// secondTime measures work after it has been done at least once under that name, which warms the caches.
func (s *side) secondTime(name string, work func() (sample, error)) (sample, error) {
	if !slices.Contains(s.warmed, name) {
		s.warmed = append(s.warmed, name)
		if _, err := work(); err != nil {
			return sample{}, err
		}
	}
	return work()
}

func (s *side) buildCheckout(dir string, flags ...string) (sample, error) {
	if s.cache == "" {
		s.cache = s.fresh("cache")
	}
	if err := s.replaceByCopy(dir); err != nil {
		return sample{}, err
	}
	return s.start(job{sources: dir, folder: filepath.Join(dir, checkoutBuild), cache: s.cache, build: true, ccache: true, flags: flags})
}

// settle leaves a finished build whose files are all older than a file system's coarsest clock.
func (s *side) settle() error {
	if s.built == "" {
		if _, err := coldBuild(s); err != nil {
			return err
		}
	}
	if s.settled != s.built {
		s.settled = s.built
		time.Sleep(2100 * time.Millisecond)
		_, err := s.rebuild()
		return err
	}
	return nil
}

func nothingToDo(s *side) (sample, error) {
	if err := s.settle(); err != nil {
		return sample{}, err
	}
	return s.rebuild()
}

// appendToSource returns an edit that no cache has seen, made right after the build before.
func appendToSource(format string) func(*side) (sample, error) {
	return func(s *side) (sample, error) { return s.edit(format) }
}

func (s *side) edit(format string) (sample, error) {
	if err := s.settle(); err != nil {
		return sample{}, err
	}
	if err := s.appendTo(s.sources, format); err != nil {
		return sample{}, err
	}
	return s.rebuild()
}

// appendTo adds a numbered line to the edited file of a checkout.
func (s *side) appendTo(dir, format string) error {
	file := filepath.Join(dir, s.tree.edited)
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	s.edits++
	return os.WriteFile(file, fmt.Appendf(text, "\n"+format+"\n", s.edits), 0o666)
}
