package owned

import (
	"bytes"
	"slices"

	"ortbuild/internal/base/digest"
)

// Several build folders may generate one file of the source tree, each with other
// bytes. So that none takes another's version for a hand edit, the store keeps
// the digests of the last few versions of each such file that nobody wrote by hand.
// It also notes what such a file held before it was first generated: version
// control brings that back, and it is then no edit to be kept.
const (
	generatedRecord = "generated versions 1"
	originalRecord  = "original version 1"
	keptVersions    = 16
)

// generatedVersions returns those digests, joined, the newest first.
func (l *Ledger) generatedVersions(file string) []byte {
	if l.store == nil {
		return nil
	}
	versions, _ := l.store.GetRecord(generatedRecord, digest.Strings(file))
	return versions
}

func (l *Ledger) noteGenerated(file string, sum digest.Digest) {
	if l.store == nil || !l.AmongSources(file) {
		return
	}
	versions := l.generatedVersions(file)
	if bytes.HasPrefix(versions, sum[:]) {
		return
	}
	versions = slices.Concat(sum[:], versions[:min(len(versions), (keptVersions-1)*len(sum))])
	_ = l.store.PutRecord(generatedRecord, digest.Strings(file), versions) // without it, a needless copy is saved
}

func (l *Ledger) noteOriginal(file string, sum digest.Digest) {
	if l.store != nil {
		_ = l.store.PutRecord(originalRecord, digest.Strings(file), sum[:]) // without it, the original passes for an edit
	}
}

func (l *Ledger) isOriginal(file string, sum digest.Digest) bool {
	if l.store == nil {
		return false
	}
	original, _ := l.store.GetRecord(originalRecord, digest.Strings(file))
	return bytes.Equal(original, sum[:])
}

// origin says who wrote what is in a file.
type origin uint8

const (
	generated origin = iota // this build folder, or another
	edited                  // somebody changed what was generated
	foreign                 // it holds what it did before ortbuild first wrote it
)

func (l *Ledger) originOf(file string, sum digest.Digest) origin {
	claim, claimed := l.Lookup(file)
	if claimed && claim.Content == sum {
		return generated
	}
	switch versions := l.generatedVersions(file); {
	case bytes.Contains(versions, sum[:]):
		return generated
	case (claimed || len(versions) > 0) && !l.isOriginal(file, sum):
		return edited
	}
	return foreign
}

// Edited reports whether a generated file holds somebody's edit: neither what a
// build folder made of it, nor what one had to replace when it first did.
func (l *Ledger) Edited(file string) bool {
	sum, ok := Content(file)
	return ok && l.originOf(file, sum) != generated && !l.isOriginal(file, sum)
}

// KeptEdit is what to tell the user of an edit that stays.
func KeptEdit(file string) string {
	return "keeping your edit of the generated file " + file + " until its inputs change; delete the file to have it generated now"
}
