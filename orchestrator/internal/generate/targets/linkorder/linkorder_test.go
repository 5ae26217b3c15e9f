package linkorder

import (
	"math/rand/v2"
	"slices"
	"testing"

	"ortbuild/orchestrator/internal/generate/targets/digraph"
)

func TestCycleIsRepeated(t *testing.T) {
	for repeats, want := range map[int][]int{0: {0, 1, 0, 1, 2}, 3: {0, 1, 0, 1, 0, 1, 2}} {
		got := Solve(Problem{Direct: []int{0}, Needs: [][]int{{1}, {0, 2}, nil}, Repeats: func(int) int { return repeats }})
		if !slices.Equal(got, want) {
			t.Errorf("with %d repeats: got %v, want %v", repeats, got, want)
		}
	}
}

// The line starts as the target gave it, and a library's last mention is followed by all it needs outside its cycle.
func TestRandomGraphsResolve(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		problem := Problem{Needs: make([][]int, 1+random.IntN(9)), Repeats: func(int) int { return 0 }}
		size := len(problem.Needs)
		for range random.IntN(2 * size) {
			from := random.IntN(size)
			problem.Needs[from] = append(problem.Needs[from], random.IntN(size))
		}
		for range 1 + random.IntN(3) {
			problem.Direct = append(problem.Direct, random.IntN(size))
		}
		line := Solve(problem)
		if !slices.Equal(line[:len(problem.Direct)], problem.Direct) {
			t.Fatalf("%v does not start with %v", line, problem.Direct)
		}
		_, cycleOf := digraph.Components(problem.Needs)
		for at, library := range line {
			for _, need := range problem.Needs[library] {
				if cycleOf[need] != cycleOf[library] && !slices.Contains(line[at:], need) || !slices.Contains(line, need) {
					t.Fatalf("in %v, %d is not followed by %d; needs %v", line, library, need, problem.Needs)
				}
			}
		}
	}
}
