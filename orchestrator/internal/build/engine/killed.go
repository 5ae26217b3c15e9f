package engine

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/observe"
	"ortbuild/orchestrator/internal/build/statefile"
)

// A job's record lists what its commands created only once they have ended. So that a kill
// does not lose that, each file is also named in a log just before it is created.

const (
	creationLogs = "creating"
	// afterLastCreation is how long a killed run is taken to have gone on writing. A later change is somebody else's.
	afterLastCreation = 2 * time.Second
)

// creationLog is that of one run of a job. Its entries each end in a zero byte: the job's
// first output, the file system's time at the start, and then the files. Its methods accept nil.
// A log that cannot be written only leaves the files to nobody, so errors are ignored.
type creationLog struct{ file *os.File }

// newCreationLog returns nil for a job whose undeclared outputs are never removed.
func (b *build) newCreationLog(j *job) *creationLog {
	dir := statefile.Path(b.BuildDir, creationLogs)
	if !j.isProjects() || j.Incremental || b.journal.readOnly || !b.canObserve() || b.makeFolder(dir) != nil {
		return nil
	}
	file, err := os.Create(dir + "/" + digest.Strings(j.output.Name).String()[:32])
	if err != nil {
		return nil
	}
	l := &creationLog{file}
	l.add(j.output.Name + "\x00" + strconv.FormatInt(observe.Stat(file.Name()).Changed, 10))
	return l
}

func (l *creationLog) add(entry string) {
	if l != nil {
		_, _ = l.file.WriteString(entry + "\x00")
	}
}

// discard ends the log. Nothing more is added to it.
func (l *creationLog) discard() {
	if l != nil {
		l.file.Close()
		os.Remove(l.file.Name())
	}
}

// logAhead is called before the project's commands first change a file.
func (e *effects) logAhead(l *creationLog, w observe.Write) {
	switch {
	case e.isDeclared(w.Path) || observe.IsCache(w.Path):
	case w.MovedAway && !e.own[w.Path]:
		l.discard() // what it creates next may be the only copy of somebody's file
	case !w.Existed:
		l.add(w.Path)
	}
}

// adoptKilledRuns enters the logs that a killed build has left into the records, and returns their paths.
func (b *build) adoptKilledRuns() (logs []string) {
	if b.journal.readOnly {
		return nil // the logs are those of the build that started this one
	}
	dir := statefile.Path(b.BuildDir, creationLogs)
	found, _ := os.ReadDir(dir) // mostly there is nothing
	for _, entry := range found {
		log := dir + "/" + entry.Name()
		logs = append(logs, log)
		text, _ := os.ReadFile(log) // an unreadable log has no entries
		entries := strings.Split(string(text), "\x00")
		if len(entries) < 3 {
			continue
		}
		start, err := strconv.ParseInt(entries[1], 10, 64)
		if err == nil {
			b.adopt(b.view.File(entries[0]), entries[2:len(entries)-1], start, observe.Stat(log).Modified+int64(afterLastCreation))
		}
	}
	return logs
}

// adopt gives a job's record those files of the build folder that its killed run wrote between start and end.
// Its commands may have outlived the log for a moment, so that includes whatever is new in the job's own folders.
func (b *build) adopt(output *observe.Subject, created []string, start, end int64) {
	next := record{}
	if r := b.journal.records[output]; r != nil {
		next = *r
	}
	next.status, next.undeclared = started, slices.Clone(next.undeclared)
	settled := namesOf(slices.Concat(next.outputs, next.overwritten, next.edited, next.logs))
	for other, r := range b.journal.records {
		for _, f := range slices.Concat(r.outputs, r.undeclared, r.overwritten, r.logs) {
			settled[f.Subject.Name] = settled[f.Subject.Name] || other != output
		}
	}
	for _, f := range next.undeclared {
		created = append(created, f.Subject.Name)
	}
	take := func(name string, entry fs.DirEntry, err error) error {
		name = filepath.ToSlash(name)
		if err != nil || settled[name] || observe.IsCache(name) || b.ledger.AmongSources(name) {
			return nil //nolint:nilerr // what cannot be read is left to nobody
		}
		settled[name] = true
		aspect, changed := observe.Presence, observe.Stat(name).Changed
		if entry.Type().IsRegular() {
			aspect = observe.Content
		}
		if start <= changed && changed <= end {
			f, _ := b.view.Reobserve(b.view.Subject(aspect, name))
			next.undeclared = withFact(next.undeclared, f)
		}
		return nil
	}
	for _, name := range created {
		if !settled[name] && !b.ledger.AmongSources(name) {
			_ = filepath.WalkDir(name, take) // take returns no error
		}
	}
	b.journal.put(output, &next, false)
}
