package interp

import (
	"maps"
	"slices"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/syntax"
)

// commandTable knows which command a name stands for: one of the Library, or one that the run defined.
type commandTable struct {
	library *Library
	stack   *callStack
	defined map[string]*definition // added or replaced while running, by lower-case name
}

func (t *commandTable) builtin(name string) Command {
	if command := jumpCommand(name); command != nil {
		return command
	}
	return t.library.Commands[name]
}

func (t *commandTable) unknownCommand(name string) error {
	// CMake has these only under ctest -S, so if(COMMAND) must not find them.
	if action, ok := strings.CutPrefix(name, "ctest_"); ok && slices.Contains(strings.Fields(`build configure coverage
		empty_binary_directory memcheck read_custom_files run_script sleep start submit test update upload`), action) {
		return t.stack.Unsupported(name + "(), a command of dashboard scripts,")
	}
	problem := t.stack.Errorf("unknown command \"%s\"", name)
	if near := diag.Nearest(name, t.CommandNames()); near != "" {
		return problem.WithHint("did you mean %s?", near)
	}
	if module := t.moduleFor(name); module != "" {
		return problem.WithHint("include(%s) may define it", module)
	}
	return problem.WithHint("if a module or a package defines it, include() or find_package() that first")
}

// moduleFor returns the built-in module that is named like a command, or "".
func (t *commandTable) moduleFor(command string) string {
	squeezed, best := strings.ReplaceAll(command, "_", ""), ""
	for module := range t.library.Modules {
		if strings.HasPrefix(squeezed, strings.ToLower(module)) && len(module) > len(best) {
			best = module
		}
	}
	return best
}

// Define adds a command for the rest of the run, as a module's function() does. The command runs in its caller's scope.
// It must use no interpreter but that of its Call, which may be a Fork of this one.
func (t *commandTable) Define(name string, command Command) {
	name = strings.ToLower(name)
	t.define(name, &definition{name: name, builtin: command, ofModule: true})
}

// define adds a command. One that it replaces stays available with an underscore before its name.
func (t *commandTable) define(name string, def *definition) {
	if old := t.defined[name]; old != nil {
		t.defined["_"+name] = old
	} else if command := t.builtin(name); command != nil {
		t.defined["_"+name] = &definition{name: name, builtin: command}
	}
	t.defined[name] = def
}

// HasCommand is if(COMMAND name).
func (t *commandTable) HasCommand(name string) bool {
	name = strings.ToLower(name)
	return t.defined[name] != nil || t.builtin(name) != nil || syntax.IsStructural(name)
}

// HasFunction is HasCommand for what is no macro, and so has a scope of its own.
func (t *commandTable) HasFunction(name string) bool {
	def := t.defined[strings.ToLower(name)]
	return t.HasCommand(name) && (def == nil || def.builtin != nil || def.statement.Kind != syntax.Macro)
}

// CommandNames returns every command's name, sorted.
func (t *commandTable) CommandNames() []string {
	names := strings.Fields(`if elseif else endif foreach endforeach while endwhile function endfunction
		macro endmacro block endblock return break continue`)
	names = slices.AppendSeq(slices.AppendSeq(names, maps.Keys(t.defined)), maps.Keys(t.library.Commands))
	slices.Sort(names)
	return slices.Compact(names)
}

// MacroNames returns the names of the macros, as written, sorted.
func (t *commandTable) MacroNames() []string {
	var names []string
	for _, def := range t.defined {
		if def.builtin == nil && def.statement.Kind == syntax.Macro {
			names = append(names, def.name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
