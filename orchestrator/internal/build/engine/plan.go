package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/base/parallel"
	"ortbuild/toolchain/inputs"
)

// job is an action's part in one build.
type job struct {
	*action.Action
	output  *node         // the first, which holds the record
	command digest.Digest // the action's digest, with those of the phony actions that it reads

	mark       uint8
	upstream   []*job
	dependents []*job
	dirty      bool          // it may have work to do
	waiting    int           // for so many upstream jobs
	tail       time.Duration // the longest path from its end to the end of the build
}

// The marks of the walk that orders the jobs.
const (
	unvisited = iota
	visiting
	visited
)

// plan is the jobs that the targets need, each after those that it needs.
type plan struct {
	jobs      []*job
	artifacts []*node
}

// attach makes a job of every action and ties it to the nodes that it makes.
func (b *build) attach() []job {
	jobs := make([]job, len(b.Graph.Actions))
	for i, a := range b.Graph.Actions {
		j := &jobs[i]
		j.Action = a
		for _, file := range madeFiles(a) {
			n := b.files.node(file)
			if n.producer == nil || n.producer.Kind == action.Phony {
				n.producer = j
			}
			if j.output == nil {
				j.output = n
			}
		}
	}
	return jobs
}

// madeFiles lists all that an action may make, the main output first.
func madeFiles(a *action.Action) []string {
	made := append(slices.Clip(a.Outputs), a.Byproducts...)
	for _, link := range a.Symlinks {
		if !slices.Contains(made, link.Path) {
			made = append(made, link.Path)
		}
	}
	return made
}

func (b *build) plan() (*plan, error) {
	all, p := b.attach(), &plan{}
	var goals []*job
	for _, name := range b.Targets {
		target, err := b.target(name)
		if err != nil {
			return nil, err
		}
		for _, output := range target.Outputs {
			if j := b.files.node(output).producer; j != nil {
				goals = append(goals, j)
			}
		}
		for _, file := range target.Artifacts {
			p.artifacts = append(p.artifacts, b.files.node(file))
		}
	}
	p.artifacts = distinct.InPlace(p.artifacts)
	// A generated header that a record names orders the jobs too, unless that old knowledge closes a cycle.
	var cycle []*job
	for _, useRecords := range []bool{true, false} {
		w := walk{files: b.files, useRecords: useRecords}
		if cycle = w.visitAll(goals); cycle == nil {
			p.jobs = w.order
			return p, nil
		}
		for i := range all {
			all[i].mark, all[i].upstream = unvisited, nil
		}
	}
	return nil, b.cycleError(cycle)
}

// Needed returns the actions that building targets from nothing would run, each after those that it needs.
func Needed(graph *action.Graph, targets []string) ([]*action.Action, error) {
	b := newBuild(context.Background(), Request{BuildDir: graph.BuildDir, Graph: graph, Targets: targets})
	b.roots = roots{source: graph.SourceDir, build: graph.BuildDir}
	b.files.index(3 * len(graph.Actions))
	p, err := b.plan()
	if err != nil {
		return nil, err
	}
	var needed []*action.Action
	for _, j := range p.jobs {
		if j.Kind != action.Phony {
			needed = append(needed, j.Action)
		}
	}
	return needed, nil
}

func (b *build) target(name string) (action.Target, error) {
	var names []string
	for _, target := range b.Graph.Targets {
		if target.Name == name {
			return target, nil
		}
		names = append(names, target.Name)
	}
	if n := b.files.resolve(inputs.Absolute(b.BuildDir, name)); n.producer != nil {
		return action.Target{Outputs: []string{n.path}}, nil
	}
	if name == "all" {
		return action.Target{}, nil
	}
	problem := diag.Errorf(nil, "there is no target named %q", name)
	problem.Cause = action.ErrUnknownTarget
	if near := diag.Nearest(name, names); near != "" {
		return action.Target{}, problem.WithHint("did you mean %q?", near)
	}
	slices.Sort(names)
	return action.Target{}, problem.WithHint("the targets are %s", abridge(names, 20, ", "))
}

type walk struct {
	files      *files
	useRecords bool
	order      []*job
}

// visitAll returns a cycle if it meets one, from its end back to its start and beyond.
func (w *walk) visitAll(jobs []*job) (cycle []*job) {
	for _, j := range jobs {
		if cycle := w.visit(j); cycle != nil {
			return cycle
		}
	}
	return nil
}

func (w *walk) visit(j *job) (cycle []*job) {
	switch j.mark {
	case visited:
		return nil
	case visiting:
		return []*job{j}
	}
	j.mark, j.command = visiting, j.Digest
	add := func(n *node) {
		if n.producer != nil && n.producer != j {
			j.upstream = append(j.upstream, n.producer)
		}
	}
	for _, file := range j.Inputs {
		add(w.files.node(file))
	}
	read := len(j.upstream)
	for _, file := range j.OrderOnly {
		add(w.files.node(file))
	}
	if r := j.output.record; r != nil && w.useRecords && r.command == j.command {
		for _, f := range r.facts {
			// An absent library or header that a search passed over is no reason to make it.
			if f.kind.isFile() && f.node.producer != nil && !slices.Contains(j.upstream[:min(read, 8)], f.node.producer) {
				add(f.node)
			}
		}
	}
	if cycle := w.visitAll(j.upstream); cycle != nil {
		return append(cycle, j)
	}
	for _, up := range j.upstream[:read] {
		if up.Kind == action.Phony {
			j.command = digest.Bytes(append(j.command[:], up.command[:]...))
		}
	}
	j.mark, w.order = visited, append(w.order, j)
	return nil
}

func (b *build) cycleError(cycle []*job) error {
	cycle = cycle[:slices.Index(cycle[1:], cycle[0])+2]
	var names []string
	for _, j := range slices.Backward(cycle) {
		names = append(names, b.roots.display(j.output.path))
	}
	return diag.Errorf(diag.ParseOrigin(cycle[0].Origin), "these files need each other: %s", strings.Join(names, " -> ")).
		WithHint("remove one of these dependencies")
}

// findWork marks the jobs whose records do not hold, and all that come after those.
func (b *build) findWork(p *plan) {
	parallel.Batches(len(p.jobs), func(start, end int) bool {
		for _, j := range p.jobs[start:end] {
			j.dirty = j.Kind != action.Phony && !b.current(j)
		}
		return true
	})
	for _, j := range p.jobs {
		for _, up := range j.upstream {
			if up.dirty {
				j.dirty, up.dependents = true, append(up.dependents, j)
				j.waiting++
			}
		}
	}
	for _, j := range slices.Backward(p.jobs) {
		for _, next := range j.dependents {
			j.tail = max(j.tail, next.tail+next.expectedDuration(0))
		}
	}
}

// current reports whether a job's record holds.
func (b *build) current(j *job) bool {
	r := j.output.record
	return r != nil && r.status == succeeded && r.command == j.command && !j.AlwaysRun && b.hold(r.outputs) && b.hold(r.facts)
}

func (b *build) hold(facts []*fact) bool {
	for _, f := range facts {
		if b.files.observe(f.node) != f {
			return false
		}
	}
	return true
}

// expectedDuration is what the job took last time, else a guess from its kind
// and the size of its source. What failed last time goes before everything.
func (j *job) expectedDuration(sourceSize int64) time.Duration {
	r := j.output.record
	switch {
	case j.Kind == action.Phony:
		return 0
	case r != nil && r.status == failed:
		return 1000 * time.Hour
	case r != nil && r.duration > 0:
		return r.duration
	}
	guess := 200*time.Millisecond + time.Duration(sourceSize)*10*time.Microsecond
	if j.Kind == action.Compile && j.Tool != nil {
		switch j.Tool.Language {
		case "CXX":
			guess *= 8
		case "CUDA":
			guess *= 100
		}
	}
	return guess
}

// abridge joins the first few of a list and counts the rest.
func abridge(list []string, shown int, separator string) string {
	if len(list) <= shown {
		return strings.Join(list, separator)
	}
	return fmt.Sprintf("%s%sand %d more", strings.Join(list[:shown], separator), separator, len(list)-shown)
}
