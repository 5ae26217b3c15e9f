package core

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ortbuild/internal/cmake/commands/form"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/syntax"
	"ortbuild/internal/cmake/value"
)

func languageCommands() form.Table {
	return form.Table{
		"CALL":                    form.Of(1, form.Many, "<command> <args>...", callCommand),
		"EVAL":                    form.Of(1, form.Many, "CODE <code>...", evalCode),
		"DEFER":                   form.Of(1, form.Many, "<options>... CALL <command> <args>...", deferCommand),
		"EXIT":                    form.Of(1, form.Many, "<status>", exitScript),
		"SET_DEPENDENCY_PROVIDER": form.Of(1, form.Many, "<command> SUPPORTED_METHODS <methods>...", setProvider),
		"GET_MESSAGE_LOG_LEVEL": form.Of(1, 1, "<variable>", func(call *interp.Call, args []string) error {
			return store(call, args[0], call.LogLevel().String())
		}),
		"GET_EXPERIMENTAL_FEATURE_ENABLED": form.Of(2, 2, "<feature> <variable>", func(call *interp.Call, args []string) error {
			return store(call, args[1], "FALSE") // ortbuild has none of CMake's experiments
		}),
	}
}

func callCommand(call *interp.Call, args []string) error {
	if syntax.IsStructural(strings.ToLower(args[0])) {
		return fmt.Errorf("%s() is part of a block and cannot be called", args[0])
	}
	if len(args) > 1 {
		if err := call.CheckSeparate(len(call.Args) - len(args) + 1); err != nil {
			return err
		}
	}
	return call.Invoke(args[0], args[1:]...)
}

func evalCode(call *interp.Call, args []string) error {
	if args[0] != "CODE" {
		return errors.New("CODE must follow it")
	}
	name := "EVAL"
	if origin := call.Origin(); origin != nil {
		name = origin.String() + ":EVAL"
	}
	return call.Eval(name, strings.Join(args[1:], " "))
}

func exitScript(call *interp.Call, args []string) error {
	if !call.ScriptMode() {
		return errors.New("only a script can exit")
	}
	status, err := strconv.Atoi(args[0])
	if err != nil {
		return fmt.Errorf("the status must be an integer, not \"%s\"", args[0])
	}
	return &interp.Exit{Code: status}
}

func setProvider(call *interp.Call, args []string) error {
	inTopLevelInclude := slices.ContainsFunc(call.List("CMAKE_PROJECT_TOP_LEVEL_INCLUDES"), func(name string) bool {
		return slices.Contains(call.ListFiles(), locate(call, name))
	})
	if !inTopLevelInclude {
		return errors.New("it may be called only from a file of CMAKE_PROJECT_TOP_LEVEL_INCLUDES")
	}
	parsed := interp.Keywords{Multi: "SUPPORTED_METHODS"}.Parse(args[1:])
	provider := interp.DependencyProvider{Command: args[0], Methods: parsed.Values("SUPPORTED_METHODS")}
	switch {
	case len(parsed.Rest) > 0:
		return unexpected(parsed.Rest[0])
	case provider.Command == "" && len(provider.Methods) > 0:
		return errors.New("SUPPORTED_METHODS needs a command")
	case provider.Command == "":
	case !call.HasCommand(provider.Command):
		return fmt.Errorf("the command \"%s\" is not defined", provider.Command)
	case len(provider.Methods) == 0:
		return errors.New("it needs SUPPORTED_METHODS")
	}
	for _, method := range provider.Methods {
		if method != "FIND_PACKAGE" && method != "FETCHCONTENT_MAKEAVAILABLE_SERIAL" {
			return fmt.Errorf("unknown method \"%s\"", method)
		}
	}
	*interp.State[interp.DependencyProvider](call.Interp) = provider
	return nil
}

// deferIDs counts the identifiers made for deferred calls.
type deferIDs int

// deferral is the options of cmake_language(DEFER).
type deferral struct {
	options map[string]string // DIRECTORY, ID, ID_VAR
	queue   *[]*interp.Deferred
}

func deferCommand(call *interp.Call, args []string) error {
	d := deferral{options: map[string]string{}}
	for len(args) > 0 && (args[0] == "DIRECTORY" || args[0] == "ID" || args[0] == "ID_VAR") {
		if len(args) < 2 || args[1] == "" || d.options[args[0]] != "" {
			return fmt.Errorf("%s takes one value, once", args[0])
		}
		d.options[args[0]], args = args[1], args[2:]
	}
	if len(args) == 0 {
		return errors.New("it needs CALL, GET_CALL_IDS, GET_CALL or CANCEL_CALL")
	}
	if err := d.findQueue(call); err != nil {
		return err
	}
	if args[0] != "CALL" && d.options["ID"]+d.options["ID_VAR"] != "" {
		return errors.New("ID and ID_VAR go only with CALL")
	}
	return form.Table{
		"CALL":         form.Of(1, form.Many, "<command> <args>...", d.add),
		"GET_CALL_IDS": form.Of(1, 1, "<variable>", d.list),
		"GET_CALL":     form.Of(2, 2, "<id> <variable>", d.get),
		"CANCEL_CALL":  form.Of(0, form.Many, "<id>...", d.cancel),
	}.RunWith(call, args)
}

func (d *deferral) findQueue(call *interp.Call) error {
	wanted := call.SourcePath(d.options["DIRECTORY"])
	for dir := call.Dir(); dir != nil && d.queue == nil; dir = dir.Parent {
		if dir.SourceDir == wanted || dir.BinaryDir == wanted {
			d.queue = call.DeferredCalls(dir)
		}
	}
	if d.queue == nil {
		return fmt.Errorf("%s is not a directory that is being configured", wanted)
	}
	return nil
}

func checkID(id string) error {
	if id == "" || id[0] >= 'A' && id[0] <= 'Z' {
		return fmt.Errorf("\"%s\" cannot be an id: none is empty or starts with a capital letter", id)
	}
	return nil
}

func (d *deferral) add(call *interp.Call, args []string) error {
	command, id := strings.ToLower(args[0]), d.options["ID"]
	if syntax.IsStructural(command) || command == "return" {
		return fmt.Errorf("%s() cannot be deferred", command)
	}
	if id == "" {
		count := interp.State[deferIDs](call.Interp)
		id = "__" + strconv.Itoa(int(*count))
		*count++
	}
	if err := checkID(id); err != nil {
		return err
	}
	deferred, err := call.NewDeferred(id, command, len(call.Args)-len(args)+1)
	if err != nil {
		return err
	}
	*d.queue = append(*d.queue, deferred)
	if name := d.options["ID_VAR"]; name != "" {
		call.Set(name, id)
	}
	return nil
}

func (d *deferral) list(call *interp.Call, args []string) error {
	var ids []string
	for _, deferred := range *d.queue {
		ids = append(ids, deferred.ID)
	}
	return store(call, args[0], value.Join(ids))
}

func (d *deferral) get(call *interp.Call, args []string) error {
	if err := checkID(args[0]); err != nil {
		return err
	}
	for _, deferred := range *d.queue {
		if deferred.ID == args[0] {
			return store(call, args[1], value.Join(deferred.Call()))
		}
	}
	return store(call, args[1], "")
}

func (d *deferral) cancel(_ *interp.Call, ids []string) error {
	for _, id := range ids {
		if err := checkID(id); err != nil {
			return err
		}
	}
	*d.queue = slices.DeleteFunc(*d.queue, func(deferred *interp.Deferred) bool { return slices.Contains(ids, deferred.ID) })
	return nil
}
