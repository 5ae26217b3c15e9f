package deps

import (
	"os"
	"strings"

	"ortbuild/internal/diag"
	"ortbuild/internal/event"
	"ortbuild/internal/source"
)

// pin returns spec as the lock file and the user's accepted hashes have it.
func (s *Session) pin(name string, spec source.Spec, origin *diag.Origin) (source.Spec, error) {
	if s.lockErr != nil {
		return spec, s.lockErr
	}
	pin := s.lock.find(spec)
	if pin == nil {
		pin = s.lock.find(declared(spec))
	}
	switch {
	case pin == nil && s.Locked && !s.isGenerated(spec):
		return spec, s.drift(name, spec, origin)
	// A file on this machine is the user's to change, so only --locked holds it to its hash.
	case pin != nil && (s.Locked || !isLocalFile(spec)):
		spec = pinned(spec, pin.Commit, pin.SHA256)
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
		if origin != nil {
			s.Events(event.Message{Level: event.Info, Text: name + " is checked against the hash you accepted, " + spec.Hash.String()})
		}
	}
	return spec, nil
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
func pinned(spec source.Spec, commit, sha256 string) source.Spec {
	if spec.Git != nil {
		git := *spec.Git
		git.Commit, git.NoUpdate = strings.ToLower(commit), git.NoUpdate && commit == ""
		spec.Git = &git
	} else if spec.Hash.IsZero() && sha256 != "" {
		spec.Hash = source.Hash{Algorithm: "SHA256", Hex: strings.ToLower(sha256)}
	}
	return spec
}
