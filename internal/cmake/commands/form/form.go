// Package form runs the commands whose first argument selects one of several forms, such as list() and file().
package form

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/interp"
)

// Many stands for no upper bound on a number of arguments.
const Many = -1

// Form is one subcommand.
type Form struct {
	least, most int
	usage       string
	fatal       bool
	run         func(call *interp.Call, args []string) error
}

// Of returns a form that takes between least and most arguments after its name, which usage shows.
func Of(least, most int, usage string, run func(call *interp.Call, args []string) error) Form {
	return Form{least: least, most: most, usage: usage, run: run}
}

// Fatal returns the form with every error of it ending the run.
func (f Form) Fatal() Form {
	f.fatal = true
	return f
}

// Table holds a command's forms by name.
type Table map[string]Form

// Run is the command.
func (t Table) Run(call *interp.Call) error { return t.RunWith(call, call.Args) }

// RunWith runs the form that args start with. They are the last of the call's arguments.
func (t Table) RunWith(call *interp.Call, args []string) error {
	// opening is the call up to the arguments that are left, such as "string(REGEX MATCH".
	opening := func() string { return call.Name + "(" + strings.Join(call.Args[:len(call.Args)-len(args)], " ") }
	if len(args) == 0 {
		return call.Errorf("%s) needs a subcommand", opening())
	}
	name := args[0]
	chosen, known := t[name]
	if !known {
		problem := call.Errorf("%s) has no subcommand \"%s\"", opening(), name)
		if near := diag.Nearest(name, slices.Collect(maps.Keys(t))); near != "" {
			return problem.WithHint("did you mean %s?", near)
		}
		return problem
	}
	args = args[1:]
	if len(args) < chosen.least || chosen.most != Many && len(args) > chosen.most {
		return call.Errorf("%s) was given %d arguments", opening(), len(args)).
			WithHint("write %s); quote an argument that may be empty or a list", strings.TrimSpace(opening()+" "+chosen.usage))
	}
	if chosen.fatal {
		return interp.Fatal(func(call *interp.Call) error { return chosen.call(call, name, args) })(call)
	}
	return chosen.call(call, name, args)
}

func (f Form) call(call *interp.Call, name string, args []string) error {
	err := f.run(call, args)
	if _, placed := errors.AsType[*diag.Diagnostic](err); placed || err == nil {
		return err
	}
	return fmt.Errorf("%s: %w", name, err)
}
