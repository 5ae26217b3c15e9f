//go:build unix

package remote

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ortbuild/internal/test/testenv"
	"ortbuild/internal/test/testenv/worker"
)

// mixedProject has C++ and CUDA, with debug information and __FILE__, and five actions.
func mixedProject() files {
	return files{
		"CMakeLists.txt": `cmake_minimum_required(VERSION 3.20)
project(mixed CXX CUDA)
set(CMAKE_CUDA_ARCHITECTURES 80)
add_compile_options(-g)
add_library(parts STATIC text.cc kernel.cu)
target_include_directories(parts PUBLIC include)
add_executable(app main.cc)
target_link_libraries(app parts)
`,
		"include/parts.h": "#pragma once\n#include <string>\nstd::string where();\nint twice_on_host(int);\n",
		"include/twice.h": "__host__ __device__ inline int twice(int x) { return 2 * x; }\n",
		"text.cc":         "#include <parts.h>\nstd::string where() { return __FILE__; }\n",
		"kernel.cu":       "#include <twice.h>\n__global__ void double_all(int *x) { x[threadIdx.x] = twice(x[threadIdx.x]); }\nint twice_on_host(int x) { return twice(x); }\n",
		"main.cc":         "#include <cstdio>\n#include <parts.h>\nint main() { std::printf(\"%d %s\", twice_on_host(21), where().c_str()); }\n",
	}
}

func TestRealServer(t *testing.T) {
	if !*realServer {
		t.Skip("`make test-remote` runs it")
	}
	if !worker.Installed() {
		testenv.Missing(t, worker.Needs)
	}
	server, err := worker.Start(t.Context(), t.TempDir(), 2)
	must(t, err)
	defer server.Kill()

	first := newMachine(t, smallProject()).build("--remote-cache", server.URL, "--remote-upload").counted(4, 0, 0).warned("")
	t.Run("a second checkout runs nothing", func(t *testing.T) {
		m := newMachine(t, smallProject()).build("--remote-cache", server.URL).counted(0, 0, 4).warned("").sameArtifacts(first.artifacts()).prints("42")
		m.require(first.probes > 0 && m.probes == 0, "%d of %d probes ran", m.probes, first.probes)
	})
	t.Run("a damaged blob", func(t *testing.T) {
		damage(t, server.Storage, first.artifacts()["app"])
		newMachine(t, smallProject()).build("--remote-cache", server.URL).counted(1, 0, 3).sameArtifacts(first.artifacts()).prints("42")
	})
	t.Run("C++ and CUDA on the workers", func(t *testing.T) {
		testenv.Need(t, "nvcc")
		m := newMachine(t, mixedProject()).build("--remote-exec", server.URL, "--remote-upload").counted(2, 3, 0).warned("")
		m.prints("42 " + m.dir + "/src/text.cc")
		code, err := exec.Command(testenv.Need(t, "cuobjdump"), "-ptx", m.dir+"/build/libparts.a").CombinedOutput()
		m.require(err == nil && strings.Contains(string(code), "double_all"), "the kernel is not in the library (%v):\n%s", err, code)
		m.forget().build("--remote-cache", server.URL).counted(0, 0, 5)
		remote := m.artifacts()
		m.forget().build().counted(5, 0, 0).sameArtifacts(remote)
	})
	t.Run("the server killed in mid-build", func(t *testing.T) {
		// Each compile keeps the assembler busy for far longer than it takes to see that one has begun.
		m := newMachine(t, smallProject())
		m.write(files{
			"slow.h":         `__asm__(".rept 2000\n.rept 3000\n.set busy, 1\n.endr\n.endr");` + "\n",
			"CMakeLists.txt": strings.Replace(smallProject()["CMakeLists.txt"], "add_library", `add_compile_options("SHELL:-include ${CMAKE_SOURCE_DIR}/slow.h")`+"\nadd_library", 1),
		})
		go func() {
			for t.Context().Err() == nil {
				_ = filepath.WalkDir(server.Work, func(path string, _ fs.DirEntry, _ error) error {
					if filepath.Base(path) == "slow.h" {
						server.Kill()
					}
					return nil
				})
				time.Sleep(10 * time.Millisecond)
			}
		}()
		m.build("--remote-exec", server.URL).counted(4, 0, 0).warned("going on without the server").prints("42")
	})
}

// damage changes a byte of the server's copy of a blob.
func damage(t *testing.T, storage, hash string) {
	found := false
	must(t, filepath.WalkDir(storage, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, hash) {
			return err
		}
		data, err := os.ReadFile(path)
		must(t, err)
		data[len(data)/2]++
		found = true
		return os.WriteFile(path, data, 0o666)
	}))
	if !found {
		t.Fatal("the server does not have the blob")
	}
}
