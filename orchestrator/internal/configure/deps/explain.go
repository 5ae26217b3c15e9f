package deps

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"ortbuild/internal/api/event"
	"ortbuild/internal/api/source"
	"ortbuild/internal/base/archive"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/interp"
)

// explain turns a failed fetch into a diagnostic with a remedy.
func (s *Session) explain(entry *Entry, origin *diag.Origin, err error) error {
	if s.ctx.Err() != nil {
		return s.ctx.Err()
	}
	problem := explain(entry, origin, err)
	if remedy := s.Remedies[strings.ToLower(entry.Name)]; remedy != "" {
		problem = problem.WithNote("%s", remedy)
	}
	if _, offline := errors.AsType[*source.OfflineError](err); offline {
		for _, other := range s.alsoMissing(entry) {
			problem = problem.WithNote("also missing: %s", other)
		}
	}
	return problem
}

func explain(entry *Entry, origin *diag.Origin, err error) *diag.Diagnostic {
	problem := diag.Errorf(origin, "cannot fetch %s: %w", entry.Name, err)
	if mismatch, ok := errors.AsType[*source.MismatchError](err); ok {
		remedy := "correct the project's hash"
		if entry.Source.Hash.IsZero() {
			problem = problem.WithNote("the expected hash is from %s", LockName)
			remedy = "run `ortbuild deps lock --update`"
		}
		return problem.WithHint("examine the file; if it is right, %s, or pass --accept-hash %s=%s", remedy, entry.Name, mismatch.Actual)
	}
	if _, offline := errors.AsType[*source.OfflineError](err); offline {
		return problem.WithHint("where there is a network, run `ortbuild deps vendor DIR` with the same options; then build with --mirror DIR")
	}
	if errors.Is(err, archive.ErrNotArchive) {
		return problem.WithHint("a proxy or login page may have answered; for a plain file, the project needs DOWNLOAD_NO_EXTRACT")
	}
	if failed, ok := errors.AsType[*source.TransferError](err); ok && failed.Code == source.CodeCertificate {
		return problem.WithHint("if the server has a private certificate authority, name its file in SSL_CERT_FILE")
	}
	return problem.WithHint("--mirror DIR|URL fetches from elsewhere, and --dep %s=DIR uses a folder you have", entry.Name)
}

// alsoMissing describes the other dependencies, declared or expected, that cannot be had offline.
func (s *Session) alsoMissing(failed *Entry) []string {
	var missing []string
	seen := map[string]bool{failed.identity(): true}
	for _, entry := range slices.Concat(s.entries, s.expected) {
		done := entry.Origin != nil && entry.State != Unused && entry.State != Deferred
		skip := seen[entry.identity()] || done || entry.Source.IsZero() || !s.wanted(entry.Name)
		seen[entry.identity()] = true
		if skip {
			continue
		}
		spec, err := s.pin(entry.Name, entry.Private, nil)
		if err == nil && entry.Kind == Download {
			_, err = s.Fetcher.File(s.ctx, entry.Name, spec)
		} else if err == nil {
			_, err = s.Fetcher.Tree(s.ctx, entry.Name, spec)
		}
		if offline, ok := errors.AsType[*source.OfflineError](err); ok {
			name := entry.Name
			if entry.Optional {
				name += " (if it is needed)"
			}
			missing = append(missing, name+": "+offline.Error())
		}
	}
	return missing
}

// drift is the error for a dependency that the lock file does not pin as it is declared.
func (s *Session) drift(name string, spec source.Spec, origin *diag.Origin) error {
	declared := &Entry{Source: spec.Public()}
	problem := diag.Errorf(origin, "--locked is given, but %s does not pin %s as it is declared", LockName, name).
		WithNote("declared: %s %s", spec.Location(), declared.Pin()).
		WithHint("run `ortbuild deps lock` with the same options, and review the change")
	if s.lock == nil {
		problem.Message = "--locked is given, but there is no " + LockName + " to pin " + name
		return problem
	}
	for _, pin := range s.lock.Pins {
		if strings.EqualFold(pin.Name, name) {
			locked := s.lock.entry(pin)
			problem = problem.WithNote("locked:   %s %s", locked.Source.Location(), locked.Pin())
		}
	}
	return problem
}

var movingURL = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`/refs/heads/|/releases/latest/|/(archive|zipball|tarball)/(master|main|HEAD|develop)\b`)
})

func (s *Session) warnIfMoving(dep *interp.Dependency, pinned source.Spec) {
	if pinned.Git != nil || !movingURL().MatchString(pinned.Location()) {
		return
	}
	warning := diag.Warningf(dep.Origin, "the URL of %s names a branch, so what it serves will change", dep.Name)
	if pinned.Hash.IsZero() {
		warning = warning.WithNote("a build folder keeps the copy that it fetched first, until --fresh")
	}
	s.Events(event.Diagnostic{Diagnostic: warning.WithHint("name a tag or a commit in the URL")})
}

func (s *Session) warnOfUnusedLocals() {
	var names []string
	for _, entry := range s.entries {
		if entry.Kind == External {
			return // its own dependencies are not known yet
		}
		names = append(names, entry.Name)
	}
	for _, given := range slices.Sorted(maps.Keys(s.Local)) {
		if slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, given) }) {
			continue
		}
		warning := diag.Warningf(nil, "--dep %s names no dependency of this configuration", given)
		if near := diag.Nearest(given, names); near != "" {
			warning = warning.WithHint("did you mean %s?", near)
		}
		s.Events(event.Diagnostic{Diagnostic: warning})
	}
}
