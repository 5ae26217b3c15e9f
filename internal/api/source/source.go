// Package source describes where content comes from, and how getting it can
// fail. It is the vocabulary shared by those who ask for content and package
// fetch; it does no input or output.
package source

import (
	"cmp"
	"slices"
	"time"

	"ortbuild/internal/base/digest"
)

// Spec names a file or a git checkout. Only what decides the content is
// serialised; use Public before showing or saving one.
type Spec struct {
	// URLs are alternatives for one file, or one local path to a file or folder.
	URLs []string `json:"urls,omitempty"`
	// Supplied says that the first URL is a copy that the user placed on this machine, and the project declared the others.
	Supplied bool `json:"supplied,omitempty"`
	Hash     Hash `json:"hash,omitzero"`
	// FileName, when set, asks for the file itself under this name, not unpacked.
	FileName string `json:"file_name,omitempty"`
	// ArchiveTimes keeps the archive's modification times.
	ArchiveTimes bool `json:"archive_times,omitempty"`

	Git *Git `json:"git,omitempty"`

	// Marked is what Mark gave before the address was redacted.
	Marked string `json:"mark,omitempty"`

	Access Access `json:"-"`
	// Pinned says where Hash or Git.Commit is from, if the project did not give it.
	Pinned Pinning `json:"-"`
	Asking Asking  `json:"-"`
}

// Pinning says how sure it is that a pin was made for a Spec's address.
type Pinning int

// The degrees of Pinning.
const (
	Unpinned Pinning = iota
	Certain
	// Likely is a pin that does not record all of its address. The origin is to confirm it, if it can be asked.
	Likely
	// Doubtful is the pin of an address that only redacts alike. It counts once the origin has confirmed it.
	Doubtful
)

// Asking says how to learn what a Spec that is not pinned stands for.
type Asking int

// The ways of Asking.
const (
	// Usual asks the origin once in a run, and falls back on the stored copy.
	Usual Asking = iota
	// Peek is Usual, but leaves the stored copy as what later runs fall back on.
	Peek
	// Live accepts only the origin's present answer.
	Live
)

// Git names a checkout.
type Git struct {
	Repository string `json:"repository"`
	Ref        string `json:"ref"` // tag, branch or commit
	// Commit, when set, is what Ref must stand for.
	Commit  string `json:"commit,omitempty"`
	Remote  string `json:"remote,omitempty"` // "" means origin
	Shallow bool   `json:"shallow,omitempty"`
	// Submodules limits the submodules to these paths; none means all.
	Submodules   []string `json:"submodules,omitempty"`
	NoSubmodules bool     `json:"no_submodules,omitempty"`
	NoRecurse    bool     `json:"no_recurse,omitempty"`
	// Config holds KEY=VALUE settings for the checkout. Those that IsPlainSetting allows stay in it.
	Config []string `json:"config,omitempty"`
	// NoUpdate keeps a build folder at the commit that it has of a branch.
	NoUpdate bool `json:"-"`
}

// Submodule is a repository inside a checkout.
type Submodule struct {
	Path       string `json:"path"`
	Repository string `json:"repository"`
	Commit     string `json:"commit"`
}

// Access says how to reach a server. It holds secrets.
type Access struct {
	User, Password string
	Headers        []string // "Name: value"
	Netrc          string   // "" or OPTIONAL, IGNORED, REQUIRED
	NetrcFile      string
	Insecure       bool // do not verify certificates
	CAFile         string
	TLSVersion     string        // the minimum: "1.2"
	Timeout        time.Duration // for the whole transfer; 0 means none
	Stall          time.Duration // without a byte; 0 means the default
	// GitConfig holds KEY=VALUE settings for git's transport.
	GitConfig []string
	// Range asks for part of the file, as the bytes of a Range header: "0-99".
	Range string
	// Hidden holds the texts in the address's path that may be tokens.
	Hidden []string `json:",omitempty"`
}

// IsZero reports whether s names nothing.
func (s Spec) IsZero() bool { return s.Git == nil && len(s.URLs) == 0 }

// Address returns the repository or the first URL, with its secrets.
func (s Spec) Address() string {
	switch {
	case s.Git != nil:
		return s.Git.Repository
	case len(s.URLs) > 0:
		return s.URLs[0]
	}
	return ""
}

// Location returns Address as it may be shown. Different sources can have one Location.
func (s Spec) Location() string { return s.Access.Show(s.Address()) }

// Show returns an address as it may be shown.
func (access Access) Show(address string) string { return Redact(address, access.Hidden...) }

// Mark returns the Mark of Address.
func (s Spec) Mark() string { return cmp.Or(s.Marked, Mark(s.Address(), s.Access.Hidden...)) }

// Identity is a digest of the whole Address and of the ref.
func (s Spec) Identity() string {
	ref := ""
	if s.Git != nil {
		ref = s.Git.Ref
	}
	return digest.Strings(s.Address(), ref).String()[:32]
}

// Public returns s without its secrets.
func (s Spec) Public() Spec {
	public := s
	public.Access, public.URLs, public.Marked = Access{}, nil, s.Mark()
	for _, address := range s.URLs {
		public.URLs = append(public.URLs, s.Access.Show(address))
	}
	if s.Git != nil {
		git := *s.Git
		git.Repository = s.Location()
		git.Config = slices.DeleteFunc(slices.Clone(git.Config), func(setting string) bool { return !IsPlainSetting(setting) })
		public.Git = &git
	}
	return public
}

// NeedsSecrets reports whether Public leaves out something that fetching s may need.
func (s Spec) NeedsSecrets() bool {
	access := s.Access
	return s.Location() != s.Address() || s.Marked != "" || access.User+access.Password != "" || len(access.Headers)+len(access.GitConfig) > 0 ||
		s.Git != nil && len(s.Public().Git.Config) != len(s.Git.Config)
}
