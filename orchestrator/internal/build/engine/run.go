package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"ortbuild/internal/actor"
	"ortbuild/internal/api/action"
	"ortbuild/internal/api/event"
	"ortbuild/internal/observe"
	"ortbuild/internal/store"
)

// execution is a job from its admission to its end.
type execution struct {
	*scheduler
	job     *job
	ticket  ticket
	release func() // nil while it holds no slot of the Pool
	next    *record
	outcome outcome
	printed transcript
	effects *effects
	// log stands in for the record until the commands have ended; it may be nil.
	log *runLog
	// generation is the latest run of a custom command; nil if the store has no part in that.
	generation *generation

	leaveRemote func() // frees its slot of the RemotePool; nil if it is not meant for the Executor
}

func (x *execution) enterPool() (err error) {
	if x.release == nil {
		x.release, err = x.Pool.acquire(x.ctx, x.ticket)
	}
	return err
}

// leavePool frees the slot for another job, while this one is hashed and stored.
func (x *execution) leavePool() {
	if x.release != nil {
		if x.outcome.PeakMemory > 0 {
			x.notePeak(x.job, x.outcome.PeakMemory)
		}
		x.outcome.End = time.Now()
		x.release()
		x.release = nil
	}
}

var errStopped = errors.New("the build is stopping")

func (x *execution) run(j *job) outcome {
	x.job, x.next, x.outcome.Start = j, x.newRecord(j), time.Now()
	x.printed.spill = func(text string) { x.Events(event.Message{Level: event.Stdout, Text: text}) }
	writing, err := x.beginWriting(j)
	if err != nil {
		return failure(err)
	}
	x.log = x.newRunLog(j)
	defer x.log.end()
	err = x.runCommands()
	o, r := &x.outcome, x.next
	o.Output = x.printed.since(0)
	if x.release != nil || o.End.IsZero() {
		o.End = time.Now()
	}
	if o.Outcome != event.Cached && err == nil { // a failure stops early, and would understate both
		r.duration, r.peakMemory = o.End.Sub(o.Start), o.PeakMemory
	}
	if err == nil {
		x.succeed()
		err = x.generation.conclude()
	}
	if err != nil {
		o.Outcome, o.Err, o.uncacheable = event.Failed, err, ""
		r.status, r.facts, r.reported, r.traced = failed, nil, nil, nil
		if x.ctx.Err() != nil || errors.Is(err, errStopped) {
			r.status = started
		}
	}
	if err := writing.finish(r); err != nil && o.Err == nil {
		o.Outcome, o.Err, r.status = event.Failed, err, failed
	}
	if j.isProjects() {
		x.ownWrites.note()
	}
	x.journal.add(j, r, true)
	if errors.Is(err, errStopped) {
		return outcome{abandoned: true}
	}
	return *o
}

// succeed completes the record of a job whose commands have all succeeded.
func (x *execution) succeed() {
	j, r := x.job, x.next
	r.outputs, j.wrote = x.observeOutputs(j), true
	if j.AlwaysRun {
		return
	}
	if j.AlwaysUnlessObserved && x.effects.unknown != "" {
		r.status, r.origin = unreliable, "its sources may change at any time, and "+x.effects.unknown
	}
	if j.isProjects() && r.byTimes == "" && showsClock(r, x.extent) {
		r.byTimes = "what it wrote seems to hold the date or the time"
	}
	if j.isProjects() || r.byTimes != "" {
		r.times = x.timesOf(j, r.reported)
	}
	if j.Kind == action.Custom {
		// To leave an output unmade is how a project has a command run in every build. That is needless only
		// if the command has made others, from inputs that are all known, and keeps no state.
		isAbsent := func(f *observe.Fact) bool { return f.Kind == observe.Absent }
		declared := r.outputs[:len(j.Outputs)]
		madeAny := slices.ContainsFunc(declared, func(f *observe.Fact) bool { return !isAbsent(f) })
		if slices.ContainsFunc(declared, isAbsent) && (!madeAny || r.byTimes != "" || r.keepsState || len(r.edited) > 0) {
			r.status, r.origin = unreliable, "its command leaves an output unmade"
		}
	}
}

func (x *execution) steps() error {
	j := x.job
	if err := x.makeFolders(j); err != nil {
		return err
	}
	if err := x.runStep(action.PreLink); err != nil {
		return err
	}
	if j.HasSteps() {
		x.ownWrites.note()
	}
	if err := x.produce(); err != nil {
		return err
	}
	if err := x.makeSymlinks(j); err != nil {
		return err
	}
	return x.runStep(action.PostBuild)
}

// runStep runs the commands of a step around the main ones.
func (x *execution) runStep(step action.Step) error {
	for _, command := range x.job.Commands {
		if command.Step != step || len(command.Args) == 0 {
			continue
		}
		if err := x.enterPool(); err != nil {
			return err
		}
		if err := x.runCommand(command, x.effects.project, true); err != nil {
			return err
		}
	}
	return nil
}

// produce gets the outputs of the main commands. It looks in the store once
// more, since another build may have made them while this one waited.
func (x *execution) produce() error {
	for {
		d, err := x.describe(x.job)
		if err != nil {
			return err
		}
		if !x.cache.takes(d) {
			return x.runMain(d, nil)
		}
		done, busy := x.Pool.claim(d.base)
		if busy == nil {
			defer done()
			return x.restoreOrRun(d)
		}
		x.leavePool()
		<-busy
		x.outcome.Start = time.Now()
		if x.stopped() {
			return errStopped
		}
	}
}

func (x *execution) restoreOrRun(d *description) error {
	h := x.cache.lookUp(d)
	if h == nil || x.VerifyHits {
		return x.runMain(d, h)
	}
	if x.AuditInputs {
		return x.runMain(d, nil)
	}
	restored, err := x.cache.restore(d, h)
	if err != nil {
		return err
	}
	if !restored {
		return x.runMain(d, nil)
	}
	h.fill(x.next, d)
	x.outcome.Outcome = event.Cached
	x.printed.add(replayedOutput(x.roots, x.job, h.result.Output))
	return nil
}

// runMain runs the main commands, and compares their result with expected if there is one.
func (x *execution) runMain(d *description, expected *hit) error {
	j := x.job
	if j.Kind == action.Custom && !j.AlwaysRun {
		x.next.owned = x.next.owned || !slices.ContainsFunc(j.Outputs, func(file string) bool { return observe.Stat(file).Kind != observe.Absent })
		// A killed command leaves half an output, which the next build must know to be its own.
		begun := *x.next
		begun.status = started
		x.journal.add(j, &begun, true)
	}
	m := &mainRun{execution: x, description: d, mark: x.printed.mark()}
	if j.Kind == action.Custom {
		m.observer = x.effects.project
	} else if d.Unmodelled != "" || x.effects.tracedBefore {
		m.observer = x.effects.observeTool()
	}
	audited := x.AuditInputs && m.observer == nil
	if audited {
		m.observer = x.effects.newObserver()
	}
	r, err := m.attempt()
	if err == nil && audited && r.Unmodelled == "" {
		err = m.audit(r)
	}
	if err == nil && r.Unmodelled != "" && (m.observer == nil || audited) && x.canObserve() {
		// Only the files that it read have shown that it may read more.
		x.printed.rewind(m.mark)
		m.observer, x.leaveRemote = x.effects.observeTool(), nil
		r, err = m.attempt()
	}
	if err != nil {
		return err
	}
	return m.conclude(r, expected)
}

// attempt runs the main commands once, and returns what they read.
func (m *mainRun) attempt() (*reading, error) {
	x, j := m.execution, m.execution.job
	err := m.launch()
	reported, finishErr := m.description.call.Finish(m, err == nil)
	err = cmp.Or(err, finishErr)
	if err == nil && j.Kind != action.Custom && observe.Stat(j.Outputs[0]).Kind == observe.Absent {
		err = fmt.Errorf("the command succeeded but did not make %s", x.roots.Display(j.Outputs[0]))
	}
	if err != nil {
		if !errors.Is(err, errStopped) {
			x.removeOutputs(j, x.next.owned)
		}
		return nil, err
	}
	if !j.HasSteps() {
		x.leavePool()
	}
	return m.verifiedReading(reported), nil
}

// verifiedReading looks at everything afresh, and notes an input that the commands may have seen otherwise.
func (m *mainRun) verifiedReading(reported []*observe.Subject) *reading {
	x, d, j := m.execution, m.description, m.execution.job
	// A custom command may touch or edit its own inputs. Only somebody else's bytes count against it.
	byTime := j.Kind != action.Custom
	m.changed = ""
	for i, f := range d.Facts {
		now, stamp := x.view.Reobserve(f.Subject)
		maker := x.jobs.maker(f.Subject)
		if maker == j || f.Kind == observe.Folder && now.Kind == observe.Folder {
			continue
		}
		if now != f && !byTime && x.effects.mayHaveWritten(f.Subject.Name) {
			d.Facts[i] = now
		} else if now.Bytes() != f.Bytes() || byTime && now.Kind.IsFile() && maker == nil && m.mayHaveChanged(f.Subject, stamp) {
			m.changed = f.Subject.Name
		}
	}
	for _, file := range reported {
		f, stamp := x.view.Reobserve(file)
		if f.Kind != observe.Folder && m.mayHaveChanged(file, stamp) && x.jobs.maker(file) != j || byTime && f.Kind == observe.Absent {
			m.changed = file.Name
		}
	}
	traced := x.effects.toolInputs(reported)
	r := d.read(reported, observe.Subjects(traced))
	// The searches may rest on listings from before the commands ran.
	outdated := false
	for _, f := range r.Facts[len(reported) : len(r.Facts)-len(traced)] {
		now, _ := x.view.Reobserve(f.Subject)
		outdated = outdated || now != f
	}
	if outdated {
		r = d.read(reported, observe.Subjects(traced))
	}
	for _, file := range r.Unread {
		if m.mayHaveChanged(file, observe.Stat(file.Name)) {
			m.changed = file.Name
		}
	}
	m.changed = cmp.Or(m.changed, m.lostUnder(r.Tested))
	for i, f := range traced {
		if r.traced[i] != f {
			m.changed = f.Subject.Name
		}
	}
	if m.changed != "" {
		// What was worked out once for many actions, such as a tool's installation, may rest on the old
		// file. If that were kept, every later action would seem to have had an input change under it.
		x.view.EndEpoch()
	}
	return r
}

// conclude fills the record of main commands that succeeded, and stores their result if it can be trusted.
func (m *mainRun) conclude(r *reading, expected *hit) error {
	x, d, j, next := m.execution, m.description, m.execution.job, m.execution.next
	d.fill(next, r)
	uncacheable, unreliableFor := m.judge(r), d.unreliable
	if m.changed != "" {
		unreliableFor = x.roots.Display(m.changed) + " changed while it was last built"
	}
	if unreliableFor != "" {
		next.status, next.origin = unreliable, unreliableFor
	}
	x.outcome.uncacheable = uncacheable
	if j.Kind == action.Custom {
		next.key = d.key(r, 0)
		return nil
	}
	files, pinned, kept := x.cache.capture(d, r, x.Store != nil && uncacheable == "")
	next.key, next.pins = d.key(r, pinned), pinned
	switch {
	case unreliableFor != "":
	case uncacheable != "":
		next.origin = "it ran, and is never cached: " + uncacheable
	case kept:
		result := &store.Result{Files: files, Output: storedOutput(x.roots, j, x.printed.since(m.mark))}
		made := &hit{reading: r, key: next.key, pinned: pinned, result: result}
		x.outcome.onlyForPath = expected == nil && r.Relocatable && x.cache.hasForOtherPaths(d, made)
		x.cache.remember(d, made, true)
		x.cache.rememberLoosely(d, made)
		parts := slices.Concat(d.Parts, d.pinnedParts(r, pinned))
		next.origin = "it ran, since the store did not have it: " + x.cache.noteHistory(d, parts, x.outcome)
		if expected != nil && !d.Unrepeatable {
			next.origin = "it ran, to verify the store's copy"
			return compareResults(x.roots, expected.result.Files, files)
		}
	}
	return nil
}

// judge returns why a result cannot be stored, or "", and notes in the record if it has inputs that are not known.
func (m *mainRun) judge(r *reading) (uncacheable string) {
	x, d := m.execution, m.description
	unknown := ""
	switch unmodelled := cmp.Or(d.Unmodelled, r.Unmodelled); {
	case r.Incomplete:
		unknown = r.Uncacheable
	case unmodelled != "" && x.effects.toolUnknown() != "":
		unknown = unmodelled + ", and " + x.effects.toolUnknown()
	}
	x.next.byTimes = unknown
	switch {
	case x.effects.replayed != nil:
		return ""
	case x.job.Kind == action.Custom:
		return d.Uncacheable
	case m.changed != "":
		return "an input changed while it ran"
	case x.printed.spilled > 0:
		return "it prints more than can be replayed"
	case x.effects.toolWroteMore():
		return "writes files beside its output"
	}
	return cmp.Or(d.Uncacheable, r.Uncacheable, unknown)
}

var _ actor.Runner = (*mainRun)(nil)
