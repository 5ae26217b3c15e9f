package engine

import (
	"slices"
	"time"

	"ortbuild/internal/actor"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/observe"
)

// status is how an action's last attempt ended.
type status uint8

const (
	succeeded  status = iota
	unreliable        // succeeded, but must run again
	failed
	started
)

// record is the last that is known of an action. A succeeded one states that
// the command, given these inputs, makes these outputs; that stays true
// whatever happens later, so an old record is never wrong, only of no use.
type record struct {
	status  status
	command digest.Digest
	key     digest.Digest
	pins    actor.Pins

	// facts is everything that was consulted for the key. Among them are those that the
	// main commands reported reading, and those that they were traced reading besides.
	facts, reported, traced []*observe.Fact
	// observed is what the project's own commands were seen to read, and environment the variables that they had.
	observed, environment []*observe.Fact

	// times sums up when the inputs were written; see times.go. It counts only with byTimes,
	// which says why the facts may not be all that the action depends on.
	times   digest.Digest
	byTimes string

	// outputs are the declared files. Of the others that the commands wrote, undeclared are those that they created,
	// overwritten those that were there before, edited those that they changed in place, and logs those that they only added to.
	outputs, undeclared, overwritten, edited, logs []*observe.Fact
	// owned says that the action created its declared outputs, and that they hold nobody's edit.
	owned bool
	// keepsState says that the commands skip work whose files are there, and appends that they add to a declared file.
	keepsState, appends bool
	// added says that the action took additions. Its outputs are a tool's, and none can have become a source.
	added bool

	duration   time.Duration
	peakMemory int64
	reason     string // why it was last built; "" for the first time
	origin     string // where the result came from, and why not from the store
}

// lists returns all the lists of facts, in the order in which they are stored.
func (r *record) lists() [10]*[]*observe.Fact {
	return [...]*[]*observe.Fact{&r.facts, &r.reported, &r.traced, &r.observed, &r.environment, &r.outputs, &r.undeclared, &r.overwritten, &r.edited, &r.logs}
}

// conditions returns the facts that must hold for the record to.
func (r *record) conditions() [7][]*observe.Fact {
	return [...][]*observe.Fact{r.outputs, r.facts, r.observed, r.environment, r.undeclared, r.overwritten, r.edited}
}

func (r *record) holds(view *observe.View) bool {
	for _, facts := range r.conditions() {
		if !view.Holds(facts) {
			return false
		}
	}
	return true
}

// successor starts the next record of a job. What the last run left on disk is still there.
func (r *record) successor(command digest.Digest) *record {
	next := &record{command: command}
	if r != nil {
		next.duration, next.owned = r.duration, r.owned
		next.undeclared, next.overwritten, next.edited, next.logs = r.undeclared, r.overwritten, r.edited, r.logs
		next.keepsState, next.appends = r.keepsState, r.appends
		if r.command == command {
			next.peakMemory = r.peakMemory
		}
	}
	return next
}

// disown notes that some undeclared outputs now hold somebody's edit, and so may not be removed.
func (r *record) disown(files []string) {
	for _, f := range r.undeclared {
		if slices.Contains(files, f.Subject.Name) {
			r.overwritten = append(slices.Clip(r.overwritten), f)
		}
	}
	r.undeclared = slices.DeleteFunc(slices.Clone(r.undeclared), func(f *observe.Fact) bool { return slices.Contains(files, f.Subject.Name) })
}
