package interp

import (
	"errors"

	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/syntax"
)

// Deferred is a call that waits for the end of a directory.
type Deferred struct {
	ID        string
	statement syntax.Statement
}

// Call returns the command's name and its arguments, which are not evaluated yet.
func (d *Deferred) Call() []string {
	words := []string{d.statement.Name}
	for _, arg := range d.statement.Args {
		words = append(words, arg.Raw)
	}
	return words
}

// DeferredCalls returns the calls that a directory has yet to run, as a list
// that the caller may change, or nil if the directory has ended.
func (in *Interp) DeferredCalls(dir *model.Directory) *[]*Deferred {
	index := in.openIndex(dir)
	if index < 0 || in.script {
		return nil
	}
	return &in.running[index].deferred
}

// NewDeferred returns a call of a lower-case command whose arguments are those
// of the running statement, as written, that follow the first skip evaluated ones.
func (in *Interp) NewDeferred(id, command string, skip int) (*Deferred, error) {
	rest, err := in.writtenAfter(skip)
	if err != nil {
		return nil, err
	}
	running := in.trail[len(in.trail)-1]
	deferred := &Deferred{ID: id, statement: syntax.Statement{Pos: running.statement.Pos, Name: command}}
	for _, arg := range rest {
		if running.macro != nil && arg.Quoting != syntax.Bracket {
			arg.Raw, err = in.substituteMacro(running.macro, arg.Raw)
		}
		if err != nil {
			return nil, err
		}
		deferred.statement.Args = append(deferred.statement.Args, syntax.NewArgument(arg.Raw, arg.Quoting))
	}
	return deferred, nil
}

// CheckSeparate returns an error unless an argument of the running statement, as
// written, ends where the first count evaluated ones do.
func (in *Interp) CheckSeparate(count int) error {
	_, err := in.writtenAfter(count)
	return err
}

// writtenAfter returns the running statement's arguments, as written, that follow the first count evaluated ones.
func (in *Interp) writtenAfter(count int) ([]syntax.Argument, error) {
	if len(in.trail) == 0 {
		return nil, errors.New("only CMake code can make this call")
	}
	running := in.trail[len(in.trail)-1]
	var evaluated []string
	rest := running.statement.Args
	for ; len(rest) > 0 && len(evaluated) < count; rest = rest[1:] {
		text, err := in.argumentText(&rest[0], running.macro)
		if err == nil {
			evaluated, err = in.appendArgument(evaluated, text, rest[0].Quoting, len(text))
		}
		if err != nil {
			return nil, err
		}
	}
	if len(evaluated) != count {
		return nil, errors.New("the command's arguments must be written after its name, not come in one list with it")
	}
	return rest, nil
}

// InDeferredCall reports whether the current directory is running its deferred calls.
func (d *directories) InDeferredCall() bool { return d.running[len(d.running)-1].ending }

// runDeferred runs a directory's deferred calls, and those that they add.
func (in *Interp) runDeferred(open *openDirectory) error {
	open.ending = true
	defer func() { open.ending = false }()
	for len(open.deferred) > 0 {
		next := open.deferred[0]
		open.deferred = open.deferred[1:]
		if err := in.runToReturn([]syntax.Statement{next.statement}, nil, goOn); err != nil {
			return err
		}
	}
	return nil
}
