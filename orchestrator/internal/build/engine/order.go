package engine

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/actor"
	"ortbuild/internal/api/action"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/observe"
)

// plan is the jobs that the targets need, each after those that it needs.
type plan struct {
	jobs      []*job
	artifacts []*observe.Subject
}

func (b *build) plan() (*plan, error) { return b.planFor(b.Targets) }

func (b *build) planFor(targets []string) (*plan, error) {
	p := &plan{}
	var goals []*job
	for _, name := range targets {
		target, err := b.target(name)
		if err != nil {
			return p, err
		}
		for _, output := range target.Outputs {
			if j := b.jobs.maker(b.view.File(output)); j != nil {
				goals = append(goals, j)
			}
		}
		for _, file := range target.Artifacts {
			p.artifacts = append(p.artifacts, b.view.File(file))
		}
	}
	p.artifacts = distinct.InPlace(p.artifacts)
	// What a record says that an action read orders the jobs too, unless that old knowledge closes a cycle.
	w := &walk{build: b, useRecords: true}
	cycle := w.from(goals)
	if cycle != nil {
		w.useRecords = false
		cycle = w.from(goals)
	}
	if cycle != nil {
		return p, b.cycleError(cycle)
	}
	// So does an undeclared output, but it is no reason to run a job that the targets do not need.
	if w.useRecords && len(b.jobs.undeclared) > 0 {
		w.planned = make(map[*job]bool, len(w.order))
		for _, j := range w.order {
			w.planned[j] = true
		}
		if w.from(goals) != nil {
			w.planned = nil
			w.from(goals)
		}
	}
	p.jobs = w.order
	return p, nil
}

// Needed returns the actions that building targets from nothing would run, each after those that it needs.
func Needed(graph *action.Graph, targets []string) ([]*action.Action, error) {
	b := newBuild(context.Background(), Request{BuildDir: graph.BuildDir, Graph: graph, Targets: targets})
	b.roots = actor.Roots{Source: graph.SourceDir, Build: graph.BuildDir}
	b.view.Reserve(3 * len(graph.Actions))
	b.added.declared = graph.Actions
	b.jobs = newJobTable(graph, b.view, nil)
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

// resolve returns the subject of a path that a user gave, which may be relative to dir.
func (b *build) resolve(dir, name string) *observe.Subject {
	name = filepath.ToSlash(name)
	if !paths.IsAbs(name) {
		name = dir + "/" + name
	}
	return b.view.File(filepath.ToSlash(filepath.Clean(name)))
}

func (b *build) target(name string) (action.Target, error) {
	if i := slices.IndexFunc(b.Graph.Targets, func(t action.Target) bool { return t.Name == name }); i >= 0 {
		return b.Graph.Targets[i], nil
	}
	if file := b.resolve(b.BuildDir, name); b.jobs.maker(file) != nil {
		return action.Target{Outputs: []string{file.Name}}, nil
	}
	if name == "all" {
		return action.Target{}, nil
	}
	var names, namesakes []string
	for _, target := range b.Graph.Targets {
		names = append(names, target.Name)
		for _, file := range target.Artifacts {
			if path.Base(file) == name && !slices.Contains(namesakes, file) {
				namesakes = append(namesakes, file)
			}
		}
	}
	if len(namesakes) == 1 { // a target's file may be named without its folder
		return action.Target{Outputs: namesakes}, nil
	}
	problem := diag.Errorf(nil, "there is no target named %q", name)
	problem.Cause = action.ErrUnknownTarget
	if near := diag.Nearest(name, names); near != "" {
		return action.Target{}, problem.WithHint("did you mean %q?", near)
	}
	slices.Sort(names)
	return action.Target{}, problem.WithHint("the targets are %s", abridge(names, 20, ", "))
}

// The marks of a walk.
const (
	unvisited = iota
	visiting
	visited
)

// walk orders jobs, and gives each its upstream ones.
type walk struct {
	*build
	useRecords bool
	planned    map[*job]bool // the jobs whose undeclared outputs count
	order      []*job
}

// from walks afresh. It returns a cycle if it meets one, from its end back to its start and beyond.
func (w *walk) from(goals []*job) (cycle []*job) {
	w.order = nil
	for i := range w.jobs.all {
		j := &w.jobs.all[i]
		j.mark, j.upstream = unvisited, nil
	}
	return w.visitAll(goals)
}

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
	add := func(maker *job) {
		if maker != nil && maker != j {
			j.upstream = append(j.upstream, maker)
		}
	}
	for _, file := range w.orderingInputs(j) {
		add(w.jobs.maker(w.view.File(file)))
	}
	read := len(j.upstream)
	for _, file := range j.OrderOnly {
		add(w.jobs.maker(w.view.File(file)))
	}
	if r := j.record; r != nil && w.useRecords {
		for _, facts := range [][]*observe.Fact{r.facts, r.observed, r.edited} {
			for _, f := range facts {
				if maker := w.recordedMaker(j, f); maker != nil && !slices.Contains(j.upstream[:min(read, 8)], maker) {
					add(maker)
				}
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

// recordedMaker returns the job that must come before one whose record has a fact, or nil.
func (w *walk) recordedMaker(j *job, f *observe.Fact) *job {
	if !f.Kind.IsFile() { // an absent file that a search passed over is no reason to make it
		return nil
	}
	maker := w.jobs.maker(f.Subject)
	switch {
	case maker == nil && w.planned != nil:
		maker = w.jobs.undeclared[f.Subject]
	case maker != nil && j.record.command == j.Digest:
		return maker
	}
	if w.planned[maker] {
		return maker
	}
	return nil
}

func (b *build) cycleError(cycle []*job) error {
	cycle = cycle[:slices.Index(cycle[1:], cycle[0])+2]
	var names []string
	for _, j := range slices.Backward(cycle) {
		names = append(names, b.roots.Display(j.output.Name))
	}
	return diag.Errorf(cycle[0].Origin.AsOrigin(), "these files need each other: %s", strings.Join(names, " -> ")).
		WithHint("remove one of these dependencies")
}

// abridge joins the first few of a list and counts the rest.
func abridge(list []string, shown int, separator string) string {
	if len(list) <= shown {
		return strings.Join(list, separator)
	}
	return fmt.Sprintf("%s%sand %d more", strings.Join(list[:shown], separator), separator, len(list)-shown)
}
