package engine

import (
	"encoding/json"
	"os"
	"slices"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/digest"
)

// Some actions have inputs and outputs that only building reveals, in a file of additions that another
// action makes. A build first makes the files of additions that it needs, in as many rounds as they
// depend on each other, and plans again after each. Until then an action has what an earlier build found.

// additions is the part of a build's graph that is open to them.
type additions struct {
	// takers lists the places in the graph of the actions that each file adds to.
	takers map[string][]int
	// declared is the graph's actions as they were planned.
	declared []*action.Action
	// settled holds the files that this build has brought up to date, or failed to.
	settled map[string]bool
}

// loadAdditions gives the build a graph of its own, with the additions that are on disk.
func (b *build) loadAdditions() {
	b.added = additions{takers: map[string][]int{}, declared: b.Graph.Actions, settled: map[string]bool{}}
	for i, a := range b.Graph.Actions {
		if a.Additions != "" {
			b.added.takers[a.Additions] = append(b.added.takers[a.Additions], i)
		}
	}
	if len(b.added.takers) == 0 {
		return
	}
	graph := *b.Graph
	graph.Actions, b.Graph = slices.Clone(graph.Actions), &graph
	for file := range b.added.takers {
		b.readAdditions(file)
	}
}

// readAdditions applies a file to the graph.
func (b *build) readAdditions(file string) {
	var all action.Additions
	if text, err := os.ReadFile(file); err != nil || json.Unmarshal(text, &all) != nil {
		all = nil // its maker has yet to run, or will run again
	}
	for _, i := range b.added.takers[file] {
		a := *b.added.declared[i]
		more := all[a.Outputs[0]]
		a.Inputs, a.Byproducts = slices.Concat(a.Inputs, more.Inputs), slices.Concat(a.Byproducts, more.Byproducts)
		a.Digest = digest.Strings(slices.Concat([]string{string(a.Digest[:])}, more.Inputs, []string{""}, more.Byproducts)...)
		b.Graph.Actions[i] = &a
	}
}

// orderingInputs returns those of a job's inputs that a plan may rest on. What an earlier build added may close a cycle that is gone.
func (b *build) orderingInputs(j *job) []string {
	if b.isOpen(j) {
		return b.added.declared[j.index].Inputs
	}
	return j.Inputs
}

func (b *build) isOpen(j *job) bool { return j.Additions != "" && !b.added.settled[j.Additions] }

// dueAdditions returns the files that a plan makes, as first outputs, and whose own making waits for no other.
func (b *build) dueAdditions(p *plan) (files []string) {
	if len(b.added.takers) == 0 {
		return nil
	}
	waits := map[*job]bool{}
	for _, j := range p.jobs {
		waits[j] = b.isOpen(j) || slices.ContainsFunc(j.upstream, func(up *job) bool { return waits[up] })
		if file := j.output.Name; b.added.takers[file] != nil && !b.added.settled[file] && !waits[j] {
			files = append(files, file)
		}
	}
	return files
}

// complete runs the rounds that a plan needs, and returns the plan that comes of them. That is nil if the build cannot go on.
func (s *scheduler) complete(p *plan) (*plan, error) {
	for due := s.dueAdditions(p); len(due) > 0; due = s.dueAdditions(p) {
		round, err := s.planFor(due)
		if err != nil {
			return nil, err
		}
		err = s.execute(round)
		s.settle(round)
		if err != nil && s.stopped() {
			return nil, err
		}
		if err := s.takeAdditions(due); err != nil {
			return nil, err
		}
		if p, err = s.plan(); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// takeAdditions reads files that are up to date.
func (b *build) takeAdditions(files []string) error {
	for _, file := range files {
		b.added.settled[file] = true
		b.readAdditions(file)
	}
	b.jobs.update(b.Graph, b.view)
	removed := false
	for _, file := range files {
		for _, i := range b.added.takers[file] {
			removed = b.removeUnmade(b.jobs.all[i].record) || removed
		}
	}
	if removed {
		b.view.EndEpoch()
	}
	return b.checkAddedOutputs()
}

// removeUnmade removes those outputs of a record, which may be nil, that no job makes any more, since a search might
// find them. It goes by the record because the build in which they left the additions may have ended before this point.
func (b *build) removeUnmade(r *record) (found bool) {
	if r == nil || !r.added || b.journal.readOnly {
		return false
	}
	for _, f := range r.outputs {
		if file := f.Subject.Name; b.jobs.maker(f.Subject) == nil && !b.configured()[file] {
			b.claimRecorded(r, func(other string) bool { return other == file })
			b.removeAbandoned(file)
			found = true
		}
	}
	return found
}

// checkAddedOutputs refuses two jobs that turn out to make one file.
func (b *build) checkAddedOutputs() error {
	makers := map[string]*job{}
	for i := range b.jobs.all {
		j := &b.jobs.all[i]
		if j.Additions == "" || b.isOpen(j) {
			continue
		}
		for _, file := range j.Byproducts {
			if other := makers[file]; other != nil {
				return diag.Errorf(j.Origin.AsOrigin(), "two commands make %s", b.roots.Display(file)).
					WithNote("one for %s of target %q", b.roots.Display(other.Source), other.Target).
					WithNote("one for %s of target %q", b.roots.Display(j.Source), j.Target).
					WithHint("give the targets different folders for their modules, or compile that source once")
			}
			makers[file] = j
		}
	}
	return nil
}
