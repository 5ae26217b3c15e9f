// Package owned decides which files ortbuild may remove or overwrite unasked.
//
// A build folder's Ledger lists the files that its configures and builds wrote,
// each with the digest of what they left. A file is removed only while it still
// has those bytes. Any other file that is about to be overwritten is saved first
// (see Guard), except in a build folder that ortbuild has to itself.
//
// Losing a ledger loses no file: what is not listed counts as the user's.
package owned

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"sync"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/store"
)

// Stage is the part of ortbuild that wrote a file.
type Stage byte

// The stages, as the ledger's file spells them.
const (
	Configure Stage = 'c'
	Build     Stage = 'b'
)

// Claim says what a stage left in a file.
type Claim struct {
	Stage   Stage
	Content digest.Digest
	// Inherited marks a file that was there before ortbuild first wrote it, such as a
	// generated source that is under version control. It may be overwritten, but is never removed.
	Inherited bool
}

// Ledger is the claims of one build folder. It is safe for concurrent use.
// Claims are added without reading the earlier ones, which only a question loads.
type Ledger struct {
	sourceDir, buildDir string
	store               *store.Store // may be nil
	exclusive           func() bool

	mu      sync.Mutex
	claims  map[string]Claim // nil until they are loaded
	unsaved []entry
}

// Open returns the ledger of a build folder. It touches no file. Through the
// store, which may be nil, a user's build folders recognise each other's work.
func Open(sourceDir, buildDir string, shared *store.Store) *Ledger {
	l := &Ledger{sourceDir: sourceDir, buildDir: buildDir, store: shared}
	l.exclusive = sync.OnceValue(func() bool {
		text, _ := os.ReadFile(ignoreFile(buildDir))
		return string(text) == ignoreAll && !paths.Within(sourceDir, buildDir)
	})
	return l
}

// A folder that held nothing when ortbuild took it is hidden from git, and is known by that.
const ignoreAll = "*\n"

func ignoreFile(buildDir string) string { return buildDir + "/.gitignore" }

// MakeFolder makes a build folder. If that holds nothing, ortbuild has it to itself from then on.
func MakeFolder(buildDir string) error {
	entries, err := os.ReadDir(buildDir)
	if errors.Is(err, fs.ErrNotExist) {
		err = os.MkdirAll(buildDir, 0o777)
	}
	if err != nil || len(entries) > 0 {
		return err
	}
	return os.WriteFile(ignoreFile(buildDir), []byte(ignoreAll), 0o666)
}

// Exclusive reports whether a path lies in a build folder that ortbuild has to
// itself. An output may be written there without a Guard.
func (l *Ledger) Exclusive(file string) bool { return paths.Within(file, l.buildDir) && l.exclusive() }

// AmongSources reports whether a path lies where people edit files: anywhere but in a separate build folder.
func (l *Ledger) AmongSources(file string) bool {
	return !paths.Within(file, l.buildDir) || paths.Within(l.sourceDir, l.buildDir)
}

// Content returns the digest by which a Claim names what is at a path: a file's
// bytes, or the text of a symbolic link. ok is false for anything else.
func Content(file string) (sum digest.Digest, ok bool) {
	info, err := os.Lstat(file)
	switch {
	case err != nil:
	case info.Mode()&fs.ModeSymlink != 0:
		text, err := os.Readlink(file)
		return digest.Strings("link", text), err == nil
	case info.Mode().IsRegular():
		sum, _, err = digest.File(file)
		return sum, err == nil
	}
	return sum, false
}

// Add records a claim, in place of any earlier one on the file.
func (l *Ledger) Add(file string, claim Claim) { l.note(entry{file, claim}) }

// AddPresent claims whatever file or link is at a path now.
func (l *Ledger) AddPresent(file string, stage Stage) {
	if sum, ok := Content(file); ok {
		l.Add(file, Claim{Stage: stage, Content: sum})
		l.noteGenerated(file, sum)
	}
}

// AddGenerated notes a file that a build's command wrote without declaring it. An edit of it is then known for one, but it is never removed.
func (l *Ledger) AddGenerated(file string, sum digest.Digest) {
	l.Add(file, Claim{Stage: Build, Content: sum, Inherited: true})
	l.noteGenerated(file, sum)
}

// Forget gives up the claim on a file.
func (l *Ledger) Forget(file string) { l.note(entry{file: file}) }

func (l *Ledger) note(e entry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.unsaved = append(l.unsaved, e)
	if l.claims != nil {
		e.applyTo(l.claims)
	}
}

// Lookup returns the claim on a file, whether or not the file still bears it out.
func (l *Ledger) Lookup(file string) (Claim, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	claim, ok := l.load()[file]
	return claim, ok
}

// Files returns the files that a stage has claimed, sorted.
func (l *Ledger) Files(stage Stage) []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	claims := l.load()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(claims)), func(file string) bool { return claims[file].Stage != stage })
}

// Removable reports whether ortbuild created a file, which still holds what it last wrote there.
func (l *Ledger) Removable(file string) bool {
	claim, claimed := l.Lookup(file)
	if !claimed || claim.Inherited {
		return false
	}
	sum, ok := Content(file)
	return ok && sum == claim.Content
}

// Remove removes a file if it is Removable. The claim on an altered file stays, to tell that it was edited.
func (l *Ledger) Remove(file string) (removed bool, err error) {
	if _, err := os.Lstat(file); errors.Is(err, fs.ErrNotExist) {
		l.Forget(file)
		return false, nil
	}
	if !l.Removable(file) {
		return false, nil
	}
	if err := os.Remove(file); err != nil {
		return false, err
	}
	l.Forget(file)
	return true, nil
}
