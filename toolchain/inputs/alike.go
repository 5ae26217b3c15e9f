package inputs

import (
	"slices"
	"strings"

	"ortbuild/internal/actor"
	"ortbuild/internal/api/action"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/observe"
)

// The compiles of a target differ only in the names of their own files, so the model gives the same for all. It is asked once.

// likeness is all that the model looks at of such a compile.
type likeness struct {
	tool       *action.Tool
	dir, flags string
}

// modelled is what the model gave for the commands of an action. It is not changed once it is made.
type modelled struct {
	epoch    uint32
	needs    Needs
	in       actor.Inputs
	programs []*observe.Fact
	brought  []*installation
}

// likenessOf returns false for an action that is not a plain compile.
func likenessOf(a *action.Action) (likeness, bool) {
	if a.Kind != action.Compile || a.Tool == nil || a.Tool.MSVCStyle || a.Tool.Language == "RC" || a.Depfile == "" || a.Additions != "" ||
		len(a.Commands) != 1 || len(a.Outputs) != 1 || len(a.Byproducts) > 0 || isPrecompiledHeader(a.Outputs[0]) {
		return likeness{}, false
	}
	dir, previous := a.DirOf(a.Commands[0]), ""
	var flags strings.Builder
	flags.Grow(512)
	for _, arg := range a.Commands[0].Args {
		switch {
		case strings.HasPrefix(arg, "-frandom-seed="):
			flags.WriteString("\x01seed")
		case previous == "-c" && arg == a.Source, previous == "-MF" && spells(dir, arg, a.Depfile),
			(previous == "-o" || previous == "-MT") && spells(dir, arg, a.Outputs[0]):
			flags.WriteString("\x01own")
		default:
			flags.WriteString(arg)
		}
		flags.WriteByte(0)
		previous = arg
	}
	return likeness{a.Tool, dir, flags.String()}, true
}

// spells reports whether an argument of a command in dir is the plain path of a file.
func spells(dir, arg, file string) bool {
	rest, inDir := strings.CutPrefix(file, dir)
	return arg == file || inDir && len(rest) > 1 && rest[0] == '/' && rest[1:] == arg
}

// modelOf returns what the model gives for an action's commands as the world is now.
func (t *tools) modelOf(a *action.Action) *modelled {
	like, plain := likenessOf(a)
	if !plain {
		return t.askModel(a)
	}
	if known, ok := t.alike.Load(like); ok {
		// A flag may name a file that a tool has made since, which ends no epoch.
		if m := known.(*modelled); m.epoch == t.View.Epoch() && t.View.Holds(m.in.Facts) {
			return m
		}
	}
	m := t.askModel(a)
	if m.needs.Unmodelled+m.needs.Uncacheable == "" { // else the names of its own files may have counted
		t.alike.Store(like, m)
	}
	return m
}

func (t *tools) askModel(a *action.Action) *modelled {
	epoch := t.View.Epoch()
	c := &call{action: a, recorder: recorder{tools: t, byInterface: linksByInterface(a)}}
	c.needs = (&describer{action: a, world: &c.recorder, call: c}).describe()
	if a.Kind == action.Link {
		c.indirectLibraries()
	}
	if a.Kind != action.Custom {
		c.describeWrappers(c.needs)
	}
	c.in.Facts = distinct.InPlace(c.in.Facts)
	for _, in := range c.brought {
		c.in.Add(&actor.Inputs{Facts: in.facts, Parts: in.parts})
	}
	return &modelled{epoch, *c.needs, c.in, slices.Clip(c.programs), slices.Clip(c.brought)}
}
