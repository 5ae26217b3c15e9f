package host

import (
	"context"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ortbuild/internal/base/paths"
	"ortbuild/internal/base/wire"
	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/observe"
	"ortbuild/internal/observe/owned"
)

const recordFormat = "ortbuild configure inputs 3"

// record is what one configure leaves for Check.
type record struct {
	main    *observe.Record
	queries []*storedQuery
	scratch string // the build folder, unless the sources lie in it
}

func (r *record) encode() []byte {
	e := wire.NewFrame(recordFormat)
	e.Bytes(r.main.Encode())
	e.Len(len(r.queries))
	for _, q := range r.queries {
		q.encode(e)
	}
	e.String(r.scratch)
	return e.Seal()
}

func decodeRecord(data []byte) *record {
	d := wire.OpenFrame(recordFormat, data)
	r := &record{observe.DecodeRecord(d.Bytes()), wire.List(d, func() *storedQuery { return decodeQuery(d) }), d.String()}
	if d.Err() != nil {
		return &record{main: &observe.Record{Void: "there is no usable record of the last configure"}}
	}
	return r
}

// Places is observe.Record.Places for the configure that left a record.
func Places(encoded []byte) (files []string, globs []observe.Glob) {
	return decodeRecord(encoded).main.Places()
}

// Check says why configuring again might give another result than the run that left a record, or
// returns "" if it would not. It may then return a record to keep in place of the old one.
// It leaves every file as it found it, for which it needs the build folder's ledger.
func Check(ctx context.Context, encoded []byte, view *observe.View, ledger *owned.Ledger, tolerance observe.Tolerance) (reason string, refreshed []byte) {
	r := decodeRecord(encoded)
	reason, changed := view.Check(r.main, tolerance)
	for _, q := range r.queries {
		if reason == "" {
			var more bool
			reason, more = q.check(ctx, view, ledger, r.scratch, tolerance)
			changed = changed || more
		}
	}
	if reason != "" || !changed {
		return reason, nil
	}
	return "", r.encode()
}

// recorder turns the inputs of a configure that has ended into a record.
type recorder struct {
	*inputs
	// built holds the files that the build will make, and their folders.
	built map[string]bool
	// builtOutside lists those that are not in a separate build folder.
	builtOutside []string
	secrets      []string
}

func newRecorder(in *inputs, outputs, secrets []string) *recorder {
	r := &recorder{inputs: in, built: make(map[string]bool, len(outputs)), secrets: secrets}
	for _, name := range outputs {
		for at := name; !r.built[at]; at = parent(at) {
			r.built[at] = true
			if !in.isScratch(at) {
				r.builtOutside = append(r.builtOutside, at)
			}
		}
	}
	return r
}

func (r *recorder) record() *record {
	if r.unobserved || r.byChance { // then whatever would have Ninja configure again must do so here too
		for name := range r.listfiles {
			r.note(observe.Time, name)
		}
	}
	if r.mayHaveWritten {
		r.adoptChangedSources()
	}
	stored := &record{scratch: r.scratch}
	for _, q := range r.queries {
		if slices.ContainsFunc(slices.Concat(q.args, q.env), r.isSecret) {
			r.main.merge(q.answers)
			r.programs.Merge(q.programs)
		} else {
			stored.queries = append(stored.queries, &storedQuery{q.command, q.outcome, r.finish(q.answers, q.programs)})
		}
	}
	stored.main = r.finish(r.main, r.programs)
	for _, a := range r.included {
		if r.isOwn(a.Name) {
			a = r.ask(a.Aspect, a.Name)
		}
		if a.Kind == observe.Absent && a.Aspect != observe.HiddenAbsence && a.Path() != "" && r.isSecret(a.Name) {
			a = observe.HideAbsence(a.Name)
		}
		stored.main.Answers = append(stored.main.Answers, a)
	}
	for dir, m := range r.members {
		names := m.names
		if r.built[dir] { // the going of a file that the build makes is no reason to configure again
			names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return r.built[join(dir, name)] })
		}
		if len(names) > 0 {
			stored.main.Answers = append(stored.main.Answers, observe.KnownMembers(dir, m.stamp, names))
		}
	}
	if r.void != "" {
		stored.main.Void = r.void
	}
	stored.main.Sort()
	return stored
}

// adoptChangedSources takes what has changed in the source folder while configuring for the outputs of unobserved processes.
func (r *recorder) adoptChangedSources() {
	for _, name := range r.changedSources(r.start) {
		if !r.built[name] && !r.read[name] {
			r.adopt(name)
			r.note(observe.Content, name)
		}
	}
}

// changedSources lists the files in the source folder that have changed since some time.
func (in *inputs) changedSources(since time.Time) (changed []string) {
	_ = filepath.WalkDir(in.SourceDir, func(name string, entry fs.DirEntry, err error) error {
		name = filepath.ToSlash(name)
		switch {
		case err != nil: // what cannot be listed was not written
		case !entry.IsDir():
			if observe.Stat(name).ChangedSince(since) {
				changed = append(changed, name)
			}
		case name != in.SourceDir && (entry.Name()[0] == '.' || observe.IsCache(name) || name == in.BuildDir || observe.Stat(name+"/CMakeCache.txt").Kind.IsFile()):
			return fs.SkipDir
		}
		return nil
	})
	return changed
}

// finish takes what configuring has changed as it now is, and leaves out what the build will change.
func (r *recorder) finish(asked *answers, programs observe.Programs) *observe.Record {
	result := &observe.Record{Programs: programs}
	for q, first := range asked.byQuestion {
		a := first.Answer
		if a.Path() == "" {
			result.Answers = append(result.Answers, a)
			continue
		}
		if first.pending || r.isLeftByConfiguring(q.name) {
			a = r.ask(q.aspect, q.name)
		}
		if r.isOwn(q.name) {
			a.Role = observe.Output
			if r.read[q.name] {
				a.Role = observe.ReadBack
			}
		}
		switch {
		case r.isBuildsToChange(a):
		case a.Kind == observe.Absent && (first.ofProcess || r.isSecret(a.Name)):
			result.Answers = append(result.Answers, observe.HideAbsence(a.Name))
		case a.Aspect != observe.RealPath || !r.isSecret(a.Name):
			result.Answers = append(result.Answers, a)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(asked.globs)) {
		first := asked.globs[key]
		search := first.Glob
		search.Skip = r.notCounted(first)
		a, found := r.view.AskGlob(search)
		for _, name := range difference(first.found, found) {
			if !r.isLeftByConfiguring(name) && !observe.IsCache(name) && !slices.ContainsFunc(search.Skip, func(skipped string) bool { return paths.Within(name, skipped) }) {
				result.Void = name + " came or went while configuring"
			}
		}
		result.Answers = append(result.Answers, a)
	}
	result.Sort()
	return result
}

// notCounted lists what a search is to pass over: the build folder, and the outputs that a clean build would not have found.
func (r *recorder) notCounted(g *glob) (skip []string) {
	for _, name := range r.builtOutside {
		_, wasFound := slices.BinarySearch(g.found, name)
		mayMatch := g.Folders && g.Recurse || cmpath.Match(g.Parts[len(g.Parts)-1], path.Base(name))
		inReach := g.Recurse || len(g.Parts) > 1 || parent(name) == g.Base
		if paths.Within(name, g.Base) && inReach && mayMatch && !wasFound && !isFolder(name) {
			skip = append(skip, name)
		}
	}
	for _, dir := range []string{r.scratch, join(r.BuildDir, ".ortbuild")} {
		if dir != g.Base && paths.Within(dir, g.Base) {
			skip = append(skip, dir)
		}
	}
	slices.Sort(skip)
	return skip
}

func (r *recorder) isSecret(text string) bool {
	return slices.ContainsFunc(r.secrets, func(secret string) bool { return strings.Contains(text, secret) })
}

// isLeftByConfiguring reports whether a path's final state counts, rather than the one first seen.
func (r *recorder) isLeftByConfiguring(name string) bool {
	return r.made[name] || r.isOwn(name) || r.unobserved && r.isScratch(name)
}

// isBuildsToChange reports whether an answer is about something that the build is going to make. A clean
// build configures before that exists, so it counts only if configuring has used what it held.
func (r *recorder) isBuildsToChange(a observe.Answer) bool {
	if a.Kind == observe.Absent {
		return r.built[a.Name] || r.isScratch(a.Name) && r.isOwn(a.Name)
	}
	_, isListfile := r.listfiles[a.Name]
	isUsed := a.Aspect == observe.Content && r.read[a.Name] || a.Aspect == observe.Time && isListfile
	return r.built[a.Name] && !isUsed && !isFolder(a.Name)
}

// difference returns what is in only one of two sorted lists.
func difference(a, b []string) []string {
	var only []string
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0] == b[0]:
			a, b = a[1:], b[1:]
		case a[0] < b[0]:
			only, a = append(only, a[0]), a[1:]
		default:
			only, b = append(only, b[0]), b[1:]
		}
	}
	return slices.Concat(only, a, b)
}
