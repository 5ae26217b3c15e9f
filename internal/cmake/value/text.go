package value

import "strings"

// Upper maps ASCII letters to upper case, and leaves all other bytes alone.
func Upper(text string) string { return shiftCase(text, 'a', 'z') }

// Lower maps ASCII letters to lower case, and leaves all other bytes alone.
func Lower(text string) string { return shiftCase(text, 'A', 'Z') }

func shiftCase(text string, first, last byte) string {
	shifted := []byte(text)
	for i, b := range shifted {
		if b >= first && b <= last {
			shifted[i] ^= 0x20
		}
	}
	return string(shifted)
}

// Trim removes ASCII white space from both ends.
func Trim(text string) string { return strings.Trim(text, Space) }

// CIdentifier replaces each byte that cannot be in a C identifier by an underscore, and puts one before a leading digit.
func CIdentifier(text string) string {
	if startsWithDigit(text) {
		text = "_" + text
	}
	identifier := []byte(text)
	for i, b := range identifier {
		if !isDigit(b) && (b|0x20 < 'a' || b|0x20 > 'z') {
			identifier[i] = '_'
		}
	}
	return string(identifier)
}
