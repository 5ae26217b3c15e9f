package nvcc

import (
	"errors"
	"slices"

	"ortbuild/internal/actor"
	"ortbuild/internal/base/parallel"
)

// task is a step on its way.
type task struct {
	*step
	after []*task
	ended chan struct{}

	printed string
	err     error
	// located says that its result may depend on the roots' paths.
	located bool
}

var errSkipped = errors.New("an earlier step failed")

// run starts each step as soon as its inputs are made. What they print is passed on in
// the listing's order, up to the first failure, which is what nvcc would have shown.
func (l *listing) run(r actor.Runner) (Outcome, error) {
	var tasks []*task
	var work []func()
	for _, s := range l.steps {
		t := &task{step: s, ended: make(chan struct{}), err: errSkipped}
		t.after = slices.DeleteFunc(slices.Clone(tasks), func(earlier *task) bool { return !s.needs(earlier.step) })
		tasks, work = append(tasks, t), append(work, func() { l.perform(r, t) })
	}
	parallel.Do(work...)

	printed, _ := r.Printed()
	printed += l.warnings
	defer func() { r.Reprint(printed) }()
	outcome := Outcome{Relocated: l.Relocatable}
	for _, t := range tasks {
		printed += t.printed
		if t.err != nil {
			return Outcome{}, t.err
		}
		outcome.Relocated = outcome.Relocated && !t.located
	}
	return outcome, nil
}

// needs reports whether a step must wait for an earlier one.
func (s *step) needs(earlier *step) bool {
	switch s.kind {
	case preprocess:
		return false
	case dependencies:
		return earlier.kind == preprocess
	case fatbinary, hostCompile:
		return true
	}
	return slices.ContainsFunc(s.files(input, textInput), func(file string) bool { return slices.Contains(earlier.made(), file) })
}

func (l *listing) perform(r actor.Runner, t *task) {
	defer close(t.ended)
	for _, earlier := range t.after {
		<-earlier.ended
		if earlier.err != nil {
			return
		}
	}
	if t.kind == dependencies {
		t.err = l.writeDepfile(t.after)
		return
	}
	request := &actor.Step{Kind: t.kind, Args: []string{"/bin/sh", "-c", t.line}, Dir: l.Dir, Env: l.variables, Memory: memoryOf(t.kind)}
	if t.words != nil {
		t.err = l.addKey(t, request)
		if t.err != nil {
			return
		}
	}
	result, err := r.Step(request)
	t.printed, t.err = result.Printed, err
}

// memoryOf is on the high side of the usual, since it only counts until a like step has been measured.
func memoryOf(kind string) int64 {
	switch kind {
	case cicc:
		return 2600 << 20
	case ptxas, cudafe, hostCompile:
		return 700 << 20
	}
	return 150 << 20
}
