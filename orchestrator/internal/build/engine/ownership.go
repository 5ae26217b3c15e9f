package engine

import (
	"errors"
	"slices"

	"ortbuild/internal/api/action"
	"ortbuild/internal/api/event"
	"ortbuild/internal/observe"
	"ortbuild/internal/observe/owned"
)

// writtenFiles lists the files that a job's commands may leave behind.
func writtenFiles(a *action.Action) []string {
	if a.Kind == action.Custom && a.Depfile != "" {
		return append(slices.Clip(a.Made()), a.Depfile)
	}
	return a.Made()
}

// writing is a job's outputs from before it touches them until they are claimed.
type writing struct {
	*build
	job    *job
	files  []string
	guards map[string]*owned.Guard
	// untouched holds the signatures of the other files that its commands need not write.
	untouched map[string]observe.Stamp
}

// beginWriting saves what a job might overwrite and is not ours. After a success, finish must follow.
func (b *build) beginWriting(j *job) (*writing, error) {
	w := &writing{build: b, job: j}
	exposed := func(file string) bool { return !b.ledger.Exclusive(file) }
	b.claimRecorded(j.record, exposed)
	w.files, w.guards = writtenFiles(j.Action), map[string]*owned.Guard{}
	if err := w.guardUndeclared(); err != nil {
		return nil, errors.Join(err, w.abandon())
	}
	for i, file := range w.files {
		switch {
		case w.guards[file] != nil:
		case exposed(file):
			guard, err := b.ledger.Guard(file)
			if err != nil {
				return nil, errors.Join(err, w.abandon())
			}
			w.guards[file] = guard
		case j.Kind == action.Custom || i > 0:
			if w.untouched == nil {
				w.untouched = map[string]observe.Stamp{}
			}
			w.untouched[file] = observe.Stat(file)
		}
	}
	return w, nil
}

// guardUndeclared saves what the job wrote undeclared last time and somebody has changed since.
func (w *writing) guardUndeclared() error {
	r := w.job.record
	if r == nil {
		return nil
	}
	for _, f := range slices.Concat(r.undeclared, r.overwritten) {
		name, now := f.Subject.Name, w.view.Observe(f.Subject)
		if f.Subject.Aspect != observe.Content || !now.Kind.IsFile() || !w.extent.holds(name) || now.Same(f.State) && !w.keepsEdit(w.job, now) {
			continue
		}
		guard, err := w.ledger.Guard(name)
		if err != nil {
			return err
		}
		w.files, w.guards[name] = append(slices.Clip(w.files), name), guard
	}
	return nil
}

// abandon ends a writing that made nothing.
func (w *writing) abandon() (err error) {
	for _, guard := range w.guards {
		err = errors.Join(err, guard.Restore())
	}
	return err
}

// finish claims what the job wrote, whether or not it succeeded, and notes in its record if anything is not ours.
func (w *writing) finish(r *record) (err error) {
	for _, file := range w.files {
		guard := w.guards[file]
		if guard == nil {
			w.claimIfWritten(file, r)
			continue
		}
		mine, warning, failure := guard.Settle(owned.Build)
		if warning != nil {
			w.Events(event.Diagnostic{Diagnostic: warning})
		}
		if w.jobs.maker(w.view.File(file)) == nil && file != w.job.Depfile && !w.ledger.AmongSources(file) {
			w.ledger.Forget(file) // its record speaks for it, and a later copy stays out of the way of commands that list its folder
		} else if claim, _ := w.ledger.Lookup(file); observe.Stat(file).Kind.IsFile() && (!mine || claim.Inherited) {
			r.owned = false
		}
		if !mine {
			w.view.Reobserve(w.view.File(file))
		}
		err = errors.Join(err, failure)
	}
	for _, f := range slices.Concat(r.undeclared, r.overwritten) {
		if name := f.Subject.Name; f.Subject.Aspect == observe.Content && w.extent.holds(name) && w.ledger.AmongSources(name) && w.writes.lastWriter(name) == w.job {
			w.ledger.AddGenerated(name, f.Bytes())
		}
	}
	return err
}

func (w *writing) claimIfWritten(file string, r *record) {
	before, optional := w.untouched[file]
	switch {
	case !optional && r.status <= unreliable: // the engine has just hashed it, and it may be large
		w.ledger.Add(file, owned.Claim{Stage: owned.Build, Content: w.view.Observe(w.job.output).Bytes()})
	case !optional && observe.Stat(file).Kind == observe.Absent:
		w.ledger.Forget(file)
	case !optional || observe.Stat(file) != before || w.job.hasSymlink(file):
		w.ledger.AddPresent(file, owned.Build)
	}
}

// claimRecorded enters into the ledger those wanted outputs of a record, which may be nil, that
// are still as the action left them. A build that was killed has not saved its claims, only its records.
func (b *build) claimRecorded(r *record, wanted func(file string) bool) {
	if r == nil || !r.owned {
		return
	}
	for _, f := range r.outputs {
		file := f.Subject.Name
		if !f.Kind.IsFile() || !wanted(file) {
			continue
		}
		if claim, _ := b.ledger.Lookup(file); claim.Content != f.Bytes() && !claim.Inherited && b.view.Observe(f.Subject) == f {
			b.ledger.AddPresent(file, owned.Build)
		}
	}
}

// keepsEdit reports whether an altered output is to stay as it is while its inputs do.
func (b *build) keepsEdit(j *job, output *observe.Fact) bool {
	file := output.Subject.Name
	return j.isProjects() && (j.Kind == action.Custom || output.Subject != j.output) && output.Kind.IsFile() && b.ledger.AmongSources(file) && b.ledger.Edited(file)
}
