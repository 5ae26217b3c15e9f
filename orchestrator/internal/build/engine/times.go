package engine

import (
	"ortbuild/internal/api/action"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/wire"
	"ortbuild/internal/observe"
)

// An action whose inputs are not all known must run whenever a tool that goes by times would
// run it, since projects rely on that: they touch a file, or depend on one that is rewritten.
// Such a tool would also have run the actions upstream that the engine skipped because their
// content was the same. So the times that count are those of their inputs too.

// clock sums up those times.
type clock struct {
	*build
	visit func(*observe.Subject) // is told of each subject, unless it is nil
}

// timesOf returns a digest that changes whenever such a tool would run a job. reported are the files that its commands listed.
func (b *build) timesOf(j *job, reported []*observe.Fact) digest.Digest {
	return clock{build: b}.of(j, reported)
}

func (c clock) of(j *job, reported []*observe.Fact) digest.Digest { return c.sum(j, reported, 0) }

func (c clock) sum(j *job, reported []*observe.Fact, depth int) digest.Digest {
	var e wire.Encoder
	e.Digest(j.Digest)
	for _, name := range j.Inputs {
		c.add(&e, c.view.File(name), depth)
	}
	for _, f := range reported {
		c.add(&e, f.Subject, depth)
	}
	return digest.Bytes(e.Data)
}

func (c clock) add(e *wire.Encoder, file *observe.Subject, depth int) {
	const maxDepth = 1000 // what old records report may form a cycle
	written := c.view.Subject(observe.Time, file.Name)
	if c.visit != nil {
		c.visit(written)
	}
	maker := c.jobs.maker(file)
	if maker != nil { // a tool that makes a file ends no epoch
		c.view.Reobserve(written)
	}
	e.Digest(c.view.Observe(written).Digest)
	if maker == nil || depth == maxDepth {
		return
	}
	r := maker.record
	// A custom command that has gone by times all along did run, and may have left its output alone on purpose.
	if maker.Kind == action.Custom && (maker.AlwaysRun || r == nil || r.byTimes != "" && r.byTimes != otherEnvironment) {
		return
	}
	known := maker.times.Load()
	if known == nil {
		var reported []*observe.Fact
		if r != nil {
			reported = r.reported
		}
		known = new(c.sum(maker, reported, depth+1))
		maker.times.Store(known)
	}
	e.Digest(*known)
}
