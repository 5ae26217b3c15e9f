// Package lists holds the operations that the list() command and the $<LIST>
// generator expression share. They take the options as CMake spells them, and
// may change the slice that they are given.
package lists

import (
	"errors"
	"fmt"
	"slices"

	"ortbuild/internal/cmake/regex"
)

// Compiler turns a pattern into a regular expression: regex.Compile, or a cache of it.
type Compiler func(pattern string) (*regex.Regexp, error)

// Position returns the element that an index means in a list of size elements. A negative one counts from the end.
func Position(index, size int) (int, error) {
	if index < -size || index >= size {
		return 0, fmt.Errorf("index %d is out of range for a list of %d", index, size)
	}
	if index < 0 {
		return index + size, nil
	}
	return index, nil
}

// Get returns the elements at the indexes.
func Get(elements []string, indexes []int) ([]string, error) {
	picked := make([]string, len(indexes))
	for i, index := range indexes {
		at, err := Position(index, len(elements))
		if err != nil {
			return nil, err
		}
		picked[i] = elements[at]
	}
	return picked, nil
}

// Insert adds items before the element at index, which may also be the list's length.
func Insert(elements []string, index int, items []string) ([]string, error) {
	if index != len(elements) {
		var err error
		if index, err = Position(index, len(elements)); err != nil {
			return nil, err
		}
	}
	return slices.Insert(elements, index, items...), nil
}

// Sublist returns length elements from begin on, or all that there are if length is -1 or too large.
func Sublist(elements []string, begin, length int) ([]string, error) {
	switch {
	case len(elements) == 0:
		return nil, nil
	case begin < 0 || begin >= len(elements):
		return nil, fmt.Errorf("index %d is out of range for a list of %d", begin, len(elements))
	case length < -1:
		return nil, fmt.Errorf("the length is %d, but must be -1 or more", length)
	case length == -1 || length > len(elements)-begin:
		return elements[begin:], nil
	}
	return elements[begin : begin+length], nil
}

// RemoveAt removes the elements at the indexes.
func RemoveAt(elements []string, indexes []int) ([]string, error) {
	doomed := make([]bool, len(elements))
	for _, index := range indexes {
		at, err := Position(index, len(elements))
		if err != nil {
			return nil, err
		}
		doomed[at] = true
	}
	kept := elements[:0]
	for i, element := range elements {
		if !doomed[i] {
			kept = append(kept, element)
		}
	}
	return kept, nil
}

// RemoveItems removes every element that is among items.
func RemoveItems(elements, items []string) []string {
	doomed := map[string]bool{}
	for _, item := range items {
		doomed[item] = true
	}
	return slices.DeleteFunc(elements, func(element string) bool { return doomed[element] })
}

// Filter keeps the elements that match pattern if mode is INCLUDE, and the others if it is EXCLUDE.
func Filter(elements []string, mode, pattern string, compile Compiler) ([]string, error) {
	if mode != "INCLUDE" && mode != "EXCLUDE" {
		return nil, errors.New("expected INCLUDE or EXCLUDE, found \"" + mode + "\"")
	}
	re, err := compile(pattern)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(elements, func(element string) bool { return re.MatchString(element) == (mode == "EXCLUDE") }), nil
}
