package engine

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"ortbuild/internal/api/action"
	"ortbuild/internal/api/event"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/base/quickio"
	"ortbuild/internal/store"
	"ortbuild/toolchain/inputs"
)

// execution is a job from its admission to its end.
type execution struct {
	*build
	job     *job
	ticket  ticket
	release func() // nil while it holds no slot of the Pool
	next    *record
	outcome outcome
	printed transcript
	watched []*fact // as they were before the main commands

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
	if err = x.steps(); errors.Is(err, errStopped) {
		_ = writing.finish(&record{status: started}) // the build has failed already
		return outcome{abandoned: true}
	}
	o, r := &x.outcome, x.next
	if o.Output = x.printed.since(0); x.release != nil || o.End.IsZero() {
		o.End = time.Now()
	}
	if o.Outcome != event.Cached && err == nil { // a failure stops early, and would understate both
		r.duration, r.peakMemory = o.End.Sub(o.Start), o.PeakMemory
	}
	if err != nil {
		o.Outcome, o.Err, o.uncacheable = event.Failed, err, ""
		r.status, r.facts, r.deps = failed, nil, nil
		if x.ctx.Err() != nil {
			r.status = started
		}
	} else {
		r.facts, r.outputs = append(r.facts, x.unaltered(x.watched)...), x.observeOutputs(j, r)
	}
	if err := writing.finish(r); err != nil && o.Err == nil {
		o.Outcome, o.Err, r.status = event.Failed, err, failed
	}
	x.journal.add(j.output, r, true)
	return *o
}

func (x *execution) steps() error {
	j := x.job
	if err := x.makeFolders(j); err != nil {
		return err
	}
	if err := x.runStep(action.PreLink); err != nil {
		return err
	}
	if err := x.produce(); err != nil {
		return err
	}
	if err := x.makeSymlinks(j); err != nil {
		return err
	}
	return x.runStep(action.PostBuild)
}

// produce gets the outputs of the main commands. It looks in the store once
// more, since another build may have made them while this one waited.
func (x *execution) produce() error {
	for {
		s, err := x.survey(x.job)
		if err != nil {
			return err
		}
		if x.watched = s.watched(); !x.cacheable(s) {
			return x.runMain(s, nil)
		}
		done, busy := x.Pool.claim(s.base)
		if busy == nil {
			defer done()
			return x.restoreOrRun(s)
		}
		x.leavePool()
		<-busy
		if x.outcome.Start = time.Now(); x.stopped() {
			return errStopped
		}
	}
}

func (x *execution) restoreOrRun(s *survey) error {
	h := x.lookUp(s)
	if h == nil || x.VerifyHits {
		return x.runMain(s, h)
	}
	restored, err := x.restore(x.job, h)
	if err != nil {
		return err
	}
	if !restored {
		return x.runMain(s, nil)
	}
	h.fill(x.next, s)
	x.outcome.Outcome = event.Cached
	x.printed.add(x.replayedOutput(x.job, h.result.Output))
	return nil
}

// runMain runs the main commands, and compares their result with expected if there is one.
func (x *execution) runMain(s *survey, expected *hit) error {
	j, before := x.job, x.printed.mark()
	if j.Kind == action.Custom && !j.AlwaysRun {
		x.next.owned = x.next.owned || !slices.ContainsFunc(j.Outputs, func(file string) bool { return stat(file).kind != absent })
		// A killed command leaves half an output, which the next build must know to be its own.
		x.journal.add(j.output, &record{status: started, command: j.command, owned: x.next.owned, duration: x.next.duration}, true)
	}
	start, err := x.launchAndPlace(s)
	if j.Kind == action.Custom {
		x.folders.Clear()
		x.files.endEpoch()
	}
	var deps []*node
	if s.needs.IncludesPrefix != "" && len(j.Inputs) > 0 {
		headers, rest := inputs.SplitIncludes(x.printed.since(before), s.needs.IncludesPrefix, j.Inputs[0])
		deps = x.nodesOf(j.Dir, headers)
		x.printed.replace(before, rest)
	}
	if err == nil && j.Kind != action.Custom && stat(j.Outputs[0]).kind == absent {
		err = fmt.Errorf("the command succeeded but did not make %s", x.roots.display(j.Outputs[0]))
	}
	if err != nil {
		if !errors.Is(err, errStopped) {
			x.removeOutputs(j, x.next.owned)
		}
		return err
	}
	if !hasSteps(j.Action) {
		x.leavePool()
	}
	if deps, err = x.dependencies(s, deps); err != nil {
		return err
	}
	return x.conclude(s, deps, start, x.printed.since(before), expected)
}

// dependencies returns the files that the commands read, the source first.
func (x *execution) dependencies(s *survey, deps []*node) ([]*node, error) {
	j := x.job
	if j.Kind == action.Compile && len(j.Inputs) > 0 {
		deps = slices.Insert(deps, 0, x.files.node(j.Inputs[0]))
	}
	if j.Depfile == "" {
		return distinct.InPlace(deps), nil
	}
	text, err := quickio.Head(j.Depfile, stat(j.Depfile).Size)
	if err != nil { // an assembler writes none for a file that is not preprocessed
		if j.Kind == action.Compile && len(deps) > 0 {
			if _, source := x.files.scan(deps[0]); source == nil || len(source.Includes) > 0 || source.ComputedInclude {
				s.needs.Uncacheable = "lists no headers"
			}
		}
		return distinct.InPlace(deps), nil
	}
	names, err := inputs.ParseDepfile(text)
	if err != nil {
		return nil, fmt.Errorf("cannot read the dependency file %s: %w", j.Depfile, err)
	}
	dir := j.DepfileDir
	if dir == "" {
		dir = j.Dir
	}
	if j.Kind != action.Custom {
		os.Remove(j.Depfile) // a result from the store has none either
	}
	return slices.DeleteFunc(distinct.InPlace(append(deps, x.nodesOf(dir, names)...)), func(n *node) bool {
		return n.producer == j || j.Kind == action.Link && stat(n.path).kind == absent // a linker lists its temporary files
	}), nil
}

func (x *execution) nodesOf(dir string, names []string) []*node {
	nodes := make([]*node, len(names))
	for i, name := range names {
		nodes[i] = x.files.resolve(inputs.Absolute(dir, name))
	}
	return nodes
}

// conclude fills the record of commands that succeeded, and stores their result if it can be trusted.
func (x *execution) conclude(s *survey, deps []*node, start time.Time, printed string, expected *hit) error {
	j, next := x.job, x.next
	r, changed := x.verifiedReading(s, deps, start)
	if changed != nil {
		r.uncacheable = "an input changed while it ran"
		r.unreliable = x.roots.display(changed.path) + " changed while it was last built"
	}
	if x.printed.spilled > 0 {
		r.uncacheable = "it prints more than can be replayed"
		if s.needs.IncludesPrefix != "" {
			r.unreliable = "its headers were listed among too much other output"
		}
	}
	next.facts, next.deps = slices.Concat(s.facts, r.facts), r.deps
	if r.unreliable != "" {
		next.status = unreliable
	}
	if j.Kind == action.Custom {
		next.key, next.origin = s.key(r, 0), r.unreliable
		x.outcome.uncacheable = s.needs.Uncacheable
		return nil
	}
	files, pinned, kept := x.capture(s, r, x.Store != nil && r.uncacheable == "" && r.unreliable == "")
	next.key, next.pins = s.key(r, pinned), pinned
	x.outcome.uncacheable = r.uncacheable
	switch {
	case r.unreliable != "":
		next.origin = r.unreliable
	case r.uncacheable != "":
		next.origin = "it ran, and is never cached: " + r.uncacheable
	case kept:
		x.remember(s, &hit{reading: r, key: next.key, pinned: pinned, result: &store.Result{Files: files, Output: x.storedOutput(j, printed)}}, true)
		next.origin = "it ran, since the store did not have it: " + x.noteHistory(s, slices.Concat(s.items, s.pinItems(r, pinned)), x.outcome)
		if expected != nil {
			next.origin = "it ran, to verify the store's copy"
			return x.compare(expected.result.Files, files)
		}
	}
	return nil
}

// verifiedReading looks at everything afresh, and returns an input that the commands may have seen otherwise.
func (x *execution) verifiedReading(s *survey, deps []*node, start time.Time) (r *reading, changed *node) {
	// A custom command may touch its own inputs. Only other bytes count against it.
	byTime := x.job.Kind != action.Custom
	for _, f := range s.facts {
		now, signature := x.files.reobserve(f.node)
		if f.node.producer == x.job || f.kind == folder && now.kind == folder {
			continue
		}
		if now.bytes() != f.bytes() || byTime && now.kind.isFile() && f.node.producer == nil && signature.changedSince(start) {
			changed = f.node
		}
	}
	for _, n := range deps {
		if f, signature := x.files.reobserve(n); f.kind != folder && signature.changedSince(start) && n.producer != x.job || byTime && f.kind == absent {
			changed = n
		}
	}
	// The searches may rest on listings from before the commands ran.
	r = s.read(deps)
	outdated := false
	for _, f := range r.facts[len(deps):] {
		now, _ := x.files.reobserve(f.node)
		outdated = outdated || now != f
	}
	if outdated {
		r = s.read(deps)
	}
	for _, part := range r.items[len(deps):] {
		if file := x.roots.concrete(part.name); stat(file).changedSince(start) {
			changed = x.files.node(file)
		}
	}
	return r, changed
}
