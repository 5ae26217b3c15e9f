package deps

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"ortbuild/internal/api/source"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/base/filetree"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/base/textfile"
)

// LockName is the lock file's name in the source folder.
const LockName = "ortbuild.lock"

const lockVersion = 1

// AnyValue follows, in the name of a configuration, a variable whose value is not recorded.
const AnyValue = "=*"

var valueDigest = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`#[0-9a-f]{6}( |$)`) })

// Lock is a lock file. A nil Lock pins nothing.
type Lock struct {
	Version int    `toml:"version"`
	Pins    []*Pin `toml:"dependency"`
	path    string
	// Redacted says that the file has something that may be a secret, which Pins no longer hold.
	Redacted bool `toml:"-"`
	// entered holds the pins that Merge has made, and merged the configurations that it was given.
	entered map[*Pin]bool
	merged  []string
}

// Pin ties one declaration to the content that it stood for.
type Pin struct {
	Name string `toml:"name"`
	Kind Kind   `toml:"kind"`

	URLs   []string `toml:"urls,omitempty"`
	Hash   string   `toml:"hash,omitempty"` // the project's own
	SHA256 string   `toml:"sha256,omitempty"`
	Git    string   `toml:"git,omitempty"`
	Ref    string   `toml:"ref,omitempty"`
	Commit string   `toml:"commit,omitempty"`
	// Mark stands for what the address leaves out, other than a login. Masked
	// lists the parameters, from 0, whose values it does not cover.
	Mark   string `toml:"mark,omitempty"`
	Masked []int  `toml:"masked,omitempty"`

	// The rest lets a download start before its declaration is reached.
	FileName       string   `toml:"file_name,omitempty"`
	ArchiveTimes   bool     `toml:"archive_times,omitempty"`
	Remote         string   `toml:"remote,omitempty"`
	Shallow        bool     `toml:"shallow,omitempty"`
	Submodules     []string `toml:"submodules,omitempty"`
	NoSubmodules   bool     `toml:"no_submodules,omitempty"`
	NoRecurse      bool     `toml:"no_recurse,omitempty"`
	GitConfig      []string `toml:"git_config,omitempty"`
	Optional       bool     `toml:"optional,omitempty"`
	Configurations []string `toml:"configurations"`
}

// LockPath returns where the lock file of the project in sourceDir is, or "" for a script that has none.
func LockPath(env []string, sourceDir string) string {
	if path := proc.Getenv(env, lockVariable); path != "" || sourceDir == "" {
		return path
	}
	return filepath.Join(sourceDir, LockName)
}

// ReadLock returns the lock file at path, or nil if there is none. It refuses
// what would leave a dependency unpinned or ambiguous without a word.
func ReadLock(path string) (*Lock, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil {
		data, err = textfile.Decode(data)
	}
	lock := &Lock{path: path}
	if err == nil {
		err = toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(lock)
	}
	if lock.Version != lockVersion && lock.Version != 0 {
		return nil, diag.Errorf(diag.At(path, 0), "the lock file has version %d, and this ortbuild reads version %d", lock.Version, lockVersion).
			WithHint("use the ortbuild that wrote it, or write it anew with `ortbuild deps lock --update`")
	}
	line := 0
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, err = misspeltKey(unknown)
	} else if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ = syntax.Position()
	}
	if err == nil {
		err = lock.settle()
	}
	if err != nil {
		return nil, diag.Errorf(diag.At(path, line), "the lock file cannot be read: %w", err).
			WithHint("restore it, or write it anew with `ortbuild deps lock --update`")
	}
	return lock, nil
}

// misspeltKey finds an unknown key that was meant to pin something. Others, such as a note of the user's, are passed over.
func misspeltKey(unknown *toml.StrictMissingError) (line int, err error) {
	for _, problem := range unknown.Errors {
		key := problem.Key()
		if strings.HasPrefix(key[0], "dep") && key[0] != "dependency" || diag.Distance(key[0], "dependency") == 1 {
			line, _ = problem.Position()
			return line, fmt.Errorf("%s is not one of its keys", key[0])
		}
	}
	return 0, nil
}

// settle checks what was read, and joins the repeated entries that merging two branches can leave.
func (l *Lock) settle() error {
	if l.Version == 0 {
		return errors.New("it states no version")
	}
	read := l.Pins
	l.Pins = nil
	for _, pin := range read {
		if !pin.isComplete() {
			return fmt.Errorf("the entry for %q needs git, ref and a whole commit, or urls and a hash", pin.Name)
		}
		l.Redacted = pin.redact() || l.Redacted
		pin.Configurations = distinct.Of(pin.Configurations)
		switch first := l.twin(pin); {
		case first == nil:
			l.Pins = append(l.Pins, pin)
		case first.content() != pin.content():
			return fmt.Errorf("it pins %s to both %s and %s", pin.Name, first.content(), pin.content())
		default:
			first.Configurations = distinct.Of(append(first.Configurations, pin.Configurations...))
		}
	}
	return nil
}

// twin returns the pin that cannot stand beside pin: that of the same source, with
// the same name or content. Under two names, two logins may get different content.
func (l *Lock) twin(pin *Pin) *Pin {
	at := slices.IndexFunc(l.Pins, func(other *Pin) bool { return other.sameSource(pin) && strings.EqualFold(other.Name, pin.Name) })
	if at < 0 {
		at = slices.IndexFunc(l.Pins, func(other *Pin) bool { return other.sameSource(pin) && other.content() == pin.content() })
	}
	if at < 0 {
		return nil
	}
	return l.Pins[at]
}

func (p *Pin) isComplete() bool {
	if p.Git != "" {
		return p.Ref != "" && source.IsCommit(p.Commit)
	}
	_, err := source.ParseHash(cmp.Or(p.Hash, "SHA256="+p.SHA256))
	return len(p.URLs) > 0 && err == nil
}

// portable spells a path inside the project relative to the lock file, so that it holds in every checkout.
func (l *Lock) portable(address string) string {
	local, ok := source.LocalPath(address)
	if relative, err := filepath.Rel(filepath.Dir(l.path), local); ok && err == nil && filepath.IsLocal(relative) {
		return "./" + filepath.ToSlash(relative)
	}
	return address
}

func (l *Lock) absolute(address string) string {
	if source.IsRelative(address) {
		return filepath.ToSlash(filepath.Join(filepath.Dir(l.path), address))
	}
	return address
}

func (l *Lock) entry(pin *Pin) *Entry {
	entry := &Entry{Name: pin.Name, Kind: pin.Kind, Commit: pin.Commit, SHA256: pin.SHA256}
	entry.Source = source.Spec{FileName: pin.FileName, ArchiveTimes: pin.ArchiveTimes, Marked: pin.Mark}
	entry.Source.Hash, _ = source.ParseHash(pin.Hash)
	for _, address := range pin.URLs {
		entry.Source.URLs = append(entry.Source.URLs, l.absolute(address))
	}
	if pin.Git != "" {
		entry.Source.Git = &source.Git{
			Repository: l.absolute(pin.Git), Ref: pin.Ref, Remote: pin.Remote, Shallow: pin.Shallow,
			Submodules: pin.Submodules, NoSubmodules: pin.NoSubmodules, NoRecurse: pin.NoRecurse, Config: pin.GitConfig,
		}
	}
	entry.Private = entry.Source
	return entry
}

func (l *Lock) configurations() []string {
	if l == nil {
		return nil
	}
	var names []string
	for _, pin := range l.Pins {
		names = append(names, pin.Configurations...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (l *Lock) knows(configuration string) bool {
	return slices.Contains(l.configurations(), configuration)
}

// neededBy returns what a configuration needed when it was locked; for one
// that never was, what all the others need.
func (l *Lock) neededBy(configuration string) []*Entry {
	if l == nil {
		return nil
	}
	var entries []*Entry
	all := l.configurations()
	known := slices.Contains(all, configuration)
	for _, pin := range l.Pins {
		if !pin.Optional && (slices.Contains(pin.Configurations, configuration) || !known && len(pin.Configurations) == len(all)) {
			entries = append(entries, l.entry(pin))
		}
	}
	// Under a name with AnyValue, a dependency can have several pins, of which this run needs one.
	return slices.DeleteFunc(slices.Clone(entries), func(entry *Entry) bool {
		return strings.Contains(configuration, AnyValue) && slices.ContainsFunc(entries, func(e *Entry) bool { return e != entry && e.Name == entry.Name })
	})
}

// NewLock returns an empty lock file for path.
func NewLock(path string) *Lock { return &Lock{Version: lockVersion, path: path} }

// Merge makes entries the pins of a configuration; one that is not resolved keeps the pin it has.
// Those of other configurations stay, and a pin that none uses any more goes. A name with
// AnyValue stands for several configurations, so it gives up its earlier pins only with prune.
func (l *Lock) Merge(configuration string, entries []*Entry, prune bool) error {
	if l.entered == nil {
		l.entered = map[*Pin]bool{}
	}
	if (prune || !strings.Contains(configuration, AnyValue)) && !slices.Contains(l.merged, configuration) {
		for _, pin := range l.Pins {
			pin.Configurations = slices.DeleteFunc(pin.Configurations, func(name string) bool { return name == configuration })
		}
	}
	l.merged = append(l.merged, configuration)
	for _, entry := range entries {
		next := l.newPin(entry)
		pin, fit := l.find(entry.Name, declared(entry.Private))
		resolved := entry.Commit+entry.SHA256 != ""
		switch same := pin != nil && pin.content() == next.content(); {
		case !resolved && (pin == nil || fit == source.Doubtful):
			continue
		case !resolved:
			next = *pin
		case same && (fit != source.Doubtful || !l.entered[pin] && pin.servesOnly(configuration)):
			// A pin that is made exact, or has a new token, stays the one pin.
		case fit == source.Certain && !l.entered[pin] && l.twin(&next) == nil:
		default:
			pin = l.twin(&next)
		}
		if pin == nil {
			pin = &Pin{}
			l.Pins = append(l.Pins, pin)
		} else if l.entered[pin] && pin.content() != next.content() {
			return diag.Errorf(entry.Origin, "%s gave two different contents, and a lock file cannot tell apart what differs only in credentials", entry.Source.Location()).
				WithHint("give each its hash in the project")
		}
		next.Configurations = append(pin.Configurations, configuration)
		slices.Sort(next.Configurations)
		next.Configurations = slices.Compact(next.Configurations)
		*pin, l.entered[pin] = next, true
	}
	l.Pins = slices.DeleteFunc(l.Pins, func(pin *Pin) bool { return len(pin.Configurations) == 0 })
	return nil
}

func (p *Pin) servesOnly(configuration string) bool {
	return !slices.ContainsFunc(p.Configurations, func(name string) bool { return name != configuration })
}

// Pinned returns what the file pins, without what can differ between users who get the same content.
func (l *Lock) Pinned() []string {
	var lines []string
	for _, pin := range l.Pins {
		lines = append(lines, strings.Join([]string{pin.address(), pin.Ref, pin.Hash, pin.content()}, " "))
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

func (l *Lock) newPin(entry *Entry) Pin {
	spec := entry.Source
	pin := Pin{
		Name: entry.Name, Kind: entry.Kind, Hash: spec.Hash.String(), Commit: entry.Commit,
		FileName: spec.FileName, ArchiveTimes: spec.ArchiveTimes, Optional: entry.Optional && entry.State != Fetched,
	}
	if spec.Hash.IsZero() {
		pin.SHA256 = entry.SHA256
	}
	if canMove(spec) {
		pin.Mark = spec.Mark()
	}
	for _, address := range spec.URLs {
		pin.URLs = append(pin.URLs, l.portable(address))
	}
	if git := spec.Git; git != nil {
		pin.Git, pin.Ref, pin.Remote, pin.Shallow = l.portable(git.Repository), git.Ref, git.Remote, git.Shallow
		pin.Submodules, pin.NoSubmodules, pin.NoRecurse, pin.GitConfig = git.Submodules, git.NoSubmodules, git.NoRecurse, git.Config
	}
	return pin
}

// Encode returns the file's text, which depends only on what it pins.
func (l *Lock) Encode() ([]byte, error) {
	order := func(p *Pin) []string {
		return append([]string{strings.ToLower(p.Name), p.Git, p.Ref, p.Hash}, slices.Concat(p.URLs, []string{p.Mark})...)
	}
	slices.SortFunc(l.Pins, func(a, b *Pin) int { return slices.Compare(order(a), order(b)) })
	text, err := toml.Marshal(l)
	return append([]byte("# Written by `ortbuild deps lock`. Keep it under version control.\n"), text...), err
}

// Write replaces the file.
func (l *Lock) Write() error {
	text, err := l.Encode()
	if err != nil {
		return err
	}
	if err := filetree.Replace(l.path, text); err != nil {
		return diag.Errorf(nil, "cannot write %s: %w", l.path, cmp.Or(errors.Unwrap(err), err)).WithHint("lock in a checkout that you may write to")
	}
	return nil
}
