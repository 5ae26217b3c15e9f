package inputs

import (
	"io"
	"slices"
	"strings"

	"ortbuild/internal/actor"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/observe"
)

// An object depends on the time or on a root's path if the compiler expanded a macro that gives one. What it then
// made of the value, no search of the object can tell. The words of the files rule that out for most objects at
// little cost, and for the others the preprocessor is asked: about the time at once, about the paths when
// a build at another path first wants the object.

// expansions is what the files that a compile read have shown.
type expansions struct {
	clock bool
	// offersClock says that a precompiled header has a macro which gives the time.
	offersClock bool
	pins        actor.Pins
}

func (c *call) judgeExpansions(read []*observe.Subject) {
	needs := c.needs
	facts := make([]*observe.Fact, len(read))
	for i, file := range read {
		facts[i], _ = c.scan(file)
	}
	u := c.unitOf(facts)
	if u == nil {
		// The View may know a file from before the compile.
		for i, file := range read {
			facts[i], _ = c.View.Reobserve(file)
		}
		u = c.unitOf(facts)
	}
	if u == nil {
		c.expanded.pins = actor.PinBoth // the engine stores nothing, since an input is changing
		return
	}
	if u.computesProbe() {
		needs.UnmodelledFiles = "a macro names a header that it tests for"
	}
	pasted := u.pasting(func(string) bool { return true })
	clocks := []string{"__TIMESTAMP__", "__DATE__", "__TIME__"}
	if needs.FixedClock {
		clocks = clocks[:1]
	}
	c.expanded.clock = u.mayExpand(pasted, clocks...) && c.expandsAny(clocks)
	// A source's own compile may not list the headers in a precompiled one, and so cannot tell whether it uses their macros.
	c.expanded.offersClock = isPrecompiledHeader(c.action.Outputs[0]) && len(u.reaching(nil, clocks...).names) > len(clocks)
	c.expanded.pins = u.pathsInReach(pasted, needs)
	if c.preprocessing() != nil {
		c.expanded.pins = c.expanded.pins.Unproven()
	}
}

// cutPaths returns the roots of which a map takes only a leading part, so that no search finds the rest.
func (c *call) cutPaths() (roots actor.Pins) {
	for _, from := range c.needs.MacroMaps {
		for root, dir := range map[actor.Pins]string{actor.PinSource: c.Roots.Source, actor.PinBuild: c.Roots.Build} {
			inOther := c.Roots.Holding(strings.TrimSuffix(from, "/")) != 0 && paths.Within(dir, strings.TrimSuffix(from, "/"))
			mapped := slices.Contains(c.needs.MacroMaps, dir) || slices.Contains(c.needs.MacroMaps, dir+"/")
			if len(from) < len(dir) && strings.HasPrefix(dir, from) && !inOther && !mapped {
				roots |= root
			}
		}
	}
	return roots
}

// preprocessing returns a command that prints all the code that the compiler proper sees, or nil if there is none.
// nvcc would print that of one pass alone.
func (c *call) preprocessing() []string {
	a := c.action
	if c.needs.Unmodelled != "" || a.Tool == nil || len(a.Commands) != 1 || !slices.Contains([]string{"C", "CXX", "OBJC", "OBJCXX"}, a.Tool.Language) {
		return nil
	}
	r := flagReader{args: a.Commands[0].Args[1:]}
	args := []string{a.Commands[0].Args[0], "-E", "-P"}
	if a.Tool.MSVCStyle {
		args = append(args[:1], "-EP")
	}
	for r.next() {
		switch {
		case r.arg == "-Xclang" && len(r.args) >= 3 && r.args[0] == "-include-pch":
			r.args = r.args[3:]
		case r.arg == "-Xclang" && len(r.args) > 0 && r.args[0] == "-emit-pch":
			r.args = r.args[1:]
		case a.Tool.MSVCStyle && len(r.arg) > 1 && (r.arg[1:] == "c" || r.arg[1:] == "showIncludes" || strings.HasPrefix(r.arg[1:], "Fo")):
		case !a.Tool.MSVCStyle && (r.is("-c", "-S", "-MD", "-MP") || r.option("-o", "-MF", "-MT", "-MQ")):
		default:
			args = append(args, r.arg)
		}
	}
	if a.Tool.MSVCStyle {
		return args
	}
	return append(args, "-w")
}

// preprocess reports whether the compiler could show its code to a writer.
func (c *call) preprocess(to io.Writer, flags ...string) bool {
	args := c.preprocessing()
	if args == nil {
		return false
	}
	dir := c.action.DirOf(c.action.Commands[0])
	exit, err := proc.Run(c.Context, proc.Spec{Args: append(args, flags...), Dir: dir, Env: append(slices.Clip(c.View.Env()), "PWD="+dir), Stdout: to})
	return err == nil && exit.Code == 0
}

// expandsAny reports whether the compiler expands one of its own macros, or cannot say. cl lets nobody define those.
func (c *call) expandsAny(macros []string) bool {
	const mark = "ortbuild_was_expanded"
	if c.action.Tool == nil || c.action.Tool.MSVCStyle {
		return true
	}
	var flags []string
	for _, macro := range macros {
		flags = append(flags, "-D"+macro+`="`+mark+`"`)
	}
	finder := &actor.Finder{}
	finder.LookFor(mark, actor.PinBoth, false)
	return !c.preprocess(finder, flags...) || finder.Found != 0
}

func (c *call) DependsOn() actor.Pins {
	finder := &actor.Finder{}
	for root, dir := range map[actor.Pins]string{actor.PinSource: c.Roots.Source, actor.PinBuild: c.Roots.Build} {
		literal := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(dir)
		turned := strings.ReplaceAll(literal, "/", `\\`)
		for _, spelling := range []string{literal, turned, strings.ToLower(turned)} {
			finder.LookFor(spelling, root, false)
		}
	}
	for _, builtin := range locationBuiltins {
		finder.LookFor(builtin, actor.PinBoth, false)
	}
	if !c.preprocess(finder) {
		return actor.PinBoth
	}
	return finder.Found
}
