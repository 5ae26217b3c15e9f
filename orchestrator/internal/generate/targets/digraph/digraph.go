// Package digraph finds the cycles of directed graphs whose nodes are numbered from 0.
package digraph

import "slices"

// Components returns the strongly connected components of a graph, each
// sorted, and the component of every node. A component comes after all that it
// has edges to; beyond that the order follows that of the nodes and edges.
func Components(edges [][]int) (components [][]int, componentOf []int) {
	const unplaced = -1
	componentOf = make([]int, len(edges))
	entered := make([]int, len(edges)) // 0 until visited
	members := make([]int, 0, len(edges))
	components = make([][]int, 0, len(edges))
	var stack []int
	clock := 0

	var visit func(node int) int
	visit = func(node int) int {
		clock++
		entered[node], componentOf[node] = clock, unplaced
		earliest, base := clock, len(stack)
		stack = append(stack, node)
		for _, next := range edges[node] {
			if entered[next] == 0 {
				earliest = min(earliest, visit(next))
			} else if componentOf[next] == unplaced {
				earliest = min(earliest, entered[next])
			}
		}
		if earliest == entered[node] {
			start := len(members)
			members, stack = append(members, stack[base:]...), stack[:base]
			component := slices.Clip(members[start:])
			slices.Sort(component)
			for _, member := range component {
				componentOf[member] = len(components)
			}
			components = append(components, component)
		}
		return earliest
	}
	for node := range edges {
		if entered[node] == 0 {
			visit(node)
		}
	}
	return components, componentOf
}
