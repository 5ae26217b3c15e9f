package engine

import (
	"slices"
	"strings"

	"ortbuild/internal/api/event"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/observe"
	"ortbuild/internal/observe/owned"
)

// A command such as `git checkout .` or `rm gen/*.h` reads the very files that it would destroy, so
// somebody's work on one of them prompts an extra run. The project does not expect that run,
// and it must not cost the work: every source that is new or changed since the last run is guarded.

// protection guards the sources during the attempts of one extra run.
type protection struct {
	*build
	last *record
	// expected are the files that the last run wrote, or found as they are now.
	expected map[string]bool
	causes   map[string]bool // the files that prompted this run
	guards   map[string]*owned.Guard
}

func (b *build) newProtection(r *record) *protection {
	p := &protection{build: b, last: r, expected: namesOf(slices.Concat(r.undeclared, r.overwritten, r.edited, r.logs)), causes: map[string]bool{}, guards: map[string]*owned.Guard{}}
	for _, f := range r.observed {
		switch now := b.view.Observe(f.Subject); {
		case f.Subject.Aspect != observe.Content || f.Kind == observe.Folder:
		case now.Same(f.State):
			p.expected[f.Subject.Name] = true
		case !p.expected[f.Subject.Name]:
			p.causes[f.Subject.Name] = true
		}
	}
	return p
}

// found returns the files as the last run found them. Its edits must have been taken back.
// Until another run succeeds, those are what the next protection goes by.
func (p *protection) found() []*observe.Fact {
	found := slices.Clone(p.last.observed)
	for _, f := range p.last.edited {
		found = withFact(found, p.fresh(observe.Content, f.Subject.Name))
	}
	return found
}

// guard is called before the commands change a file.
func (p *protection) guard(file string) {
	if p.expected[file] || !p.extent.holds(file) || !p.ledger.AmongSources(file) || p.jobs.maker(p.view.File(file)) != nil ||
		observe.IsCache(file) || strings.Contains(file, "/.git/") {
		return
	}
	if _, isFile := owned.Content(file); !isFile {
		return
	}
	guard, err := p.ledger.Guard(file)
	if err != nil {
		p.warn(diag.From(err))
		return
	}
	p.guards[file] = guard
}

func (p *protection) warn(problem *diag.Diagnostic) {
	problem.Severity = diag.Warning
	p.Events(event.Diagnostic{Diagnostic: problem})
}

// settle puts back the guarded files, and takes them out of the report. Only if other inputs have changed
// too does the new content stand, with the old one saved. A file that was only added to stays as it is.
func (p *protection) settle(report *observe.Report) {
	hasOtherCause := false
	for file := range p.causes {
		hasOtherCause = hasOtherCause || p.guards[file] == nil
	}
	report.Writes = slices.DeleteFunc(report.Writes, func(w observe.Write) bool {
		guard := p.guards[w.Path]
		if guard == nil || w.InPlace && !w.Read {
			return false
		}
		delete(p.guards, w.Path)
		if hasOtherCause && w.Kind != observe.Absent {
			if _, warning, err := guard.Settle(owned.Build); err == nil && warning != nil {
				p.warn(warning)
			}
			return false
		}
		if err := guard.Restore(); err != nil {
			p.warn(diag.From(err))
		}
		p.Events(event.Message{Level: event.Info, Text: "keeping your " + p.roots.Display(w.Path) + ", which a command of the project would replace or remove"})
		return true
	})
	for _, guard := range p.guards {
		guard.Release()
	}
	clear(p.guards)
	p.view.EndEpoch()
}
