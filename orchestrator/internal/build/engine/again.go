package engine

import (
	"errors"
	"os"
	"slices"

	"ortbuild/internal/api/action"
	"ortbuild/internal/observe"
)

// A project's command runs again on top of what its last run left, as under any other tool:
// it may be a build of its own, or keep a counter or a download. Three things are taken back.
//
//   - Its edits of other rules' outputs, always, so that they are made once.
//   - Its edits of any other file, before an extra run: one that a tool going by times would not
//     make, and that the project therefore does not expect. If they cannot be, there is no extra run.
//   - The files that it created, if the run shows that they stood in its way or are no longer wanted.

// isExtra reports whether to run a job now would be an extra run.
func (b *build) isExtra(j *job) bool { return j.isProjects() && (j.unprompted || b.hasSameTimes(j)) }

// markUnprompted notes of a job with work to do whether a tool going by times would leave it and all its inputs
// alone. Its run is then an extra one even though others have rewritten those. Its upstream jobs are marked already.
func (b *build) markUnprompted(j *job) {
	j.unprompted = (j.Kind == action.Phony || b.hasSameTimes(j)) && !slices.ContainsFunc(j.Inputs, func(name string) bool {
		maker := b.jobs.maker(b.view.File(name))
		return maker != nil && maker != j && maker.dirty && !maker.unprompted
	})
}

func (b *build) hasSameTimes(j *job) bool {
	r := j.record
	if !j.isProjects() || r == nil {
		return false
	}
	if r.status == failed || r.status == started { // it has times only if that run was an extra one, and so is the next
		return !j.AlwaysRun && r.times == b.timesOf(j, r.reported)
	}
	return j.isRecorded() && r.times == b.timesOf(j, r.reported) &&
		!slices.ContainsFunc(r.outputs, func(f *observe.Fact) bool {
			return f.Kind != observe.Absent && b.view.Observe(f.Subject).Kind == observe.Absent
		})
}

// postponeExtraRuns is for a build that has stopped early. The extra runs that it did not
// reach must still be such in the next, although those before them have rewritten their inputs.
func (b *build) postponeExtraRuns(p *plan) {
	for _, j := range p.jobs {
		j.times.Store(nil)
	}
	for _, j := range p.jobs {
		if j.unprompted && !j.verified && j.isProjects() && j.isRecorded() && j.record.byTimes == "" {
			postponed := *j.record
			postponed.times = b.timesOf(j, postponed.reported)
			b.journal.add(j, &postponed, false)
		}
	}
}

// giveUpExtraRuns makes a record go by times alone, if an extra run would meet an edit that cannot be taken back.
func (b *build) giveUpExtraRuns(j *job, r *record) {
	isStuck := func(f *observe.Fact) bool { return !b.isProduct(j, f.Subject.Name) && !b.canRestore(j.output, f) }
	if slices.ContainsFunc(r.edited, isStuck) && b.isExtra(j) {
		r.observed, r.environment, r.undeclared, r.overwritten, r.edited = nil, nil, nil, nil, nil
		r.byTimes = "it edits a file in place, which has changed since"
	}
}

// undoEdits prepares a job's next run, and notes that in its next record.
func (b *build) undoEdits(j *job, next *record, extra bool) {
	if j.Incremental || b.journal.readOnly {
		return
	}
	if !j.isProjects() && len(next.undeclared)+len(next.overwritten) > 0 { // they are those of a step that is gone, or a tool's
		b.removeCreated(b.inBuildFolder(next.undeclared))
		next.undeclared, next.overwritten = nil, nil
	}
	if len(next.edited) == 0 {
		return
	}
	undone := &observe.Report{}
	for _, f := range next.edited {
		if name := f.Subject.Name; extra || b.isProduct(j, name) {
			b.restoreOriginals(j.output, []*observe.Fact{f})
			undone.Writes = append(undone.Writes, observe.Write{Path: name, Existed: true})
		} else {
			os.Remove(b.originalPath(j.output, name))
		}
	}
	b.writes.add(j, undone, nil, true)
	next.edited = nil
}

// runCommands runs all of a job's commands, and once more from a clean start if the first run calls for that.
func (x *execution) runCommands() error {
	j, extra := x.job, x.isExtra(x.job)
	causes := x.changedInputs(j)
	var protected *protection
	if extra {
		protected = x.newProtection(j.record)
		x.next.times = x.timesOf(j, nil) // for the next run, should this one not succeed
	}
	err := x.runOnce(extra, protected)
	first := x.effects
	switch _, failed := errors.AsType[*commandError](err); {
	case x.stopped() || x.journal.readOnly || first.unknown != "":
		return err
	case err != nil:
		if !failed || !extra || !first.metEarlierRun || x.next.keepsState && first.readAny(causes) {
			return err
		}
	case len(first.leftovers) == 0 || j.Incremental || j.AlwaysRun && !slices.Equal(x.Targets, []string{"all"}):
		return nil // a target that is asked for by name is run for its effects, which may add up
	case !first.relied:
		x.removeCreated(first.leftovers)
		x.next.undeclared = x.present(x.next.undeclared)
		return nil
	case x.next.keepsState:
		return nil
	}
	if !x.canRemoveAll(j, x.next) {
		return err
	}
	x.removeAll(x.next)
	x.next.undeclared, x.next.status, x.next.byTimes = x.present(x.next.undeclared), succeeded, ""
	x.printed.rewind(0)
	failedBefore := err != nil
	err = x.runOnce(true, protected)
	if !failedBefore && len(x.present(first.leftovers)) == len(first.leftovers) {
		x.next.keepsState = true // it had only left them alone because they were up to date
	}
	return err
}

// runOnce takes nil for a run that guards no sources.
func (x *execution) runOnce(extra bool, protected *protection) error {
	x.effects = x.newEffects(x.job, x.next)
	if x.log != nil {
		x.effects.project.BeforeWrite = func(w observe.Write) { x.effects.logAhead(x.log, w) }
	}
	x.effects.protection = protected
	x.undoEdits(x.job, x.next, extra)
	if protected != nil {
		x.next.observed = protected.found()
	}
	x.removeByproducts(x.job, x.next)
	err := x.steps()
	x.effects.conclude(err == nil)
	return err
}

// changedInputs returns the observed inputs of a job that are no longer as they were.
func (b *build) changedInputs(j *job) map[string]bool {
	if j.record == nil {
		return nil
	}
	return namesOf(slices.DeleteFunc(slices.Clone(j.record.observed), func(f *observe.Fact) bool { return b.view.Observe(f.Subject).Same(f.State) }))
}

// readAny reports whether the project's commands read any of some files.
func (e *effects) readAny(files map[string]bool) bool {
	return slices.ContainsFunc(e.project.Report().Reads, func(read observe.Read) bool { return read.Aspect == observe.Content && files[read.Path] })
}

// present returns the facts whose files are there now.
func (b *build) present(facts []*observe.Fact) []*observe.Fact {
	return slices.DeleteFunc(slices.Clone(facts), func(f *observe.Fact) bool { return b.view.Observe(f.Subject).Kind == observe.Absent })
}
