package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/filetree"
	"ortbuild/internal/test/testenv/upstream"
)

// fetchTree is the name of the tree that has nothing but dependencies.
const fetchTree = "deps"

// origin is a distant server: it answers every request late.
type origin struct {
	*httptest.Server
	requests atomic.Int64
	locked   bool
}

// fetchRows take the place of the other rows on that tree.
func fetchRows() []row {
	return []row{
		{name: "fetch-cold", title: "Fetch with a lock file, store empty", goal: func(tree) float64 { return 0.35 }, runs: 5, measure: fetchCold},
		{name: "fetch-warm", title: "Fetch into a new folder, store warm (0 requests)", goal: func(tree) float64 { return 0.1 }, runs: 5, measure: fetchWarm},
	}
}

// serveDependencies writes a project that asks in turn for six archives and two
// git tags, and serves those until the process ends.
func serveDependencies(ctx context.Context, dir string) (tree, error) {
	const count, repositories, latency = 8, 2, 200 * time.Millisecond
	served, o := dir+"-origin", &origin{}
	handler := upstream.Handler(served)
	o.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		o.requests.Add(1)
		time.Sleep(latency)
		handler.ServeHTTP(w, r)
	}))
	code := "cmake_minimum_required(VERSION 3.25)\nproject(top NONE)\ninclude(FetchContent)\n"
	var err error
	for i := range count {
		name, files := fmt.Sprint("dep", i), upstream.Files{}
		files["CMakeLists.txt"] = "add_library(" + name + " INTERFACE)\n"
		for j := range 50 {
			files[fmt.Sprintf("include/h%d.h", j)] = strings.Repeat(fmt.Sprintf("int %s_%d(void);\n", name, j), 200)
		}
		packed := upstream.Tarball(files)
		details := fmt.Sprintf("URL %s/%s.tar.gz URL_HASH SHA256=%s", o.URL, name, digest.Bytes(packed))
		if i < repositories {
			details = fmt.Sprintf("GIT_REPOSITORY %s/%s GIT_TAG v1", o.URL, name)
			err = errors.Join(err, makeRepository(ctx, filepath.Join(served, name), files))
		} else {
			err = errors.Join(err, filetree.Replace(filepath.Join(served, name+".tar.gz"), packed))
		}
		code += fmt.Sprintf("FetchContent_Declare(%s %s)\nFetchContent_MakeAvailable(%[1]s)\n", name, details)
	}
	err = errors.Join(err, filetree.Replace(filepath.Join(dir, "CMakeLists.txt"), []byte(code)))
	return tree{name: fmt.Sprintf("%d dependencies, %s a request", count, latency), dir: dir, origin: o}, err
}

func makeRepository(ctx context.Context, dir string, files upstream.Files) error {
	for name, text := range files {
		if err := filetree.Replace(filepath.Join(dir, name), []byte(text)); err != nil {
			return err
		}
	}
	for _, args := range []string{"init", "add .", "-c user.name=b -c user.email=b@b commit --message=import", "tag v1"} {
		git := exec.CommandContext(ctx, "git", append([]string{"-C", dir}, strings.Fields(args)...)...)
		if output, err := git.CombinedOutput(); err != nil {
			return fmt.Errorf("git %s: %w\n%s", args, err, output)
		}
	}
	return nil
}

// lock writes the lock file, which leaves the side's store warm.
func (s *side) lock() error {
	if !s.ours || s.tree.origin.locked {
		return nil
	}
	s.cache, s.tree.origin.locked = s.fresh("cache"), true
	_, err := s.time([]string{"ORTBUILD_CACHE_DIR=" + s.cache}, []string{s.ortbuild, "deps", "lock", "-S", s.sources})
	return err
}

func fetchCold(s *side) (sample, error) {
	if err := s.lock(); err != nil {
		return sample{}, err
	}
	return configureCold(s)
}

func fetchWarm(s *side) (sample, error) {
	if err := s.lock(); err != nil {
		return sample{}, err
	}
	before := s.tree.origin.requests.Load()
	measured, err := s.start(job{sources: s.sources, folder: s.fresh("build"), cache: s.cache})
	if made := s.tree.origin.requests.Load() - before; s.ours && made > 0 {
		return measured, fmt.Errorf("ortbuild made %d requests with its store warm", made)
	}
	return measured, err
}
