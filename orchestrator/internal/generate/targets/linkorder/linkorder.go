// Package linkorder arranges libraries so that a linker that reads its command
// line once, left to right, resolves everything: each library is followed
// somewhere by all that it needs, and libraries that need each other are repeated.
package linkorder

import (
	"container/heap"
	"slices"

	"ortbuild/orchestrator/internal/generate/targets/digraph"
)

// Problem describes libraries by number, in the order they were first met.
type Problem struct {
	// Direct is what the target names itself. It starts the line unchanged, unless Reorder is set.
	Direct  []int
	Reorder bool
	Needs   [][]int // by library; Solve sorts them
	// Repeats says how often a library wants its cycle on the line. Less than 2 means 2.
	Repeats func(library int) int
}

// debt is what the line still owes to one set of mutually dependent libraries.
type debt struct {
	open    bool
	queued  bool
	rounds  int
	missing []int // of the current round, sorted
}

type solver struct {
	Problem
	cycles  [][]int
	cycleOf []int
	below   [][]int // the cycles that each one needs
	rank    []int   // a cycle ranks before all that it needs
	debts   []debt
	queue   []int // cycles, as a heap by rank
	line    []int
}

// Solve returns the link line.
func Solve(problem Problem) []int {
	for i, needs := range problem.Needs {
		slices.Sort(needs)
		problem.Needs[i] = slices.Compact(needs)
	}
	s := &solver{Problem: problem, line: make([]int, 0, len(problem.Needs))}
	s.cycles, s.cycleOf = digraph.Components(s.Needs)
	s.debts = make([]debt, len(s.cycles))
	s.condense()
	for _, library := range s.Direct {
		if s.Reorder {
			s.owe(s.cycleOf[library])
		} else {
			s.emit(library)
		}
	}
	for len(s.queue) > 0 {
		if first := &s.debts[s.queue[0]]; first.open {
			s.emit(first.missing[0])
		} else {
			first.queued = false
			heap.Pop(s)
		}
	}
	return s.line
}

// condense links the cycles and ranks them, keeping independent ones in the order they were met.
func (s *solver) condense() {
	s.below = make([][]int, len(s.cycles))
	edges := make([]int, 0, 2*len(s.Needs))
	for from, members := range s.cycles {
		start := len(edges)
		for _, library := range members {
			for _, need := range s.Needs[library] {
				if to := s.cycleOf[need]; to != from {
					edges = append(edges, to)
				}
			}
		}
		s.below[from] = edges[start:]
	}
	s.rank = make([]int, len(s.cycles))
	next := len(s.cycles)
	var place func(cycle int)
	place = func(cycle int) {
		if s.rank[cycle] != 0 {
			return
		}
		for _, lower := range slices.Backward(s.below[cycle]) {
			place(lower)
		}
		s.rank[cycle] = next
		next--
	}
	for cycle := range slices.Backward(s.cycles) {
		place(cycle)
	}
}

// owe notes that a cycle must appear in full from here on, whatever of it came before.
func (s *solver) owe(cycle int) {
	members, owed := s.cycles[cycle], &s.debts[cycle]
	owed.open, owed.rounds, owed.missing = true, 1, members
	if len(members) > 1 {
		for _, library := range members {
			owed.rounds = max(owed.rounds, 2, s.Repeats(library))
		}
	}
	if !owed.queued {
		owed.queued = true
		heap.Push(s, cycle)
	}
}

func (s *solver) emit(library int) {
	s.line = append(s.line, library)
	cycle := s.cycleOf[library]
	owed := &s.debts[cycle]
	if !owed.open {
		s.owe(cycle)
	}
	if i := slices.Index(owed.missing, library); i == 0 {
		owed.missing = owed.missing[1:]
	} else if i > 0 {
		owed.missing = slices.Concat(owed.missing[:i], owed.missing[i+1:])
	}
	if len(owed.missing) > 0 {
		return
	}
	owed.rounds--
	if owed.rounds > 0 {
		owed.missing = s.cycles[cycle]
		return
	}
	owed.open = false
	for _, lower := range s.below[cycle] {
		s.owe(lower)
	}
}

func (s *solver) Len() int           { return len(s.queue) }
func (s *solver) Less(i, j int) bool { return s.rank[s.queue[i]] < s.rank[s.queue[j]] }
func (s *solver) Swap(i, j int)      { s.queue[i], s.queue[j] = s.queue[j], s.queue[i] }
func (s *solver) Push(cycle any)     { s.queue = append(s.queue, cycle.(int)) }
func (s *solver) Pop() any {
	s.queue = s.queue[:len(s.queue)-1]
	return nil
}
