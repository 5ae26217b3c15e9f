package plan

import (
	"path"
	"slices"
	"strings"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/base/shell"
	"ortbuild/internal/cmake/genex"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// custom is a custom command. Its files are known from the start, the rest once it is evaluated.
type custom struct {
	*model.CustomCommand
	dir                 *directory
	outputs, byproducts []string

	evaluated bool
	commands  []action.Command
	inputs    []string
	targets   []*target // must be built before it runs
	owners    []*target // those that have it among their sources
}

// makers says what makes each of a directory's generated files.
type makers struct {
	byOutput         map[string]*custom
	byMainDependency map[string]*custom
	byproductOf      map[string]*target
	ofTargets        map[*model.CustomCommand]*custom
}

func (d *directory) index() *makers {
	if d.makers != nil {
		return d.makers
	}
	d.makers = &makers{map[string]*custom{}, map[string]*custom{}, map[string]*target{}, map[*model.CustomCommand]*custom{}}
	var all []*custom
	for _, m := range d.CustomCommands {
		c := d.newCustom(m)
		all = append(all, c)
		for _, file := range slices.Concat(c.outputs, c.byproducts) {
			if d.makers.byOutput[file] == nil {
				d.makers.byOutput[file] = c
			}
		}
	}
	for _, c := range all {
		if c.MainDependency == "" {
			continue
		}
		if file := d.dependency(c.MainDependency); d.makers.byMainDependency[file] == nil {
			d.makers.byMainDependency[file] = c
		}
	}
	for _, owner := range d.Targets {
		for _, m := range ownCommands(owner) {
			d.makers.ofTargets[m] = d.newCustom(m)
			for _, file := range d.makers.ofTargets[m].byproducts {
				d.makers.byproductOf[file] = d.p.target(owner)
			}
		}
	}
	return d.makers
}

// ownCommands returns a target's build events and, for a custom target, its commands, in the order they run.
func ownCommands(t *model.Target) []*model.CustomCommand {
	commands := slices.Concat(t.PreBuild, t.PreLink)
	if t.Command != nil {
		commands = append(commands, t.Command)
	}
	return append(commands, t.PostBuild...)
}

func (d *directory) makes(file string) bool {
	return d.index().byOutput[file] != nil || d.index().byproductOf[file] != nil
}

func (d *directory) newCustom(m *model.CustomCommand) *custom {
	c := &custom{CustomCommand: m, dir: d}
	files := func(names []string) (paths []string) {
		for _, name := range names {
			for _, file := range value.Split(d.p.eval(c.context(), name)) {
				paths = append(paths, absolute(d.BinaryDir, file))
			}
		}
		return distinct.InPlace(paths)
	}
	c.outputs, c.byproducts = files(m.Outputs), files(m.Byproducts)
	return c
}

func (c *custom) context() genex.Context {
	ctx := c.dir.p.Context(c.dir.Directory)
	ctx.Origin = c.Origin
	return ctx
}

// dependency returns the file that a name in DEPENDS means: one of the source folder if there is such, else one that is built.
func (d *directory) dependency(name string) string {
	inSource, inBinary := absolute(d.SourceDir, name), absolute(d.BinaryDir, name)
	if inSource == inBinary || d.p.isGenerated(inBinary) || !d.p.isGenerated(inSource) && !d.p.fileExists(inSource) {
		return inBinary
	}
	return inSource
}

func (c *custom) evaluate() {
	if c.evaluated {
		return
	}
	c.evaluated = true
	p, ctx := c.dir.p, c.context()
	if c.MainDependency != "" {
		c.inputs = append(c.inputs, c.dir.dependency(c.MainDependency))
	}
	for _, text := range rejoinTexts(c.Depends) {
		for _, name := range value.Split(p.eval(ctx, text)) {
			c.dependOn(name)
		}
	}
	workDir := absolute(c.dir.BinaryDir, p.eval(ctx, c.WorkingDir))
	ctx.Usage = &genex.Usage{}
	var lines [][]string
	for _, command := range c.Commands {
		if words := c.words(ctx, command); len(words) > 0 {
			lines = append(lines, words)
		}
	}
	for _, used := range ctx.Usage.Targets {
		c.targets = append(c.targets, p.target(used))
	}
	// One shell runs them all, because what one line does to it, such as cd, holds for the next.
	if slices.ContainsFunc(lines, p.shell.Needed) {
		lines = [][]string{p.shell.Script(lines...)}
	}
	for _, args := range lines {
		c.commands = append(c.commands, action.Command{Args: args, Dir: workDir})
	}
}

func rejoinTexts(list []string) []string {
	entries := make([]model.Entry, len(list))
	for i, text := range list {
		entries[i].Text = text
	}
	joined := make([]string, 0, len(list))
	for _, entry := range rejoin(entries) {
		joined = append(joined, entry.Text)
	}
	return joined
}

func (c *custom) dependOn(name string) {
	named := c.dir.p.target(c.dir.FindTarget(name))
	if named == nil && isAbs(name) {
		// The path of a program stands for its target.
		program := c.dir.p.target(c.dir.FindTarget(strings.TrimSuffix(path.Base(name), ".exe")))
		if program != nil && program.HasArtifact() && path.Dir(program.files().File) == path.Dir(name) {
			named = program
		}
	}
	if named == nil {
		c.inputs = append(c.inputs, c.dir.dependency(name))
		return
	}
	if c.targets = append(c.targets, named); named.HasArtifact() {
		c.inputs = append(c.inputs, absolute(c.dir.BinaryDir, named.mainFile()))
	}
}

// words returns one command line with its expressions evaluated and its program located.
func (c *custom) words(ctx genex.Context, command []string) []string {
	p := c.dir.p
	var args []string
	for _, arg := range command {
		if arg = p.eval(ctx, arg); c.ExpandLists {
			args = value.AppendSplit(args, arg, false)
		} else {
			args = append(args, arg)
		}
	}
	if len(args) == 0 || args[0] == "" && len(args) == 1 {
		return nil
	}
	var words []string
	if args[0] != "" {
		words = c.program(args[0])
	}
	for _, arg := range args[1:] {
		if c.Verbatim {
			words = append(words, shell.Verbatim(arg))
		} else {
			words = append(words, p.shell.Loose(arg)...)
		}
	}
	return words
}

// program returns the words that start a command's program, which may be named by its target.
func (c *custom) program(name string) []string {
	named := c.dir.p.target(c.dir.FindTarget(name))
	if named == nil || named.Type != model.Executable {
		return []string{shell.Verbatim(name)}
	}
	c.targets = append(c.targets, named)
	file := named.located(named.files().NameLink, "IMPORTED_LOCATION")
	if named.Imported || !c.dir.on("CMAKE_CROSSCOMPILING") {
		return []string{file}
	}
	if emulator := value.Split(named.eval("CROSSCOMPILING_EMULATOR")); len(emulator) > 0 {
		return append(emulator, file)
	}
	return []string{name} // what is built cannot run here, so the host must have a program of that name
}

// action returns the action for a command with outputs, or for a custom target's commands.
func (c *custom) action(owner *target, outputs []string) *action.Action {
	p := c.dir.p
	a := &action.Action{
		Kind: action.Custom, Target: owner.Name, Description: p.eval(c.context(), c.Comment), Origin: place(c.Origin),
		Dir: c.dir.BinaryDir, Commands: c.launched(owner, outputs), Inputs: distinct.InPlace(c.inputs), Outputs: outputs,
		Byproducts: slices.DeleteFunc(slices.Clone(c.byproducts), func(file string) bool { return slices.Contains(outputs, file) }),
		Pool:       p.checkPool(c.Origin, c.JobPool),
	}
	if a.Description == "" {
		a.Description = "Generating " + strings.Join(p.spellAll(outputs), ", ")
	}
	if c.UsesTerminal {
		a.Pool = "console"
	}
	if depfile := p.eval(c.context(), c.Depfile); depfile != "" {
		if a.DepfileDir = p.project.BinaryDir; c.Policies.IsNew(116) {
			a.DepfileDir = c.dir.BinaryDir
		}
		a.Depfile = absolute(a.DepfileDir, depfile)
	}
	return a
}

// launched returns the commands with the project's RULE_LAUNCH_CUSTOM before each.
func (c *custom) launched(owner *target, outputs []string) []action.Command {
	l := c.dir.lang("")
	launcher := l.launch(owner.launcher(l, "CUSTOM", ""), placeholders{"OUTPUT": outputs[:1], "TARGET_NAME": {owner.Name}})
	commands := slices.Clone(c.commands)
	for i := range commands {
		commands[i].Args = c.dir.p.shell.Command(slices.Concat(launcher, commands[i].Args))
	}
	return commands
}

// addEvents puts the target's build events around the commands of an action.
func (t *target) addEvents(a *action.Action) {
	steps := func(events []*model.CustomCommand, step action.Step) (commands []action.Command) {
		for _, m := range events {
			event := t.dir.index().ofTargets[m]
			for _, command := range event.launched(t, a.Outputs) {
				command.Step = step
				commands = append(commands, command)
			}
			a.Byproducts = append(a.Byproducts, event.byproducts...)
			if event.UsesTerminal {
				a.Pool = "console"
			}
		}
		return commands
	}
	a.Commands = slices.Concat(steps(slices.Concat(t.PreBuild, t.PreLink), action.PreLink), a.Commands, steps(t.PostBuild, action.PostBuild))
	a.Byproducts = slices.DeleteFunc(distinct.InPlace(a.Byproducts), func(file string) bool { return slices.Contains(a.Outputs, file) })
}
