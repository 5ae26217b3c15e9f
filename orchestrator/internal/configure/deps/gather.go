package deps

import (
	"errors"
	"slices"
	"sync"

	"ortbuild/fetch"
	"ortbuild/internal/api/event"
	"ortbuild/internal/api/source"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/interp"
)

// Lockable returns the entries that belong in a lock file or a mirror: all that
// the configuration asked for and that name a source, wherever they came from this time.
func (s *Session) Lockable(entries []*Entry) []*Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e *Entry) bool { return e.State == Unused || s.isGenerated(e.Source) })
}

// Resolve brings into the store those of entries that configuring did not, and
// fills in what they stand for. A dependency that the system satisfied is among
// them, since another machine may lack it; one taken from a local folder is not.
func (s *Session) Resolve(entries []*Entry) error {
	return s.each(entries, func(entry *Entry, spec source.Spec) error {
		if entry.Kind == Download {
			file, err := s.Fetcher.File(s.ctx, entry.Name, spec)
			entry.SHA256 = file.SHA256
			return err
		}
		tree, err := s.Fetcher.Tree(s.ctx, entry.Name, spec)
		if err == nil {
			entry.resolved(tree)
		}
		return err
	})
}

// Vendor writes entries, which Resolve has seen, into the mirror at dir, and returns the paths written.
func (s *Session) Vendor(entries []*Entry, dir string) ([]string, error) {
	var written []string
	var mutex sync.Mutex
	var resolved []*Entry
	for _, entry := range entries {
		if entry.State == State(interp.LocalFolder) {
			s.Events(event.Diagnostic{Diagnostic: diag.Warningf(nil, "%s comes from the folder %s, so it is left out of the mirror", entry.Name, entry.Dir)})
		} else if entry.Commit+entry.SHA256 != "" {
			resolved = append(resolved, entry)
		}
	}
	err := s.each(resolved, func(entry *Entry, spec source.Spec) error {
		paths, err := s.Fetcher.Vendor(s.ctx, entry.Name, spec, dir)
		mutex.Lock()
		defer mutex.Unlock()
		written = append(written, paths...)
		return err
	})
	return written, err
}

// each calls get for all entries at once, with the spec that gives what the
// configuration got. A failure is only a warning where the build can do without.
func (s *Session) each(entries []*Entry, get func(*Entry, source.Spec) error) error {
	problems := make([]error, len(entries))
	var running sync.WaitGroup
	for i, entry := range entries {
		if entry.State == State(interp.LocalFolder) {
			continue
		}
		spec, err := s.pin(entry.Name, entry.Private, entry.Origin)
		problems[i] = err
		if err != nil {
			continue
		}
		// What a nested build reported may be older than an update, but only that build knows its secrets.
		if known := entry.Commit+entry.SHA256 != ""; known && (!s.Unpinned || !entry.Nested || entry.NeedsSecrets) && fetch.LocalInputs(spec) == nil {
			spec = pinned(spec, entry.Commit, entry.SHA256, source.Certain)
		}
		running.Go(func() {
			defer diag.Recover(&problems[i])
			err := get(entry, spec)
			if err == nil {
				return
			}
			problem := explain(entry, entry.Origin, err)
			if dispensable := entry.Optional && entry.State != Fetched || entry.Kind == Download && entry.State == Missing; dispensable && s.ctx.Err() == nil {
				problem.Severity = diag.Warning
				s.Events(event.Diagnostic{Diagnostic: problem.WithNote("the build did without it here, but may need it elsewhere")})
				return
			}
			problems[i] = problem
		})
	}
	running.Wait()
	if err := s.ctx.Err(); err != nil {
		return err
	}
	return errors.Join(problems...)
}
