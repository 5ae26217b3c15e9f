package host

import (
	"slices"
	"time"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/filetree"
	"ortbuild/internal/observe/owned"
)

// Edit is a change that configuring made to a source of the project or of a dependency,
// starting from what the file held. Making it a second time may well not work.
type Edit struct {
	Path string `json:"path"`
	// Before is the digest of what the file held.
	Before string `json:"before,omitempty"`
	// Copy is the identity of the dependency's copy that the file is in, and Dir is that copy.
	Copy string `json:"copy,omitempty"`
	Dir  string `json:"dir,omitempty"`

	// askedAt is when an unseen edit's process started, if the project kept its output, as it does of a question.
	askedAt time.Time
}

// IsUnseen reports whether the edit stands for whatever a process did that could not be observed.
func (e Edit) IsUnseen() bool { return e.Path == "" }

func (f *Files) noteUnseenEdit(start time.Time, captured bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	var edit Edit
	if captured {
		edit.askedAt = start
	}
	f.edits = append(f.edits, edit)
}

// noteEdit is called while a file that is about to be edited, or its twin in the store, is still as it was.
func (f *Files) noteEdit(name, twin string) {
	m := f.mounts.at(name)
	if f.Owned == nil || m == nil && !f.Owned.AmongSources(name) || f.inputs.own[name] {
		return
	}
	if sum, exists := owned.Content(twin); exists {
		edit := Edit{Path: name, Before: sum.String()}
		if m != nil {
			edit.Copy, edit.Dir = m.identity, m.dest
		}
		f.edits = append(f.edits, edit)
	}
}

// noteUnobservedEdits finds what a process has changed in a dependency's copy, which was as listed before it.
func (f *Files) noteUnobservedEdits(m *mount, before filetree.Listing) {
	for _, relative := range filetree.List(m.dest).Since(before) {
		name := join(m.dest, relative)
		state, existed := before[relative]
		if existed {
			f.noteEdit(name, join(m.tree, relative))
		}
		if !existed || m.files()[relative] == state {
			f.inputs.adopt(name)
			f.claims.claim(name)
		}
	}
}

// Edits returns the edits so far, in their order.
func (f *Files) Edits() []Edit {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clip(f.edits)
}

// HasEdit reports whether an edit that this or an earlier configure made is still in its file. It records nothing.
// An unseen one is taken to be, unless its process passes for a question and has changed none of the project's sources.
func (f *Files) HasEdit(edit Edit) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if edit.IsUnseen() {
		return edit.askedAt.IsZero() || slices.ContainsFunc(f.inputs.changedSources(edit.askedAt), func(name string) bool { return !f.inputs.isOwn(name) })
	}
	if m := f.mounts.at(edit.Path); m != nil && m.identity != edit.Copy {
		return false
	}
	data, err := f.layers.content(edit.Path, wholeFile)
	return err != nil || digest.Bytes(data).String() != edit.Before
}

// Reuse says that configuring relies on the work of an earlier one, whose files are therefore no leftovers.
func (f *Files) Reuse() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.inputs.reusedWork = true
}
