package deps

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"ortbuild/internal/api/event"
	"ortbuild/internal/api/source"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/distinct"
)

// pin returns spec as the lock file and the user's accepted hashes have it.
func (s *Session) pin(name string, spec source.Spec, origin *diag.Origin) (source.Spec, error) {
	if s.lockErr != nil {
		return spec, s.lockErr
	}
	pin, fit := s.lock.find(name, spec)
	if pin == nil {
		pin, fit = s.lock.find(name, declared(spec))
	}
	if fit == source.Likely { // for one address only
		if claimant := s.claims[pin]; claimant != "" && claimant != declared(spec).Mark() {
			fit = source.Doubtful
		} else if origin != nil {
			s.claims[pin] = declared(spec).Mark()
		}
	}
	switch {
	case pin == nil && s.Locked && !s.isGenerated(spec):
		return spec, s.drift(name, spec, origin)
	// A file on this machine is the user's to change, and so is a query: only --locked holds them to the pin.
	case pin != nil && (s.Locked || !isLocalFile(spec) && fit != source.Doubtful):
		spec = pinned(spec, pin.Commit, pin.SHA256, fit)
	}
	if s.Question && spec.Asking == source.Usual {
		spec.Asking = source.Peek
	}
	accepted, _ := s.Host.LookupEnv(AcceptVariable)
	for item := range strings.SplitSeq(accepted, ",") {
		given, text, _ := strings.Cut(item, "=")
		if !strings.EqualFold(given, name) || spec.Git != nil {
			continue
		}
		var err error
		if spec.Hash, err = source.ParseHash(text); err != nil {
			return spec, diag.Errorf(origin, "the accepted hash of %s: %w", name, err)
		}
		spec.Pinned = min(spec.Pinned, source.Certain)
		if origin != nil {
			s.Events(event.Message{Level: event.Info, Text: name + " is checked against the hash you accepted, " + spec.Hash.String()})
		}
	}
	return spec, nil
}

// hide returns spec with the values from the environment that are in its paths marked as secrets.
func (s *Session) hide(spec source.Spec) source.Spec {
	values := s.environmentRead()
	for _, address := range append([]string{spec.Address()}, spec.URLs...) {
		spec.Access.Hidden = distinct.Of(slices.Concat(spec.Access.Hidden, source.InPath(address, values)))
	}
	return spec
}

// environmentRead returns the values of the variables that the project has read, the longest first.
func (s *Session) environmentRead() []string {
	values := s.EnvironmentRead()
	slices.SortFunc(values, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	return values
}

// isGenerated reports whether spec names something that no lock file could pin:
// a folder, or a file that this build made.
func (s *Session) isGenerated(spec source.Spec) bool {
	local, ok := source.LocalPath(spec.Location())
	if !ok || spec.IsZero() {
		return spec.IsZero()
	}
	info, err := os.Stat(local)
	return err == nil && info.IsDir() && spec.Git == nil || s.BuildDir != s.SourceDir && within(local, s.BuildDir)
}

// declared returns spec without the archive in DOWNLOAD_DIR that may stand before its URLs.
func declared(spec source.Spec) source.Spec {
	if spec.Supplied {
		spec.URLs, spec.Supplied = spec.URLs[1:], false
	}
	return spec
}

func isLocalFile(spec source.Spec) bool {
	_, local := source.LocalPath(spec.Location())
	return local && spec.Git == nil
}

// pinned returns spec held to a commit or a SHA-256, if it does not fix its content itself.
func pinned(spec source.Spec, commit, sha256 string, how source.Pinning) source.Spec {
	if spec.Git != nil {
		git := *spec.Git
		git.Commit = strings.ToLower(commit)
		spec.Git, spec.Pinned = &git, how
	} else if spec.Hash.IsZero() && sha256 != "" {
		spec.Hash, spec.Pinned = source.Hash{Algorithm: "SHA256", Hex: strings.ToLower(sha256)}, how
	}
	return spec
}
