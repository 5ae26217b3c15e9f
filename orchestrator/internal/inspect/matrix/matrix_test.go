package matrix

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"ortbuild/internal/api/request"
)

func randomMatrix(random *rand.Rand) request.Matrix {
	var m request.Matrix
	for i := range 3 + random.IntN(3) {
		m.Axes = append(m.Axes, request.Axis{Name: fmt.Sprint("A", i), Values: []string{"a", "b", "c", "d"}[:2+random.IntN(3)]})
	}
	for range random.IntN(4) {
		var exclusion []request.Choice
		for _, i := range random.Perm(len(m.Axes))[:2] {
			exclusion = append(exclusion, request.Choice{Axis: m.Axes[i].Name, Value: m.Axes[i].Values[random.IntN(2)]})
		}
		m.Exclude = append(m.Exclude, exclusion)
	}
	return m
}

func mustCells(t *testing.T, m request.Matrix) []Cell {
	t.Helper()
	cells, err := Cells(m)
	if err != nil {
		t.Fatal(err)
	}
	return cells
}

func pairsOf(cells []Cell) map[pair]bool {
	pairs := map[pair]bool{}
	for _, cell := range cells {
		for i := range cell {
			for _, second := range cell[i+1:] {
				pairs[pair{cell[i], second}] = true
			}
		}
	}
	return pairs
}

func TestPairwiseShowsEveryPairOfTheWholeMatrix(t *testing.T) {
	for seed := range uint64(300) {
		m := randomMatrix(rand.New(rand.NewPCG(seed, 0)))
		all := mustCells(t, m)
		m.Pairwise = true
		cover := mustCells(t, m)
		if !reflect.DeepEqual(pairsOf(cover), pairsOf(all)) {
			t.Fatalf("seed %d: the cover's pairs are not the matrix's", seed)
		}
		for _, cell := range cover {
			if slices.ContainsFunc(m.Exclude, cell.Has) {
				t.Fatalf("seed %d: %v is excluded", seed, cell)
			}
		}
	}
}

func TestPairwiseOfThirtySwitchesIsSmall(t *testing.T) {
	m := request.Matrix{Pairwise: true}
	for i := range 30 {
		m.Axes = append(m.Axes, request.Axis{Name: fmt.Sprint("S", i), Values: []string{"ON", "OFF"}})
	}
	if cells := mustCells(t, m); len(cells) > 16 || len(pairsOf(cells)) != 30*29/2*4 {
		t.Errorf("%d cells show %d pairs", len(cells), len(pairsOf(cells)))
	}
}

func TestShardsDivideEvenlyWhateverTheOrderOfAxes(t *testing.T) {
	keys := func(cells []Cell) (sorted []string) {
		for _, cell := range cells {
			sorted = append(sorted, cell.Key())
		}
		slices.Sort(sorted)
		return sorted
	}
	for seed := range uint64(50) {
		m := randomMatrix(rand.New(rand.NewPCG(seed, 1)))
		all := mustCells(t, m)
		var joined []Cell
		for m.Shard, m.Shards = 1, 3; m.Shard <= 3; m.Shard++ {
			part := mustCells(t, m)
			slices.Reverse(m.Axes)
			if !slices.Equal(keys(part), keys(mustCells(t, m))) || len(part) < len(all)/3 || len(part) > len(all)/3+1 {
				t.Fatalf("seed %d: shard %d has %d of %d cells, or depends on the order", seed, m.Shard, len(part), len(all))
			}
			joined = append(joined, part...)
		}
		if !slices.Equal(keys(joined), keys(all)) {
			t.Fatalf("seed %d: the shards are not the matrix", seed)
		}
	}
}

func TestReduceFindsEachTriggerAndTheDefaultsItNeeds(t *testing.T) {
	var m request.Matrix
	for _, name := range []string{"A", "B", "C", "D", "E"} {
		m.Axes = append(m.Axes, request.Axis{Name: name, Values: []string{"ON", "OFF"}})
	}
	off := func(c Cell, axis string) bool { return c.Has([]request.Choice{{Axis: axis, Value: "OFF"}}) }
	fails := func(c Cell) bool { return off(c, "A") && off(c, "B") && !off(c, "C") || off(c, "E") }
	failing := slices.DeleteFunc(mustCells(t, m), func(c Cell) bool { return !fails(c) })
	if got := fmt.Sprint(Reduce(failing, m.Axes, fails)); got != "[{[E=OFF] []} {[A=OFF B=OFF] [C=ON]}]" {
		t.Error(got)
	}
}
