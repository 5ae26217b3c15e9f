package plan

import (
	"slices"
	"strings"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/base/shell"
	"ortbuild/internal/cmake/model"
	"ortbuild/orchestrator/internal/generate/targets"
)

// customAction returns the action for a command with outputs, or for a custom target's commands.
func (t *target) customAction(c *targets.Custom, outputs []string) *action.Action {
	p := t.p
	a := &action.Action{
		Kind: action.Custom, Target: t.Name, Description: p.Eval(c.Context(), c.Comment), Origin: place(c.Origin),
		Dir: c.Scope.BinaryDir, Commands: t.customCommands(c, outputs), Inputs: distinct.InPlace(c.InputFiles), Outputs: outputs,
		Byproducts: slices.DeleteFunc(slices.Clone(c.ByproductFiles), func(file string) bool { return slices.Contains(outputs, file) }),
		Pool:       p.checkPool(c.Origin, c.JobPool),
	}
	a.Incremental, a.Unrepeatable, a.AlwaysUnlessObserved = c.Incremental, c.Unrepeatable, c.AlwaysUnlessObserved
	if a.Description == "" {
		a.Description = "Generating " + strings.Join(p.spellAll(outputs), ", ")
	}
	if c.UsesTerminal {
		a.Pool = "console"
	}
	if depfile := p.Eval(c.Context(), c.Depfile); depfile != "" {
		a.DepfileDir = p.Model.BinaryDir
		if c.Policies.IsNew(116) {
			a.DepfileDir = c.Scope.BinaryDir
		}
		a.Depfile = t.p.Absolute(a.DepfileDir, depfile)
	}
	return a
}

// customCommands spells a custom command's lines, with the project's RULE_LAUNCH_CUSTOM before each.
func (t *target) customCommands(c *targets.Custom, outputs []string) []action.Command {
	dialect, l := t.p.shell, t.lang("")
	launcher := l.launch(t.launcher(l, "CUSTOM", ""), placeholders{"OUTPUT": outputs[:1], "TARGET_NAME": {t.Name}})
	var lines [][]string
	for _, line := range c.Lines {
		if words := lineWords(dialect, line, c.Verbatim); len(words) > 0 {
			lines = append(lines, words)
		}
	}
	// One shell runs them all, because what one line does to it, such as cd, holds for the next.
	if slices.ContainsFunc(lines, dialect.Needed) {
		lines = dialect.Scripts(lines...)
	}
	var commands []action.Command
	for _, words := range lines {
		commands = append(commands, action.Command{Args: dialect.Command(slices.Concat(launcher, words)), Dir: c.WorkDir})
	}
	return commands
}

// lineWords returns a line as arguments. Without verbatim, the shell has a say in what each one means.
func lineWords(dialect shell.Dialect, line targets.CommandLine, verbatim bool) []string {
	words := slices.Clone(line.Located)
	if len(words) == 0 && line.Program != "" {
		words = append(words, shell.Verbatim(line.Program))
	}
	for _, arg := range line.Args {
		if verbatim {
			words = append(words, shell.Verbatim(arg))
		} else {
			words = append(words, dialect.Loose(arg)...)
		}
	}
	return words
}

// addEvents puts the target's build events around the commands of an action.
func (t *target) addEvents(a *action.Action) {
	steps := func(events []*model.CustomCommand, step action.Step) (commands []action.Command) {
		for _, m := range events {
			event := t.Scope.Event(m)
			for _, command := range t.customCommands(event, a.Outputs) {
				command.Step, command.Origin = step, place(event.Origin)
				commands = append(commands, command)
			}
			a.Byproducts = append(a.Byproducts, event.ByproductFiles...)
			if event.UsesTerminal {
				a.Pool = "console"
			}
		}
		return commands
	}
	a.Commands = slices.Concat(steps(slices.Concat(t.PreBuild, t.PreLink), action.PreLink), a.Commands, steps(t.PostBuild, action.PostBuild))
	a.Byproducts = slices.DeleteFunc(distinct.InPlace(a.Byproducts), func(file string) bool { return slices.Contains(a.Outputs, file) })
}
