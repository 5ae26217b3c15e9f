package host

import (
	"bytes"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/base/textmerge"
	"ortbuild/internal/observe"
)

// ortbuild runs a project's command again where CMake would not: it configures on more changes, and
// forgets the values by which a project knows that the command has run. Such a command must not fail on
// its own result. So its edits are taken back first, and a failure over the files that it made does not count.

// largestRevision is the size beyond which an edit of a file is not taken back.
const largestRevision = 4 << 20

// repetition is one run of a command that may have run in an earlier configure.
type repetition struct {
	*Files
	key     digest.Digest
	earlier *deed // nil if there is none that may be set aside
	// originals are the files that the command has begun to change.
	originals map[string]revision
}

// newRepetition returns nil for a script.
func (p *Processes) newRepetition(pipeline []proc.Spec) *repetition {
	if p.Owned == nil {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	in := p.files.inputs
	if in.deeds == nil {
		in.deeds = loadDeeds(p.BuildDir)
	}
	var words []string
	for _, spec := range pipeline {
		words = append(append(words, spec.Args...), "\n"+spec.Dir)
	}
	r := &repetition{Files: p.files, key: digest.Strings(words...), originals: map[string]revision{}}
	// What the command has done in this very configure, a clean one would meet as well.
	if d := in.deeds.earlier[r.key]; d != nil && in.deeds.fresh[r.key] == nil && r.maySetAside(d) {
		r.earlier = d
	}
	return r
}

// maySetAside reports whether CMake would not have repeated a deed, or a clean build would not find it.
func (r *repetition) maySetAside(d *deed) bool {
	editsSources := slices.ContainsFunc(d.revisions, func(edit revision) bool { return !r.inputs.isScratch(edit.name) })
	if r.ForgetsValues && !editsSources {
		return true
	}
	if !r.SameRequest {
		return false
	}
	reason, _ := r.view.Check(r.inputs.deeds.listfiles, observe.Tolerance{})
	return reason == ""
}

// takeBack undoes the earlier edits, and keeps any others in the same files. It does nothing unless it can undo all.
func (r *repetition) takeBack() error {
	if r.earlier == nil || len(r.earlier.revisions) == 0 {
		return nil
	}
	texts, possible := r.withoutEdits()
	if !possible {
		return nil
	}
	for i, edit := range r.earlier.revisions {
		if err := errors.Join(r.restore(edit, texts[i]), r.Expose(edit.name)); err != nil {
			return err
		}
	}
	r.removeMade(func(string) bool { return true })
	return nil
}

func (r *repetition) withoutEdits() (texts [][]byte, possible bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if slices.ContainsFunc(r.earlier.made, func(name string) bool { return isPresent(name) && !isFolder(name) && !r.Owned.Removable(name) }) {
		return nil, false
	}
	for _, edit := range r.earlier.revisions {
		now, err := r.layers.content(edit.name, 2*largestRevision)
		text, merged := textmerge.Merge(string(edit.after), string(edit.before), string(now))
		if !merged || edit.removed != (err != nil) || len(now) > largestRevision {
			return nil, false
		}
		texts = append(texts, []byte(text))
	}
	return texts, true
}

// restore writes a file without making it configuring's own, so that the command's edit is known for one again.
func (r *repetition) restore(edit revision, text []byte) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.revision++
	if r.layers.holds(edit.name) {
		return r.write(edit.name, text, edit.mode)
	}
	r.claims.noteAlteration(edit.name, inPart)
	if err := r.claims.beforeChanging(edit.name, nil); err != nil {
		return err
	}
	return replaceFile(edit.name, text, edit.mode)
}

// removeMade removes those of the files and folders that the command made which are as it left them.
func (r *repetition) removeMade(chosen func(name string) bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.revision++
	for _, name := range slices.Backward(r.earlier.made) {
		mode, exists := diskMode(name, false)
		if !exists || !chosen(name) || !mode.IsDir() && !r.Owned.Removable(name) || mode.IsDir() && r.Dry {
			continue
		}
		if !mode.IsDir() {
			r.claims.noteAlteration(name, wholly)
		}
		if !r.Dry || r.claims.altered[name].undone {
			os.Remove(name) // the command meets what stays, as it would under CMake
		}
	}
}

// beforeChange is called while a process waits to change a file.
func (r *repetition) beforeChange(name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, known := r.originals[name]; known || !r.isProjects(name) || r.Dry {
		return
	}
	if text, mode, fits := smallFile(name); fits {
		r.originals[name] = revision{name: name, mode: mode, before: text}
	}
}

func smallFile(name string) (text []byte, mode os.FileMode, fits bool) {
	if mode, _ := diskMode(name, false); !mode.IsRegular() || observe.Stat(name).Size > largestRevision {
		return nil, 0, false
	}
	text, info, err := readWithInfo(name, largestRevision)
	return text, info.Mode & permissionBits, err == nil
}

// stumbled reports whether a command that failed did nothing but meet what it had made before.
func (r *repetition) stumbled(report *observe.Report) bool {
	if r.earlier == nil || slices.ContainsFunc(report.Writes, func(w observe.Write) bool { return !observe.IsCache(w.Path) }) {
		return false
	}
	return slices.ContainsFunc(report.Reads, func(read observe.Read) bool {
		_, made := slices.BinarySearch(r.earlier.made, read.Path)
		return made && read.Existed()
	})
}

// letStand takes the earlier run for this one, if all that it made is there, and from files that are still the same.
// A dry run, which could not put a folder back, does not ask for the latter.
func (r *repetition) letStand() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	d, in := r.earlier, r.inputs
	reason, _ := r.view.Check(d.read, observe.Tolerance{})
	if reason != "" && !r.Dry || d.captured || len(d.revisions) > 0 || slices.ContainsFunc(d.made, func(name string) bool { return !isPresent(name) }) {
		return false
	}
	for _, a := range d.read.Answers {
		in.noteRead(a.Name)
	}
	for _, name := range d.made {
		if isFolder(name) {
			in.made[name] = true
			in.note(observe.Mode, name)
		} else {
			in.adopt(name)
			in.note(observe.Presence, name)
		}
	}
	in.deeds.fresh[r.key] = d
	return true
}

// record notes what a command that succeeded has done.
func (r *repetition) record(report *observe.Report, output io.Writer) {
	r.mu.Lock()
	defer r.mu.Unlock()
	// Only all of a command's work may be taken back. Half of a nested build's, or of git's, would leave a state that never was.
	d, whole := &deed{read: &observe.Record{}}, report.Unknown == ""
	for _, w := range report.Writes {
		edit, hasOriginal := r.originals[w.Path]
		switch {
		case r.Dry || !r.isProjects(w.Path) && !strings.Contains(w.Path, "/.git/") || strings.Contains(w.Path, "/__pycache__"):
		case !w.Existed && r.isProjects(w.Path):
			d.made = append(d.made, w.Path)
		case hasOriginal && (w.Read || w.InPlace) && !observe.IsCache(w.Path):
			var fits bool
			edit.after, _, fits = smallFile(w.Path)
			edit.removed = w.Kind == observe.Absent
			whole = whole && (fits || edit.removed)
			if edit.removed || !bytes.Equal(edit.before, edit.after) {
				d.revisions = append(d.revisions, edit)
			}
		default:
			whole = false
		}
	}
	if !whole {
		d.revisions = nil
		delete(r.inputs.deeds.earlier, r.key)
	}
	if len(d.made)+len(d.revisions) == 0 {
		return
	}
	for _, read := range report.Inputs() {
		if read.Aspect == observe.Content && !read.IsFolder() {
			d.read.Answers = append(d.read.Answers, r.inputs.ask(observe.Content, read.Path))
		}
	}
	d.captured = isCaptured(output)
	r.inputs.deeds.fresh[r.key] = d
}
