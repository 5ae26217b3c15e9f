package engine

import (
	"maps"
	"slices"
	"sync"

	"ortbuild/internal/api/action"
	"ortbuild/internal/observe"
	"ortbuild/internal/observe/owned"
)

// A command may change what an earlier one in the same build made or read. A file then belongs
// to its last writer, so that a second build with no change does nothing. But an action that read
// a file before another had made it, for want of an order between the two, must run again.

// writeLog is who was seen to write what in this build.
type writeLog struct {
	mu          sync.Mutex
	first, last map[string]*job
	logs        map[string]bool
	any         bool // some of the project's own commands have run
	unseen      bool // and may have written more
}

func (l *writeLog) add(j *job, report *observe.Report, logs []*observe.Fact, ofProject bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.last == nil {
		l.first, l.last, l.logs = map[string]*job{}, map[string]*job{}, map[string]bool{}
	}
	maps.Copy(l.logs, namesOf(logs))
	for _, w := range report.Writes {
		if !w.Existed {
			l.first[w.Path] = j
		}
		l.last[w.Path] = j
	}
	l.any, l.unseen = l.any || ofProject, l.unseen || ofProject && report.Unknown != ""
}

// firstWriter returns the job that created a file in this build, or nil.
func (l *writeLog) firstWriter(file string) *job {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.first[file]
}

func (l *writeLog) isLog(file string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.logs[file]
}

// lastWriter returns the job that was last seen to write a file in this build, or nil.
func (l *writeLog) lastWriter(file string) *job {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.last[file]
}

// settlement goes over the records once no job is running.
type settlement struct {
	*build
	edited    map[*observe.Subject]bool // outputs that a later command changed
	folders   map[string]bool           // in which the build has written
	ancestors map[*job]map[*job]bool
	raced     bool
}

// settle brings the records of a plan up to what later commands did, and reports whether some action must run again.
func (b *build) settle(p *plan) (raced bool) {
	if !b.writes.any {
		return false
	}
	s := &settlement{build: b, edited: map[*observe.Subject]bool{}, folders: map[string]bool{}, ancestors: map[*job]map[*job]bool{}}
	b.view.EndEpoch()
	var unsettled []*job
	for _, j := range p.jobs {
		if j.wrote {
			for _, file := range append(j.Made(), j.Depfile) {
				s.noteFolders(file)
			}
		}
		if j.verified && j.Kind != action.Phony && j.record.status == succeeded && !j.record.holds(b.view) {
			unsettled = append(unsettled, j)
		}
	}
	for file := range b.writes.last {
		s.noteFolders(file)
	}
	next := make([]record, len(unsettled))
	for i, j := range unsettled {
		next[i] = *j.record
		r := &next[i]
		r.outputs = s.updated(r.outputs, s.takesOutput)
		for _, list := range []*[]*observe.Fact{&r.undeclared, &r.overwritten, &r.edited} {
			*list = slices.DeleteFunc(s.updated(*list, s.takesOutput), s.isTakenAway)
		}
	}
	for i, j := range unsettled {
		r := &next[i]
		r.facts = s.updated(r.facts, func(was, now *observe.Fact) bool { return s.takesInput(j, was, now, j.Kind == action.Custom) })
		r.observed = s.updated(r.observed, func(was, now *observe.Fact) bool { return s.takesInput(j, was, now, true) })
		b.journal.add(j, r, false)
	}
	return s.raced
}

func (s *settlement) noteFolders(file string) {
	for dir := observe.FolderOf(file); !s.folders[dir] && dir != ""; dir = observe.FolderOf(dir) {
		s.folders[dir] = true
		if s.roots.Holding(dir) == 0 || dir == s.roots.Source {
			break
		}
	}
}

// updated returns facts with those changes that take accepts.
func (s *settlement) updated(facts []*observe.Fact, take func(was, now *observe.Fact) bool) []*observe.Fact {
	facts = slices.Clone(facts)
	for i, was := range facts {
		if now := s.view.Observe(was.Subject); now != was && take(was, now) {
			facts[i] = now
		}
	}
	return facts
}

// isTakenAway reports whether a later command has moved or removed an undeclared output.
func (s *settlement) isTakenAway(f *observe.Fact) bool {
	return s.view.Observe(f.Subject).Kind == observe.Absent && (s.writes.last[f.Subject.Name] != nil || s.writes.unseen)
}

// takesOutput accepts a later command's edit. A declared file that one has removed is made again, since others may need it.
func (s *settlement) takesOutput(was, now *observe.Fact) bool {
	file := now.Subject
	if sameOutput(was, now) {
		return true
	}
	if now.Kind == observe.Absent || s.writes.last[file.Name] == nil && (!s.writes.unseen || s.ledger.AmongSources(file.Name)) {
		return false
	}
	s.edited[file] = true
	if claim, claimed := s.ledger.Lookup(file.Name); claimed && claim.Stage == owned.Build && !claim.Inherited {
		s.ledger.AddPresent(file.Name, owned.Build)
	}
	return true
}

// takesInput accepts a change that a job would not have seen in a clean build either.
// ofProject says that the project's own commands read it, and not a tool.
func (s *settlement) takesInput(j *job, was, now *observe.Fact, ofProject bool) bool {
	name, hidden := s.view.Path(now.Subject), now.Subject.Aspect == observe.HiddenAbsence
	switch {
	case !now.Subject.Aspect.OnDisk() && !hidden:
		return false
	case now.Kind == observe.Folder || hidden && observe.Stat(name).Kind == observe.Folder:
		return ofProject && (s.folders[name] || s.ledger.Exclusive(name))
	}
	file := s.view.File(name)
	maker, writer := s.jobs.maker(file), s.writes.last[name]
	if writer == nil && maker != nil && maker.wrote {
		writer = maker
	}
	switch {
	case s.edited[file] && maker != nil:
		return true
	case writer == nil:
		return false
	case writer == j:
		return true
	case s.comesAfter(writer, j):
		return ofProject && (was.Kind == observe.Absent || !s.ledger.AmongSources(name) || maker == writer || s.jobs.undeclared[file] == writer)
	}
	s.raced = true
	return false
}

func (s *settlement) comesAfter(later, earlier *job) bool {
	ancestors := s.ancestors[later]
	if ancestors == nil {
		ancestors = map[*job]bool{}
		for queue := slices.Clone(later.upstream); len(queue) > 0; queue = queue[1:] {
			if next := queue[0]; !ancestors[next] {
				ancestors[next], queue = true, append(queue, next.upstream...)
			}
		}
		s.ancestors[later] = ancestors
	}
	return ancestors[earlier]
}
