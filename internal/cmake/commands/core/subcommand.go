package core

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/diag"
)

// many stands for no upper bound on a number of arguments.
const many = -1

// subcommand is one form of a command such as list or string.
type subcommand struct {
	least, most int    // arguments after the form's name
	usage       string // those arguments, for error messages
	run         func(call *interp.Call, args []string) error
}

// subcommands is a command whose first argument selects a form.
type subcommands map[string]subcommand

func (forms subcommands) run(call *interp.Call) error { return forms.runWith(call, call.Args) }

func (forms subcommands) runWith(call *interp.Call, args []string) error {
	if len(args) == 0 {
		return errors.New("it needs a sub-command")
	}
	name, args := args[0], args[1:]
	form, ok := forms[name]
	if !ok {
		problem := call.Errorf("%s: unknown sub-command \"%s\"", call.Name, name)
		if near := diag.Nearest(name, slices.Collect(maps.Keys(forms))); near != "" {
			problem.Hint = "did you mean " + near + "?"
		}
		return problem
	}
	if len(args) < form.least || form.most != many && len(args) > form.most {
		problem := call.Errorf("%s(%s): expected %s, found %d arguments", call.Name, name, form.usage, len(args))
		return problem.WithHint(`an unquoted ${variable} that is empty leaves no argument, and a list leaves several; write "${variable}"`)
	}
	if err := form.run(call, args); err != nil {
		if _, placed := errors.AsType[*diag.Diagnostic](err); placed {
			return err
		}
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// usage returns the error for a call that does not have the given shape.
func usage(call *interp.Call, shape string) error {
	return call.Errorf("wrong arguments; expected %s(%s)", call.Name, shape)
}

func unexpected(arg string) error { return fmt.Errorf("unexpected argument \"%s\"", arg) }

func setInt(call *interp.Call, name string, number int) error {
	call.Set(name, strconv.Itoa(number))
	return nil
}

// store sets a variable to a value that may have outgrown its inputs.
func store(call *interp.Call, name, text string) error {
	if err := call.CheckSize(len(text)); err != nil {
		return err
	}
	call.Set(name, text)
	return nil
}

func choose(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
