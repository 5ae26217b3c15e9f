package value

import (
	"strconv"
	"strings"
)

// Space holds the bytes that C's isspace accepts.
const Space = " \t\n\v\f\r"

func isDigit(b byte) bool { return b >= '0' && b <= '9' }

func isHexDigit(b byte) bool { return isDigit(b) || b|0x20 >= 'a' && b|0x20 <= 'f' }

// span returns the end of the run of bytes from start that accept takes.
func span(text string, start int, accept func(byte) bool) int {
	for start < len(text) && accept(text[start]) {
		start++
	}
	return start
}

func isSpace(b byte) bool { return b == ' ' || b >= '\t' && b <= '\r' }

// numberStart returns where a number starts after white space, and where it goes on after its sign.
func numberStart(text string) (start, unsigned int) {
	start = span(text, 0, isSpace)
	if start < len(text) && (text[start] == '+' || text[start] == '-') {
		return start, start + 1
	}
	return start, start
}

// LeadingInt reads the decimal integer that text starts with, as C's strtol does.
// ok is false if there is none, or if it is out of range.
func LeadingInt(text string) (number int64, ok bool) {
	start, unsigned := numberStart(text)
	end := span(text, unsigned, isDigit)
	if end == unsigned {
		return 0, false
	}
	number, err := strconv.ParseInt(text[start:end], 10, 64)
	return number, err == nil
}

// LeadingFloat reads the number that text starts with, as C's strtod does, and
// returns how many bytes it takes: 0 if there is none.
func LeadingFloat(text string) (number float64, length int) {
	start, unsigned := numberStart(text)
	rest := text[unsigned:]
	if rest == "" {
		return 0, 0
	}
	if first := rest[0] | 0x20; first == 'i' || first == 'n' {
		for _, word := range []string{"infinity", "inf", "nan"} {
			if len(rest) >= len(word) && strings.EqualFold(rest[:len(word)], word) {
				number, _ = strconv.ParseFloat(word, 64)
				if unsigned > start && text[start] == '-' {
					number = -number
				}
				return number, unsigned + len(word)
			}
		}
	}
	hex := len(rest) > 2 && rest[0] == '0' && rest[1]|0x20 == 'x' && isHexDigit(rest[2])
	digit, marker, first := isDigit, byte('e'), unsigned
	if hex {
		digit, marker, first = isHexDigit, 'p', unsigned+2
	}
	end := span(text, first, digit)
	digits := end - first
	if end < len(text) && text[end] == '.' {
		end = span(text, end+1, digit)
		digits = end - first - 1
	}
	if digits == 0 {
		return 0, 0
	}
	mantissaEnd := end
	if end+1 < len(text) && text[end]|0x20 == marker {
		exponent := end + 1
		if text[exponent] == '+' || text[exponent] == '-' {
			exponent++
		}
		if last := span(text, exponent, isDigit); last > exponent {
			end = last
		}
	}
	literal := text[start:end]
	if hex && end == mantissaEnd {
		literal += "p0"
	}
	number, _ = strconv.ParseFloat(literal, 64) // out of range gives an infinity, as in C
	return number, end
}
