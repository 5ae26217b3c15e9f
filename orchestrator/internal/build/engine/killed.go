package engine

import (
	"os"
	"slices"
	"strings"
	"time"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/observe"
	"ortbuild/internal/observe/owned"
	"ortbuild/orchestrator/internal/build/statefile"
)

// A job's record says what its commands wrote only once they have ended. So that a kill does not lose that,
// each file is also named in a log just before it changes. The tracer lets no command write on without its observer.

const (
	runLogs = "running"
	// heartbeat is how often a log is touched, so that its time tells when the run was killed.
	heartbeat = 500 * time.Millisecond
	// afterHeartbeat is how much later than that a file may have changed by the run's doing.
	afterHeartbeat = 2 * time.Second
)

// Each entry of a log starts with one of these and ends in a zero byte.
const (
	entryJob      = "j" // its first output
	entryStart    = "t" // the file system's time
	entryCreated  = "+"
	entryDeclared = "=" // created too
	entryChanged  = "~"
)

// runLog is that of one run of a job. One that cannot be written only leaves the files to nobody, so errors are ignored.
type runLog struct {
	file *os.File
	done chan struct{}
}

// newRunLog returns nil for a job whose writes are never taken back.
func (b *build) newRunLog(j *job) *runLog {
	dir := statefile.Path(b.BuildDir, runLogs)
	if !j.isProjects() || j.Incremental || b.journal.readOnly || !b.canObserve() || b.makeFolder(dir) != nil {
		return nil
	}
	file, err := os.Create(dir + "/" + digest.Strings(j.output.Name).String()[:32])
	if err != nil {
		return nil
	}
	l := &runLog{file, make(chan struct{})}
	l.add(entryJob + j.output.Name)
	l.add(entryStart + observe.ChangeMark(file.Name()))
	go l.beat()
	return l
}

func (l *runLog) add(entry string) { _, _ = l.file.WriteString(entry + "\x00") }

func (l *runLog) beat() {
	for ticks := time.Tick(heartbeat); ; {
		select {
		case <-l.done:
			return
		case now := <-ticks:
			_ = os.Chtimes(l.file.Name(), now, now)
		}
	}
}

// end removes the log, which may be nil.
func (l *runLog) end() {
	if l != nil {
		close(l.done)
		l.file.Close()
		os.Remove(l.file.Name())
	}
}

// logAhead is called before the project's commands first change a file.
func (e *effects) logAhead(l *runLog, w observe.Write) {
	switch declared := e.isDeclared(w.Path); {
	case observe.IsCache(w.Path), declared && w.Existed:
	case declared:
		l.add(entryDeclared + w.Path)
	case w.MovedAway && !e.own[w.Path]:
		os.Remove(l.file.Name()) // any file of the run may now be the only copy of somebody's
	case w.Existed:
		l.add(entryChanged + w.Path)
	default:
		l.add(entryCreated + w.Path)
	}
}

// killedRun is what a log that was left behind says, of the files that nobody else has touched or claimed since.
type killedRun struct {
	log    string
	output *observe.Subject // nil if the log is damaged
	// created and rewritten are undeclared outputs in the build folder, and edited the files whose originals were kept.
	created, declared, rewritten, edited []*observe.Fact
	// earlierEdits are those that the record had.
	earlierEdits []*observe.Fact
	// irreversible says that it changed something that cannot be put back.
	irreversible bool
}

// adoptKilledRuns enters such logs into the records, as if their runs had been interrupted.
func (b *build) adoptKilledRuns() (runs []*killedRun) {
	if b.journal.readOnly {
		return nil // the logs are those of the build that started this one
	}
	dir := statefile.Path(b.BuildDir, runLogs)
	logs, _ := os.ReadDir(dir) // mostly there is nothing
	for _, log := range logs {
		run := b.readKilledRun(dir + "/" + log.Name())
		runs = append(runs, run)
		if run.output == nil {
			continue
		}
		next := record{}
		if r := b.journal.records[run.output]; r != nil {
			next = *r
		}
		run.earlierEdits = next.edited
		next.status, next.undeclared, next.edited = started, slices.Clone(next.undeclared), slices.Clone(next.edited)
		for _, f := range slices.Concat(run.created, run.rewritten) {
			next.undeclared = withFact(next.undeclared, f)
		}
		for _, f := range run.edited {
			next.edited = withFact(next.edited, f)
		}
		b.journal.put(run.output, &next, false)
	}
	return runs
}

func (b *build) readKilledRun(log string) *killedRun {
	run := &killedRun{log: log}
	text, _ := os.ReadFile(log) // an unreadable log has no entries
	entries := strings.Split(string(text), "\x00")
	if len(entries) < 3 || !strings.HasPrefix(entries[0], entryJob) {
		return run
	}
	span, ok := observe.SpanOfWriting(log, strings.TrimPrefix(entries[1], entryStart), afterHeartbeat)
	if !ok {
		return run
	}
	run.output = b.view.File(entries[0][1:])
	own := map[string]bool{}
	if r := b.journal.records[run.output]; r != nil {
		own = namesOf(r.undeclared)
	}
	for _, entry := range entries[2 : len(entries)-1] { // the last is empty, or torn
		if entry == "" {
			continue
		}
		kind, name := entry[:1], entry[1:]
		if !b.extent.holds(name) && kind != entryChanged {
			continue
		}
		f := b.factOfWritten(name)
		changedBefore, changedAfter := span.LastChange(name)
		isGone, hasOriginal := f.Kind == observe.Absent, kind == entryChanged && isTaken(b.originalPath(run.output, name))
		switch claim, _ := b.ledger.Lookup(name); {
		case claim.Stage == owned.Configure && claim.Content == f.Bytes(): // configuring has written it anew
		case isGone && kind != entryChanged, kind == entryChanged && !isGone && changedBefore:
		case changedAfter:
			run.irreversible = true
		case hasOriginal:
			run.edited = append(run.edited, f)
		case b.ledger.AmongSources(name):
			run.irreversible = true
		case kind == entryCreated:
			run.created = append(run.created, f)
		case kind == entryDeclared:
			run.declared = append(run.declared, f)
		default:
			run.irreversible = true
			if own[name] && !isGone {
				run.rewritten = append(run.rewritten, f)
			}
		}
	}
	return run
}

func (b *build) factOfWritten(name string) *observe.Fact {
	if f := b.fresh(observe.Presence, name); f.Kind == observe.Folder || f.Kind == observe.Link {
		return f
	}
	return b.fresh(observe.Content, name)
}

// rollBack takes back a killed run if all of it can be. It has had no chance to clean up, and its next run could take half a file for a whole one.
func (b *build) rollBack(run *killedRun) {
	defer os.Remove(run.log)
	if run.output == nil || run.irreversible {
		return
	}
	for _, f := range run.edited {
		if !b.ledger.AmongSources(f.Subject.Name) {
			continue
		}
		guard, err := b.ledger.GuardEdit(f.Subject.Name) // somebody may have worked on it during the run
		if err != nil {
			return
		}
		guard.Keep()
	}
	b.restoreOriginals(run.output, run.edited)
	r := b.journal.records[run.output]
	r.edited = run.earlierEdits // what it has put back may be somebody's work, which the next run must guard
	b.journal.put(run.output, r, true)
	for _, f := range run.declared {
		os.Remove(f.Subject.Name)
	}
	b.removeCreated(slices.DeleteFunc(run.created, func(f *observe.Fact) bool {
		maker := b.jobs.undeclared[f.Subject]
		return maker != nil && maker.output != run.output
	}))
}
