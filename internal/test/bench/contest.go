package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"ortbuild/internal/base/filetree"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/test/testenv/worker"
)

// contest is both sides at work on one tree.
type contest struct {
	settings
	ctx  context.Context
	tree tree
	dir  string
}

// side is ortbuild, or CMake with Ninja. Each has its own copies of everything.
type side struct {
	*contest
	ours       bool
	names      int
	sources    string   // a copy of the tree
	built      string   // a finished build of sources; "" until a row needs one
	cache      string   // a store or ccache that has seen the whole tree; "" until a row needs one
	configured string   // a store that has seen it configured; "" until a row needs one
	settled    string   // the build that has been left to age
	warmed     []string // see secondTime
	edits      int
	server     *worker.Server // a remote cache that has seen the whole tree; nil until a row needs one
}

// sample is one measurement.
type sample struct {
	wall, processor time.Duration
	memory          int64 // the peak of the largest process
	own             int64 // that of the process that was started, without its children; 0 if unknown
}

// enough is the time after which a row gets no further run.
const enough = 80 * time.Second

func (c *contest) run() (results []result, err error) {
	sides := [2]*side{{contest: c, ours: true}, {contest: c}}
	if c.baseline != "" {
		other := *c
		other.ortbuild, other.dir = c.baseline, c.dir+"b"
		sides[1] = &side{contest: &other, ours: true}
	}
	defer sides[0].stopServer()
	defer sides[1].stopServer()
	for _, s := range sides {
		s.sources = s.fresh("checkout")
		if err := s.replaceByCopy(s.sources); err != nil {
			return nil, err
		}
	}
	work := rows()
	if c.tree.origin != nil {
		work = fetchRows()
	}
	for _, r := range work {
		if !slices.Contains(c.rows, r.name) || r.applies != nil && !r.applies(c.tree) || c.tree.inFortran && r.name != "cold" && r.name != "checkout" {
			continue
		}
		if c.baseline != "" {
			r.goal = func(tree) float64 { return 1.05 }
		}
		var samples [2][]sample
		var spent time.Duration
		for run := 0; run < cmp.Or(c.runs, r.runs) && (spent < enough || c.thorough); run++ {
			for i, s := range sides {
				measured, err := r.measure(s)
				if err != nil {
					return results, fmt.Errorf("%s, %s: %w", c.tree.name, r.name, err)
				}
				if c.byProcessor {
					measured.wall = measured.processor
				}
				samples[i], spent = append(samples[i], measured), spent+measured.wall
			}
		}
		results = append(results, result{r, c.tree, median(samples[0]), median(samples[1]), len(samples[0])})
		fmt.Fprint(os.Stderr, results[len(results)-1].line())
	}
	return results, nil
}

func median(samples []sample) sample {
	slices.SortFunc(samples, func(a, b sample) int { return cmp.Compare(a.wall, b.wall) })
	middle := samples[len(samples)/2]
	middle.wall = (middle.wall + samples[(len(samples)-1)/2].wall) / 2
	return middle
}

func (s *side) owner() string {
	if s.ours {
		return "ortbuild"
	}
	return "cmake"
}

// fresh returns a path that nothing has used.
func (s *side) fresh(purpose string) string {
	s.names++
	return filepath.Join(s.dir, fmt.Sprintf("%s-%s-%d", s.owner(), purpose, s.names))
}

// replaceByCopy leaves a new copy of the tree at dir. It waits for the disk, so that the copying is not timed with what follows.
func (s *side) replaceByCopy(dir string) error {
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(s.dir, 0o777), filetree.Copy(s.ctx, s.tree.dir, dir)); err != nil {
		return err
	}
	_, err := s.time(nil, []string{"sync"})
	return err
}

// job is a configure and perhaps a build, into a new folder.
type job struct {
	sources, folder, cache string
	build, ccache          bool
	flags                  []string
}

func (s *side) start(j job) (sample, error) {
	flags := slices.Concat([]string{"-S", j.sources, "-B", j.folder}, s.tree.defines, j.flags)
	env := []string{"ORTBUILD_CACHE_DIR=" + j.cache}
	switch {
	case s.ours && j.build:
		return s.time(env, slices.Concat([]string{s.ortbuild, "-j", strconv.Itoa(s.jobs)}, flags))
	case s.ours:
		return s.time(env, slices.Concat([]string{s.ortbuild, "configure"}, flags))
	case j.ccache:
		env = ccacheEnv(j.cache, j.sources)
		flags = append(flags, "-DCMAKE_C_COMPILER_LAUNCHER=ccache", "-DCMAKE_CXX_COMPILER_LAUNCHER=ccache")
	}
	commands := [][]string{append([]string{s.cmake, "-G", "Ninja"}, flags...)}
	if j.build {
		commands = append(commands, s.ninja(j.folder))
	}
	return s.time(env, commands...)
}

// ccacheEnv lets ccache hit in another checkout, and on files that were only just written.
func ccacheEnv(cache, sources string) []string {
	return []string{"CCACHE_DIR=" + cache, "CCACHE_BASEDIR=" + sources, "CCACHE_NOHASHDIR=1", "CCACHE_SLOPPINESS=include_file_ctime,include_file_mtime"}
}

func (s *side) ninja(folder string) []string {
	return []string{"ninja", "-j", strconv.Itoa(s.jobs), "-C", folder}
}

// rebuild brings the finished build up to date, as a developer would.
func (s *side) rebuild() (sample, error) {
	if s.ours {
		return s.start(job{sources: s.sources, folder: s.built, cache: s.cache, build: true})
	}
	return s.time(nil, s.ninja(s.built))
}

// time runs commands in turn, with more variables in their environment.
func (s *side) time(env []string, commands ...[]string) (total sample, err error) {
	for _, args := range commands {
		var output bytes.Buffer
		spec := proc.Spec{Args: args, Env: slices.Concat(os.Environ(), []string{"MAKEFLAGS="}, env), Stdout: &output, Stderr: &output}
		start := time.Now()
		running, err := proc.Start(s.ctx, spec)
		if err != nil {
			return total, err
		}
		ownPeak := watchOwnPeak(running.Pid())
		exit, err := running.Wait()
		total = sample{total.wall + time.Since(start), total.processor + exit.ProcessorTime, max(total.memory, exit.PeakMemory), max(total.own, ownPeak())}
		if err != nil {
			return total, err
		}
		if exit.Code != 0 {
			return total, fmt.Errorf("%q failed:\n%s", args, output.Bytes()[max(0, output.Len()-4000):])
		}
	}
	return total, nil
}
