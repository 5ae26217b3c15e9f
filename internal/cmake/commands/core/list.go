package core

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/commands/form"
	"ortbuild/internal/cmake/genex"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/lists"
	"ortbuild/internal/cmake/value"
)

func listCommand() interp.Command {
	forms := form.Table{
		"LENGTH":            form.Of(2, 2, "<list> <variable>", listLength),
		"GET":               form.Of(3, form.Many, "<list> <index>... <variable>", listGet),
		"JOIN":              form.Of(3, 3, "<list> <glue> <variable>", listJoin),
		"SUBLIST":           form.Of(4, 4, "<list> <begin> <length> <variable>", listSublist),
		"FIND":              form.Of(3, 3, "<list> <value> <variable>", listFind),
		"APPEND":            form.Of(1, form.Many, "<list> <element>...", listAppend),
		"PREPEND":           form.Of(1, form.Many, "<list> <element>...", listPrepend),
		"INSERT":            form.Of(3, form.Many, "<list> <index> <element>...", listInsert),
		"POP_BACK":          form.Of(1, form.Many, "<list> <variable>...", listPop),
		"POP_FRONT":         form.Of(1, form.Many, "<list> <variable>...", listPop),
		"REMOVE_AT":         form.Of(2, form.Many, "<list> <index>...", listRemoveAt),
		"REMOVE_ITEM":       form.Of(1, form.Many, "<list> <value>...", listRemoveItem),
		"REMOVE_DUPLICATES": form.Of(1, 1, "<list>", editing(listRemoveDuplicates)),
		"REVERSE":           form.Of(1, 1, "<list>", editing(listReverse)),
		"SORT":              form.Of(1, 7, "<list> [COMPARE <how>] [CASE <case>] [ORDER <order>]", editing(listSort)),
		"FILTER":            form.Of(4, 4, "<list> INCLUDE|EXCLUDE REGEX <regex>", editing(listFilter)),
		"TRANSFORM":         form.Of(2, form.Many, "<list> <action> [<selector>] [OUTPUT_VARIABLE <variable>]", listTransform),
	}
	return func(call *interp.Call) error {
		// Every form but APPEND may split the list.
		if len(call.Args) > 1 && call.Args[0] != "APPEND" {
			list, _ := call.LookupNormal(call.Args[1])
			if err := call.CheckList(list); err != nil {
				return err
			}
		}
		return forms.Run(call)
	}
}

// elementsOf returns a variable's elements. The empty ones count only since policy CMP0007.
func elementsOf(call *interp.Call, name string) (elements []string, defined bool) {
	list, defined := call.Lookup(name)
	if list == "" {
		return nil, defined
	}
	room := make([]string, 0, strings.Count(list, ";")+1)
	return value.AppendSplit(room, list, call.Policies().IsNew(7)), true
}

// lastRead is the list that was read last. A loop that indexes one list then splits it once.
type lastRead struct {
	list      string
	keepEmpty bool
	elements  []string
}

// view is elementsOf for the forms that do not change the elements.
func view(call *interp.Call, name string) (elements []string, defined bool) {
	list, defined := call.Lookup(name)
	last, keepEmpty := interp.State[lastRead](call.Interp), call.Policies().IsNew(7)
	if last.list != list || last.keepEmpty != keepEmpty {
		clear(last.elements) // those beyond the new list's end would keep the old one in memory
		*last = lastRead{list, keepEmpty, value.AppendSplit(last.elements[:0], list, keepEmpty)}
	}
	return last.elements, defined
}

// editing returns a form that changes a list in place, and leaves one that is not defined alone.
func editing(edit func(call *interp.Call, elements, args []string) ([]string, error)) func(*interp.Call, []string) error {
	return func(call *interp.Call, args []string) error {
		elements, defined := elementsOf(call, args[0])
		elements, err := edit(call, elements, args[1:])
		if defined && err == nil {
			call.SetJoined(args[0], elements, ";")
		}
		return err
	}
}

// indexes reads integers. Before policy CMP0121 anything passed for one.
func indexes(call *interp.Call, args []string) ([]int, error) {
	numbers := make([]int, len(args))
	for i, arg := range args {
		number, err := strconv.ParseInt(strings.TrimLeft(arg, value.Space), 10, 32)
		if err != nil {
			if call.Policies().IsNew(121) {
				return nil, fmt.Errorf("\"%s\" is not an index", arg)
			}
			number, _ = value.LeadingInt(arg)
		}
		numbers[i] = int(number)
	}
	return numbers, nil
}

func listLength(call *interp.Call, args []string) error {
	elements, _ := view(call, args[0])
	return setInt(call, args[1], len(elements))
}

func listGet(call *interp.Call, args []string) error {
	result := args[len(args)-1]
	elements, defined := view(call, args[0])
	if !defined {
		return store(call, result, "NOTFOUND")
	}
	wanted, err := indexes(call, args[1:len(args)-1])
	if err == nil {
		elements, err = lists.Get(elements, wanted)
	}
	if err != nil {
		return err
	}
	return join(call, result, elements, ";")
}

// join sets a variable to pieces with glue between them, unless that would be too large.
func join(call *interp.Call, name string, pieces []string, glue string) error {
	size := len(glue) * (len(pieces) - 1)
	for _, piece := range pieces {
		size += len(piece)
	}
	if err := call.CheckSize(size); err != nil {
		return err
	}
	call.SetJoined(name, pieces, glue)
	return nil
}

func listJoin(call *interp.Call, args []string) error {
	elements, _ := view(call, args[0])
	return join(call, args[2], elements, args[1])
}

func listSublist(call *interp.Call, args []string) error {
	elements, _ := view(call, args[0])
	if len(elements) > 0 {
		bounds, err := indexes(call, args[1:3])
		if err == nil {
			elements, err = lists.Sublist(elements, bounds[0], bounds[1])
		}
		if err != nil {
			return err
		}
	}
	return join(call, args[3], elements, ";")
}

func listFind(call *interp.Call, args []string) error {
	elements, _ := view(call, args[0])
	return setInt(call, args[2], slices.Index(elements, args[1]))
}

func listAppend(call *interp.Call, args []string) error {
	if len(args) == 1 {
		return nil
	}
	return call.Append(args[0], ";", value.Join(args[1:]))
}

func listPrepend(call *interp.Call, args []string) error {
	if len(args) == 1 {
		return nil
	}
	pieces := args[1:]
	if old := call.Get(args[0]); old != "" {
		pieces = append(slices.Clip(pieces), old)
	}
	return join(call, args[0], pieces, ";")
}

func listInsert(call *interp.Call, args []string) error {
	elements, _ := elementsOf(call, args[0])
	index, err := indexes(call, args[1:2])
	if err == nil {
		elements, err = lists.Insert(elements, index[0], args[2:])
	}
	if err != nil {
		return err
	}
	return join(call, args[0], elements, ";")
}

func listPop(call *interp.Call, args []string) error {
	list, outputs := call.Get(args[0]), args[1:]
	popped, rest := pop(list, max(len(outputs), 1), call.Args[0] == "POP_BACK", call.Policies().IsNew(7))
	for i, name := range outputs {
		if i < len(popped) {
			call.Set(name, popped[i])
		} else {
			call.Unset(name)
		}
	}
	if len(popped) > 0 {
		call.Set(args[0], rest)
	}
	return nil
}

// pop takes up to count elements from one end of a list.
func pop(list string, count int, back, keepEmpty bool) (popped []string, rest string) {
	// A loop that empties a long list need not split it each time, if every semicolon divides.
	plain := keepEmpty && !strings.Contains(list, "[") && !strings.Contains(list, "]") && !strings.Contains(list, `\`)
	if first := strings.IndexByte(list, ';'); plain && count == 1 && first >= 0 {
		if last := strings.LastIndexByte(list, ';'); back {
			return []string{list[last+1:]}, list[:last]
		}
		return []string{list[:first]}, list[first+1:]
	}
	elements := value.AppendSplit(nil, list, keepEmpty)
	count = min(count, len(elements))
	if !back {
		return elements[:count], value.Join(elements[count:])
	}
	kept := len(elements) - count
	slices.Reverse(elements[kept:])
	return elements[kept:], value.Join(elements[:kept])
}

func listRemoveAt(call *interp.Call, args []string) error {
	elements, _ := elementsOf(call, args[0])
	doomed, err := indexes(call, args[1:])
	if err == nil {
		elements, err = lists.RemoveAt(elements, doomed)
	}
	if err != nil {
		return err
	}
	return join(call, args[0], elements, ";")
}

func listRemoveItem(call *interp.Call, args []string) error {
	elements, defined := elementsOf(call, args[0])
	if !defined || len(args) == 1 {
		return nil
	}
	return join(call, args[0], lists.RemoveItems(elements, args[1:]), ";")
}

func listRemoveDuplicates(_ *interp.Call, elements, _ []string) ([]string, error) {
	return distinct.InPlace(elements), nil
}

func listReverse(_ *interp.Call, elements, _ []string) ([]string, error) {
	slices.Reverse(elements)
	return elements, nil
}

func listSort(_ *interp.Call, elements, options []string) ([]string, error) {
	return elements, lists.Sort(elements, options)
}

func listFilter(call *interp.Call, elements, args []string) ([]string, error) {
	if args[1] != "REGEX" {
		return nil, errors.New("expected REGEX, found \"" + args[1] + "\"")
	}
	return lists.Filter(elements, args[0], args[2], call.Regex)
}

func listTransform(call *interp.Call, args []string) error {
	list, result, args := args[0], args[0], args[1:]
	if last := len(args) - 1; last >= 2 && args[last-1] == "OUTPUT_VARIABLE" {
		result, args = args[last], args[:last-1]
	}
	elements, defined := elementsOf(call, list)
	if !defined {
		call.Set(result, "")
		return lists.CheckAction(args)
	}
	transformer := lists.Transformer{Compile: call.Regex, StripGenex: genex.Strip, Limit: interp.MaxValueSize}
	if err := transformer.Apply(elements, args); err != nil {
		return err
	}
	return join(call, result, elements, ";")
}
