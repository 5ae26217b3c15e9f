package engine

import (
	"slices"

	"ortbuild/internal/base/paths"
	"ortbuild/internal/observe"
)

// noteWrites sorts what the commands wrote into the lists of the next record. earlier is that record as it was before.
func (e *effects) noteWrites(report *observe.Report) {
	j, next, earlier := e.job, e.next, *e.next
	created, tracked := namesOf(earlier.undeclared), namesOf(slices.Concat(earlier.undeclared, earlier.overwritten))
	written, movesIn := map[string]bool{}, slices.ContainsFunc(report.Writes, func(w observe.Write) bool {
		return w.MovedAway && !tracked[w.Path] && !e.isDeclared(w.Path)
	})
	next.undeclared, next.overwritten = nil, nil
	next.edited, next.logs = slices.Clone(next.edited), slices.Clone(next.logs)
	for _, w := range report.Writes {
		written[w.Path] = true
		if observe.IsCache(w.Path) || w.Kind == observe.Absent || w.Kind == observe.Device {
			continue
		}
		inProject := e.extent.holds(w.Path)
		next.keepsState = next.keepsState || w.Probed
		switch isAppended := w.InPlace && !w.Checked && observe.Stat(w.Path).Kind != observe.Empty; {
		case e.isDeclared(w.Path):
			next.appends = next.appends || isAppended
		case isAppended && !tracked[w.Path] && e.isLog(w):
			next.logs = withFact(next.logs, e.fresh(observe.Presence, w.Path))
		case w.Existed && !tracked[w.Path] && (e.isProduct(j, w.Path) || w.Read || w.InPlace):
			// Outside the project, such a file is a cache or a tool's own state.
			if inProject && w.Kind != observe.Folder && (!j.Incremental || e.isProduct(j, w.Path)) {
				next.edited = withFact(next.edited, e.fresh(observe.Content, w.Path))
			}
		default:
			aspect := observe.Content
			if w.Kind == observe.Folder || w.Kind == observe.Link || !inProject && w.Checked {
				aspect = observe.Presence
			}
			// What a command moves may be the only copy of somebody's file.
			if (!w.Existed || created[w.Path]) && !movesIn {
				next.undeclared = append(next.undeclared, e.fresh(aspect, w.Path))
			} else {
				next.overwritten = append(next.overwritten, e.fresh(aspect, w.Path))
			}
		}
	}
	// A file that somebody has changed and the commands have left alone is no longer theirs.
	stands := func(list, earlier []*observe.Fact) []*observe.Fact {
		for _, f := range earlier {
			if now, _ := e.view.Reobserve(f.Subject); !written[f.Subject.Name] && sameOutput(f, now) {
				list = append(list, now)
			}
		}
		return list
	}
	next.undeclared, next.overwritten = stands(next.undeclared, earlier.undeclared), stands(next.overwritten, earlier.overwritten)
	e.weighLeftovers(report, &earlier, written)
}

func (b *build) fresh(aspect observe.Aspect, name string) *observe.Fact {
	f, _ := b.view.Reobserve(b.view.Subject(aspect, name))
	return f
}

// withFact returns facts with f in place of any other about its subject.
func withFact(facts []*observe.Fact, f *observe.Fact) []*observe.Fact {
	return append(slices.DeleteFunc(facts, func(old *observe.Fact) bool { return old.Subject == f.Subject }), f)
}

// isLog reports whether a file that the commands only appended to holds nothing but such additions, which no run could make again.
func (e *effects) isLog(w observe.Write) bool {
	return w.WasEmpty || !e.isProduct(e.job, w.Path) || e.jobs.logs[w.Path] || e.writes.isLog(w.Path)
}

// reliesOn reports whether the commands may have skipped some of their work on account of what an earlier run had left.
func (e *effects) reliesOn(earlier *record, report *observe.Report) bool {
	own := namesOf(slices.Concat(earlier.undeclared, earlier.overwritten, earlier.logs))
	isOwn := func(name string) bool { return own[name] || e.jobs.maker(e.view.File(name)) == e.job }
	writtenIn := map[string]bool{}
	for _, w := range report.Writes {
		if w.Existed && isOwn(w.Path) && (w.Read || w.Probed || w.Checked && w.InPlace) {
			return true
		}
		for dir := observe.FolderOf(w.Path); own[dir] && !writtenIn[dir]; dir = observe.FolderOf(dir) {
			writtenIn[dir] = true
		}
	}
	return slices.ContainsFunc(report.Reads, func(read observe.Read) bool {
		return read.Existed() && isOwn(read.Path) && (!writtenIn[read.Path] || read.Aspect != observe.Presence)
	})
}

// weighLeftovers finds the files that an earlier run created and this one may no longer stand for: those
// that it ignored, and those that it may have come upon only by listing their folder.
func (e *effects) weighLeftovers(report *observe.Report, earlier *record, written map[string]bool) {
	used := map[string]observe.Aspect{}
	for _, read := range report.Reads {
		used[read.Path] = read.Aspect
	}
	e.relied, e.leftovers = e.reliesOn(earlier, report), nil
	for _, f := range earlier.undeclared {
		name := f.Subject.Name
		_, isUsed := used[name]
		aspect, folderIsUsed := used[observe.FolderOf(name)]
		if f.Kind == observe.Folder {
			isUsed = isUsed || slices.ContainsFunc(report.Writes, func(w observe.Write) bool { return paths.Within(w.Path, name) })
		} else if folderIsUsed && aspect == observe.Content {
			isUsed = false
		}
		if !written[name] && !isUsed && !e.ledger.AmongSources(name) && observe.Stat(name).Kind != observe.Absent {
			e.leftovers = append(e.leftovers, f)
		}
	}
}
