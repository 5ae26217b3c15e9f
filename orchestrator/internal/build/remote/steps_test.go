//go:build unix

package remote

import (
	"strings"
	"testing"

	"ortbuild/internal/api/report"
	"ortbuild/internal/test/testenv"
)

const kernelObject = "build/CMakeFiles/k.dir/k.cu.o"

func kernelProject() files {
	return files{
		"CMakeLists.txt": "cmake_minimum_required(VERSION 3.20)\nset(CMAKE_CUDA_ARCHITECTURES 80 CACHE STRING \"\")\nproject(p CUDA)\nadd_library(k OBJECT k.cu)\n",
		"k.cu":           "namespace { __global__ void fill(int *p) { int idle; *p = 1; } }\ntemplate <class T> void launch(T *p) { fill<<<1, 1>>>(p); }\ntemplate void launch(int *);\n",
	}
}

func TestWorkersRunTheStepsOfACompile(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "nvcc")
	testenv.Need(t, "sha256sum")
	f, m := newFake(t, nil), newMachine(t, kernelProject())
	flags := []string{"-DCMAKE_CUDA_ARCHITECTURES=80;90", "-DCMAKE_CUDA_FLAGS=-g"}
	local := m.build(flags...).read(kernelObject)
	m.forget().build(append(flags, "--remote-exec", f.url(), "--remote-jobs", "1")...).counted(0, 1, 0).warned("")
	for kind, count := range map[string]int{"cudafe++": 1, "cicc": 2, "ptxas": 2} {
		m.require(m.report.Actions.Steps[kind] == report.StepCounts{Remote: count}, "%s: %+v", kind, m.report.Actions.Steps[kind])
	}
	m.require(m.read(kernelObject) == local, "the object is not the one that compiling here gives")
	m.require(strings.Contains(m.output, "\n"+m.dir+"/src/k.cu(1): warning"), "the warning does not name the local file")

	m.build("--remote-exec", f.url())
	m.require(m.report.Actions.Steps["cicc"] == report.StepCounts{Cached: 1}, "what workers made was not kept")
}

func TestStepsOfACompileTravel(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "nvcc")
	f := newFake(t, nil)
	project := kernelProject()
	flags := []string{"--remote-cache", f.url(), "--relocatable"}
	newMachine(t, project).build(append(flags, "--remote-upload")...).counted(1, 0, 0).warned("")

	m := newMachine(t, project).build(append(flags, "-DCMAKE_CUDA_FLAGS=-DUNUSED")...).counted(1, 0, 0).warned("")
	for _, kind := range []string{"cudafe++", "cicc", "ptxas"} {
		m.require(m.report.Actions.Steps[kind] == report.StepCounts{Cached: 1}, "%s: %+v", kind, m.report.Actions.Steps[kind])
	}
	alone := newMachine(t, project).build("--relocatable", "-DCMAKE_CUDA_FLAGS=-DUNUSED")
	m.require(m.read(kernelObject) == alone.read(kernelObject), "the object is not the one that compiling gives")
}
