// Package matrix lists the cells of an option matrix and reduces a failing one
// to the choices that matter. It configures nothing itself.
package matrix

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"ortbuild/internal/api/request"
	"ortbuild/internal/base/digest"
	"ortbuild/orchestrator/internal/configure/options"
)

// MaxCells is the most combinations that are listed without --pairwise.
const MaxCells = 100_000

// Cell is a set of choices, at most one for each axis.
type Cell []request.Choice

// Has reports whether the cell makes every one of the choices.
func (c Cell) Has(choices []request.Choice) bool {
	for _, choice := range choices {
		if !slices.Contains(c, choice) {
			return false
		}
	}
	return true
}

// Key is equal for cells that make the same choices, in any order.
func (c Cell) Key() string { return strings.Join(slices.Sorted(slices.Values(c.Strings())), "\x00") }

// Strings returns the choices as NAME=VALUE.
func (c Cell) Strings() []string {
	texts := make([]string, len(c))
	for i, choice := range c {
		texts[i] = choice.String()
	}
	return texts
}

// WithProfile fills in the axes of a request that names none from the profile's [matrix].
func WithProfile(m request.Matrix, table *options.Matrix) request.Matrix {
	if len(m.Axes) > 0 || table == nil {
		return m
	}
	for _, name := range slices.Sorted(maps.Keys(table.Axes)) {
		axis := request.Axis{Name: name}
		for _, v := range table.Axes[name] {
			axis.Values = append(axis.Values, options.Text(v))
		}
		m.Axes = append(m.Axes, axis)
	}
	m.Exclude, m.Include = append(choiceSets(table.Exclude), m.Exclude...), append(choiceSets(table.Include), m.Include...)
	m.Pairwise = m.Pairwise || table.Pairwise
	return m
}

func choiceSets(tables []options.Values) [][]request.Choice {
	sets := make([][]request.Choice, len(tables))
	for i, table := range tables {
		for _, name := range slices.Sorted(maps.Keys(table)) {
			sets[i] = append(sets[i], request.Choice{Axis: name, Value: options.Text(table[name])})
		}
	}
	return sets
}

// Cells lists a matrix. The same request always gives the same cells in the same order.
func Cells(m request.Matrix) ([]Cell, error) {
	space, err := newSpace(m)
	if err != nil {
		return nil, err
	}
	var cells []Cell
	switch {
	case len(space.axes) == 0:
	case m.Pairwise && len(space.axes) > 2:
		cells = space.pairwise()
	case space.size() > MaxCells:
		return nil, request.Usagef("the matrix has more than %d cells; add --pairwise, or drop an axis", MaxCells)
	default:
		cells = space.product(nil, nil)
	}
	for _, extra := range m.Include {
		extra := space.respell(extra)
		if !slices.ContainsFunc(cells, func(c Cell) bool { return c.Has(extra) && extra.Has(c) }) {
			cells = append(cells, extra)
		}
	}
	if len(cells) == 0 {
		return nil, request.Usagef("the matrix has no cells; give --axis NAME=VALUE,VALUE or a [matrix] table in %s, and do not exclude them all", options.ProfileFile)
	}
	return shard(cells, m.Shard, m.Shards), nil
}

// space is a matrix's axes and exclusions, checked, and with each value in one spelling.
type space struct {
	axes     []request.Axis
	excluded [][]request.Choice
}

func newSpace(m request.Matrix) (*space, error) {
	s := &space{}
	var names []string
	for _, axis := range m.Axes {
		if slices.Contains(names, axis.Name) {
			return nil, request.Usagef("axis %s is given twice; list all its values in one", axis.Name)
		}
		var values []string
		for _, text := range axis.Values {
			if !slices.ContainsFunc(values, func(v string) bool { return sameChoice(axis.Name, v, text) }) {
				values = append(values, text)
			}
		}
		if len(values) == 0 {
			return nil, request.Usagef("axis %s has no values", axis.Name)
		}
		names, s.axes = append(names, axis.Name), append(s.axes, request.Axis{Name: axis.Name, Values: values})
	}
	for _, exclusion := range m.Exclude {
		exclusion = s.respell(exclusion)
		for _, choice := range exclusion {
			axis := slices.Index(names, choice.Axis)
			if axis < 0 {
				return nil, request.Unknown("axis in an exclusion", choice.Axis, names)
			}
			if values := s.axes[axis].Values; !slices.Contains(values, choice.Value) {
				return nil, request.Unknown("value of "+choice.Axis+" in an exclusion", choice.Value, values)
			}
		}
		s.excluded = append(s.excluded, exclusion)
	}
	return s, nil
}

// respell returns choices with each value as its axis spells it, if it is one of the axis's.
func (s *space) respell(choices []request.Choice) Cell {
	choices = slices.Clone(choices)
	for i, choice := range choices {
		if axis := s.position(choice); axis >= 0 {
			values := s.axes[axis].Values
			if known := slices.IndexFunc(values, func(v string) bool { return sameChoice(choice.Axis, v, choice.Value) }); known >= 0 {
				choices[i].Value = values[known]
			}
		}
	}
	return choices
}

func sameChoice(axis, a, b string) bool {
	if axis == "platform" {
		return strings.EqualFold(a, b)
	}
	if axis == "config" {
		return request.BuildType(a) == request.BuildType(b)
	}
	return a == b || a != "" && b != "" && options.SameValue(a, b)
}

func (s *space) allows(partial Cell) bool { return !slices.ContainsFunc(s.excluded, partial.Has) }

// size counts the combinations, but not far beyond MaxCells.
func (s *space) size() int {
	size := 1
	for _, axis := range s.axes {
		size = min(size*len(axis.Values), MaxCells+1)
	}
	return size
}

func (s *space) product(cells []Cell, partial Cell) []Cell {
	if !s.allows(partial) {
		return cells
	}
	if len(partial) == len(s.axes) {
		return append(cells, slices.Clone(partial))
	}
	axis := s.axes[len(partial)]
	for _, v := range axis.Values {
		cells = s.product(cells, append(partial, request.Choice{Axis: axis.Name, Value: v}))
	}
	return cells
}

// shard deals the cells out in the order of their hashes. The parts differ by at
// most one cell, do not depend on the order of axes or values, and are not tied to any one axis.
func shard(cells []Cell, part, parts int) []Cell {
	if parts == 0 {
		return cells
	}
	hashes := make([]digest.Digest, len(cells))
	for i, cell := range cells {
		hashes[i] = digest.Strings(cell.Key())
	}
	compare := func(a, b digest.Digest) int { return bytes.Compare(a[:], b[:]) }
	dealt := slices.SortedFunc(slices.Values(hashes), compare)
	var chosen []Cell
	for i, cell := range cells {
		if position, _ := slices.BinarySearchFunc(dealt, hashes[i], compare); position%parts == part-1 {
			chosen = append(chosen, cell)
		}
	}
	return chosen
}
