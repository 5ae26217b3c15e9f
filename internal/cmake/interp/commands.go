package interp

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/syntax"
)

// definition is a command that the run added or renamed: Go code, a function or a macro.
type definition struct {
	name    string // lower case for Go code, as written otherwise
	builtin Command

	statement *syntax.Statement
	params    []string
	macro     *macroCall // the call during which it was defined
	policies  model.Policies
}

// Invoke calls a command, built in or the project's own, with arguments that are not expanded again.
func (in *Interp) Invoke(name string, args ...string) error {
	if err := in.nest(); err != nil {
		return err
	}
	defer func() { in.nesting-- }()
	return in.dispatch(strings.ToLower(name), args)
}

func (in *Interp) dispatch(name string, args []string) error {
	var command Command
	if def := in.commands[name]; def == nil {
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
	if err == nil || isJump(err) {
		return err
	}
	return in.diagnostic(name, err)
}

func (in *Interp) builtin(name string) Command {
	if command := jumpCommand(name); command != nil {
		return command
	}
	return in.config.Library.Commands[name]
}

func (in *Interp) unknownCommand(name string) error {
	// CMake has these only under ctest -S, so if(COMMAND) must not find them.
	if action, ok := strings.CutPrefix(name, "ctest_"); ok && slices.Contains(strings.Fields(`build configure coverage
		empty_binary_directory memcheck read_custom_files run_script sleep start submit test update upload`), action) {
		return in.Unsupported(name + "(), a command of dashboard scripts,")
	}
	problem := in.Errorf("unknown command \"%s\"", name)
	if near := diag.Nearest(name, in.CommandNames()); near != "" {
		return problem.WithHint("did you mean %s?", near)
	}
	if module := in.moduleFor(name); module != "" {
		return problem.WithHint("include(%s) may define it", module)
	}
	return problem.WithHint("if a module or a package defines it, include() or find_package() that first")
}

// moduleFor returns the built-in module that is named like a command, or "".
func (in *Interp) moduleFor(command string) string {
	squeezed, best := strings.ReplaceAll(command, "_", ""), ""
	for module := range in.config.Library.Modules {
		if strings.HasPrefix(squeezed, strings.ToLower(module)) && len(module) > len(best) {
			best = module
		}
	}
	return best
}

// Define adds a command for the rest of the run, as a module's function() does. The command runs in its caller's scope.
func (in *Interp) Define(name string, command Command) {
	name = strings.ToLower(name)
	in.define(name, &definition{name: name, builtin: command})
}

// define adds a command. One that it replaces stays available with an underscore before its name.
func (in *Interp) define(name string, def *definition) {
	if old := in.commands[name]; old != nil {
		in.commands["_"+name] = old
	} else if command := in.builtin(name); command != nil {
		in.commands["_"+name] = &definition{name: name, builtin: command}
	}
	in.commands[name] = def
}

// HasCommand is if(COMMAND name).
func (in *Interp) HasCommand(name string) bool {
	name = strings.ToLower(name)
	return in.commands[name] != nil || in.builtin(name) != nil || syntax.IsStructural(name)
}

// CommandNames returns every command's name, sorted.
func (in *Interp) CommandNames() []string {
	names := strings.Fields(`if elseif else endif foreach endforeach while endwhile function endfunction
		macro endmacro block endblock return break continue`)
	names = slices.AppendSeq(slices.AppendSeq(names, maps.Keys(in.commands)), maps.Keys(in.config.Library.Commands))
	slices.Sort(names)
	return slices.Compact(names)
}

// MacroNames returns the names of the macros, as written, sorted.
func (in *Interp) MacroNames() []string {
	var names []string
	for _, def := range in.commands {
		if def.builtin == nil && def.statement.Kind == syntax.Macro {
			names = append(names, def.name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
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
	in.define(name, &definition{name: args[0], statement: statement, params: args[1:], macro: macro, policies: *in.Policies()})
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
	mark := in.policies.enter(&def.policies, true)
	var err error
	if def.statement.Kind == syntax.Macro {
		err = in.run(def.statement.Body, &macroCall{params: def.params, args: args, outer: def.macro})
	} else {
		err = in.runFunction(def, args)
	}
	in.calls--
	return in.leavePolicies(mark, err)
}

func (in *Interp) runFunction(def *definition, args []string) error {
	in.vars.push()
	defer in.vars.pop()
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
	in.bindWhole("CMAKE_CURRENT_FUNCTION_LIST_DIR", path.Dir(def.statement.File))
	in.bindWhole("CMAKE_CURRENT_FUNCTION_LIST_LINE", strconv.Itoa(def.statement.Line))
	return in.runToReturn(def.statement.Body, def.macro)
}

func countOf(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}
