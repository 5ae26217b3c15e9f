package fetch

import (
	"slices"
	"strings"

	"ortbuild/internal/api/source"
)

// Stores and mirrors may hold content under an address that was redacted in part:
// with its login or without, and with the values of some parameters masked. Several
// addresses share such a name, so it serves only content that a hash or a commit pins.

// earlierSpellings returns the partly redacted forms of a remote address.
func earlierSpellings(address string) []string {
	a := source.Split(address)
	if a.Host == "" || source.Redact(address) == address {
		return nil
	}
	var spellings []string
	for _, a.Query = range maskings(a.Query) {
		bare := a
		bare.Login = ""
		spellings = append(spellings, bare.String(), a.String())
	}
	return slices.Compact(spellings)
}

// maskings returns query itself, then with the values of one, two and three of its parameters masked.
func maskings(query string) []string {
	const mostMasked, most = 3, 64
	count := strings.Count(query, "&") + 1
	found, choices := []string{query}, [][]int{nil}
	for i := 0; query != "" && i < len(choices) && len(choices[i]) < mostMasked; i++ {
		for next := slices.Max(append([]int{-1}, choices[i]...)) + 1; next < count && len(found) < most; next++ {
			choices = append(choices, append(slices.Clone(choices[i]), next))
			found = append(found, source.Mask(query, choices[len(choices)-1]...))
		}
	}
	return found
}
