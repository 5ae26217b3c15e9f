package engine

import (
	"errors"
	"slices"

	"ortbuild/internal/api/action"
	"ortbuild/internal/api/event"
	"ortbuild/internal/observe/owned"
)

// writtenFiles lists the files that a job's commands may leave behind.
func writtenFiles(a *action.Action) []string {
	if a.Kind == action.Custom && a.Depfile != "" {
		return append(slices.Clip(madeFiles(a)), a.Depfile)
	}
	return madeFiles(a)
}

// writing is a job's outputs from before it touches them until they are claimed.
type writing struct {
	*build
	job    *job
	guards map[string]*owned.Guard
	// untouched holds the signatures of the other files that its commands need not write.
	untouched map[string]signature
}

// beginWriting saves what a job might overwrite and is not ours. After a success, finish must follow.
func (b *build) beginWriting(j *job) (*writing, error) {
	w := &writing{build: b, job: j}
	exposed := func(file string) bool { return !b.ledger.Exclusive(file) }
	b.claimRecorded(j.output.record, exposed)
	for i, file := range writtenFiles(j.Action) {
		switch {
		case exposed(file):
			guard, err := b.ledger.Guard(file)
			if err != nil {
				return nil, errors.Join(err, w.abandon())
			}
			if w.guards == nil {
				w.guards = map[string]*owned.Guard{}
			}
			w.guards[file] = guard
		case j.Kind == action.Custom || i > 0:
			if w.untouched == nil {
				w.untouched = map[string]signature{}
			}
			w.untouched[file] = stat(file)
		}
	}
	return w, nil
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
	for _, file := range writtenFiles(w.job.Action) {
		guard := w.guards[file]
		if guard == nil {
			w.claimIfWritten(file, r)
			continue
		}
		mine, warning, failure := guard.Settle(owned.Build)
		if warning != nil {
			w.Events(event.Diagnostic{Diagnostic: warning})
		}
		if claim, _ := w.ledger.Lookup(file); stat(file).kind.isFile() && (!mine || claim.Inherited) {
			r.owned = false
		}
		if !mine {
			w.files.reobserve(w.files.node(file))
		}
		err = errors.Join(err, failure)
	}
	return err
}

func (w *writing) claimIfWritten(file string, r *record) {
	before, optional := w.untouched[file]
	switch {
	case !optional && r.status <= unreliable: // the engine has just hashed it, and it may be large
		w.ledger.Add(file, owned.Claim{Stage: owned.Build, Content: w.files.observe(w.job.output).bytes()})
	case !optional && stat(file).kind == absent:
		w.ledger.Forget(file)
	case !optional || stat(file) != before || w.job.hasSymlink(file):
		w.ledger.AddPresent(file, owned.Build)
	}
}

func (j *job) hasSymlink(file string) bool {
	return slices.ContainsFunc(j.Symlinks, func(link action.Symlink) bool { return link.Path == file })
}

// claimRecorded enters into the ledger those wanted outputs of a record, which may be nil, that
// are still as the action left them. A build that was killed has not saved its claims, only its records.
func (b *build) claimRecorded(r *record, wanted func(file string) bool) {
	if r == nil || !r.owned {
		return
	}
	for _, f := range r.outputs {
		file := f.node.path
		if !f.kind.isFile() || !wanted(file) {
			continue
		}
		if claim, _ := b.ledger.Lookup(file); claim.Content != f.bytes() && !claim.Inherited && b.files.observe(f.node) == f {
			b.ledger.AddPresent(file, owned.Build)
		}
	}
}

// keepsEdit reports whether an altered output is to stay as it is while its inputs do.
func (b *build) keepsEdit(j *job, output *fact) bool {
	file := output.node.path
	return j.Kind == action.Custom && output.kind.isFile() && b.ledger.AmongSources(file) && b.ledger.Edited(file)
}
