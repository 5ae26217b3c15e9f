// Package distinct drops the repeats from a list. The first of each stays, in its order.
package distinct

import "slices"

// Of returns a new list.
func Of[T comparable](list []T) []T { return InPlace(slices.Clone(list)) }

// InPlace overwrites list, and returns the part that stays.
func InPlace[T comparable](list []T) []T {
	return InPlaceBy(list, func(element T) T { return element })
}

// InPlaceBy is InPlace where elements with the same key count as repeats.
func InPlaceBy[T any, K comparable](list []T, key func(T) K) []T {
	if len(list) < 2 {
		return list
	}
	seen, kept := make(map[K]struct{}, len(list)), list[:0]
	for _, element := range list {
		seen[key(element)] = struct{}{}
		if len(seen) > len(kept) {
			kept = append(kept, element)
		}
	}
	return kept
}
