package engine

import (
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"ortbuild/internal/api/action"
	"ortbuild/internal/observe"
)

// A tool names what it read only when it has ended, so the files' times must tell whether they changed under it.
// A file that changes in the run's first moments gets the same time as one that changed just before them. It is
// taken to have changed unless an action makes it, and a tool starts only when what else the build wrote is plainly older.

// ownWrites is when the build last wrote files that need not be any action's outputs.
type ownWrites struct{ last atomic.Int64 }

func (w *ownWrites) note() { raise(&w.last, time.Now().UnixNano()) }

// noteStart marks the beginning of an attempt.
func (m *mainRun) noteStart() {
	x := m.execution
	if x.job.Kind == action.Custom { // the observer looks at each file as it is read
		m.start = time.Now()
		m.earliest = m.start
		return
	}
	observe.AwaitStampsAfter(time.Unix(0, x.ownWrites.last.Load()))
	m.earliest, m.start = observe.BeforeNextStamp(), time.Now()
}

// mayHaveChanged reports whether a file with some stamp may have changed since the attempt began.
func (m *mainRun) mayHaveChanged(file *observe.Subject, stamp observe.Stamp) bool {
	return stamp.ChangedSince(m.start) || stamp.ChangedSince(m.earliest) && !m.leadsToOutput(file)
}

// leadsToOutput reports whether an action declares a file, by this name or by the one that its symbolic links lead to.
func (m *mainRun) leadsToOutput(file *observe.Subject) bool {
	x := m.execution
	if x.jobs.maker(file) != nil {
		return true
	}
	name := observe.ResolveLinks(file.Name)
	if rest, inside := strings.CutPrefix(name, observe.ResolveLinks(x.roots.Build)+"/"); inside {
		name = x.roots.Build + "/" + rest
	}
	return x.jobs.maker(x.view.File(name)) != nil
}

// lostUnder returns one of some relative names whose file may have gone since the attempt began, or "".
func (m *mainRun) lostUnder(tested []string) string {
	lost := m.execution.view.LostSince(m.earliest)
	for _, name := range tested {
		for part := range strings.SplitSeq(observe.FoldCase(name), "/") {
			if slices.Contains(lost, part) {
				return name
			}
		}
	}
	return ""
}
