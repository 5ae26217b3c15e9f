package matrix

import (
	"cmp"
	"slices"

	"ortbuild/internal/api/request"
)

// pair is two choices, that of the earlier axis first.
type pair [2]request.Choice

// pairwise returns cells in which every two choices that can meet do meet. Each
// cell starts from a pair that is still missing and is completed greedily.
func (s *space) pairwise() []Cell {
	var cells []Cell
	covered := map[pair]bool{}
	for _, seed := range s.pairs() {
		if covered[seed] {
			continue
		}
		cell, possible := s.complete(Cell{seed[0], seed[1]}, 0, covered)
		if !possible {
			continue
		}
		slices.SortFunc(cell, func(a, b request.Choice) int { return s.position(a) - s.position(b) })
		for i, first := range cell {
			for _, second := range cell[i+1:] {
				covered[pair{first, second}] = true
			}
		}
		cells = append(cells, cell)
	}
	return cells
}

func (s *space) position(choice request.Choice) int {
	return slices.IndexFunc(s.axes, func(axis request.Axis) bool { return axis.Name == choice.Axis })
}

func (s *space) pairs() []pair {
	var pairs []pair
	for i, first := range s.axes {
		for _, second := range s.axes[i+1:] {
			for _, a := range first.Values {
				for _, b := range second.Values {
					pairs = append(pairs, pair{{Axis: first.Name, Value: a}, {Axis: second.Name, Value: b}})
				}
			}
		}
	}
	return pairs
}

// complete chooses for the axes from next on, trying first the values that cover most new pairs.
func (s *space) complete(partial Cell, next int, covered map[pair]bool) (Cell, bool) {
	if !s.allows(partial) {
		return nil, false
	}
	if next == len(s.axes) {
		return slices.Clone(partial), true
	}
	axis := s.axes[next]
	if slices.ContainsFunc(partial, func(c request.Choice) bool { return c.Axis == axis.Name }) {
		return s.complete(partial, next+1, covered)
	}
	gains := map[string]float64{}
	for _, value := range axis.Values {
		gains[value] = s.gain(request.Choice{Axis: axis.Name, Value: value}, partial, covered)
	}
	byGain := func(a, b string) int { return cmp.Compare(gains[b], gains[a]) }
	for _, value := range slices.SortedStableFunc(slices.Values(axis.Values), byGain) {
		if cell, ok := s.complete(append(partial, request.Choice{Axis: axis.Name, Value: value}), next+1, covered); ok {
			return cell, true
		}
		if !s.constrains(axis.Name) {
			break // its other values would meet the same dead end
		}
	}
	return nil, false
}

func (s *space) constrains(axis string) bool {
	return slices.ContainsFunc(s.excluded, func(exclusion []request.Choice) bool {
		return slices.ContainsFunc(exclusion, func(c request.Choice) bool { return c.Axis == axis })
	})
}

// gain is the number of new pairs to expect from a choice, were the open axes chosen at random.
func (s *space) gain(choice request.Choice, partial Cell, covered map[pair]bool) (expected float64) {
	for _, axis := range s.axes {
		values := axis.Values
		if i := slices.IndexFunc(partial, func(c request.Choice) bool { return c.Axis == axis.Name }); i >= 0 {
			values = []string{partial[i].Value}
		}
		for _, value := range values {
			other := request.Choice{Axis: axis.Name, Value: value}
			if axis.Name != choice.Axis && !covered[pair{choice, other}] && !covered[pair{other, choice}] {
				expected += 1 / float64(len(values))
			}
		}
	}
	return expected
}
