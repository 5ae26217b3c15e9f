package options

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"time"

	"ortbuild/internal/cmake/model"
	"ortbuild/internal/distinct"
	"ortbuild/internal/proc"
)

const cudaArchitectures = "CMAKE_CUDA_ARCHITECTURES"

// architectureList turns "sm_80,8.6" into CMake's "80;86".
func architectureList(text string) string {
	var list []string
	for _, word := range strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return strings.ContainsRune(",; \r\n", r) }) {
		list = append(list, strings.ReplaceAll(strings.TrimPrefix(word, "sm_"), ".", ""))
	}
	return strings.Join(distinct.InPlace(list), ";")
}

// chooseCUDAArchitectures takes those of the GPUs present when none was asked for.
func (r *Resolved) chooseCUDAArchitectures(world World) {
	_, requested := r.Lookup(cudaArchitectures)
	if _, inEnvironment := world.LookupEnv("CUDAARCHS"); requested || inEnvironment {
		return
	}
	var answer bytes.Buffer
	exits, err := world.Run([]proc.Spec{{
		Args: []string{"nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader"}, Stdout: &answer,
	}}, 20*time.Second)
	present := architectureList(answer.String())
	if err != nil || exits[0].Code != 0 || present == "" || strings.Trim(present, "0123456789;") != "" {
		r.defaultCUDA = true
		return
	}
	r.set(cudaArchitectures, present, "the GPU present")
	r.announce("CUDA architecture %s, that of the GPU present (--cuda-arch chooses others)", present)
}

// CUDADefault announces what a configure settled on when no GPU could be asked.
func (r *Resolved) CUDADefault(top *model.Directory) []string {
	if !r.defaultCUDA {
		return nil
	}
	chosen, origin := top.Get(cudaArchitectures), "the compiler's default"
	if entry := top.Project.Cache[cudaArchitectures]; entry == nil || entry.Value != chosen {
		origin = "the project's own choice"
	}
	return []string{fmt.Sprintf("no GPU found: CUDA architecture %s, %s (--cuda-arch chooses others)", cmp.Or(chosen, "unset"), origin)}
}
