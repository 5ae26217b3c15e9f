package plan

import (
	"cmp"
	"slices"
	"strings"

	"ortbuild/internal/api/action"
	"ortbuild/internal/cmake/value"
	"ortbuild/orchestrator/internal/generate/targets"
)

// checkerOptions returns the options of `cmake -E __lint` that name the target's checkers for a language.
func (f flagSpeller) checkerOptions() (options []string) {
	l := f.l
	if f.t.p.Model.Props.Bool("IN_TRY_COMPILE") {
		return nil
	}
	for _, checker := range [][2]string{{"iwyu", "INCLUDE_WHAT_YOU_USE"}, {"tidy", "CLANG_TIDY"}, {"cpplint", "CPPLINT"}, {"cppcheck", "CPPCHECK"}} {
		command := f.t.EvalFor(l.Name, l.Name+"_"+checker[1])
		if len(value.Split(command)) == 0 {
			continue
		}
		driver := "--driver-mode=" + cmp.Or(l.Var(checker[1]+"_DRIVER_MODE"), l.clangDriver())
		if checker[0] == "tidy" {
			command += ";--extra-arg-before=" + driver
		} else if checker[0] == "iwyu" && !strings.Contains(command, "--driver-mode=") {
			command += ";" + driver
		}
		options = append(options, "--"+checker[0]+"="+command)
	}
	return options
}

// clangDriver names the compiler that a tool made of Clang must imitate to understand the language's commands.
func (l *language) clangDriver() string {
	switch {
	case l.isMSVCStyle():
		return "cl"
	case l.Name == "C":
		return "gcc"
	}
	return "g++"
}

// lint puts an action that runs the checkers before a compile, whose words c.values must hold. It is
// one of its own so that the object may come from the store while the verdict never does.
func (c *compiler) lint(src *targets.Source, compile *action.Action) {
	if len(c.checkers) == 0 || len(c.rule) == 0 || src.Props.Bool("SKIP_LINTING") {
		return
	}
	p, stamp := c.p, src.Object+".lint"
	a := &action.Action{
		Kind: action.Custom, Target: compile.Target, Description: "Checking " + p.display(src.Text), Origin: compile.Origin,
		Dir: compile.Dir, Pool: compile.Pool, Inputs: slices.Clone(compile.Inputs), OrderOnly: compile.OrderOnly,
		Outputs: []string{stamp}, Depfile: stamp + ".d",
	}
	words := append([]string{c.Get("CMAKE_COMMAND"), "-E", "__lint", "--source=" + src.Text, "--stamp=" + p.spell(stamp)}, c.checkers...)
	if dir := c.t.Props.Get(c.Name + "_CLANG_TIDY_EXPORT_FIXES_DIR"); dir != "" {
		fixes := c.p.Absolute(c.t.Dir.BinaryDir, dir) + "/" + strings.TrimPrefix(p.spell(src.Object), "/") + ".yaml"
		words, a.Byproducts = append(words, "--fixes="+fixes), []string{fixes}
	}
	if c.depfile {
		words = append(words, "--depfile")
	} else if prefix := compile.Tool.IncludesPrefix; prefix != "" {
		words = append(words, "--includes-prefix="+prefix)
	}
	a.Commands = c.commands(c.rule[:1], launcher{program: append(words, "--")}, c.values)
	p.add(a)
	compile.OrderOnly = extended(compile.OrderOnly, a.Outputs)
}

// unusedLibrariesCheck returns the step of a link that LINK_WHAT_YOU_USE asks for, if it does.
func (k linkSpeller) unusedLibrariesCheck() []action.Command {
	t := k.t
	check := k.l.List("CMAKE_LINK_WHAT_YOU_USE_CHECK")
	if !t.Props.Bool("LINK_WHAT_YOU_USE") || !t.IsLinked() || len(check) == 0 {
		return nil
	}
	args := slices.Concat([]string{k.l.Get("CMAKE_COMMAND"), "-E", "__unused_libraries"}, check, []string{t.p.spell(t.Output.Files().File)})
	return []action.Command{{Args: args, Step: action.PostBuild}}
}
