package engine

import (
	"errors"
	"slices"
	"time"

	"ortbuild/internal/api/action"
	"ortbuild/internal/api/event"
	"ortbuild/internal/observe"
	"ortbuild/internal/observe/owned"
)

// isRecorded reports whether a job has a record that it could be up to date by.
func (j *job) isRecorded() bool {
	return j.record != nil && j.record.status == succeeded && j.record.command == j.command && !j.AlwaysRun
}

// current reports whether a job's record holds.
func (b *build) current(j *job) bool {
	r := j.record
	return j.isRecorded() && r.holds(b.view) && (r.byTimes == "" || r.times == b.timesOf(j, r.reported))
}

// check settles a ready job if that takes no command, and else hands it to the Pool.
func (s *scheduler) check(j *job) outcome {
	upToDate := outcome{ActionFinished: event.ActionFinished{Outcome: event.UpToDate}}
	s.reobserveAliases(j)
	if s.isDone(j) {
		return upToDate
	}
	start := time.Now()
	d, err := s.describe(j)
	if err != nil {
		return failure(err)
	}
	if !s.outdatedAsDeclared(j) && d.renew() {
		return upToDate
	}
	if !j.HasSteps() && !s.VerifyHits && !s.AuditInputs {
		if o, settled := d.serve(start); settled {
			return o
		}
	}
	var sourceSize, measured int64
	if j.Source != "" {
		stamp, _ := s.view.File(j.Source).Stamp()
		sourceSize = stamp.Size
	}
	duration := s.expectedDuration(j, sourceSize)
	if r := j.record; r != nil && r.command == j.command && r.peakMemory > 0 {
		measured = r.peakMemory
	} else if past := s.cache.history(d); past != nil && past.arguments == argumentsOf(d.Parts) {
		measured = past.peakMemory
		if r == nil || r.status != failed {
			duration = past.duration
		}
	}
	s.submit(j, duration, measured, d.Memory)
	return outcome{handedOn: true}
}

// reobserveAliases looks again at the files of the project that a tool read and no action declares. Through
// a symbolic link, one may be a library that this build has just made, and a tool that makes a file ends no epoch.
func (s *scheduler) reobserveAliases(j *job) {
	if j.Kind == action.Custom || j.Source != "" || j.record == nil { // what reads a source reads too many files, and no library
		return
	}
	for _, f := range j.record.facts {
		if f.Kind.IsFile() && s.jobs.maker(f.Subject) == nil && s.extent.holds(f.Subject.Name) {
			s.view.Reobserve(f.Subject)
		}
	}
}

// renew brings a record up to today's facts, if they are as good as those that it has.
func (d *description) renew() bool {
	j, old := d.job, d.job.record
	if !j.isRecorded() || d.unreliable != "" {
		return false
	}
	renewed, edits := *old, []string(nil)
	d.giveUpExtraRuns(j, &renewed)
	sameInput := func(was, now *observe.Fact) bool { return was.Same(now.State) }
	sameOrKept := func(made, now *observe.Fact) bool {
		if sameOutput(made, now) {
			return true
		}
		renewed.owned, edits = false, append(edits, now.Subject.Name)
		return d.keepsEdit(j, now)
	}
	if !d.refresh(&renewed.observed, sameInput) || !d.refresh(&renewed.edited, sameOutput) ||
		!d.refresh(&renewed.outputs, sameOrKept) || !d.refresh(&renewed.undeclared, sameOrKept) || !d.refresh(&renewed.overwritten, sameOrKept) {
		return false
	}
	r := d.read(observe.Subjects(old.reported), observe.Subjects(old.traced))
	if d.key(r, old.pins) != old.key || !d.renewEnvironment(j, &renewed) {
		return false
	}
	if renewed.byTimes != "" && renewed.times != d.timesOf(j, old.reported) {
		return false
	}
	d.fill(&renewed, r)
	renewed.disown(edits)
	d.journal.add(j, &renewed, false)
	for _, file := range edits {
		d.Events(event.Message{Level: event.Info, Text: owned.KeptEdit(d.roots.Display(file))})
	}
	return true
}

// refresh replaces a list by today's facts, if each is as good as the old.
func (b *build) refresh(list *[]*observe.Fact, asGood func(was, now *observe.Fact) bool) bool {
	fresh := slices.Clone(*list)
	for i, f := range fresh {
		fresh[i] = b.view.Observe(f.Subject)
		if fresh[i] != f && !asGood(f, fresh[i]) {
			return false
		}
	}
	*list = fresh
	return true
}

// sameOutput lets a stamp be touched and a folder be filled.
func sameOutput(made, now *observe.Fact) bool {
	return made.Same(now.State) || made.Kind == observe.Folder && now.Kind == observe.Folder
}

// serve settles a job from the store, if that has its result.
func (d *description) serve(start time.Time) (o outcome, settled bool) {
	j, h := d.job, d.cache.lookUp(d)
	if h == nil {
		return o, false
	}
	next := d.newRecord(j)
	writing, err := d.beginWriting(j)
	if err != nil {
		return failure(err), true
	}
	d.undoEdits(j, next, false)
	restored, err := d.cache.restore(d, h)
	if err == nil && restored {
		err = d.makeSymlinks(j)
	}
	if err != nil || !restored {
		err = errors.Join(err, writing.abandon())
		return failure(err), err != nil
	}
	h.fill(next, d)
	next.outputs, j.wrote = d.observeOutputs(j), true
	if err := writing.finish(next); err != nil {
		return failure(err), true
	}
	d.journal.add(j, next, false)
	o.Outcome, o.Output, o.Start, o.End = event.Cached, replayedOutput(d.roots, j, h.result.Output), start, time.Now()
	return o, true
}

// newRecord starts a job's next record. Call it before touching the outputs.
func (b *build) newRecord(j *job) *record {
	next := j.record.successor(j.command)
	next.added = j.Additions != ""
	next.reason, next.owned = b.reasonFor(j), next.owned || j.Kind != action.Custom
	return next
}
