package genex

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ortbuild/internal/cmake/value"
)

// addLogic adds conditions and comparisons.
func addLogic(t table) {
	t["0"] = when(func(*Context) bool { return false })
	t["1"] = when(func(*Context) bool { return true })
	t["BOOL"] = pure(1, func(args []string) string { return value.Bit(!value.IsOff(args[0])) })
	t["AND"], t["OR"] = shortCircuit(false), shortCircuit(true)
	t["NOT"] = function{min: 1, max: 1, lazy: func(ctx *Context, args []sequence) (string, error) {
		truth, err := ctx.condition(args[0])
		return value.Bit(!truth), err
	}}
	t["IF"] = function{min: 3, max: 3, lazy: func(ctx *Context, args []sequence) (string, error) {
		truth, err := ctx.condition(args[0])
		if err != nil {
			return "", err
		}
		if truth {
			return ctx.sequence(args[1])
		}
		return ctx.sequence(args[2])
	}}
	t["STREQUAL"] = pure(2, func(args []string) string { return value.Bit(args[0] == args[1]) })
	t["EQUAL"] = function{min: 2, max: 2, eager: equal}
	t["IN_LIST"] = function{min: 2, max: 2, eager: func(ctx *Context, args []string) (string, error) {
		keepEmpty := ctx.isNew(85)
		found := slices.Contains(value.AppendSplit(nil, args[1], keepEmpty), args[0])
		return value.Bit(found || keepEmpty && args[0] == "" && args[1] == ""), nil
	}}
	for name, orders := range map[string][]int{
		"LESS": {-1}, "GREATER": {1}, "EQUAL": {0}, "LESS_EQUAL": {-1, 0}, "GREATER_EQUAL": {0, 1},
	} {
		t["VERSION_"+name] = pure(2, func(args []string) string {
			return value.Bit(slices.Contains(orders, value.CompareVersions(args[0], args[1])))
		})
	}
}

// when returns a function that gives its content if holds, and otherwise does not evaluate it.
func when(holds func(ctx *Context) bool) function {
	return function{min: 1, max: 1, rest: true, lazy: func(ctx *Context, args []sequence) (string, error) {
		if !holds(ctx) {
			return "", nil
		}
		return ctx.sequence(args[0])
	}}
}

func (ctx *Context) condition(arg sequence) (bool, error) {
	text, err := ctx.sequence(arg)
	if err == nil && text != "0" && text != "1" {
		err = fmt.Errorf("a condition must be 0 or 1, not %q; wrap it in $<BOOL:...>", text)
	}
	return text == "1", err
}

// shortCircuit returns AND or OR: the first argument that equals decisive is the result.
func shortCircuit(decisive bool) function {
	return function{min: 1, max: many, lazy: func(ctx *Context, args []sequence) (string, error) {
		for _, arg := range args {
			if truth, err := ctx.condition(arg); err != nil || truth == decisive {
				return value.Bit(decisive), err
			}
		}
		return value.Bit(!decisive), nil
	}}
}

func equal(_ *Context, args []string) (string, error) {
	var numbers [2]int64
	for i, arg := range args {
		var err error
		if numbers[i], err = strconv.ParseInt(strings.TrimLeft(arg, " \t"), 0, 64); err != nil {
			return "", fmt.Errorf("%q is not an integer", arg)
		}
	}
	return value.Bit(numbers[0] == numbers[1]), nil
}
