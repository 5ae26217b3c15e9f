package matrix

import (
	"slices"

	"ortbuild/internal/request"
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
	gain := func(value string) (fresh int) {
		choice := request.Choice{Axis: axis.Name, Value: value}
		for _, other := range partial {
			if !covered[pair{choice, other}] && !covered[pair{other, choice}] {
				fresh++
			}
		}
		return fresh
	}
	for _, value := range slices.SortedStableFunc(slices.Values(axis.Values), func(a, b string) int { return gain(b) - gain(a) }) {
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
