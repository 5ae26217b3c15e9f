package engine

import (
	"cmp"
	"slices"
	"strings"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/observe"
	"ortbuild/orchestrator/internal/build/statefile"
)

// effects observes the commands of one run of a job, and enters what they did into its next record.
type effects struct {
	*build
	job  *job
	next *record
	// project observes the project's own commands, and tool main commands that the model does not cover. Either may be nil.
	project, tool *observe.Observer
	// tracedBefore says that the main commands had to be observed the last time.
	tracedBefore bool
	// earlier is what the project's commands read the last time.
	earlier    []*observe.Fact
	own        map[string]bool // what earlier runs wrote undeclared
	protection *protection     // nil unless this is an extra run
	copied     []string        // the files whose originals keepOriginal has kept

	// replayed, unless nil, is the writes that the store has made in place of the project's commands, and replayedInputs what those read.
	replayed       *observe.Report
	replayedInputs []*observe.Fact

	// These are known once the commands have ended.
	unknown       string          // as in a Report
	relied        bool            // see reliesOn
	metEarlierRun bool            // they looked at something that an earlier run had created
	leftovers     []*observe.Fact // see weighLeftovers
}

func (b *build) canObserve() bool { return b.Unobserved == "" && observe.Available() == nil }

func (b *build) newEffects(j *job, next *record) *effects {
	e := &effects{build: b, job: j, next: next, own: namesOf(slices.Concat(next.undeclared, next.overwritten))}
	if j.isProjects() {
		e.project = e.newObserver()
	}
	if j.isRecorded() {
		e.tracedBefore, e.earlier = len(j.record.traced) > 0, j.record.observed
	}
	return e
}

func (e *effects) newObserver() *observe.Observer {
	j := e.job
	o := &observe.Observer{Off: e.Unobserved, Roots: []string{e.roots.Source, e.roots.Build, e.extent.top()}, BeforeChange: e.beforeChange}
	o.Ignore = append(observe.CacheFolders(e.Env), statefile.Dir(e.BuildDir))
	if e.Store != nil && !paths.Within(e.roots.Source, e.Store.Dir()) && !paths.Within(e.roots.Build, e.Store.Dir()) {
		o.Ignore = append(o.Ignore, e.Store.Dir(), observe.ResolveLinks(e.Store.Dir()))
	}
	switch {
	case j.record != nil && strings.HasSuffix(j.record.byTimes, disturbed):
		o.Off = disturbed
	case j.Unrepeatable:
		o.Off = "it cannot run on top of its own result"
	case j.AlwaysRun && (j.Incremental || j.Pool == consolePool):
		// Nothing would be gained, and a build or a debugger that it starts can then observe for itself.
		o.Off = "it always runs"
	}
	return o
}

func (e *effects) beforeChange(file string) {
	if e.protection != nil {
		e.protection.guard(file)
	}
	e.keepOriginal(file)
}

// observeTool returns the observer for main commands that the model does not cover.
func (e *effects) observeTool() *observe.Observer {
	e.tool = e.newObserver()
	return e.tool
}

// toolUnknown returns why the main commands may have read more than toolInputs gives, or "".
func (e *effects) toolUnknown() string {
	if e.tool == nil {
		return "it was not observed"
	}
	report := e.tool.Report()
	return cmp.Or(report.Unknown, asksForDate(report))
}

// toolInputs returns what the main commands were seen to read besides the files that they reported.
func (e *effects) toolInputs(reported []*observe.Subject) []*observe.Fact {
	if e.tool == nil {
		return nil
	}
	known := make(map[*observe.Subject]bool, len(reported))
	for _, file := range reported {
		known[file] = true
	}
	report := e.tool.Report()
	report.Reads = slices.DeleteFunc(report.Reads, func(read observe.Read) bool { return e.tools.Incidental(e.job.Action, read) })
	return slices.DeleteFunc(e.inputsOf(report), func(f *observe.Fact) bool { return known[f.Subject] })
}

// toolWroteMore reports whether the main commands left a file in the roots that they do not declare.
func (e *effects) toolWroteMore() bool {
	return e.tool != nil && slices.ContainsFunc(e.tool.Report().Writes, func(w observe.Write) bool {
		return e.roots.Holding(w.Path) != 0 && w.Kind.IsFile() && !e.isDeclared(w.Path) && !observe.IsCache(w.Path)
	})
}

// mayHaveWritten reports whether a change to a file is the doing of the project's commands, as far as can be told.
func (e *effects) mayHaveWritten(file string) bool {
	report := e.project.Report()
	return report.Unknown != "" && !e.ledger.AmongSources(file) || slices.ContainsFunc(report.Writes, func(w observe.Write) bool { return w.Path == file })
}

func (e *effects) isDeclared(file string) bool {
	j := e.job
	return file == j.Depfile || file == j.output.Name+".rsp" || e.jobs.maker(e.view.File(file)) == j
}

// inputsOf leaves out what the job itself wrote, in this run or an earlier one.
func (e *effects) inputsOf(report *observe.Report) []*observe.Fact {
	made := e.job.Made()
	return e.hideSecrets(e.view.Facts(slices.DeleteFunc(report.Inputs(), func(read observe.Read) bool {
		holdsOutput := read.Aspect == observe.Presence && read.IsFolder() &&
			slices.ContainsFunc(made, func(file string) bool { return paths.Within(file, read.Path) }) // the engine makes those
		return holdsOutput || e.isDeclared(read.Path) || e.own[read.Path] && read.Existed()
	})))
}

func namesOf(facts []*observe.Fact) map[string]bool {
	names := make(map[string]bool, len(facts))
	for _, f := range facts {
		names[f.Subject.Name] = true
	}
	return names
}

// conclude is called once the commands have ended. What they wrote counts after a failure too.
func (e *effects) conclude(succeeded bool) {
	if e.project == nil && e.tool == nil {
		return
	}
	var all observe.Report
	if e.tool != nil {
		all = *e.tool.Report()
	}
	if e.project != nil {
		report := cmp.Or(e.replayed, e.project.Report())
		e.dropIdleWrites(report)
		if e.protection != nil {
			e.protection.settle(report)
		}
		all.Reads, all.Writes, all.Unknown = append(all.Reads, report.Reads...), append(all.Writes, report.Writes...), cmp.Or(all.Unknown, report.Unknown)
		if succeeded && !e.job.AlwaysRun {
			e.noteInputs(report)
		}
	}
	e.unknown = all.Unknown
	e.metEarlierRun = e.project != nil && slices.ContainsFunc(all.Reads, func(read observe.Read) bool { return read.Existed() && e.own[read.Path] })
	e.noteWrites(&all)
	e.dropNeedlessCopies()
	e.writes.add(e.job, &all, e.next.logs, e.project != nil)
}

func (e *effects) noteInputs(report *observe.Report) {
	next := e.next
	next.observed, next.byTimes = append(e.inputsOf(report), e.replayedInputs...), cmp.Or(next.byTimes, report.Unknown)
	if e.job.Incremental || e.reliesOn(next, report) {
		// It may have skipped a part of its work, and with that the reading of that part's inputs.
		seen, written := namesOf(next.observed), map[string]bool{}
		for _, w := range report.Writes {
			written[w.Path] = true
		}
		for _, f := range e.earlier {
			if !seen[f.Subject.Name] && !written[f.Subject.Name] && f.Subject.Aspect != observe.Time {
				next.observed = append(next.observed, e.view.Observe(f.Subject))
			}
		}
	}
	if !e.job.Incremental {
		next.environment = e.view.Environment("")
	}
	if report.Random {
		next.byTimes = cmp.Or(next.byTimes, "it reads random bytes")
	}
	next.byTimes = cmp.Or(next.byTimes, asksForDate(report))
	if e.job.Kind == action.Custom && report.Unknown == "" {
		// A command may copy the time of a file that it has open, as archivers do, and no tracer sees that.
		for _, name := range e.job.Inputs {
			if file := e.view.File(name); e.jobs.maker(file) == nil && e.view.Observe(file).Kind.IsFile() {
				next.observed = append(next.observed, e.fresh(observe.Time, name))
			}
		}
	}
}

// asksForDate returns a reason to go by times if commands ran the program that tells the time, and else "".
func asksForDate(report *observe.Report) string {
	if report.RanDate() {
		return "it asks for the date"
	}
	return ""
}
