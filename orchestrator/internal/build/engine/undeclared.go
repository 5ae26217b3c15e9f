package engine

import (
	"context"
	"slices"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/observe"
)

// Omission is what the last run of one action did that its rule does not declare. Only files in the two roots count.
type Omission struct {
	Action *action.Action
	// Origin is the line of the rule: the action's, or that of its first step.
	Origin          diag.Pos
	Inputs, Outputs []string
	// Unordered are the files that it read and that another action makes, although nothing has it wait for that one.
	Unordered []string
	// Unknown says why these lists may be incomplete, or is "".
	Unknown string
}

// Omissions goes through the records of what targets need. request needs BuildDir and Targets.
func Omissions(ctx context.Context, request Request) ([]Omission, error) {
	b, p, err := inspectPlan(ctx, request)
	if err != nil {
		return nil, err
	}
	d := &declarations{build: b, waits: map[[2]*job]bool{}}
	var all []Omission
	for _, j := range p.jobs {
		if j.record == nil || j.Incremental {
			continue
		}
		if o := d.omissionOf(j); len(o.Inputs)+len(o.Outputs)+len(o.Unordered) > 0 || o.Unknown != "" {
			all = append(all, o)
		}
	}
	return all, nil
}

// declarations answers what a tool would know that has only the project's word.
type declarations struct {
	*build
	waits map[[2]*job]bool
}

func (d *declarations) omissionOf(j *job) Omission {
	r, o := j.record, Omission{Action: j.Action, Origin: j.Origin}
	if at := slices.IndexFunc(j.Commands, func(c action.Command) bool { return c.Origin.File != "" }); at >= 0 {
		o.Origin = j.Commands[at].Origin
	}
	if j.isProjects() && !j.AlwaysRun && len(r.observed) == 0 {
		o.Unknown = r.byTimes
	}
	for _, f := range slices.Concat(r.undeclared, r.overwritten) {
		if d.counts(f) {
			o.Outputs = append(o.Outputs, f.Subject.Name)
		}
	}
	covered := d.covered(j)
	for _, f := range r.observed {
		if d.counts(f) && !covered[f.Subject] && !covered[d.outputOfSideMaker(f.Subject)] {
			o.Inputs = append(o.Inputs, f.Subject.Name)
		}
	}
	for _, f := range slices.Concat(r.reported, r.observed) {
		maker := d.jobs.maker(f.Subject)
		if maker == nil {
			maker = d.jobs.undeclared[f.Subject]
		}
		if d.counts(f) && maker != nil && maker != j && !d.waitsFor(j, maker) && !slices.Contains(o.Unordered, f.Subject.Name) {
			o.Unordered = append(o.Unordered, f.Subject.Name)
		}
	}
	o.Inputs = slices.DeleteFunc(o.Inputs, func(file string) bool { return slices.Contains(o.Unordered, file) })
	return o
}

func (d *declarations) counts(f *observe.Fact) bool {
	name := f.Subject.Name
	return f.Subject.Aspect == observe.Content && f.Kind.IsFile() && d.roots.Holding(name) != 0 && !observe.IsCache(name)
}

// outputOfSideMaker returns the first output of the job that wrote a file undeclared, or nil. That job's rule is the one to mend.
func (d *declarations) outputOfSideMaker(file *observe.Subject) *observe.Subject {
	if maker := d.jobs.undeclared[file]; maker != nil {
		return maker.output
	}
	return nil
}

// covered returns the files whose change makes a job run again under any tool: its inputs, theirs in turn, and all that their makers declare.
func (d *declarations) covered(j *job) map[*observe.Subject]bool {
	files, seen := map[*observe.Subject]bool{}, map[*job]bool{j: true}
	if len(j.record.observed) == 0 {
		return files
	}
	for queue := []*job{j}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		for _, name := range slices.Concat(at.Inputs, at.Made()) {
			file := d.view.File(name)
			files[file] = true
			if maker := d.jobs.maker(file); maker != nil && !seen[maker] {
				seen[maker], queue = true, append(queue, maker)
			}
		}
		if at.record != nil {
			for _, f := range at.record.reported {
				files[f.Subject] = true
			}
		}
	}
	return files
}

// waitsFor reports whether the project has one job run after another.
func (d *declarations) waitsFor(j, other *job) bool {
	waits, known := d.waits[[2]*job{j, other}]
	if !known {
		waits = slices.ContainsFunc(slices.Concat(j.Inputs, j.OrderOnly), func(name string) bool {
			maker := d.jobs.maker(d.view.File(name))
			return maker != nil && maker != j && (maker == other || d.waitsFor(maker, other))
		})
		d.waits[[2]*job{j, other}] = waits
	}
	return waits
}
