package inputs

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"ortbuild/internal/actor"
	"ortbuild/internal/api/action"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/observe"
	"ortbuild/toolchain/modules"
)

// scanCall runs the preprocessor, if the scan has one, as the model of a compile says, and then reads its result.
type scanCall struct {
	*call
	// preprocessed is that result if it is known without running anything, and else nil.
	preprocessed []byte
}

func (t *tools) describeScan(a *action.Action, declared []*observe.Subject) actor.Call {
	if len(a.Commands) == 0 {
		c := t.describeOwnWork(a, declared)
		c.in.Note(actor.Other, fmt.Sprint(scanVersion, modules.WidthOf(a.Source, a.Flags)))
		return scanCall{call: c}
	}
	if spared := t.withoutPreprocessor(a, declared); spared.preprocessed != nil {
		return spared
	}
	compile := *a
	compile.Kind = action.Compile
	c := t.describeCall(&compile, declared)
	c.in.Note(actor.Other, scanVersion)
	return scanCall{call: c}
}

// withoutPreprocessor returns the call for a Fortran source that the preprocessor would leave as it is.
func (t *tools) withoutPreprocessor(a *action.Action, declared []*observe.Subject) scanCall {
	args := a.Commands[0].Args
	if a.Tool.Language != "Fortran" || len(a.Commands) > 1 || args[0] != a.Tool.Path {
		return scanCall{}
	}
	c := t.describeOwnWork(a, declared)
	c.describeCommands()
	c.in.Note(actor.Other, scanVersion)
	c.needs.Compilers = []string{c.Program(args[0], a.Dir)}
	c.describeWrappers(c.needs)
	text, err := os.ReadFile(a.Source)
	if err != nil || c.needs.Unmodelled != "" {
		return scanCall{}
	}
	return scanCall{c, modules.Unchanged(a.Source, text, args[1:])}
}

func (s scanCall) Run(r actor.Runner) error {
	if s.preprocessed == nil {
		return s.call.Run(r)
	}
	return actor.WriteOutput(s.action.Outputs[1], s.preprocessed)
}

// scanVersion changes whenever a scan or a collation would come to write something else.
const scanVersion = "modules 2"

// describeOwnWork starts the call of an action that runs no command.
func (t *tools) describeOwnWork(a *action.Action, declared []*observe.Subject) *call {
	c := &call{action: a, recorder: recorder{tools: t}, needs: &Needs{}}
	for _, file := range declared {
		c.keyFile(c.consult(file))
	}
	return c
}

func (s scanCall) Finish(r actor.Runner, succeeded bool) ([]*observe.Subject, error) {
	a := s.action
	read, err := s.call.Finish(r, succeeded)
	if !succeeded || err != nil {
		return read, err
	}
	file := slices.Concat(a.Outputs[1:], a.Byproducts, []string{a.Source})[0]
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var unit modules.Unit
	if a.Tool.Language == "Fortran" {
		unit = modules.ScanFortran(text, modules.WidthOf(a.Source, a.Flags))
		if file != a.Source { // gfortran writes no depfile until the modules are there
			read = distinct.InPlace(append(read, s.resolveAll(a.Dir, modules.Headers(text))...))
		}
	} else {
		unit = modules.ScanCXX(text)
	}
	for _, temporary := range a.Byproducts {
		os.Remove(temporary)
	}
	list, err := json.Marshal(unit)
	return read, errors.Join(err, actor.WriteOutput(a.Outputs[0], list))
}

func (scanCall) Ship(actor.Runner) (*actor.Shipment, error) { return nil, errors.New("a scan") }

func (scanCall) Loose() actor.Call { return nil }

// collateCall has done its work once it is described, since only that tells what it reads.
type collateCall struct {
	*call
	files map[string][]byte
	err   error
}

func (t *tools) describeCollation(a *action.Action, declared []*observe.Subject) actor.Call {
	c := collateCall{call: t.describeOwnWork(a, declared)}
	c.in.Note(actor.Other, scanVersion)
	c.files, c.err = modules.Collate(a.Inputs[0], func(name string) ([]byte, bool) {
		if !c.File(name) {
			return nil, false
		}
		text, err := os.ReadFile(name)
		return text, err == nil
	})
	return c
}

func (c collateCall) Run(actor.Runner) error {
	for file, text := range c.files {
		if err := actor.WriteOutput(file, text); err != nil {
			return err
		}
	}
	return c.err
}
