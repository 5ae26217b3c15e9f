package lists

import (
	"errors"
	"fmt"
	"strconv"

	"ortbuild/internal/cmake/value"
)

// Transformer applies list(TRANSFORM).
type Transformer struct {
	Compile Compiler
	// StripGenex removes generator expressions. If it is nil, GENEX_STRIP is no action.
	StripGenex func(string) string
	// Limit bounds the size of the result, in bytes.
	Limit int
}

type action func(element string) (string, error)

// Apply changes elements. args are an action with its arguments and then, optionally, a selector with its own.
func (t Transformer) Apply(elements, args []string) error {
	if len(args) == 0 {
		return errors.New("it needs an action")
	}
	change, rest, err := t.action(args[0], args[1:])
	if err != nil {
		return err
	}
	selected, err := t.selection(elements, rest)
	if err != nil {
		return err
	}
	size := 0
	for _, index := range selected {
		if elements[index], err = change(elements[index]); err != nil {
			return err
		}
		size += len(elements[index])
		if size > t.Limit {
			return fmt.Errorf("the result is larger than the limit of %d MiB", t.Limit>>20)
		}
	}
	return nil
}

// CheckAction returns an error unless args start with an action and its arguments.
func CheckAction(args []string) error {
	if args[0] == "REPLACE" && len(args) > 2 {
		return nil // its expression is not compiled until there is a list
	}
	_, _, err := Transformer{}.action(args[0], args[1:])
	return err
}

func (t Transformer) action(name string, args []string) (change action, rest []string, err error) {
	var (
		plain func(string) string
		arity int
	)
	switch name {
	case "APPEND":
		plain, arity = func(element string) string { return element + args[0] }, 1
	case "PREPEND":
		plain, arity = func(element string) string { return args[0] + element }, 1
	case "TOLOWER":
		plain = value.Lower
	case "TOUPPER":
		plain = value.Upper
	case "STRIP":
		plain = value.Trim
	case "GENEX_STRIP":
		plain = t.StripGenex
	case "REPLACE":
		if len(args) < 2 {
			return nil, nil, errors.New("REPLACE needs a regular expression and a replacement")
		}
		change, err = t.replace(args[0], args[1])
		return change, args[2:], err
	}
	switch {
	case plain == nil:
		return nil, nil, fmt.Errorf("unknown action \"%s\"", name)
	case len(args) < arity:
		return nil, nil, fmt.Errorf("%s needs a value", name)
	}
	return func(element string) (string, error) { return plain(element), nil }, args[arity:], nil
}

func (t Transformer) replace(pattern, replacement string) (action, error) {
	re, err := t.Compile(pattern)
	if err != nil {
		return nil, err
	}
	replacer, err := re.Replacer(replacement)
	return func(element string) (string, error) {
		text, _, err := replacer.Replace(element, t.Limit)
		return text, err
	}, err
}

// selection returns the positions that a selector picks: all, if there is none.
func (t Transformer) selection(elements, selector []string) ([]int, error) {
	if len(selector) == 0 {
		return stride(0, len(elements)-1, 1), nil
	}
	name, args := selector[0], selector[1:]
	if name == "REGEX" {
		if len(args) != 1 {
			return nil, errors.New("REGEX takes one regular expression")
		}
		re, err := t.Compile(args[0])
		var matching []int
		for i := 0; err == nil && i < len(elements); i++ {
			if re.MatchString(elements[i]) {
				matching = append(matching, i)
			}
		}
		return matching, err
	}
	switch {
	case name != "AT" && name != "FOR":
		return nil, fmt.Errorf("unexpected argument \"%s\"; the selectors are AT, FOR and REGEX", name)
	case name == "AT" && len(args) == 0:
		return nil, errors.New("AT needs an index")
	case name == "FOR" && len(args) != 2 && len(args) != 3:
		return nil, errors.New("FOR takes a start, a stop and optionally a step")
	}
	numbers := make([]int, len(args))
	for i, arg := range args {
		number, err := strconv.Atoi(arg)
		if err != nil {
			return nil, fmt.Errorf("%s takes integers, and \"%s\" is not one", name, arg)
		}
		if name == "AT" || i < 2 {
			if number, err = Position(number, len(elements)); err != nil {
				return nil, err
			}
		}
		numbers[i] = number
	}
	if name == "AT" {
		return numbers, nil
	}
	numbers = append(numbers, 1)
	if numbers[0] > numbers[1] || numbers[2] <= 0 {
		return nil, errors.New("FOR needs a start that is not after its stop, and a positive step")
	}
	return stride(numbers[0], numbers[1], min(numbers[2], len(elements))), nil
}

func stride(first, last, step int) []int {
	var positions []int
	for i := first; i <= last; i += step {
		positions = append(positions, i)
	}
	return positions
}
