package interp

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"ortbuild/internal/cmake/syntax"
	"ortbuild/internal/cmake/value"
)

// iterate runs a loop's body once, and reports whether the loop goes on.
func (in *Interp) iterate(body []syntax.Statement, macro *macroCall) (bool, error) {
	in.loops++
	err := in.run(body, macro, goOn)
	in.loops--
	switch {
	case err == nil || errors.Is(err, jumpContinue):
		err = in.tick()
		return err == nil, err
	case errors.Is(err, jumpBreak):
		return false, nil
	}
	return false, err
}

func (in *Interp) runWhile(statement *syntax.Statement, macro *macroCall) error {
	if len(statement.Args) == 0 {
		return in.open(statement, macro, func([]string) error { return errors.New("it needs a condition") })
	}
	for {
		more, err := in.conditions.test(statement, macro)
		if more {
			more, err = in.iterate(statement.Body, macro)
		}
		if !more {
			return err
		}
	}
}

// series is what a foreach() walks through.
type series struct {
	variables []string
	length    int
	// columns has the values of each variable. It is nil for a RANGE, which counts from start.
	columns     [][]string
	start, step int
	next        int // the turn to take next
}

func (in *Interp) runForeach(statement *syntax.Statement, macro *macroCall) error {
	var loop series
	err := in.open(statement, macro, func(args []string) (err error) {
		loop, err = in.readSeries(args)
		return err
	})
	if err != nil {
		return err
	}
	saved := make([]binding, len(loop.variables))
	for i, name := range loop.variables {
		if in.Policies().IsNew(124) {
			saved[i].text, saved[i].defined = in.LookupNormal(name)
		} else {
			saved[i].text, _ = in.scopes.peek(name)
			saved[i].defined = true
		}
	}
	err = in.walk(&loop, statement.Body, macro)
	for i, name := range loop.variables {
		in.assign(name, in.hold(saved[i].text), saved[i].defined)
	}
	return err
}

// walk takes the remaining turns of a foreach().
func (in *Interp) walk(loop *series, body []syntax.Statement, macro *macroCall) (err error) {
	in.frames[len(in.frames)-1].loop = loop
	for more := true; more && loop.next < loop.length; {
		for i, name := range loop.variables {
			switch {
			case loop.columns == nil:
				in.bindWhole(name, strconv.Itoa(loop.start+loop.next*loop.step))
			case loop.next < len(loop.columns[i]):
				in.bind(name, loop.columns[i][loop.next])
			default:
				in.assign(name, held{}, false)
			}
		}
		loop.next++
		more, err = in.iterate(body, macro)
	}
	return err
}

func (in *Interp) readSeries(args []string) (series, error) {
	if len(args) == 0 {
		return series{}, errors.New("it needs a loop variable")
	}
	if at := slices.Index(args, "IN"); at >= 0 {
		return in.readIn(args[:at], args[at+1:])
	}
	if len(args) > 1 && args[1] == "RANGE" {
		return readRange(args[:1], args[2:])
	}
	return series{variables: args[:1], length: len(args) - 1, columns: [][]string{args[1:]}}, nil
}

func readRange(variables, args []string) (series, error) {
	var numbers [3]int // start, stop, step
	if len(args) > len(numbers) {
		args = nil // as in CMake, which then counts from 0 to 0
	}
	for i, arg := range args {
		number, ok := value.LeadingInt(arg)
		if !ok || number != int64(int32(number)) {
			return series{}, fmt.Errorf("RANGE needs 32-bit integers, and \"%s\" is not one", arg)
		}
		if len(args) == 1 {
			i = 1
		}
		numbers[i] = int(number)
	}
	start, stop, step := numbers[0], numbers[1], numbers[2]
	if step == 0 {
		step = 1
		if start > stop {
			step = -1
		}
	}
	if start > stop && step > 0 || start < stop && step < 0 {
		return series{}, fmt.Errorf("steps of %d never lead from %d to %d", step, start, stop)
	}
	return series{variables: variables, length: (stop-start)/step + 1, start: start, step: step}, nil
}

func (in *Interp) readIn(variables, args []string) (series, error) {
	if len(variables) == 0 {
		return series{}, errors.New("it needs a loop variable before IN")
	}
	if len(args) > 0 && args[0] == "ZIP_LISTS" {
		return in.readZip(variables, args[1:])
	}
	var items []string
	mode := ""
	for _, arg := range args {
		switch {
		case arg == "ZIP_LISTS":
			return series{}, errors.New("ZIP_LISTS cannot be used with LISTS or ITEMS")
		case len(variables) > 1:
			return series{}, errors.New("only ZIP_LISTS takes more than one loop variable")
		case arg == "LISTS" || arg == "ITEMS":
			mode = arg
		case mode == "LISTS":
			list := in.Get(arg)
			if err := in.checkElements(len(items), list); err != nil {
				return series{}, err
			}
			items = value.AppendSplit(items, list, true)
		case mode == "ITEMS":
			items = append(items, arg)
		default:
			return series{}, fmt.Errorf("expected LISTS, ITEMS or ZIP_LISTS after IN, found \"%s\"", arg)
		}
	}
	return series{variables: variables[:1], length: len(items), columns: [][]string{items}}, nil
}

func (in *Interp) readZip(variables, lists []string) (series, error) {
	if len(variables) > 1 && len(variables) != len(lists) {
		return series{}, fmt.Errorf("there are %d loop variables for %s", len(variables), countOf(len(lists), "list"))
	}
	var loop series
	for i, list := range lists {
		if list == "LISTS" || list == "ITEMS" || list == "ZIP_LISTS" {
			return series{}, errors.New("ZIP_LISTS cannot be used with " + list)
		}
		name := variables[0] + "_" + strconv.Itoa(i)
		if len(variables) > 1 {
			name = variables[i]
		}
		text := in.Get(list)
		if err := in.CheckList(text); err != nil {
			return series{}, err
		}
		column := value.SplitAll(text)
		loop.variables, loop.columns = append(loop.variables, name), append(loop.columns, column)
		loop.length = max(loop.length, len(column))
	}
	return loop, nil
}
