package interp

import (
	"context"
	"errors"
	"maps"
	"slices"

	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/syntax"
)

// frame is a running body, with what it takes to go on with it once its present statement has ended.
// The zero frame stands between a function or a file and its caller.
type frame struct {
	body  []syntax.Statement
	at    int
	loop  *series // of the latest foreach() in the body
	macro *macroCall

	scopes, directories, loops int
	policies                   policyMark
	listFile                   string
}

func (in *Interp) newFrame(body []syntax.Statement, macro *macroCall) frame {
	f := frame{
		body: body, macro: macro, scopes: in.scopes.depth(), directories: len(in.running), loops: in.loops,
		policies: policyMark{len(in.entries), in.floor},
	}
	if len(in.listFiles) > 0 {
		f.listFile = in.listFiles[len(in.listFiles)-1]
	}
	return f
}

// allowance bounds a fork, which may well be on a path that no real run takes.
type allowance struct{ statements, variablesSize int }

var errSpent = errors.New("the fork has gone far enough")

// Forkable is a State of which a Fork needs a copy. Any other starts afresh there.
type Forkable interface {
	// Fork returns a pointer to a copy that shares nothing changeable with the original.
	Fork() any
}

// Fork copies the run as it stands. The function that it returns goes on from the start of the running
// statement for some way, in the world of host, and may be called on any goroutine: nothing that it does reaches this run.
//
// A fork is a likeness, good for telling what the run is about to ask of its Host. It says nothing, passes over
// every error, has only an outline of the project, and skips what remains to do of the built-in commands that are under way.
func (in *Interp) Fork(ctx context.Context, host Host) func() {
	const statements, variablesSize = 20_000, 16 << 20
	fork := New(ctx, Config{
		Library: in.config.Library, Host: host, Variables: in.config.Variables, MaxHeap: in.config.MaxHeap,
		SourceDir: in.config.SourceDir, BinaryDir: in.config.BinaryDir, WorkingDir: in.config.WorkingDir,
	})
	fork.allowance = &allowance{statements, in.scopes.size + variablesSize}
	dir := fork.Project.Top()
	for i, open := range in.running {
		if i > 0 {
			dir = dir.AddChild(open.SourceDir, open.BinaryDir, open.Origin)
			fork.running = append(fork.running, &openDirectory{Directory: dir, depth: open.depth})
		}
		dir.Props = open.Props.Clone()
	}
	model.Outline(fork.Project, in.Dir())
	*fork.scopes = in.scopes.clone(fork.Project.Cache)
	fork.entries, fork.defined, fork.fallback = slices.Clone(in.entries), maps.Clone(in.defined), in.fallback
	for key, state := range in.states {
		if state, ok := state.(Forkable); ok {
			fork.states[key] = state.Fork()
		}
	}
	frames := slices.Clone(in.frames)
	for i, f := range frames {
		if f.loop != nil {
			frames[i].loop = new(*f.loop)
		}
	}
	return func() { fork.resume(frames) }
}

// resume finishes another run's frames, from the innermost out.
func (in *Interp) resume(frames []frame) {
	var pending error // a jump on its way out
	for i, f := range slices.Backward(frames) {
		if pending != nil && !isJump(pending) {
			return
		}
		if f.body == nil {
			pending = nil
			continue
		}
		in.returnTo(f)
		rest := f.body[f.at:]
		if i < len(frames)-1 {
			rest, pending = rest[1:], in.finishLoop(f, pending)
		}
		if pending == nil {
			pending = in.run(rest, f.macro, goOn)
		}
	}
}

// returnTo ends what was opened within a frame's present statement.
func (in *Interp) returnTo(f frame) {
	for in.scopes.depth() > f.scopes {
		in.scopes.pop()
	}
	in.entries, in.floor = in.entries[:min(len(in.entries), f.policies.size)], f.policies.floor
	in.running, in.loops, in.listFiles, in.frames = in.running[:f.directories], f.loops, []string{f.listFile}, []frame{f}
	in.setListFile(f.listFile)
}

// finishLoop takes the remaining turns of a frame's present statement, if that is a loop. ended is how its last turn did.
func (in *Interp) finishLoop(f frame, ended error) error {
	switch statement := &f.body[f.at]; {
	case statement.Kind != syntax.Foreach && statement.Kind != syntax.While, errors.Is(ended, jumpReturn):
		return ended
	case errors.Is(ended, jumpBreak):
		return nil
	case statement.Kind == syntax.While:
		return in.carryOn(in.runWhile(statement, f.macro))
	default:
		return in.carryOn(in.walk(f.loop, statement.Body, f.macro))
	}
}

// carryOn returns what a fork makes of how a statement ended.
func (in *Interp) carryOn(err error) error {
	in.allowance.statements--
	switch {
	case in.allowance.statements <= 0 || in.scopes.size > in.allowance.variablesSize || in.ctx.Err() != nil:
		return errSpent
	case err != nil && isJump(err):
		return err
	}
	return nil
}
