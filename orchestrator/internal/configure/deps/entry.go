package deps

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/fetch"
	"ortbuild/internal/api/source"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/exactjson"
	"ortbuild/internal/base/filetree"
	"ortbuild/internal/cmake/interp"
)

// Kind says by which means a project asked for a dependency.
type Kind string

// The kinds of dependency.
const (
	Content  Kind = "FetchContent"
	External Kind = "ExternalProject"
	Download Kind = "download"
)

// State says what became of a dependency.
type State string

// The states of a dependency. Those of interp.Substitute are states too.
const (
	Unused   State = "unused"   // declared, never asked for
	Deferred State = "deferred" // to be fetched while building
	Missing  State = "missing"  // asked for, not obtained
	Fetched  State = "fetched"
	Custom   State = "custom" // part of the project, or made by its own commands
)

func (s State) fromPin() bool { return s == Deferred || s == Missing || s == Fetched }

// Entry is one dependency of a configuration. What is saved of it holds no credentials.
type Entry struct {
	Name   string      `json:"name"`
	Kind   Kind        `json:"kind"`
	State  State       `json:"state"`
	Source source.Spec `json:"source"` // as declared, but redacted
	// Identity is that of the source before it was redacted, and NeedsSecrets says that Source alone may not fetch it.
	Identity     string `json:"identity,omitempty"`
	NeedsSecrets bool   `json:"needs_secrets,omitempty"`
	// Commit or SHA256 says what was obtained.
	Commit     string             `json:"commit,omitempty"`
	SHA256     string             `json:"sha256,omitempty"`
	Submodules []source.Submodule `json:"submodules,omitempty"`
	Patches    []string           `json:"patches,omitempty"` // commands, without their values
	// Dir is the build's copy, or what stood in for the pin.
	Dir string `json:"dir,omitempty"`
	// Licence is the licence file, relative to the top of the sources.
	Licence string `json:"licence_file,omitempty"`
	// AskedBy is the declaration's file:line, then those of the calls that led to it.
	AskedBy []string `json:"asked_by"`
	// Conditions are the branches that led to it, innermost first, each with its file:line.
	Conditions []string `json:"conditions,omitempty"`
	// BinaryDir and ConfigureStamp are as in interp.Dependency, and so is Optional.
	BinaryDir      string `json:"binary_dir,omitempty"`
	ConfigureStamp string `json:"configure_stamp,omitempty"`
	Optional       bool   `json:"optional,omitempty"`
	// Nested marks one that a build or script started by this one asked for.
	Nested bool `json:"nested,omitempty"`

	// Origin and Private are known only in the run that declared it.
	Origin  *diag.Origin `json:"-"`
	Private source.Spec  `json:"-"` // Source with its credentials
}

func identify(name string, spec source.Spec) string {
	ref := ""
	if spec.Git != nil {
		ref = spec.Git.Ref
	}
	return strings.ToLower(name) + "\n" + spec.Location() + spec.Mark() + "\n" + ref
}

func (e *Entry) identity() string { return identify(e.Name, e.Source) }

// Pin says in a few words which version the entry stands for.
func (e *Entry) Pin() string {
	switch git := e.Source.Git; {
	case git != nil && e.Commit != "" && !strings.HasPrefix(e.Commit, git.Ref):
		return git.Ref + " (" + e.Commit + ")"
	case git != nil:
		return git.Ref
	case e.Source.Hash.IsZero() && e.SHA256 != "":
		return "no hash (SHA256=" + e.SHA256 + ")"
	case e.Source.IsZero():
		return ""
	}
	return cmp.Or(e.Source.Hash.String(), "no hash")
}

func (e *Entry) resolved(tree fetch.Tree) {
	e.Commit, e.SHA256, e.Submodules, e.Licence = tree.Commit, tree.SHA256, tree.Submodules, licenceFile(tree.Dir)
}

// licenceFile returns the name of the most likely licence in dir, or "".
func licenceFile(dir string) string {
	names, _ := os.ReadDir(dir)
	for _, stem := range []string{"LICENSE", "LICENCE", "COPYING", "UNLICENSE", "COPYRIGHT"} {
		for _, name := range names {
			if !name.IsDir() && strings.HasPrefix(strings.ToUpper(name.Name()), stem) {
				return name.Name()
			}
		}
	}
	return ""
}

// entry returns the entry for dep, adding it if it is new. It marks the secrets in dep's addresses.
func (s *Session) entry(dep *interp.Dependency) *Entry {
	identity := declared(dep.Source).Identity()
	if at := slices.IndexFunc(s.entries, func(e *Entry) bool { return e.Identity == identity && strings.EqualFold(e.Name, dep.Name) }); at >= 0 {
		dep.Source.Access.Hidden = s.entries[at].Private.Access.Hidden
		return s.entries[at]
	}
	dep.Source = s.hide(dep.Source)
	entry := &Entry{
		Name: dep.Name, Kind: Content, State: Unused, Source: declared(dep.Source).Public(), Private: dep.Source,
		Identity: identity, NeedsSecrets: declared(dep.Source).NeedsSecrets(),
		Origin: dep.Origin, Nested: s.nested, BinaryDir: dep.BinaryDir, ConfigureStamp: dep.ConfigureStamp, Optional: dep.Optional,
	}
	if dep.External {
		entry.Kind = External
	}
	for _, command := range dep.Patch {
		text, _ := s.describeCommand(command, dep.Dir)
		entry.Patches = append(entry.Patches, text)
	}
	if dep.Origin != nil {
		for _, origin := range append([]*diag.Origin{dep.Origin}, dep.Origin.Callers()...) {
			entry.AskedBy = append(entry.AskedBy, origin.String())
		}
	}
	for _, branch := range dep.Origin.Conditions() {
		entry.Conditions = append(entry.Conditions, branch.Condition+" at "+branch.String())
	}
	s.entries = append(s.entries, entry)
	return entry
}

// Entries returns the dependencies that this run declared, in order.
func (s *Session) Entries() []*Entry { return s.entries }

const listVersion = 1

type entryList struct {
	Version      int      `json:"version"`
	Dependencies []*Entry `json:"dependencies"`
}

func listPath(buildDir string) string { return filepath.Join(buildDir, ".ortbuild", "deps.json") }

func journalDir(buildDir string) string { return filepath.Join(buildDir, ".ortbuild", "nested-deps") }

func journalPath(journal, owner string) string {
	return filepath.Join(journal, digest.Strings(owner).String()[:16]+".json")
}

// writeEntries saves a list; an empty one is no file.
func writeEntries(path string, entries []*Entry) error {
	if len(entries) == 0 {
		if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	data, err := exactjson.Marshal(entryList{listVersion, entries})
	if err != nil {
		return err
	}
	return filetree.Replace(path, data)
}

func readEntries(path string) ([]*Entry, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var list entryList
	if err != nil || exactjson.Unmarshal(data, &list) != nil || list.Version != listVersion || slices.Contains(list.Dependencies, nil) {
		return nil, fmt.Errorf("%s cannot be read; configure again with --fresh", path)
	}
	for _, entry := range list.Dependencies {
		entry.Private = entry.Source
		if entry.Identity == "" { // such a list was redacted only in part
			entry.NeedsSecrets, entry.Source, entry.Patches = entry.Source.NeedsSecrets(), entry.Source.Public(), nil
			for i, module := range entry.Submodules {
				entry.Submodules[i].Repository = source.Redact(module.Repository)
			}
		}
	}
	return list.Dependencies, nil
}

// LoadOwn returns the dependencies of the last configure in buildDir, without those of its nested builds.
func LoadOwn(buildDir string) ([]*Entry, error) { return readEntries(listPath(buildDir)) }

// WithNested adds to a configuration's own entries those that its nested builds have reported.
func WithNested(own []*Entry, buildDir string) []*Entry {
	entries := slices.Clone(own)
	reports, _ := os.ReadDir(journalDir(buildDir))
	for _, report := range reports {
		nested, _ := readEntries(filepath.Join(journalDir(buildDir), report.Name()))
		for _, entry := range nested {
			at := slices.IndexFunc(entries, func(e *Entry) bool { return e.identity() == entry.identity() })
			switch {
			case at >= 0 && entries[at].State == Deferred && entry.State == Fetched:
				known := *entries[at]
				known.State, known.Dir = Fetched, entry.Dir
				if known.Commit+known.SHA256 == "" {
					known.Commit, known.SHA256, known.Submodules, known.Licence = entry.Commit, entry.SHA256, entry.Submodules, entry.Licence
				}
				entries[at] = &known
			case at >= 0 && entries[at].State == Unused:
				entries[at] = entry
			// An external project's download step reports what was declared elsewhere, or is declared no more.
			case at < 0 && (entry.Kind != External || entry.State != Fetched):
				entries = append(entries, entry)
			}
		}
	}
	return entries
}
