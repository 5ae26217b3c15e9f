package interp

import (
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/syntax"
)

// Tracer is told of each command before it runs.
type Tracer struct {
	// Expand asks for arguments with their variables replaced. Lists are not split.
	Expand bool
	Report func(TracedCall)
}

// TracedCall is a command that is about to run.
type TracedCall struct {
	diag.Pos
	Name string
	Args []string
	// Depth counts the open calls from 1, since the directory's file began. GlobalDepth counts them all.
	Depth, GlobalDepth int
}

func (in *Interp) trace(statement *syntax.Statement, macro *macroCall) {
	args := make([]string, len(statement.Args))
	for i := range statement.Args {
		arg := &statement.Args[i]
		text, err := arg.Raw, error(nil)
		switch {
		case in.config.Tracer.Expand:
			text, err = in.argumentText(arg, macro)
		case macro != nil && arg.Quoting != syntax.Bracket:
			text, err = in.substituteMacro(macro, text)
		}
		args[i] = text
		if err != nil { // the command itself will report it
			args[i] = arg.Raw
		}
	}
	in.reportCall(statement.Pos, statement.Name, args)
}

// traceInvoked traces a command that a built-in module runs, at the place of the call that led to it.
func (in *Interp) traceInvoked(name string, args []string) {
	if in.config.Tracer != nil && len(in.trail) > 0 {
		in.reportCall(in.trail[len(in.trail)-1].statement.Pos, name, args)
	}
}

func (in *Interp) reportCall(place diag.Pos, name string, args []string) {
	call := TracedCall{Pos: place, Name: name, Args: args, Depth: 1, GlobalDepth: 1}
	for _, open := range in.trail {
		if open.branch {
			continue
		}
		call.Depth, call.GlobalDepth = call.Depth+1, call.GlobalDepth+1
		if open.statement.Name == "add_subdirectory" {
			call.Depth = 1
		}
	}
	in.config.Tracer.Report(call)
}

// DebugFind names the searches that are to tell where they look, besides those under CMAKE_FIND_DEBUG_MODE.
type DebugFind struct {
	All                 bool
	Packages, Variables []string
}

// DebuggedFinds returns the Config's DebugFind.
func (c *Call) DebuggedFinds() DebugFind { return c.config.DebugFind }

// SkippedCall is a command that an if() kept from running. Its arguments are expanded as things stood then.
type SkippedCall struct {
	TracedCall
	SourceDir string
	// Decider is the clause that was false, or else the earlier one that held.
	Decider   diag.Pos
	Condition string
	Held      bool
}

// skip reports the commands of a branch that is not taken, with those of the blocks in it.
func (in *Interp) skip(body []syntax.Statement, macro *macroCall, decider *syntax.Statement, held bool) {
	var words []string
	for _, arg := range decider.Args {
		words = append(words, arg.Raw)
	}
	for i := range body {
		for statement := &body[i]; statement != nil; statement = statement.Else {
			call := TracedCall{Pos: statement.Pos, Name: statement.Name}
			for j := range statement.Args {
				text, _ := in.argumentText(&statement.Args[j], macro) // one that cannot be expanded names nothing
				call.Args = append(call.Args, text)
			}
			in.config.WatchSkips(SkippedCall{call, in.Dir().SourceDir, decider.Pos, decider.Name + "(" + strings.Join(words, " ") + ")", held})
			in.skip(statement.Body, macro, decider, held)
		}
	}
}
