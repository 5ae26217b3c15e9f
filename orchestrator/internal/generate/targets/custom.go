package targets

import (
	"path"
	"slices"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/genex"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
	"ortbuild/orchestrator/internal/generate/filename"
)

// Custom is a custom command. Its outputs and byproducts are known from the start, the rest after Project.Resolve.
type Custom struct {
	*model.CustomCommand
	Scope                       *Directory
	OutputFiles, ByproductFiles []string

	event *model.Target // the target that it is a build event of, or nil

	evaluated  bool
	Lines      []CommandLine
	WorkDir    string
	InputFiles []string
	Needs      []*Target // must be built before it runs
	Owners     []*Target // those that have it among their sources
}

// CommandLine is one command of a custom command, with its expressions evaluated.
type CommandLine struct {
	// Located is the file of a program that was named by its target, after its emulator if it needs one.
	Located []string
	// Program is the program as written, if Located is empty.
	Program string
	Args    []string
}

// makers says what makes each of a directory's generated files.
type makers struct {
	all              []*Custom // those with outputs
	byOutput         map[string]*Custom
	byMainDependency map[string]*Custom
	byproductOf      map[string]*Target
	ofTargets        map[*model.CustomCommand]*Custom
}

func (d *Directory) index() *makers {
	if d.makers != nil {
		return d.makers
	}
	d.makers = &makers{nil, map[string]*Custom{}, map[string]*Custom{}, map[string]*Target{}, map[*model.CustomCommand]*Custom{}}
	for _, m := range d.CustomCommands {
		c := d.newCustom(m)
		d.makers.all = append(d.makers.all, c)
		for _, file := range slices.Concat(c.OutputFiles, c.ByproductFiles) {
			if d.makers.byOutput[file] == nil {
				d.makers.byOutput[file] = c
			}
		}
	}
	for _, c := range d.makers.all {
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
			if m != owner.Command {
				d.makers.ofTargets[m].event = owner
			}
			for _, file := range d.makers.ofTargets[m].ByproductFiles {
				d.makers.byproductOf[file] = d.p.Target(owner)
			}
		}
	}
	return d.makers
}

// checkRules refuses two commands that differ and are the rule of one file: the main dependency if that has none yet, else the first output.
func (d *Directory) checkRules() {
	type file struct {
		name     string
		isOutput bool
	}
	rules := map[file]*Custom{}
	for _, c := range d.index().all {
		if len(c.OutputFiles) == 0 {
			continue
		}
		candidates := []file{{c.OutputFiles[0], true}}
		if c.MainDependency != "" {
			candidates = slices.Insert(candidates, 0, file{d.dependency(c.MainDependency), false})
		}
		free := slices.IndexFunc(candidates, func(f file) bool {
			return rules[f] == nil || slices.EqualFunc(rules[f].Commands, c.Commands, slices.Equal)
		})
		if free >= 0 {
			rules[candidates[free]] = c
			continue
		}
		d.p.Fail(diag.Errorf(c.Origin, "%s is already the output of a custom command that runs something else", c.OutputFiles[0]).
			WithNote("that one is at %s", rules[file{c.OutputFiles[0], true}].Origin).WithHint("to add to it, say APPEND"))
	}
}

// ownCommands returns a target's build events and, for a custom target, its commands, in the order they run.
func ownCommands(t *model.Target) []*model.CustomCommand {
	commands := slices.Concat(t.PreBuild, t.PreLink)
	if t.Command != nil {
		commands = append(commands, t.Command)
	}
	return append(commands, t.PostBuild...)
}

// Event returns a build event of one of the directory's targets, or the commands of a custom target.
func (d *Directory) Event(m *model.CustomCommand) *Custom { return d.index().ofTargets[m] }

func (d *Directory) makes(file string) bool {
	return d.index().byOutput[file] != nil || d.index().byproductOf[file] != nil
}

// seesGenerated is false for a file that only other directories know to be generated, where that matters: before CMP0118.
func (d *Directory) seesGenerated(file string) bool {
	return d.Policies.IsNew(118) || d.Policies.IsNew(163) || !d.Project.GeneratedSources[file] || d.Generated[file] || d.p.written[file] || d.makes(file)
}

func (d *Directory) newCustom(m *model.CustomCommand) *Custom {
	c := &Custom{CustomCommand: m, Scope: d}
	files := func(names []string) (paths []string) {
		for _, name := range names {
			for _, file := range value.Split(d.p.Eval(c.Context(), name)) {
				if strings.ContainsAny(file, "<>") {
					d.p.Failf(m.Origin, "the name of the output %s may not hold < or >", file)
				}
				paths = append(paths, d.p.Absolute(d.BinaryDir, file))
			}
		}
		return distinct.InPlace(paths)
	}
	c.OutputFiles, c.ByproductFiles = files(m.Outputs), files(m.Byproducts)
	return c
}

// Context returns the context in which the command's generator expressions are evaluated.
func (c *Custom) Context() genex.Context {
	ctx := c.Scope.p.Context(c.Scope.Directory)
	ctx.Origin = c.Origin
	return ctx
}

// dependency returns the file that a name in DEPENDS means: one of the source folder if there is such, else one that is built.
func (d *Directory) dependency(name string) string {
	inSource, inBinary := d.p.Absolute(d.SourceDir, name), d.p.Absolute(d.BinaryDir, name)
	if inSource == inBinary || d.p.IsGenerated(inBinary) || !d.p.IsGenerated(inSource) && !d.p.fileExists(inSource) {
		return inBinary
	}
	return inSource
}

// standsFor returns the target that is meant by a file which neither exists nor is made, or nil. Ninja knows
// a target by its name in the top build folder and in its own. With anywhere, the folder does not matter.
func (d *Directory) standsFor(file string, anywhere bool) *Target {
	p := d.p
	t := p.Target(d.FindTarget(path.Base(file)))
	if t == nil || !t.isBuildable() || !anywhere && path.Dir(file) != p.Model.BinaryDir && path.Dir(file) != t.Dir.BinaryDir {
		return nil
	}
	if t.Output.Files().NameLink == file {
		return t
	}
	builds := func(m *model.Target) bool { return p.Target(m).Output.Files().NameLink == file }
	if p.IsGenerated(file) || d.makes(file) || slices.ContainsFunc(p.Model.Targets, builds) || p.fileExists(file) {
		return nil
	}
	return t
}

// Prerequisite returns what must be made for a file that a compile or a link is said to depend on: itself, or the target that it names.
func (d *Directory) Prerequisite(file string) string {
	if t := d.standsFor(file, false); t != nil {
		return t.Order.Product()
	}
	return file
}

func (c *Custom) evaluate() {
	if c.evaluated {
		return
	}
	c.evaluated = true
	p, ctx := c.Scope.p, c.Context()
	if c.MainDependency != "" {
		c.InputFiles = append(c.InputFiles, c.Scope.dependency(c.MainDependency))
	}
	for _, text := range rejoinTexts(c.Depends) {
		for _, name := range value.Split(p.Eval(ctx, text)) {
			c.dependOn(name)
		}
	}
	ctx.Head = c.event
	c.WorkDir = p.Absolute(c.Scope.BinaryDir, p.Eval(ctx, c.WorkingDir))
	ctx.Usage = &genex.Usage{}
	for _, command := range c.Commands {
		if line := c.line(ctx, command); line != nil {
			c.Lines = append(c.Lines, *line)
		}
	}
	for _, used := range ctx.Usage.Targets {
		c.Needs = append(c.Needs, p.Target(used))
	}
}

func rejoinTexts(list []string) []string {
	entries := make([]model.Entry, len(list))
	for i, text := range list {
		entries[i].Text = text
	}
	joined := make([]string, 0, len(list))
	for _, entry := range Rejoin(entries) {
		joined = append(joined, entry.Text)
	}
	return joined
}

func (c *Custom) dependOn(name string) {
	named := c.Scope.p.Target(c.Scope.FindTarget(name))
	if named == nil && filename.IsAbs(name) {
		// The path of a program stands for its target.
		program := c.Scope.p.Target(c.Scope.FindTarget(strings.TrimSuffix(path.Base(name), ".exe")))
		if program != nil && program.HasArtifact() && path.Dir(program.Output.Files().File) == path.Dir(name) {
			named = program
		}
	}
	if named == nil {
		named = c.Scope.standsFor(c.Scope.dependency(name), !filename.IsAbs(name))
	}
	if named == nil {
		c.InputFiles = append(c.InputFiles, c.Scope.dependency(name))
		return
	}
	c.Needs = append(c.Needs, named)
	if named.HasArtifact() {
		c.InputFiles = append(c.InputFiles, c.Scope.p.Absolute(c.Scope.BinaryDir, named.Output.MainFile()))
	}
}

// line evaluates one command and locates its program. It returns nil if nothing is left of the command.
func (c *Custom) line(ctx genex.Context, command []string) *CommandLine {
	p := c.Scope.p
	var args []string
	for _, arg := range command {
		arg = c.withMake(p.Eval(ctx, arg))
		if c.ExpandLists {
			args = value.AppendSplit(args, arg, false)
		} else {
			args = append(args, arg)
		}
	}
	if len(args) == 0 || args[0] == "" && len(args) == 1 {
		return nil
	}
	return &CommandLine{Located: c.locate(args[0]), Program: args[0], Args: args[1:]}
}

// locate returns the words that start a program that is named by its target, and nil for any other.
func (c *Custom) locate(name string) []string {
	named := c.Scope.p.Target(c.Scope.FindTarget(name))
	if named == nil || named.Type != model.Executable {
		return nil
	}
	c.Needs = append(c.Needs, named)
	file := named.Output.located(named.Output.Files().NameLink, "IMPORTED_LOCATION")
	if named.Imported || !c.Scope.On("CMAKE_CROSSCOMPILING") {
		return []string{file}
	}
	if emulator := value.Split(named.Eval("CROSSCOMPILING_EMULATOR")); len(emulator) > 0 {
		return append(emulator, file)
	}
	return nil // what is built cannot run here, so the host must have a program of that name
}

// withMake fills in $(MAKE), which a project that is written for Makefiles leaves to make.
func (c *Custom) withMake(arg string) string {
	if !strings.Contains(arg, "$(MAKE)") {
		return arg
	}
	program := "make"
	if c.Scope.ForMakefiles() {
		program = c.Scope.Get("CMAKE_MAKE_PROGRAM")
	}
	return strings.ReplaceAll(arg, "$(MAKE)", program)
}
