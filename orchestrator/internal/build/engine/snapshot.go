package engine

import (
	"os"
	"slices"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/wire"
	"ortbuild/internal/observe"
	"ortbuild/orchestrator/internal/build/statefile"
)

const (
	snapshotFile   = "snapshot"
	snapshotFormat = "ortbuild snapshot 2"
)

// snapshot is the answers that the last build ended with, which spare the next one reading
// the files again. If that build succeeded, it also states that its goal is met for as long as
// the needed subjects keep their answers, which is all that a build with nothing to do has to check.
type snapshot struct {
	graph digest.Digest
	goal  digest.Digest // zero if none is met
	met   bool
	total int

	needed, others []*observe.Subject
	artifacts      []*observe.Subject // among the needed
}

// loadSnapshot fills a new view. A missing or damaged snapshot only costs reading the files again.
func loadSnapshot(buildDir string, view *observe.View) snapshot {
	data, _ := os.ReadFile(statefile.Path(buildDir, snapshotFile))
	return decodeSnapshot(data, view)
}

func decodeSnapshot(data []byte, view *observe.View) snapshot {
	d := wire.OpenFrame(snapshotFormat, data)
	s := snapshot{graph: d.Digest(), goal: d.Digest(), total: int(d.Uint())}
	all := view.DecodeAnswers(d)
	needed := min(d.Uint(), uint64(len(all)))
	s.needed, s.others = all[:needed], all[needed:]
	s.artifacts = wire.List(d, func() *observe.Subject { return wire.Pick(d, s.needed) })
	if d.Err() != nil {
		return snapshot{}
	}
	return s
}

// save must not be called while a job is running.
func (s snapshot) save(buildDir string) error {
	all := slices.Concat(s.needed, s.others)
	e := wire.NewFrame(snapshotFormat)
	e.Data = slices.Grow(e.Data, 160*len(all))
	e.Digest(s.graph)
	e.Digest(s.goal)
	e.Len(s.total)
	observe.EncodeAnswers(e, all)
	e.Len(len(s.needed))
	e.Len(len(s.artifacts))
	var places []int
	for i, subject := range s.needed {
		places = grown(places, subject.ID())
		places[subject.ID()] = i
	}
	for _, file := range s.artifacts {
		e.Len(places[file.ID()])
	}
	return statefile.Replace(statefile.Path(buildDir, snapshotFile), e.Seal())
}

// snapshotOf sums up a build that has ended. Its goal is met if all the plan's records hold as far as the build has seen.
func (b *build) snapshotOf(p *plan, succeeded bool) snapshot {
	s := snapshot{met: succeeded}
	var needed []bool
	need := func(subject *observe.Subject) {
		needed = grown(needed, subject.ID())
		needed[subject.ID()] = true
	}
	if succeeded {
		for _, file := range p.artifacts {
			if b.view.Observe(file).Kind.IsFile() {
				s.artifacts = append(s.artifacts, file)
				need(file)
			}
		}
		for i := range b.jobs.all {
			b.jobs.all[i].times.Store(nil) // so that all which they rest on is visited
		}
		for _, j := range p.jobs {
			s.met = (j.Kind == action.Phony || b.stillHolds(j, need)) && s.met
		}
	}
	recorded := make([]bool, len(b.view.All()))
	for _, f := range b.journal.facts {
		recorded[f.Subject.ID()] = true
	}
	for id, subject := range b.view.All() {
		switch {
		case subject.Latest() == nil:
		case id < len(needed) && needed[id]:
			s.needed = append(s.needed, subject)
		case recorded[id] && subject.Aspect == observe.Content:
			s.others = append(s.others, subject)
		}
	}
	return s
}

// stillHolds is current without looking at a file's content again. It tells need of each subject that the answer rests on.
func (b *build) stillHolds(j *job, need func(*observe.Subject)) bool {
	r := j.record
	if !j.isRecorded() {
		return false
	}
	holds := r.byTimes == "" || r.times == (clock{b, need}).of(j, r.reported)
	for _, facts := range r.conditions() {
		for _, f := range facts {
			need(f.Subject)
			holds = holds && f.Subject.Latest() == f
		}
	}
	return holds
}
