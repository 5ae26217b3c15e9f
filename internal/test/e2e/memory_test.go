//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"ortbuild/internal/test/testenv"
)

// Each job holds 100 MB. The second build knows that, the first has to guess.
func TestHeavyJobsTakeTurns(t *testing.T) {
	t.Parallel()
	binary, dir := testenv.Binary(t), t.TempDir()
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	write("heavy", "#!/bin/sh\ndd if=/dev/zero of=/dev/null bs=104857600 count=1 2>/dev/null && sleep 0.1 && exec \"$@\"\n")
	write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.20)\nproject(p C)\n"+
		"set(CMAKE_C_COMPILER_LAUNCHER ${CMAKE_SOURCE_DIR}/heavy)\nadd_library(p OBJECT a.c b.c c.c)\n")
	for i, step := range []struct {
		memory  string
		overlap bool
	}{{"180MB", false}, {"180MB", false}, {"4GB", true}} {
		for _, name := range []string{"a", "b", "c"} {
			write(name+".c", fmt.Sprintf("int %s = %d;\n", name, i))
		}
		build := exec.Command(binary, "-j", "8", "--memory", step.memory, "--trace", "trace.json")
		build.Dir, build.Env = dir, append(os.Environ(), "MAKEFLAGS=", "ORTBUILD_CACHE_DIR="+filepath.Join(dir, "store"))
		if output, err := build.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		if got := compilesOverlap(t, filepath.Join(dir, "trace.json"), 3); got != step.overlap {
			t.Fatalf("build %d, with %s: overlap is %v", i, step.memory, got)
		}
	}
}

func compilesOverlap(t *testing.T, traceFile string, want int) (overlap bool) {
	type slice struct {
		Cat     string
		Ts, Dur float64
	}
	var trace struct{ TraceEvents []slice }
	data, err := os.ReadFile(traceFile)
	if err == nil {
		err = json.Unmarshal(data, &trace)
	}
	if err != nil {
		t.Fatal(err)
	}
	var compiles []slice
	for _, next := range trace.TraceEvents {
		if !strings.Contains(next.Cat, "compile") {
			continue
		}
		for _, other := range compiles {
			overlap = overlap || next.Ts < other.Ts+other.Dur && other.Ts < next.Ts+next.Dur
		}
		compiles = append(compiles, next)
	}
	if len(compiles) != want {
		t.Fatalf("the trace has %d compiles, want %d", len(compiles), want)
	}
	return overlap
}
