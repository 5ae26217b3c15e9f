package interp

import (
	"errors"

	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/syntax"
)

// jump travels as an error from return(), break() or continue() to the place where running resumes.
type jump uint8

const (
	jumpReturn jump = iota
	jumpBreak
	jumpContinue
)

func (j jump) Error() string {
	return [...]string{"return", "break", "continue"}[j] + "() has nothing to leave"
}

func isJump(err error) bool {
	_, ok := errors.AsType[jump](err)
	return ok
}

// onFailure says what a body does once one of its commands has failed and the run goes on.
type onFailure bool

const (
	goOn  onFailure = false
	leave onFailure = true
)

// run runs statements. macro holds the replacements for their arguments, if they belong to a macro.
func (in *Interp) run(body []syntax.Statement, macro *macroCall, then onFailure) error {
	if err := in.nest(); err != nil {
		return err
	}
	top := len(in.frames)
	in.frames = append(in.frames, in.newFrame(body, macro))
	defer func() { in.nesting, in.frames = in.nesting-1, in.frames[:top] }()
	for i := range body {
		statement := &body[i]
		in.frames[top].at = i
		err := in.tick()
		if err != nil {
			return err
		}
		if in.config.Tracer != nil {
			in.trace(statement, macro)
		}
		switch statement.Kind {
		case syntax.If:
			err = in.runIf(statement, macro)
		case syntax.Foreach:
			err = in.runForeach(statement, macro)
		case syntax.While:
			err = in.runWhile(statement, macro)
		case syntax.Block:
			err = in.runBlock(statement, macro)
		default:
			err = in.runCommand(statement, macro)
		}
		if in.allowance != nil {
			err = in.carryOn(err)
		}
		if err != nil && (then == leave || !errors.Is(err, errReported)) {
			return err
		}
	}
	return nil
}

// runToReturn runs the body of a function or a file, which no jump leaves.
func (in *Interp) runToReturn(body []syntax.Statement, macro *macroCall, then onFailure) error {
	loops := in.loops
	in.loops, in.frames = 0, append(in.frames, frame{})
	err := in.run(body, macro, then)
	in.loops, in.frames = loops, in.frames[:len(in.frames)-1]
	if err == nil || !isJump(err) {
		return err
	}
	names := in.returning
	in.returning = nil
	in.propagate(names)
	return nil
}

func (in *Interp) runCommand(statement *syntax.Statement, macro *macroCall) error {
	in.pushStep(statement, macro)
	defer in.popStep()
	args, err := in.arguments(statement, macro)
	if err == nil {
		err = in.checkHeap(args)
	}
	switch {
	case err != nil:
		return err
	case statement.Kind != syntax.Command:
		return in.declare(statement, macro, args)
	}
	if err := in.dispatch(statement.Name, args); err != nil {
		return in.survive(statement.Name, err)
	}
	return in.checkVariables()
}

// open hands the arguments of a block's opening command to read, whose errors belong to that command.
func (in *Interp) open(statement *syntax.Statement, macro *macroCall, read func(args []string) error) error {
	in.pushStep(statement, macro)
	defer in.popStep()
	args, err := in.arguments(statement, macro)
	if err == nil {
		err = read(args)
	}
	if err != nil {
		return in.diagnostic(statement.Name, err)
	}
	return nil
}

func (in *Interp) runIf(statement *syntax.Statement, macro *macroCall) error {
	if in.config.WatchSupplies != nil && syntax.OnlySupplies(statement) {
		_ = in.open(statement, macro, func(args []string) error { // the test reports what cannot be expanded
			if len(args) == len(statement.Args) {
				in.config.WatchSupplies(args[len(args)-1])
			}
			return nil
		})
	}
	for clause := statement; clause != nil; clause = clause.Else {
		if in.config.Tracer != nil && clause != statement {
			in.trace(clause, macro)
		}
		if clause.Name != "else" {
			holds, err := in.conditions.test(clause, macro)
			if err != nil {
				return err
			}
			if !holds && in.config.WatchSkips != nil {
				in.skip(clause.Body, macro, clause, false)
			}
			if !holds {
				continue
			}
		}
		for later := clause.Else; later != nil && in.config.WatchSkips != nil; later = later.Else {
			in.skip(later.Body, macro, clause, true)
		}
		in.trail = append(in.trail, step{statement: clause, branch: true})
		err := in.run(clause.Body, macro, goOn)
		in.popStep()
		return err
	}
	return nil
}

func (in *Interp) runBlock(statement *syntax.Statement, macro *macroCall) error {
	var (
		variables, policies = true, true
		propagated          []string
	)
	err := in.open(statement, macro, func(args []string) error {
		parsed := Keywords{Multi: "SCOPE_FOR PROPAGATE"}.Parse(args)
		if len(parsed.Rest) > 0 {
			return errors.New("unknown argument " + parsed.Rest[0] + "; expected SCOPE_FOR or PROPAGATE")
		}
		if parsed.Has("SCOPE_FOR") {
			scopes := Keywords{Flags: "VARIABLES POLICIES"}.Parse(parsed.Values("SCOPE_FOR"))
			variables, policies = scopes.Has("VARIABLES"), scopes.Has("POLICIES")
			if len(scopes.Rest) > 0 || !variables && !policies {
				return errors.New("SCOPE_FOR takes VARIABLES, POLICIES or both")
			}
		}
		propagated = parsed.Values("PROPAGATE")
		if !variables && len(propagated) > 0 {
			return errors.New("PROPAGATE needs a scope for VARIABLES")
		}
		return nil
	})
	if err != nil {
		return err
	}
	body := func() error { return in.run(statement.Body, macro, goOn) }
	if policies {
		inner := body
		body = func() error { return in.InPolicyScope(inner) }
	}
	if !variables {
		return body()
	}
	return in.InScope(func() error {
		err := body()
		in.propagate(in.returning)
		in.propagate(propagated)
		return err
	})
}

// jumpCommand returns the command of that name if it is one that jumps, or nil.
func jumpCommand(name string) Command {
	switch name {
	case "return":
		return Fatal(returnCommand)
	case "break", "continue":
		return Fatal(loopCommand)
	}
	return nil
}

func returnCommand(call *Call) error {
	if len(call.Args) == 0 {
		return jumpReturn
	}
	switch state := call.Policies().State(140); {
	case state == model.PolicyUnset:
		call.AuthorWarnf("return() ignores its arguments, because policy CMP0140 is not set")
	case state == model.PolicyNew && call.Args[0] != "PROPAGATE":
		return errors.New("unknown argument " + call.Args[0] + "; expected PROPAGATE")
	case state == model.PolicyNew:
		call.returning = call.Args[1:]
	}
	return jumpReturn
}

func loopCommand(call *Call) error {
	strict := call.Name == "continue" || call.Policies().IsNew(55)
	switch {
	case call.loops == 0 && strict:
		return errors.New("there is no foreach() or while() around it")
	case len(call.Args) > 0 && strict:
		return errors.New("it takes no arguments")
	case call.loops == 0:
		return nil
	case call.Name == "break":
		return jumpBreak
	}
	return jumpContinue
}
