//go:build unix

package e2e

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"testing"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/test/testenv"
	"ortbuild/internal/test/testenv/upstream"
)

var releasedBinary = flag.String("released.binary", "", "make "+releasedFiles+" anew with this ortbuild, built from commit 9abfef6")

// releasedFiles holds a project, and the lock file, vendor folder, store, cache export and build folder that the first release made of it.
const releasedFiles = "testdata/released/9abfef6.tar.gz"

const releasedLists = `cmake_minimum_required(VERSION 3.25)
project(top C)
include(FetchContent)
FetchContent_Declare(loose URL "SERVER/loose.tgz?size=small&token=$ENV{TOKEN}" PATCH_COMMAND echo patched >> version)
FetchContent_Declare(hashed URL SERVER/hashed.tgz URL_HASH SHA256=SUM)
FetchContent_Declare(repo GIT_REPOSITORY SERVER/repo GIT_TAG v1)
FetchContent_MakeAvailable(loose hashed repo)
message(STATUS "flavour: ${FLAVOUR} ${CMAKE_BUILD_TYPE}")
add_library(part OBJECT part.c)
target_compile_definitions(part PRIVATE KEY=hushFlag)
`

func TestOpensWhatTheFirstReleaseMade(t *testing.T) {
	t.Parallel()
	if *releasedBinary != "" {
		makeReleasedFiles(t)
	}
	// All runs are offline: the server that the files name is long gone.
	open := func(name string, test func(w *workspace)) {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			w.env = append(w.env, "TOKEN=hushToken", "ORTBUILD_OFFLINE=1")
			w.unpack(releasedFiles)
			test(w)
		})
	}
	hasSources := func(w *workspace, build string) {
		w.Helper()
		w.wantFile(build+"/_deps/loose-src/version", "1patched\n")
		w.wantFile(build+"/_deps/hashed-src/version", "2")
		w.wantFile(build+"/_deps/repo-src/version", "3")
	}
	open("lock file and vendor folder", func(w *workspace) {
		w.check(os.RemoveAll(w.path("store")))
		w.run("-S", "src", "-B", "new", "--locked", "--mirror", "vendor")
		hasSources(w, "new")
	})
	open("store", func(w *workspace) {
		w.run("cache", "verify")
		if w.holding("store", "hushFlag") == nil {
			w.Error("the store was to hold an argument at first")
		}
		w.run("-S", "src", "-B", "new", "--locked")
		hasSources(w, "new")
		if found := w.holding("store", "hush"); found != nil {
			w.Errorf("secrets are left in %v", found)
		}
	})
	open("cache export", func(w *workspace) {
		if said := w.run("cache", "import", "export"); !strings.Contains(said, "1 result") {
			w.Error(said)
		}
		w.run("-S", "src", "-B", "new")
	})
	open("build folder", func(w *workspace) {
		w.moveStateHere("b/.ortbuild/configure.json")
		if said := w.run("-B", "b"); !strings.Contains(said, "flavour: mint Release") || strings.Contains(said, "warning") {
			w.Error(said)
		}
		hasSources(w, "b")
		w.wantFile("b/_deps/hashed-src/notes", "mine")
		if found := w.holding("b", "hushToken"); found != nil {
			w.Errorf("secrets are left in %v", found)
		}
		// When the dependencies change, the edited one alone is saved.
		w.write("src/CMakeLists.txt", strings.NewReplacer("echo patched", "echo other", "URL_HASH", "PATCH_COMMAND true URL_HASH").Replace(w.read("src/CMakeLists.txt")))
		said := w.run("-B", "b")
		w.wantFile("b/_deps/hashed-src.saved/notes", "mine")
		if strings.Contains(said, "loose-src.saved") {
			w.Error(said)
		}
	})
}

// moveStateHere makes a build folder's remembered flags name this workspace, not the one in which they were given.
func (w *workspace) moveStateHere(file string) {
	var sealed struct{ State json.RawMessage }
	w.check(json.Unmarshal([]byte(w.read(file)), &sealed))
	state := strings.ReplaceAll(string(sealed.State), w.read("origin"), w.dir)
	w.write(file, fmt.Sprintf(`{"sha256":"%s","state":%s}`, digest.Bytes([]byte(state)), state))
}

func makeReleasedFiles(t *testing.T) {
	w, server := newWorkspace(t), upstream.Serve(t)
	w.binary, w.env = *releasedBinary, append(w.env, "TOKEN=hushToken", "GIT_TEMPLATE_DIR="+t.TempDir(), "PATH=/usr/bin:/bin")
	hashed := upstream.Tarball(upstream.Files{"version": "2"})
	server.Put(t, "loose.tgz", upstream.Tarball(upstream.Files{"version": "1"}))
	server.Put(t, "hashed.tgz", hashed)
	upstream.Commit(t, server.Dir+"/repo", upstream.Files{"version": "3"})
	upstream.Git(t, server.Dir+"/repo", "tag", "v1")
	w.write("origin", w.dir)
	w.write("src/part.c", "int part;\n")
	w.write("src/CMakeLists.txt", strings.NewReplacer("SERVER", server.URL, "SUM", digest.Bytes(hashed).String()).Replace(releasedLists))
	w.run("deps", "lock", "-S", "src")
	w.run("deps", "vendor", "vendor", "-S", "src")
	w.run("-S", "src", "-B", "b", "--config", "Release", "-DFLAVOUR=mint")
	w.run("cache", "export", "export", "-B", "b")
	w.write("b/_deps/hashed-src/notes", "mine")
	w.pack(releasedFiles, "origin", "src", "vendor", "export", "store/sources", "store/v1", "b")
}

// pack keeps times to the nanosecond, since they tell an edit.
func (w *workspace) pack(archive string, roots ...string) {
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	writer := tar.NewWriter(compressor)
	for _, root := range roots {
		w.walk(root, func(name string, info fs.FileInfo) {
			text := w.read(name)
			header := &tar.Header{Name: name, Mode: int64(info.Mode().Perm()), Size: int64(len(text)), ModTime: info.ModTime(), Format: tar.FormatPAX}
			if info.IsDir() {
				header.Typeflag = tar.TypeDir
			}
			w.check(writer.WriteHeader(header))
			_, err := io.WriteString(writer, text)
			w.check(err)
		})
	}
	w.check(errors.Join(writer.Close(), compressor.Close(), os.WriteFile(archive, packed.Bytes(), 0o666)))
}

func (w *workspace) unpack(archive string) {
	w.finish(exec.Command(testenv.Need(w, "tar"), "-xzf", archive, "-C", w.dir))
}
