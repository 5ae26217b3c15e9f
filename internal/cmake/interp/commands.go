package interp

import (
	"fmt"
	"path"
	"strconv"
	"strings"

	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/syntax"
)

// definition is a command that the run added or renamed: Go code, a function or a macro.
type definition struct {
	name    string // lower case for Go code, as written otherwise
	builtin Command
	// ofModule marks a command that a standard module defined. Its errors end the run, as message(FATAL_ERROR) would.
	ofModule bool

	statement    *syntax.Statement
	params       []string
	folder, line string     // of the statement, spelt once for all calls
	macro        *macroCall // the call during which it was defined
	policies     model.Policies
}

// Invoke calls a command, built in or the project's own, with arguments that are not expanded again.
func (in *Interp) Invoke(name string, args ...string) error {
	in.traceInvoked(name, args)
	if err := in.nest(); err != nil {
		return err
	}
	defer func() { in.nesting-- }()
	return in.dispatch(strings.ToLower(name), args)
}

func (in *Interp) dispatch(name string, args []string) error {
	var command Command
	if def := in.defined[name]; def == nil {
		command = in.builtin(name)
	} else if def.builtin == nil {
		return in.callDefinition(def, args)
	} else {
		name, command = def.name, def.builtin
	}
	if command == nil {
		return in.unknownCommand(name)
	}
	call := &Call{Interp: in, Name: name, Args: args}
	if in.config.Intercept != nil && in.config.Intercept(call) {
		return nil
	}
	err := command(call)
	if err == nil || passesThrough(err) {
		return err
	}
	return in.diagnostic(name, err)
}

// declare runs a function() or macro() statement.
func (in *Interp) declare(statement *syntax.Statement, macro *macroCall, args []string) error {
	if len(args) == 0 {
		return in.Errorf("%s() needs a name", statement.Name)
	}
	name := strings.ToLower(args[0])
	if syntax.IsStructural(name) || jumpCommand(name) != nil {
		return in.Errorf("%s() is part of the language's flow control and cannot be redefined", name)
	}
	in.define(name, &definition{
		name: args[0], statement: statement, params: args[1:], macro: macro, policies: *in.Policies(),
		folder: path.Dir(statement.File), line: strconv.Itoa(statement.Line),
	})
	return nil
}

func (in *Interp) callDefinition(def *definition, args []string) error {
	if len(args) < len(def.params) {
		return in.Errorf("%s() needs %s (%s), but was given %d", def.name, countOf(len(def.params), "argument"),
			strings.Join(def.params, " "), len(args)).WithNote("it is defined at %s", def.statement.Pos)
	}
	if err := in.enterCall(); err != nil {
		return err
	}
	mark := in.enterPolicies(&def.policies, true)
	var err error
	if def.statement.Kind == syntax.Macro {
		err = in.run(def.statement.Body, &macroCall{params: def.params, args: args, outer: def.macro}, leave)
	} else {
		err = in.runFunction(def, args)
	}
	in.calls--
	return in.leavePolicies(mark, err)
}

func (in *Interp) runFunction(def *definition, args []string) error {
	in.scopes.push()
	defer in.scopes.pop()
	defer in.functionEnds.leave(in.functionEnds.enter())
	in.bindWhole("ARGC", strconv.Itoa(len(args)))
	named := make([]held, 0, 8)
	for i, arg := range args {
		h := in.hold(arg)
		in.assign(argvName(i), h, true)
		if i < len(def.params) {
			named = append(named, h)
		}
		if err := in.checkVariables(); err != nil {
			return err
		}
	}
	for i, name := range def.params {
		in.assign(name, named[i], true)
	}
	in.assign("ARGV", in.holdJoined(args, ";"), true)
	in.assign("ARGN", in.holdJoined(args[len(def.params):], ";"), true)
	in.bindWhole("CMAKE_CURRENT_FUNCTION", def.name)
	in.bindWhole("CMAKE_CURRENT_FUNCTION_LIST_FILE", def.statement.File)
	in.bindWhole("CMAKE_CURRENT_FUNCTION_LIST_DIR", def.folder)
	in.bindWhole("CMAKE_CURRENT_FUNCTION_LIST_LINE", def.line)
	return in.runToReturn(def.statement.Body, def.macro, leave)
}

func countOf(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}
