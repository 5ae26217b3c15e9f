package value

import (
	"cmp"
	"strings"
)

// CompareVersions orders dotted versions by their numeric components. A missing
// component is 0, and a version ends at the first thing that is no component.
func CompareVersions(a, b string) int {
	for startsWithDigit(a) || startsWithDigit(b) {
		var left, right string
		left, a = cutComponent(a)
		right, b = cutComponent(b)
		if order := cmp.Or(cmp.Compare(len(left), len(right)), cmp.Compare(left, right)); order != 0 {
			return order
		}
	}
	return 0
}

func startsWithDigit(text string) bool { return text != "" && text[0] >= '0' && text[0] <= '9' }

// cutComponent returns the leading digits less leading zeros, and what follows their dot.
func cutComponent(version string) (digits, rest string) {
	rest = strings.TrimLeft(version, "0123456789")
	return strings.TrimLeft(version[:len(version)-len(rest)], "0"), strings.TrimPrefix(rest, ".")
}
