// Package observe records what was read, found absent, listed and written, and
// says whether that still holds. Configuring, probes, patches and actions all ask it.
//
// A Subject is a question about the world, such as "what does this file hold?".
// A Fact is a subject with one answer. A View answers subjects as the world is now,
// and a fact holds while its View gives the same answer. Content decides: a file's
// Stamp only spares reading it again.
//
// Whoever reads files itself asks the View and keeps the facts. For another
// program, an Observer runs it under the tracer and reports what it did.
package observe

import (
	"encoding/binary"
	"io/fs"
	"sync"
	"sync/atomic"

	"ortbuild/internal/base/digest"
)

// Aspect is the kind of a question.
type Aspect uint8

// The aspects. Stored records hold these numbers.
const (
	// Content is the bytes of the file that a path leads to, or the names in the folder.
	Content Aspect = iota
	// Presence is what kind of file is at a path. A symbolic link is not followed, and its text counts.
	Presence
	// Time is when the file that a path leads to was last written.
	Time
	// Variable is the value of a variable of the environment. An empty one is absent.
	Variable
	// Variables is which variables are set whose names start with the subject's; see View.Environment.
	Variables
	// Machine is this machine's processor. The subject has no name.
	Machine

	// Mode is the kind and the permissions of the file that a path leads to.
	Mode
	// Size is the length of that file.
	Size
	// RealPath is a path without its symbolic links.
	RealPath
	// Matches is the paths that a Glob finds.
	Matches
	// Members is whether a folder has all of some files; see KnownMembers.
	Members
	// HiddenAbsence is whether a path that is known only by hashes exists; see HideAbsence.
	HiddenAbsence
	// ExactVariable is Variable, but tells an empty one from none.
	ExactVariable
	// Property is something about the machine; see PropertyValue.
	Property

	aspects
)

// OnDisk reports whether the subjects of an aspect are named by paths.
func (a Aspect) OnDisk() bool { return a <= Time }

// Kind is what sort of thing an answer found.
type Kind uint8

// The kinds. Stored records hold these numbers.
const (
	Absent Kind = iota
	Regular
	Executable
	// Empty is a file with no bytes. Its time stands in for its content, so that it can serve as a stamp.
	Empty
	Folder
	Device // never read
	Link
	// Unknown is no answer that a View gives, so a fact with it never holds.
	Unknown
)

// IsFile reports whether there is something other than a folder.
func (k Kind) IsFile() bool { return k != Absent && k != Folder }

// State is the answer to a subject.
type State struct {
	Kind   Kind
	Digest digest.Digest
}

func timeState(kind Kind, s Stamp) State {
	state := State{Kind: kind}
	binary.LittleEndian.PutUint64(state.Digest[:], uint64(s.Modified))
	return state
}

// Bytes returns the digest of the content alone, without an empty file's time.
func (s State) Bytes() digest.Digest {
	if s.Kind == Empty {
		return digest.Bytes(nil)
	}
	return s.Digest
}

// Same reports whether two states differ at most in an empty file's time.
func (s State) Same(other State) bool { return s == other || s.Kind == Empty && other.Kind == Empty }

// Fact says that a subject has some state. A View makes each once, so pointers compare.
type Fact struct {
	Subject *Subject
	State

	id    int32
	other *Fact // the subject's next one
}

// ID numbers a View's facts from 0, for tables that are indexed by fact.
func (f *Fact) ID() int { return int(f.id) }

// Subject is one question. A View makes each once, so pointers compare.
type Subject struct {
	Aspect Aspect
	// Name is an absolute path with forward slashes, or the name of a variable.
	Name string

	id     int32
	latest atomic.Pointer[Fact] // nil until it has been answered, by this View or a stored one
	epoch  atomic.Uint32        // in which latest was confirmed; 0 for a stored answer

	mu    sync.Mutex
	facts *Fact
	first Fact // spares most subjects an allocation
	stamp Stamp
	// trusted says that the same stamp means the same content in any later View, and settled in this one.
	trusted, settled bool
	listed           bool // somebody relies on names
	parsed           any
	names            map[string]fs.FileMode
}

// ID numbers a View's subjects from 0, for tables that are indexed by subject.
func (s *Subject) ID() int { return int(s.id) }

// Latest returns the last answer without asking again, or nil if there is none.
func (s *Subject) Latest() *Fact { return s.latest.Load() }

// Stamp returns the file's stamp as of the last answer, and whether it vouches for that answer.
func (s *Subject) Stamp() (stamp Stamp, trusted bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stamp, s.trusted
}

// Set is a set of facts.
type Set map[*Fact]struct{}

// AppendNew appends to list those of more that the set lacks, and adds them to it.
func (s Set) AppendNew(list, more []*Fact) []*Fact {
	for _, f := range more {
		if _, known := s[f]; !known {
			s[f] = struct{}{}
			list = append(list, f)
		}
	}
	return list
}

// Subjects returns the subjects of facts.
func Subjects(facts []*Fact) []*Subject {
	subjects := make([]*Subject, len(facts))
	for i, f := range facts {
		subjects[i] = f.Subject
	}
	return subjects
}

// Difference says in a clause how a fact has come to be another. name is how the user knows its subject.
func Difference(name string, was, now *Fact) string {
	switch aspect := was.Subject.Aspect; {
	case aspect == Machine:
		return "the machine changed"
	case aspect == Variables:
		return "a variable of the environment was set or unset"
	case aspect == Variable:
		return "the environment variable " + name + " changed"
	case was.Kind == Unknown:
		return name + " changed while it was being read"
	case now.Kind == Absent:
		return name + " was removed"
	case was.Kind == Absent:
		return name + " appeared"
	case aspect == Time:
		return name + " was written again"
	case was.Kind == Folder && now.Kind == Folder:
		return "a file came or went in " + name
	}
	return name + " changed"
}
