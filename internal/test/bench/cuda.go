package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"ortbuild/internal/base/proc"
)

// cudaTree is the name of a generated library whose time goes to its kernels. Its rows have a third side, sccache.
const cudaTree = "cuda"

// cudaRow is some builds, each into a new folder, by a side whose cache starts empty. Configuring is not timed.
type cudaRow struct {
	name, title string
	goal        float64
	byWall      bool // and not by processor time
	// before is built first by the sides that have a cache.
	before, timed [][]string
}

func cudaRows() []cudaRow {
	cell := func(flavour, config, architectures string) []string {
		return []string{"-DFLAVOUR=" + flavour, "-DCMAKE_BUILD_TYPE=" + config, "-DCMAKE_CUDA_ARCHITECTURES=" + architectures}
	}
	var six [][]string
	for _, flavour := range []string{"TOKENS", "IMAGES", "AUDIO"} {
		six = append(six, cell(flavour, "Release", "80"), cell(flavour, "RelWithDebInfo", "80"))
	}
	two := [][]string{cell("TOKENS", "Release", "80;90")}
	return []cudaRow{
		{name: "cuda-matrix", title: "Six cells (3 flavours by 2 build types), store empty, processor time", goal: 0.30, timed: six},
		{name: "cuda-subset", title: "One architecture, after a build for two, processor time", goal: 0.35, before: two, timed: six[:1]},
		{name: "cuda-parallel", title: "One source for two architectures, wall time", goal: 0.65, byWall: true, timed: two},
	}
}

const cudaProject = `cmake_minimum_required(VERSION 3.20)
project(kernels CXX CUDA)
add_library(kernels STATIC kernels.cu flavour.cc)
target_compile_features(kernels PRIVATE cuda_std_17)
target_compile_definitions(kernels PRIVATE WITH_${FLAVOUR})
`

const cudaHostSource = `#ifdef WITH_TOKENS
int tokens() { return 1; }
#endif
`

// cudaKernels has only template instances, as attention kernels do.
const cudaKernels = `template <int N, int Tile> __global__ void mix(const float *in, float *out) {
  float sum[Tile] = {};
#pragma unroll
  for (int k = 0; k < 24; k++) {
#pragma unroll
    for (int i = 0; i < Tile; i++)
      sum[i] += expf(in[threadIdx.x + k * Tile + i] * (N + i)) / (1 + sum[(i + k) % Tile] * in[k + N]);
  }
#pragma unroll
  for (int i = 0; i < Tile; i++) out[threadIdx.x * Tile + i] = sum[i];
}
template <int N> void launch(const float *in, float *out) {
  mix<N, 16><<<1, 64>>>(in, out);
  if constexpr (N > 1) launch<N - 1>(in, out);
}
template void launch<8>(const float *, float *);
`

// runCUDA returns a table of its own.
func (c *contest) runCUDA() (string, error) {
	sources := filepath.Join(c.dir, "tree")
	err := os.MkdirAll(sources, 0o777)
	for name, text := range map[string]string{"CMakeLists.txt": cudaProject, "flavour.cc": cudaHostSource, "kernels.cu": cudaKernels} {
		err = errors.Join(err, os.WriteFile(filepath.Join(sources, name), []byte(text), 0o666))
	}
	if err != nil {
		return "", err
	}
	ours, theirs := &side{contest: c, ours: true, sources: sources}, &side{contest: c, sources: sources}
	var table strings.Builder
	table.WriteString("\n| Work | ortbuild | CMake + Ninja | With sccache | Ratio | sccache's ratio | Goal | Runs |\n|---|--:|--:|--:|--:|--:|--:|--:|\n")
	for _, r := range cudaRows() {
		if !slices.Contains(c.rows, r.name) {
			continue
		}
		var samples [3][]time.Duration
		for range cmp.Or(c.runs, 1) {
			for i, measure := range []func(cudaRow) (sample, error){ours.withStore, theirs.withoutCache, theirs.withSccache} {
				measured, err := measure(r)
				if err != nil {
					return table.String(), fmt.Errorf("%s: %w", r.name, err)
				}
				if r.byWall {
					measured.processor = measured.wall
				}
				samples[i] = append(samples[i], measured.processor)
			}
		}
		table.WriteString(r.line(samples))
	}
	return table.String(), nil
}

func (r cudaRow) line(samples [3][]time.Duration) string {
	var times [3]time.Duration
	for i := range samples {
		slices.Sort(samples[i])
		times[i] = samples[i][len(samples[i])/2]
	}
	quotient := float64(times[0]) / float64(times[1])
	ratio := fmt.Sprintf("%.2f", quotient)
	if quotient > r.goal {
		ratio += " (missed)"
	}
	return fmt.Sprintf("| %s | %s | %s | %s | %s | %.2f | %.2f | %d |\n", r.title,
		duration(times[0]), duration(times[1]), duration(times[2]), ratio, float64(times[2])/float64(times[1]), r.goal, len(samples[0]))
}

// buildCells configures and builds each cell in turn, and returns what the builds took.
func (s *side) buildCells(cells [][]string, env []string, flags ...string) (total sample, err error) {
	for _, cell := range cells {
		folder := s.fresh("build")
		configure, build := []string{s.cmake, "-G", "Ninja"}, s.ninja(folder)
		if s.ours {
			configure, build = []string{s.ortbuild, "configure"}, []string{s.ortbuild, "-j", strconv.Itoa(s.jobs), "-B", folder}
		}
		if _, err := s.time(env, slices.Concat(configure, []string{"-S", s.sources, "-B", folder}, cell, flags)); err != nil {
			return total, err
		}
		built, err := s.time(env, build)
		if err != nil {
			return total, err
		}
		total.wall, total.processor = total.wall+built.wall, total.processor+built.processor
	}
	return total, nil
}

func (s *side) withStore(r cudaRow) (sample, error) {
	env := []string{"ORTBUILD_CACHE_DIR=" + s.fresh("cache")}
	if _, err := s.buildCells(r.before, env); err != nil {
		return sample{}, err
	}
	return s.buildCells(r.timed, env)
}

func (s *side) withoutCache(r cudaRow) (sample, error) { return s.buildCells(r.timed, nil) }

func (s *side) withSccache(r cudaRow) (sample, error) {
	cache := s.fresh("sccache")
	if _, err := s.underSccache(r.before, cache); err != nil {
		return sample{}, err
	}
	return s.underSccache(r.timed, cache)
}

// underSccache starts a server for the builds and waits for its end, since the compilers are its children.
func (s *side) underSccache(cells [][]string, cache string) (sample, error) {
	socket := s.fresh("socket")
	env := []string{"SCCACHE_DIR=" + cache, "SCCACHE_SERVER_UDS=" + socket, "SCCACHE_IDLE_TIMEOUT=0"}
	server, err := proc.Start(s.ctx, proc.Spec{
		Args: []string{"sccache"}, Env: slices.Concat(os.Environ(), env, []string{"SCCACHE_START_SERVER=1", "SCCACHE_NO_DAEMON=1"}),
	})
	if err != nil {
		return sample{}, err
	}
	var total sample
	err = awaitFile(socket) // or a client would start a server of its own
	if err == nil {
		total, err = s.buildCells(cells, env, "-DCMAKE_CUDA_COMPILER_LAUNCHER=sccache", "-DCMAKE_CXX_COMPILER_LAUNCHER=sccache")
	}
	killErr := server.Signal(os.Kill)
	exit, waitErr := server.Wait()
	total.processor += exit.ProcessorTime
	return total, errors.Join(err, killErr, waitErr)
}

func awaitFile(file string) (err error) {
	for range 600 {
		if _, err = os.Stat(file); err == nil {
			break
		}
		time.Sleep(50 * time.Millisecond)
	}
	return err
}
