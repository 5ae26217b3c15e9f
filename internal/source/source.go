// Package source describes where content comes from, and how getting it can
// fail. It is the vocabulary shared by those who ask for content and package
// fetch; it does no input or output.
package source

import "time"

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

	Access Access `json:"-"`
}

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
	// Config holds KEY=VALUE settings that stay in the checkout.
	Config []string `json:"config,omitempty"`
	// NoUpdate accepts the commit last seen for a branch.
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
}

// IsZero reports whether s names nothing.
func (s Spec) IsZero() bool { return s.Git == nil && len(s.URLs) == 0 }

// Location returns the repository or the first URL, free of credentials.
func (s Spec) Location() string {
	switch {
	case s.Git != nil:
		return Redact(s.Git.Repository)
	case len(s.URLs) > 0:
		return Redact(s.URLs[0])
	}
	return ""
}

// Public returns s without its secrets.
func (s Spec) Public() Spec {
	public := s
	public.Access, public.URLs = Access{}, nil
	for _, address := range s.URLs {
		public.URLs = append(public.URLs, Redact(address))
	}
	if s.Git != nil {
		git := *s.Git
		git.Repository = Redact(git.Repository)
		public.Git = &git
	}
	return public
}
