package engine

import (
	"encoding/hex"
	"slices"

	"ortbuild/internal/actor"
	"ortbuild/internal/api/action"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/observe"
)

// keyVersion changes whenever the same key would come to mean something else.
const keyVersion = "ortbuild key 4"

// description is all that is known of an action before its commands tell what else they read.
type description struct {
	*build
	actor.Inputs
	actor.Traits
	job  *job
	call actor.Call
	base digest.Digest // of the parts
	// unreliable says why the action must run in every build; "" if it need not.
	unreliable string
	loose      bool // it is for the second key
}

func (b *build) describe(j *job) (*description, error) {
	d := &description{build: b, job: j}
	declared := b.declaredInputs(j.Action, make([]*observe.Subject, 0, len(j.Inputs)), nil)
	d.call = b.tools.Describe(j.Action, declared)
	for _, file := range declared {
		switch {
		case b.view.Observe(file).Kind != observe.Absent:
		case b.jobs.maker(file) == nil:
			return nil, b.missingInput(j, file.Name)
		case j.Kind == action.Custom:
			d.unreliable = "it depends on " + b.roots.Display(file.Name) + ", which is never made"
		}
	}
	for _, name := range j.OrderOnly {
		if j.Kind == action.Custom && b.jobs.maker(b.view.File(name)) == nil && observe.Stat(name).Kind == observe.Absent {
			return nil, b.missingInput(j, name)
		}
	}
	d.Inputs, d.Traits = *d.call.Inputs(), d.call.Traits()
	d.seal()
	return d, nil
}

// seal completes the parts, and makes their digest.
func (d *description) seal() {
	d.Note(actor.Other, keyVersion)
	for _, file := range d.job.Made() {
		d.Note(actor.Other, "output "+d.roots.Abstract(file))
	}
	d.base = actor.Key(digest.Digest{}, d.Parts)
}

// declaredInputs appends an action's inputs, and in place of a phony one those that it stands for.
func (b *build) declaredInputs(a *action.Action, files []*observe.Subject, expanded map[*job]bool) []*observe.Subject {
	for _, name := range a.Inputs {
		file := b.view.File(name)
		maker := b.jobs.maker(file)
		if maker == nil || maker.Kind != action.Phony || len(maker.Inputs)+len(maker.OrderOnly) == 0 {
			files = append(files, file)
			continue
		}
		if expanded == nil {
			expanded = map[*job]bool{}
		}
		if !expanded[maker] {
			expanded[maker] = true
			files = b.declaredInputs(maker.Action, files, expanded)
		}
	}
	return files
}

func (b *build) missingInput(j *job, file string) error {
	return diag.Errorf(j.Origin.AsOrigin(), "%s is needed by %s, but does not exist and no rule makes it",
		b.roots.Display(file), b.roots.Display(j.output.Name))
}

// reading is the rest of an action's inputs, given what its main commands read on some occasion.
type reading struct {
	*actor.Reading
	traced []*observe.Fact
}

// read looks at those files as they are now. traced is nil if the commands were not observed.
func (d *description) read(reported, traced []*observe.Subject) *reading {
	r := &reading{Reading: d.call.Read(reported)}
	for _, subject := range traced {
		f := d.view.Observe(subject)
		input := tracedInputOf(subject, d.roots)
		part := actor.Part{Role: actor.File, Name: input.name, Digest: f.Bytes()}
		if subject.Aspect != observe.Content {
			part.Role, part.Digest = actor.Existence, digest.Strings(string(f.Digest[:]), string(rune(f.Kind)))
		}
		if input.hashes != "" {
			part.Name += "/#" + hex.EncodeToString([]byte(input.hashes))
		}
		r.traced, r.Facts, r.Parts = append(r.traced, f), append(r.Facts, f), append(r.Parts, part)
	}
	return r
}

// lacksFile reports whether a file that the commands reported reading is not there.
func (r *reading) lacksFile() bool {
	return slices.ContainsFunc(r.Discovered, func(f *observe.Fact) bool { return !f.Kind.IsFile() })
}

// key returns the action's key, given the files that it reads and the roots that it is pinned to.
func (d *description) key(r *reading, pinned actor.Pins) digest.Digest {
	return actor.Key(d.base, d.pinnedParts(r, pinned))
}

func (d *description) pinnedParts(r *reading, pinned actor.Pins) []actor.Part {
	if pinned == 0 {
		return r.Parts
	}
	return r.pinnedAt(placeOf(d.roots), pinned)
}

// fill enters the inputs into a record.
func (d *description) fill(next *record, r *reading) {
	next.facts, next.reported, next.traced = slices.Concat(d.Facts, r.Facts), r.Discovered, r.traced
}
