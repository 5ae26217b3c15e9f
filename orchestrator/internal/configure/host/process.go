package host

import (
	"context"
	"io"
	"slices"
	"time"

	"ortbuild/internal/base/filetree"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/observe"
)

// Processes runs a configuration's programs. What they read becomes its input, and what they write its output.
type Processes struct {
	*common
	files *Files
	env   *Environment
}

// WorkDir is where a process with no Dir runs.
func (p *Processes) WorkDir() string { return p.Options.WorkDir }

// run is one pipeline on its way.
type run struct {
	specs []proc.Spec
	// named lists the existing paths that its arguments name.
	named []string
	// copies is how the dependencies that it names were before it, if it cannot be observed.
	copies map[*mount]filetree.Listing
	query  *query // nil unless it may be one
}

// Run runs commands as one pipeline, in the configuration's environment plus
// each spec's own Env. A timeout of 0 means none; one that passes gives
// context.DeadlineExceeded. A program that is not found gives fs.ErrNotExist.
func (p *Processes) Run(pipeline []proc.Spec, timeout time.Duration) ([]proc.Exit, error) {
	p.files.inputs.noteChance() // no observer sees a program read the clock
	again := p.newRepetition(pipeline)
	if again == nil {
		return p.RunIn("", pipeline, timeout)
	}
	if err := again.takeBack(); err != nil {
		return nil, err
	}
	exits, report, err := p.run("", pipeline, timeout, again)
	if err == nil && anyFailed(exits) && again.stumbled(report) {
		rewind(pipeline)
		if again.letStand() {
			return make([]proc.Exit, len(exits)), nil
		}
		again.removeMade(p.files.inputs.isScratch)
		exits, report, err = p.run("", pipeline, timeout, again)
	}
	if err == nil && !anyFailed(exits) {
		again.record(report, pipeline[len(pipeline)-1].Stdout)
	}
	return exits, err
}

func anyFailed(exits []proc.Exit) bool {
	return slices.ContainsFunc(exits, func(exit proc.Exit) bool { return exit.Code != 0 })
}

// RunIn is Run for commands that use a temporary folder, whose files are neither inputs nor outputs.
func (p *Processes) RunIn(temporary string, pipeline []proc.Spec, timeout time.Duration) ([]proc.Exit, error) {
	exits, _, err := p.run(temporary, pipeline, timeout, nil)
	return exits, err
}

// run takes a repetition for a command of the project's own, and else nil.
func (p *Processes) run(temporary string, pipeline []proc.Spec, timeout time.Duration, again *repetition) ([]proc.Exit, *observe.Report, error) {
	observer := p.NewObserver(temporary)
	observer.BeforeChange = func(name string) {
		if again != nil {
			again.beforeChange(name)
		}
		p.beforeChange(name)
	}
	if p.BuildDir == "" {
		observer.Off = "a script keeps no record"
	}
	r, err := p.prepare(pipeline)
	if err != nil {
		return nil, nil, err
	}
	r.named = slices.DeleteFunc(r.named, func(name string) bool { return paths.Within(name, temporary) })
	p.watch(r, pipeline, observer.Off == "" && temporary == "")
	if again != nil && r.copies != nil {
		p.protectNamed(r)
	}
	ctx, start, captured := p.ctx, time.Now(), isCaptured(pipeline[len(pipeline)-1].Stdout)
	if again != nil && r.copies != nil && captured {
		observe.AwaitStampsAfter(start)
	}
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	exits, report, err := p.runOrRestore(ctx, observer, r.specs, again != nil && r.copies == nil)
	if r.query != nil && err == nil {
		r.query.end(exits[0])
	} else {
		r.query = nil
	}
	if again != nil {
		again.noteWriter(report, err == nil && !anyFailed(exits) && !captured)
	}
	p.conclude(r, report)
	if again != nil && r.copies != nil {
		p.files.noteUnseenEdit(start, captured)
	}
	return exits, report, err
}

// NewObserver returns an observer that passes over ortbuild's store, and over a folder unless that is "".
func (p *Processes) NewObserver(ignored string) *observe.Observer {
	return &observe.Observer{Ignore: slices.DeleteFunc([]string{ignored, proc.Getenv(p.Env, "ORTBUILD_CACHE_DIR")}, func(dir string) bool {
		return dir == "" || dir != ignored && (paths.Within(p.SourceDir, dir) || paths.Within(p.BuildDir, dir))
	})}
}

// RunApart is Run for a caller that keeps its own record, from what observer reports;
// see Outcome.Include. An Env, if the spec has one, is the whole environment.
func (p *Processes) RunApart(observer *observe.Observer, spec proc.Spec) (proc.Exit, error) {
	r, err := p.prepare([]proc.Spec{spec})
	if err != nil {
		return proc.Exit{}, err
	}
	if spec.Env != nil {
		r.specs[0].Env = spec.Env
	}
	exits, err := runObserved(p.ctx, observer, r.specs)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.files.anyMayHaveChanged()
	p.revision++
	if err != nil {
		return proc.Exit{}, err
	}
	return exits[0], nil
}

// runObserved runs a pipeline again, unobserved, if being observed may have changed what it did.
func runObserved(ctx context.Context, observer *observe.Observer, specs []proc.Spec) ([]proc.Exit, error) {
	exits, err := observer.Pipeline(ctx, specs)
	if !observer.Disturbed() || ctx.Err() != nil {
		return exits, err
	}
	rewind(specs)
	observer.Off = "it does not work while it is observed"
	return observer.Pipeline(ctx, specs)
}

// rewind readies the streams of a pipeline for another run.
func rewind(specs []proc.Spec) {
	for _, spec := range specs {
		if input, ok := spec.Stdin.(io.Seeker); ok {
			_, _ = input.Seek(0, io.SeekStart) // it is in memory
		}
		reset(spec.Stdout)
		reset(spec.Stderr)
	}
}

// reset has a writer that keeps a process's output forget it.
func reset(output io.Writer) {
	if kept, ok := output.(interface{ Reset() }); ok {
		kept.Reset()
	}
}

// prepare completes the specs, and puts on disk what they need.
func (p *Processes) prepare(pipeline []proc.Spec) (*run, error) {
	observe.AwaitStampsAfter(p.start) // only their times tell of the files that an unobserved process writes
	p.mu.Lock()
	defer p.mu.Unlock()
	r, f := &run{}, p.files
	for _, spec := range pipeline {
		spec.Env = p.env.variables.with(spec.Env)
		if spec.Dir == "" {
			spec.Dir = p.Options.WorkDir
		}
		spec.Dir = f.clean(spec.Dir)
		named := f.namedPaths(spec)
		var err error
		if p.Dry {
			err = f.exposeSparingly(append(named, spec.Dir))
		} else {
			err = f.layers.materialize()
		}
		if err != nil {
			return nil, err
		}
		r.specs, r.named = append(r.specs, spec), append(r.named, named...)
	}
	return r, nil
}

// watch readies what will tell of a run's doings.
func (p *Processes) watch(r *run, asGiven []proc.Spec, mayBeQuery bool) {
	observable := p.BuildDir != "" && observe.Available() == nil
	p.mu.Lock()
	defer p.mu.Unlock()
	if observable {
		if mayBeQuery && !p.Dry && len(r.specs) == 1 {
			r.query = p.newQuery(&r.specs[0], asGiven[0].Env)
		}
		return
	}
	r.copies = map[*mount]filetree.Listing{}
	reached := slices.Clone(r.named)
	for _, spec := range r.specs {
		if spec.Dir != p.Options.WorkDir {
			reached = append(reached, spec.Dir)
		}
	}
	for _, name := range reached {
		p.files.claims.notifyOf(name)
		if m := p.files.mounts.at(name); m != nil && m.real && r.copies[m] == nil && !p.Dry {
			r.copies[m] = filetree.List(m.dest)
		}
	}
}

// beforeChange is called while a process waits to change a file.
func (p *Processes) beforeChange(name string) {
	if observe.IsCache(name) {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.files.beforeProcessChanges(name)
}

// conclude records what the processes did.
func (p *Processes) conclude(r *run, report *observe.Report) {
	p.mu.Lock()
	defer p.mu.Unlock()
	f, in := p.files, p.files.inputs
	f.anyMayHaveChanged()
	if !isQuery(report) {
		p.revision++
	}
	if p.BuildDir == "" {
		return
	}
	in.unobserved = in.unobserved || report.Unknown != ""
	learnt, programs := in.learnFrom(report, r.specs, r.query != nil && isQuery(report))
	wrote := f.noteWrites(report.Writes)
	for m, before := range r.copies {
		f.noteUnobservedEdits(m, before)
	}
	if r.copies != nil && slices.ContainsFunc(r.named, f.isProjects) {
		in.mayHaveWritten = true
	}
	if p.Dry {
		return
	}
	in.noteSetting(observe.Property, observe.Processors) // a program learns that from no file
	if r.query != nil && !wrote && isQuery(report) && !learnt.hasPending() {
		r.query.answers, r.query.programs = learnt, programs
		in.queries = append(in.queries, r.query)
		return
	}
	in.main.merge(learnt)
	in.programs.Merge(programs)
	if r.copies != nil {
		for _, name := range r.named {
			in.noteRead(name)
		}
	}
}

// isCaptured reports whether the project keeps what a process printed.
func isCaptured(output io.Writer) bool {
	kept, ok := output.(interface{ Captured() bool })
	return ok && kept.Captured()
}

// protectNamed takes a process that cannot be observed to be about to edit the sources that it names.
func (p *Processes) protectNamed(r *run) {
	p.mu.Lock()
	defer p.mu.Unlock()
	f := p.files
	for _, name := range r.named {
		if mode, exists := diskMode(name, false); !exists || !mode.IsRegular() || !f.isSource(name) {
			continue
		}
		f.noteEdit(name, name)
		f.claims.noteAlteration(name, inPart)
		if err := f.claims.beforeChanging(name, nil); err != nil {
			f.claims.warn(err)
		}
	}
}
