package matrix

import (
	"slices"

	"ortbuild/internal/api/request"
)

// Trigger is a smallest set of choices that brings a failure about.
type Trigger struct {
	// Given must all be given: without any one of them the failure is gone.
	Given Cell
	// Defaults need not be given, but another value of their axis ends the failure.
	Defaults Cell
}

// Reduce returns triggers that between them account for every one of the failing
// cells. fails says whether a cell, with the axes it lacks left at their defaults, fails in the same way.
func Reduce(failing []Cell, axes []request.Axis, fails func(Cell) bool) []Trigger {
	var triggers []Trigger
	for _, cell := range failing {
		if slices.ContainsFunc(triggers, func(t Trigger) bool { return cell.Has(t.Given) }) {
			continue
		}
		given := minimize(cell, fails)
		triggers = append(triggers, Trigger{Given: given, Defaults: decisiveDefaults(given, axes, fails)})
	}
	return triggers
}

// minimize drops choices until none can go. Dropping one can free another, so it passes over them again.
func minimize(cell Cell, fails func(Cell) bool) Cell {
	for shrunk := true; shrunk; {
		shrunk = false
		for i := len(cell) - 1; i >= 0; i-- {
			if without := slices.Delete(slices.Clone(cell), i, i+1); fails(without) {
				cell, shrunk = without, true
			}
		}
	}
	return cell
}

// decisiveDefaults finds the other axes on which exactly one value keeps the failure.
func decisiveDefaults(given Cell, axes []request.Axis, fails func(Cell) bool) Cell {
	var defaults Cell
	for _, axis := range axes {
		if len(axis.Values) < 2 || slices.ContainsFunc(given, func(c request.Choice) bool { return c.Axis == axis.Name }) {
			continue
		}
		var keeping Cell
		for _, value := range axis.Values {
			if choice := (request.Choice{Axis: axis.Name, Value: value}); fails(append(slices.Clone(given), choice)) {
				keeping = append(keeping, choice)
			}
		}
		if len(keeping) == 1 {
			defaults = append(defaults, keeping[0])
		}
	}
	return defaults
}
