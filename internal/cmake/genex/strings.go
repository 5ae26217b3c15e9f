package genex

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/lists"
	"ortbuild/internal/cmake/regex"
	"ortbuild/internal/cmake/value"
)

// addStrings adds the functions of strings and lists.
func addStrings(t table) {
	for name, text := range map[string]string{"ANGLE-R": ">", "COMMA": ",", "SEMICOLON": ";", "QUOTE": `"`} {
		t[name] = function{max: many, eager: func(*Context, []string) (string, error) { return text, nil }}
	}
	for name, convert := range map[string]func(string) string{
		"LOWER_CASE": value.Lower, "UPPER_CASE": value.Upper, "MAKE_C_IDENTIFIER": value.CIdentifier,
	} {
		t[name] = pure(1, func(args []string) string { return convert(args[0]) }).withRest()
	}
	t["JOIN"] = joining(value.Split).withRest()
	t["REMOVE_DUPLICATES"] = pure(1, func(args []string) string { return value.Join(distinct.InPlace(value.SplitAll(args[0]))) })
	operations := listOperations()
	t["FILTER"] = operations["FILTER"]
	t["LIST"] = family("LIST", operations)
}

// joining returns a function that puts its second argument between the elements of its first.
func joining(split func(string) []string) function {
	return function{min: 2, max: 2, eager: func(_ *Context, args []string) (string, error) {
		elements := split(args[0])
		if err := checkProduct(len(elements)-1, args[1]); err != nil {
			return "", err
		}
		return strings.Join(elements, args[1]), nil
	}}
}

// family returns a function whose first argument selects one of operations.
func family(name string, operations table) function {
	return function{min: 2, max: many, eager: func(ctx *Context, args []string) (string, error) {
		operation, known := operations[args[0]]
		if !known {
			return "", fmt.Errorf("$<%s> has no operation %q", name, args[0])
		}
		if err := checkCount(name+":"+args[0], len(args)-1, operation.min, operation.max); err != nil {
			return "", err
		}
		return operation.eager(ctx, args[1:])
	}}
}

// onList returns an operation on the list in its first argument, with between least and most further ones.
func onList(least, most int, operate func(elements, args []string) ([]string, error)) function {
	return function{min: least + 1, max: most + 1, eager: func(_ *Context, args []string) (string, error) {
		result, err := operate(value.SplitAll(args[0]), args[1:])
		return value.Join(result), err
	}}
}

// extending returns APPEND or PREPEND. They do not split the list, so its escapes stay.
func extending(combine func(list, items string) string) function {
	return function{min: 2, max: many, eager: func(_ *Context, args []string) (string, error) {
		if args[0] == "" {
			return value.Join(args[1:]), nil
		}
		return combine(args[0], value.Join(args[1:])), nil
	}}
}

func transform(elements, args []string) ([]string, error) {
	if len(elements) == 0 {
		return nil, nil
	}
	selector := 1 + map[string]int{"APPEND": 1, "PREPEND": 1, "REPLACE": 2}[args[0]]
	if selector < len(args) && args[selector] == "AT" { // its indexes may come as lists
		args = value.AppendSplit(slices.Clone(args[:selector]), value.Join(args[selector:]), false)
	}
	return elements, lists.Transformer{Compile: regex.Compile, Limit: maxSize}.Apply(elements, args)
}

// onIndexes is onList for operations whose further arguments are numbers.
func onIndexes(least, most int, operate func(elements []string, indexes []int) ([]string, error)) function {
	return onList(least, most, func(elements, args []string) ([]string, error) {
		indexes, err := integers(value.Split(value.Join(args)))
		if err == nil && len(indexes) < least {
			err = fmt.Errorf("an index is empty")
		}
		if err != nil {
			return nil, err
		}
		return operate(elements, indexes)
	})
}

func integers(texts []string) ([]int, error) {
	numbers := make([]int, len(texts))
	for i, text := range texts {
		var err error
		if numbers[i], err = strconv.Atoi(value.Trim(text)); err != nil {
			return nil, fmt.Errorf("%q is not an index", text)
		}
	}
	return numbers, nil
}

func listOperations() table {
	plain := func(least, most int, operate func(elements, args []string) []string) function {
		return onList(least, most, func(elements, args []string) ([]string, error) { return operate(elements, args), nil })
	}
	return table{
		"LENGTH":    pure(1, func(args []string) string { return strconv.Itoa(len(value.SplitAll(args[0]))) }),
		"FIND":      pure(2, func(args []string) string { return strconv.Itoa(value.Index(args[0], args[1])) }),
		"JOIN":      joining(value.SplitAll),
		"APPEND":    extending(func(list, items string) string { return list + ";" + items }),
		"PREPEND":   extending(func(list, items string) string { return items + ";" + list }),
		"POP_BACK":  plain(0, 0, func(elements, _ []string) []string { return elements[:max(len(elements)-1, 0)] }),
		"POP_FRONT": plain(0, 0, func(elements, _ []string) []string { return elements[min(len(elements), 1):] }),
		"REMOVE_ITEM": plain(1, many, func(elements, items []string) []string {
			return lists.RemoveItems(elements, value.SplitAll(value.Join(items)))
		}),
		"REMOVE_DUPLICATES": plain(0, 0, func(elements, _ []string) []string { return distinct.InPlace(elements) }),
		"REVERSE": plain(0, 0, func(elements, _ []string) []string {
			slices.Reverse(elements)
			return elements
		}),
		"GET":       onIndexes(1, many, lists.Get),
		"REMOVE_AT": onIndexes(1, many, lists.RemoveAt),
		"SUBLIST": onIndexes(2, 2, func(elements []string, bounds []int) ([]string, error) {
			return lists.Sublist(elements, bounds[0], bounds[1])
		}),
		"INSERT": onList(2, many, func(elements, args []string) ([]string, error) {
			index, err := integers(args[:1])
			if err != nil {
				return nil, err
			}
			return lists.Insert(elements, index[0], args[1:])
		}),
		"FILTER": onList(2, 2, func(elements, args []string) ([]string, error) {
			return lists.Filter(elements, args[0], args[1], regex.Compile)
		}),
		"TRANSFORM": onList(1, many, transform),
		"SORT": onList(0, 3, func(elements, args []string) ([]string, error) {
			var options []string
			for _, arg := range args {
				name, setting, _ := strings.Cut(arg, ":")
				options = append(options, name, setting)
			}
			return elements, lists.Sort(elements, options)
		}),
	}
}
