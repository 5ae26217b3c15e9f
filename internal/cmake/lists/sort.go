package lists

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ortbuild/internal/cmake/value"
)

// Sort sorts elements. options are names and values in turn, such as ORDER and DESCENDING.
func Sort(elements, options []string) error {
	chosen := map[string]string{}
	for ; len(options) > 0; options = options[2:] {
		name, allowed := options[0], sortChoices(options[0])
		switch {
		case allowed == nil:
			return fmt.Errorf("unknown option \"%s\"; there are COMPARE, CASE and ORDER", name)
		case chosen[name] != "":
			return fmt.Errorf("%s is given twice", name)
		case len(options) < 2 || !slices.Contains(allowed, options[1]):
			return fmt.Errorf("%s must be followed by one of %s", name, strings.Join(allowed, ", "))
		}
		chosen[name] = options[1]
	}
	compare, sign := strings.Compare, 1
	if chosen["COMPARE"] == "NATURAL" {
		compare = CompareNaturally
	}
	if chosen["ORDER"] == "DESCENDING" {
		sign = -1
	}
	type keyed struct{ key, element string }
	items := make([]keyed, len(elements))
	for i, element := range elements {
		key := element
		if chosen["COMPARE"] == "FILE_BASENAME" {
			key = key[strings.LastIndexByte(key, '/')+1:]
		}
		if chosen["CASE"] == "INSENSITIVE" {
			key = value.Lower(key)
		}
		items[i] = keyed{key, element}
	}
	slices.SortStableFunc(items, func(a, b keyed) int { return sign * compare(a.key, b.key) })
	for i, item := range items {
		elements[i] = item.element
	}
	return nil
}

func sortChoices(option string) []string {
	switch option {
	case "COMPARE":
		return []string{"STRING", "FILE_BASENAME", "NATURAL"}
	case "CASE":
		return []string{"SENSITIVE", "INSENSITIVE"}
	case "ORDER":
		return []string{"ASCENDING", "DESCENDING"}
	}
	return nil
}

// CompareNaturally orders as strverscmp(3): runs of digits compare as numbers,
// and those with leading zeros as fractions, so 000 < 00 < 01 < 010 < 09 < 0 < 1 < 9 < 10.
func CompareNaturally(a, b string) int {
	const digits = "0123456789"
	differ := 0
	for differ < len(a) && differ < len(b) && a[differ] == b[differ] {
		differ++
	}
	start := len(strings.TrimRight(a[:differ], digits))
	number := func(text string) string {
		return text[start : len(text)-len(strings.TrimLeft(text[start:], digits))]
	}
	x, y := number(a), number(b)
	byBytes := strings.Compare(a[differ:], b[differ:])
	switch common := a[start:differ]; {
	case x == "" || y == "":
		return byBytes
	case x[0] != '0' && y[0] != '0':
		return cmp.Or(cmp.Compare(len(x), len(y)), byBytes)
	case common != "" && strings.Trim(common, "0") == "" && (x == common) != (y == common):
		return cmp.Compare(len(y), len(x)) // more digits after the same zeros sort first
	}
	return byBytes
}
