package engine

import (
	"context"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"ortbuild/internal/actor"
	"ortbuild/internal/api/action"
	"ortbuild/internal/base/bounded"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/observe"
)

// Trial runs commands for their verdict, and gathers what that rests on, after a failure too.
// It keeps no journal, snapshot or ledger, and uses no stored result.
type Trial struct {
	Context context.Context
	// Tools looks through View, whose environment the commands get.
	Tools actor.Tools
	View  *observe.View
	// Baseline has the environment against which Grounds.Programs will be checked.
	Baseline *observe.View
	// NewObserver returns an observer that passes over a scratch folder.
	NewObserver func(scratch string) *observe.Observer
	// Provide puts files and folders on disk that the commands may need.
	Provide func(paths ...string) error
	// OnlyModelled has Perform fail with an error rather than run a command that would have to be observed.
	OnlyModelled bool
	// Judge runs one of an action's commands as often as it takes to trust how it ended.
	Judge func(a *action.Action, command action.Command, run RunFunc) (Ending, error)

	mu      sync.Mutex
	files   map[string]bool
	grounds Grounds
}

// RunFunc runs a command once.
type RunFunc func(args []string, dir string) Ending

// Ending is how a command ended.
type Ending struct {
	Args    []string
	Exit    proc.Exit
	Err     error // why it did not start
	Printed string
}

// Grounds is what the verdict of a Trial rests on.
type Grounds struct {
	Files    []string // present or absent; sorted
	Programs observe.Programs
	// Processor says that it rests on this machine's processor, and Incomplete that it may rest on more than is known.
	Processor, Incomplete bool
}

// Grounds sums up the commands so far.
func (t *Trial) Grounds() Grounds {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.grounds.Files = slices.Sorted(maps.Keys(t.files))
	return t.grounds
}

func (t *Trial) note(files []string, processor, incomplete bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.files == nil {
		t.files = map[string]bool{}
	}
	for _, file := range files {
		t.files[filepath.ToSlash(file)] = true
	}
	t.grounds.Processor, t.grounds.Incomplete = t.grounds.Processor || processor, t.grounds.Incomplete || incomplete
}

// Perform runs actions, which work in a scratch folder, in their order until one fails. It returns what each command printed.
func (t *Trial) Perform(actions []*action.Action, scratch string) (printed []string, succeeded bool, err error) {
	for _, a := range actions {
		more, succeeded, err := t.perform(a, scratch)
		printed = append(printed, more...)
		if !succeeded {
			return printed, false, err
		}
	}
	return printed, true, nil
}

func (t *Trial) perform(a *action.Action, scratch string) (printed []string, succeeded bool, err error) {
	for _, output := range a.Outputs {
		err = errors.Join(err, os.MkdirAll(path.Dir(output), 0o777))
	}
	if err = errors.Join(err, t.Provide(a.Inputs...)); err != nil {
		return nil, false, err
	}
	t.View.EndEpoch()
	call := t.Tools.Try(a)
	if reason := call.Traits().Unmodelled; reason != "" && t.OnlyModelled {
		return nil, false, errors.New(reason)
	}
	if err := t.Provide(call.Places()...); err != nil {
		return nil, false, err
	}
	run := t.runner(a, call.Traits(), scratch)
	var discovered []string
	succeeded = true
	for _, command := range a.Commands {
		if len(command.Args) == 0 || !succeeded {
			continue
		}
		ending, err := t.Judge(a, command, run)
		if err != nil {
			return nil, false, err
		}
		succeeded = ending.Err == nil && ending.Exit.Code == 0
		more, rest := call.Discover(ending.Printed, succeeded, func(args []string) {
			asked := run(args, a.Dir)
			t.note(nil, false, asked.Exit.Signal != "" || seemsKilled(asked.Exit))
		})
		discovered, printed = append(discovered, more...), append(printed, rest)
	}
	t.View.EndEpoch()
	files, processor := call.Consulted(discovered)
	t.note(files, processor, false)
	return printed, succeeded, nil
}

func (t *Trial) runner(a *action.Action, traits actor.Traits, scratch string) RunFunc {
	return func(args []string, dir string) Ending {
		output := &bounded.Ends{Size: transcriptLimit}
		spec := proc.Spec{Args: args, Dir: dir, Env: t.View.Env(), Stdout: output, Stderr: output}
		ending := Ending{Args: args}
		if traits.Unmodelled == "" && a.Kind != action.Custom {
			ending.Exit, ending.Err = proc.Run(t.Context, spec)
		} else {
			spec.Env = slices.Concat(spec.Env, traits.Env)
			ending.Exit, ending.Err = t.Observe(spec, scratch)
		}
		ending.Printed = output.String()
		if ending.Err != nil {
			ending.Printed += ending.Err.Error() + "\n"
		}
		return ending
	}
}

// Observe runs a command that no model covers. It needs only Context, Baseline and NewObserver, and is safe for concurrent use.
func (t *Trial) Observe(spec proc.Spec, scratch string) (proc.Exit, error) {
	observer := t.NewObserver(scratch)
	exit, err := observer.Run(t.Context, spec)
	report := observer.Report()
	var files, read []string
	for _, file := range report.Inputs() {
		if !file.IsFolder() {
			files = append(files, file.Path)
		}
		if file.Aspect == observe.Content && !file.IsFolder() {
			read = append(read, file.Path)
		}
	}
	if report.Unknown != "" { // what stands in a program's place is likely to run the next one of its name
		files = append(files, proc.Candidates(path.Base(filepath.ToSlash(spec.Args[0])), spec.Dir, spec.Env)...)
	}
	t.note(files, false, report.Unknown != "" || observer.Disturbed())
	t.mu.Lock()
	defer t.mu.Unlock()
	t.grounds.Programs.Add(t.Baseline, spec.Args, read)
	return exit, err
}

// Recall adds what the actions that a request needs were found to read when they were last built.
func (t *Trial) Recall(request Request) error {
	b := newBuild(t.Context, request)
	if err := b.load(); err != nil {
		return err
	}
	p, err := b.plan()
	if err != nil {
		return err
	}
	t.View.EndEpoch()
	for _, j := range p.jobs {
		t.note(j.Inputs, false, false)
		if j.Kind == action.Phony || j.record == nil {
			continue
		}
		files, processor := t.Tools.Try(j.Action).Consulted(pathsOf(j.record.reported))
		t.note(slices.Concat(files, pathsOf(j.record.traced), pathsOf(j.record.observed)), processor, j.record.byTimes != "")
	}
	return nil
}

// pathsOf returns the names of the facts that are about files.
func pathsOf(facts []*observe.Fact) (names []string) {
	for _, f := range facts {
		if f.Subject.Aspect.OnDisk() && f.Kind != observe.Folder {
			names = append(names, f.Subject.Name)
		}
	}
	return names
}

// currentAsDeclared reports whether a custom command of Request.AsDeclared has nothing to do. Its record stays as it is, for any other build to judge.
func (b *build) currentAsDeclared(j *job) bool {
	r := j.record
	return j.Kind == action.Custom && b.AsDeclared[j.output.Name] && j.isRecorded() && b.view.Holds(r.outputs) && r.times == b.timesOf(j, r.reported)
}

// outdatedAsDeclared reports whether a job of Request.AsDeclared lacks an output, or
// has an input that a tool has just made again, if only with the same bytes.
func (b *build) outdatedAsDeclared(j *job) bool {
	if !b.AsDeclared[j.output.Name] || j.wrote {
		return false
	}
	isAbsent := func(name string) bool { return observe.Stat(name).Kind == observe.Absent }
	isRemade := func(name string) bool {
		maker := b.jobs.maker(b.view.File(name))
		return maker != nil && maker.wrote && maker.Kind != action.Custom
	}
	return slices.ContainsFunc(j.Outputs, isAbsent) || slices.ContainsFunc(j.Inputs, isRemade)
}
