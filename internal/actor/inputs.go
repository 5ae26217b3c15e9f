package actor

import (
	"sync"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/wire"
	"ortbuild/internal/observe"
)

// Inputs is what was consulted about an action, and the parts of its key. The facts are
// the wider: a new name in a folder need not change what a search finds.
type Inputs struct {
	Facts []*observe.Fact
	Parts []Part
}

// Part is one part of an action's key. The same list makes the key and explains a miss.
type Part struct {
	Role   Role
	Name   string // with marks for the roots
	Digest digest.Digest
}

// Role says what a Part is about.
type Role uint8

// The roles.
const (
	Argument Role = iota
	File
	Program
	Variable
	// Existence is a file that matters by being there, or not.
	Existence
	Other
)

// Add appends another's facts and parts.
func (in *Inputs) Add(other *Inputs) {
	in.Facts, in.Parts = append(in.Facts, other.Facts...), append(in.Parts, other.Parts...)
}

// Note adds a part that is all in its name.
func (in *Inputs) Note(role Role, name string) {
	in.Parts = append(in.Parts, Part{Role: role, Name: name})
}

// Key returns the digest of some parts, added to that of earlier ones.
func Key(base digest.Digest, parts []Part) digest.Digest {
	e := keyBuffers.Get().(*wire.Encoder)
	defer keyBuffers.Put(e)
	e.Data = append(e.Data[:0], base[:]...)
	for i := range parts {
		e.Uint(uint64(parts[i].Role))
		e.String(parts[i].Name)
		if parts[i].Role != Argument {
			e.Digest(parts[i].Digest)
		}
	}
	return digest.Bytes(e.Data)
}

var keyBuffers = sync.Pool{New: func() any { return new(wire.Encoder) }}
