// Package value gives CMake's strings their readings: lists, truth values and versions.
package value

import (
	"slices"
	"strings"
)

// Split returns the non-empty elements of a list.
func Split(list string) []string { return AppendSplit(nil, list, false) }

// SplitAll returns every element of a list, empty ones too. "" has none.
func SplitAll(list string) []string { return AppendSplit(nil, list, true) }

// AppendSplit appends the elements of list to dst. A semicolon does not divide
// after a backslash (which is dropped) or inside square brackets.
func AppendSplit(dst []string, list string, keepEmpty bool) []string {
	if list == "" {
		return dst
	}
	start, depth, escaped := 0, 0, false
	emit := func(end int) {
		element := list[start:end]
		if escaped {
			element = strings.ReplaceAll(element, `\;`, ";")
		}
		if keepEmpty || element != "" {
			dst = append(dst, element)
		}
		start, escaped = end+1, false
	}
	if strings.IndexByte(list, ';') >= 0 {
		for i := 0; i < len(list); i++ {
			switch list[i] {
			case '\\':
				if i+1 < len(list) && list[i+1] == ';' {
					escaped = true
					i++
				}
			case '[':
				depth++
			case ']':
				depth--
			case ';':
				if depth == 0 {
					emit(i)
				}
			}
		}
	}
	emit(len(list))
	return dst
}

// Join makes a list of elements.
func Join(elements []string) string { return strings.Join(elements, ";") }

// Index returns the position of element in list, empty elements counted, or -1.
func Index(list, element string) int {
	if list == "" || !strings.Contains(list, element) && !strings.Contains(element, ";") {
		return -1
	}
	var room [32]string
	return slices.Index(AppendSplit(room[:0], list, true), element)
}
