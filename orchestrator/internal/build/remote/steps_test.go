package remote

import (
	"testing"

	"ortbuild/internal/api/report"
	"ortbuild/internal/test/testenv"
)

func TestStepsOfACompileTravel(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "nvcc")
	f := newFake(t, func(*fake) {})
	project := files{
		"CMakeLists.txt": "cmake_minimum_required(VERSION 3.20)\nset(CMAKE_CUDA_ARCHITECTURES 80)\nproject(p CUDA)\nadd_library(k OBJECT k.cu)\n",
		"k.cu":           "namespace { __global__ void fill(int *p) { *p = 1; } }\nvoid launch(int *p) { fill<<<1, 1>>>(p); }\n",
	}
	flags := []string{"--remote-cache", f.url(), "--relocatable"}
	newMachine(t, project).build(append(flags, "--remote-upload")...).counted(1, 0, 0).warned("")

	const object = "build/CMakeFiles/k.dir/k.cu.o"
	m := newMachine(t, project).build(append(flags, "-DCMAKE_CUDA_FLAGS=-DUNUSED")...).counted(1, 0, 0).warned("")
	for _, kind := range []string{"cudafe++", "cicc", "ptxas"} {
		m.require(m.report.Actions.Steps[kind] == report.StepCounts{Cached: 1}, "%s: %+v", kind, m.report.Actions.Steps[kind])
	}
	alone := newMachine(t, project).build("--relocatable", "-DCMAKE_CUDA_FLAGS=-DUNUSED")
	m.require(m.read(object) == alone.read(object), "the object is not the one that compiling gives")
}
