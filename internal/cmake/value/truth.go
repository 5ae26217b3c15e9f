package value

import "strings"

// IsOn reports whether text is a true constant: 1, ON, YES, TRUE or Y in any case.
// It is not the opposite of IsOff: most strings are neither.
func IsOn(text string) bool {
	return equalsAny(text, "1", "ON", "YES", "TRUE", "Y")
}

// IsOff reports whether text is a false constant: empty, 0, OFF, NO, FALSE, N
// or IGNORE in any case, or a NOTFOUND value.
func IsOff(text string) bool {
	return IsNotFound(text) || equalsAny(text, "", "0", "OFF", "NO", "FALSE", "N", "IGNORE")
}

// IsNotFound reports whether text is what a failed search leaves.
func IsNotFound(text string) bool {
	return text == "NOTFOUND" || strings.HasSuffix(text, "-NOTFOUND")
}

// Bit spells a truth as 1 or 0.
func Bit(truth bool) string {
	if truth {
		return "1"
	}
	return "0"
}

func equalsAny(text string, words ...string) bool {
	for _, word := range words {
		if len(text) == len(word) && strings.EqualFold(text, word) {
			return true
		}
	}
	return false
}
