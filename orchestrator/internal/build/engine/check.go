package engine

import (
	"errors"
	"slices"
	"time"

	"ortbuild/internal/api/action"
	"ortbuild/internal/api/event"
	"ortbuild/internal/observe/owned"
)

// check settles a ready job if that takes no command, and else hands it to the Pool.
func (b *build) check(j *job) outcome {
	upToDate := outcome{ActionFinished: event.ActionFinished{Outcome: event.UpToDate}}
	if j.Kind == action.Phony || b.current(j) {
		return upToDate
	}
	start := time.Now()
	s, err := b.survey(j)
	if err != nil {
		return failure(err)
	}
	if b.renew(s) {
		return upToDate
	}
	if !hasSteps(j.Action) && !b.VerifyHits {
		if o, settled := b.serve(s, start); settled {
			return o
		}
	}
	var sourceSize, measured int64
	if len(j.Inputs) > 0 && j.Kind == action.Compile {
		sourceSize = b.files.node(j.Inputs[0]).lastSignature().Size
	}
	duration := j.expectedDuration(sourceSize)
	if r := j.output.record; r != nil && r.command == j.command && r.peakMemory > 0 {
		measured = r.peakMemory
	} else if past := b.history(s); past != nil && past.arguments == argumentsOf(s.items) {
		if measured = past.peakMemory; r == nil || r.status != failed {
			duration = past.duration
		}
	}
	b.submit(j, duration, measured, s.needs.Memory)
	return outcome{handedOn: true}
}

// renew brings a record up to today's facts, if they give the key that it has.
func (b *build) renew(s *survey) bool {
	j := s.job
	old := j.output.record
	if old == nil || old.status != succeeded || old.command != j.command || j.AlwaysRun {
		return false
	}
	watched := s.watched()
	if old.contradicts(watched) {
		return false
	}
	renewed, edits := *old, []string(nil)
	renewed.outputs = make([]*fact, len(old.outputs))
	for i, f := range old.outputs {
		now := b.files.observe(f.node)
		renewed.outputs[i] = now
		if sameOutput(f, now) {
			continue
		}
		if !b.keepsEdit(j, now) {
			return false
		}
		renewed.owned, edits = false, append(edits, f.node.path)
	}
	deps := make([]*node, len(old.deps))
	for i, f := range old.deps {
		deps[i] = f.node
	}
	r := s.read(deps)
	if r.unreliable != "" || s.key(r, old.pins) != old.key {
		return false
	}
	renewed.facts, renewed.deps = slices.Concat(s.facts, r.facts, b.unaltered(watched)), r.deps
	b.journal.add(j.output, &renewed, false)
	for _, file := range edits {
		b.Events(event.Message{Level: event.Info, Text: owned.KeptEdit(b.roots.display(file))})
	}
	return true
}

// sameOutput lets a stamp be touched and a folder be filled.
func sameOutput(made, now *fact) bool {
	return made == now || made.kind == now.kind && (made.kind == empty || made.kind == folder)
}

// serve settles a job from the store, if that has its result.
func (b *build) serve(s *survey, start time.Time) (o outcome, settled bool) {
	h := b.lookUp(s)
	if h == nil {
		return o, false
	}
	next := b.newRecord(s.job)
	writing, err := b.beginWriting(s.job)
	if err != nil {
		return failure(err), true
	}
	restored, err := b.restore(s.job, h)
	if err == nil && restored {
		err = b.makeSymlinks(s.job)
	}
	if err != nil || !restored {
		err = errors.Join(err, writing.abandon())
		return failure(err), err != nil
	}
	h.fill(next, s)
	next.outputs = b.observeOutputs(s.job, next)
	if err := writing.finish(next); err != nil {
		return failure(err), true
	}
	b.journal.add(s.job.output, next, false)
	o.Outcome, o.Output, o.Start, o.End = event.Cached, b.replayedOutput(s.job, h.result.Output), start, time.Now()
	return o, true
}

// newRecord starts a job's next record. Call it before touching the outputs.
func (b *build) newRecord(j *job) *record {
	next := &record{command: j.command, reason: b.reasonFor(j), owned: j.Kind != action.Custom}
	if old := j.output.record; old != nil {
		next.duration, next.owned = old.duration, next.owned || old.owned
		if old.command == j.command {
			next.peakMemory = old.peakMemory
		}
	}
	return next
}

func hasSteps(a *action.Action) bool {
	return slices.ContainsFunc(a.Commands, func(c action.Command) bool { return c.Step != action.Main })
}
