package host

import (
	"maps"
	"os"
	"slices"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/filetree"
	"ortbuild/internal/base/wire"
	"ortbuild/internal/observe"
)

// writers maps each file that a command has written in the build folder to the last one that did.
type writers map[string]digest.Digest

const writersFormat = "ortbuild configure writers 1"

func writersFile(buildDir string) string { return buildDir + "/.ortbuild/writers" }

// loadWriters returns none if the file is missing or damaged.
func loadWriters(buildDir string) writers {
	data, _ := os.ReadFile(writersFile(buildDir))
	d, all, name := wire.OpenFrame(writersFormat, data), writers{}, ""
	for range d.Len() {
		name = d.StringAfter(name)
		all[name] = d.Digest()
	}
	if d.Err() != nil {
		clear(all)
	}
	return all
}

func (all writers) save(buildDir string) error {
	maps.DeleteFunc(all, func(name string, _ digest.Digest) bool { return !isPresent(name) })
	if len(all) == 0 {
		return filetree.Remove(writersFile(buildDir))
	}
	e, previous := wire.NewFrame(writersFormat), ""
	e.Len(len(all))
	for _, name := range slices.Sorted(maps.Keys(all)) {
		e.StringAfter(previous, name)
		e.Digest(all[name])
		previous = name
	}
	return filetree.ReplaceAs(writersFile(buildDir), e.Seal(), 0o600)
}

// noteWriter notes what a command wrote. One that looked at its own earlier files, as copy_if_different does, may have skipped
// writing any of those. If it was silent, which is to say that it told the project only of its success, they stand for no others.
func (r *repetition) noteWriter(report *observe.Report, silent bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	in := r.inputs
	if in.writers == nil {
		in.writers = loadWriters(r.BuildDir)
	}
	looked := slices.ContainsFunc(report.Reads, func(read observe.Read) bool { return in.writers[read.Path] == r.key }) ||
		slices.ContainsFunc(report.Writes, func(w observe.Write) bool { return w.Checked && in.writers[w.Path] == r.key })
	if looked && silent && report.Unknown == "" {
		for name, writer := range in.writers {
			if writer == r.key && !in.hasAsked(name) {
				in.upheld[name] = true
			}
		}
	}
	for _, w := range report.Writes {
		if w.Kind != observe.Folder && in.isScratch(w.Path) {
			in.writers[w.Path] = r.key
		}
	}
}

// hasAsked reports whether configuring has learnt anything of a path so far.
func (in *inputs) hasAsked(name string) bool {
	for _, aspect := range []observe.Aspect{observe.Presence, observe.Mode, observe.Content, observe.Time, observe.Size} {
		q := question{aspect, name}
		if in.main.byQuestion[q] != nil || slices.ContainsFunc(in.queries, func(other *query) bool { return other.answers.byQuestion[q] != nil }) {
			return true
		}
	}
	return false
}

// Supplies says that the project is about to test a path only in order to make it if it is missing.
func (f *Files) Supplies(name string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	name = f.clean(name)
	if !f.inputs.hasAsked(name) {
		f.inputs.supplied[name] = true
	}
}
