package engine

import (
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/observe"
)

// job is an action's part in one build.
type job struct {
	*action.Action
	index   int              // in the graph
	output  *observe.Subject // the first, under which the record is kept
	command digest.Digest    // the action's digest, with those of the phony actions that it reads
	record  *record          // the latest; nil if there is none

	mark       uint8
	upstream   []*job
	dependents []*job
	dirty      bool          // it may have work to do
	waiting    int           // for so many upstream jobs
	tail       time.Duration // the longest path from its end to the end of the build

	unprompted       bool // see markUnprompted
	verified         bool // its record has held, or was made, in this build
	wrote            bool // it made its outputs in this build
	failed           bool // in this build
	planned, counted bool // it is in Counts.Total, and in one of the other counts
	times            atomic.Pointer[digest.Digest]
}

// isProjects reports whether a job has any of the project's own commands, which no model covers.
func (j *job) isProjects() bool { return j.Kind == action.Custom || j.HasSteps() }

func (j *job) hasSymlink(file string) bool {
	return slices.ContainsFunc(j.Symlinks, func(link action.Symlink) bool { return link.Path == file })
}

// jobTable is the jobs of a graph, and who makes which file. It does not change while jobs run.
type jobTable struct {
	all    []job
	makers []*job // by the ID of a declared output
	// undeclared gives the job whose last run wrote a file that it does not declare.
	undeclared map[*observe.Subject]*job
	logs       map[string]bool // the files that some job has only added to
}

func newJobTable(graph *action.Graph, view *observe.View, records map[*observe.Subject]*record) jobTable {
	t := jobTable{all: make([]job, len(graph.Actions)), undeclared: map[*observe.Subject]*job{}, logs: map[string]bool{}}
	t.update(graph, view)
	for i := range t.all {
		j := &t.all[i]
		j.record = records[j.output]
		if j.record != nil {
			for _, f := range slices.Concat(j.record.undeclared, j.record.overwritten) {
				t.undeclared[f.Subject] = j
			}
			maps.Copy(t.logs, namesOf(j.record.logs))
		}
	}
	return t
}

// update gives the jobs the graph's actions.
func (t *jobTable) update(graph *action.Graph, view *observe.View) {
	clear(t.makers)
	for i, a := range graph.Actions {
		j := &t.all[i]
		j.Action, j.index = a, i
		for _, name := range a.Made() {
			file := view.File(name)
			if other := t.maker(file); other == nil || other.Kind == action.Phony {
				t.makers = grown(t.makers, file.ID())
				t.makers[file.ID()] = j
			}
			if j.output == nil {
				j.output = file
			}
		}
	}
}

// grown returns a table that has room for an index.
func grown[T any](table []T, index int) []T {
	if index < len(table) {
		return table
	}
	return append(table, make([]T, index+1-len(table))...)
}

// maker returns the job that declares a file, or nil.
func (t *jobTable) maker(file *observe.Subject) *job {
	if file.ID() < len(t.makers) {
		return t.makers[file.ID()]
	}
	return nil
}

func (t *jobTable) makingAction(file *observe.Subject) *action.Action {
	if j := t.maker(file); j != nil {
		return j.Action
	}
	return nil
}
