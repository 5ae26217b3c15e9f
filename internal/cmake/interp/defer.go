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
	if len(in.trail) == 0 {
		return nil, errors.New("only CMake code can defer a call")
	}
	running := in.trail[len(in.trail)-1]
	deferred := &Deferred{ID: id, statement: syntax.Statement{Pos: running.statement.Pos, Name: command}}
	var skipped []string
	for _, arg := range running.statement.Args {
		var err error
		if len(skipped) < skip {
			var text string
			if text, err = in.argumentText(&arg, running.macro); err == nil {
				skipped, err = in.appendArgument(skipped, text, arg.Quoting, len(text))
			}
		} else {
			if running.macro != nil && arg.Quoting != syntax.Bracket {
				arg.Raw, err = in.substituteMacro(running.macro, arg.Raw)
			}
			deferred.statement.Args = append(deferred.statement.Args, syntax.NewArgument(arg.Raw, arg.Quoting))
		}
		if err != nil {
			return nil, err
		}
	}
	if len(skipped) != skip {
		return nil, errors.New("the command's arguments must be written after its name, not come in one list with it")
	}
	return deferred, nil
}

// runDeferred runs a directory's deferred calls, and those that they add.
func (in *Interp) runDeferred(open *openDirectory) error {
	for len(open.deferred) > 0 {
		next := open.deferred[0]
		open.deferred = open.deferred[1:]
		if err := in.runToReturn([]syntax.Statement{next.statement}, nil); err != nil {
			return err
		}
	}
	return nil
}
