package deps

import (
	"bytes"
	"os"
	"path"
	"slices"
	"strings"

	"ortbuild/fetch"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/filetree"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/base/wire"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/observe"
)

// The result of a dependency's commands depends on what they were seen to read. The build folder keeps
// that beside its copy. If all of it is known, the store keeps it too, with the patched tree.

// step is one run of a dependency's patch or download commands.
type step struct {
	*Session
	dep      *interp.Dependency
	commands [][]string
	// dir is the folder that they are to fill or change.
	dir      string
	observer *observe.Observer
}

func (s *Session) newStep(dep *interp.Dependency, commands [][]string, dir string) *step {
	return &step{Session: s, dep: dep, commands: commands, dir: dir, observer: s.Host.NewObserver(dir)}
}

// inputs returns the record of what the commands read outside their folder, once they have run.
// shareable says that nothing else went into the result, and that they wrote nothing elsewhere.
func (st *step) inputs() (record *observe.Record, shareable bool) {
	report := st.observer.Report()
	record, shareable = &observe.Record{}, report.Unknown == ""
	var files []string
	for _, read := range report.Inputs() {
		switch {
		case paths.Within(st.dir, read.Path): // the way to their own folder
		case !read.Existed():
			record.Answers = append(record.Answers, observe.HideAbsence(read.Path))
		case read.ChangedSinceRead():
			record.Void, shareable = read.Path+" changed while it was being read", false
		case read.IsFolder() && read.Aspect == observe.Content && within(read.Path, st.BuildDir) && !within(st.SourceDir, st.BuildDir):
			shareable = false // what the build adds there is no change
		case read.IsFolder() && read.Aspect == observe.Content:
			listing, _ := st.view.AskGlob(observe.Listing(read.Path))
			record.Answers = append(record.Answers, listing)
		default:
			record.Answers = append(record.Answers, st.view.Ask(read.Aspect, read.Path))
			if read.Aspect == observe.Content {
				files = append(files, read.Path)
			}
		}
	}
	for _, w := range report.Writes {
		isLog := w.InPlace && !w.Read && !within(w.Path, st.BuildDir) && !within(w.Path, st.SourceDir)
		shareable = shareable && (isLog || observe.IsCache(w.Path))
	}
	if report.Unknown != "" {
		record.Answers = append(record.Answers, st.namedInputs(report.Writes).Answers...)
	}
	record.Programs.Add(st.view, slices.Concat(st.commands...), files)
	record.Sort()
	return record, shareable
}

// namedInputs returns the record of the files that the commands name and did not write.
func (st *step) namedInputs(writes []observe.Write) *observe.Record {
	record := &observe.Record{}
	for _, file := range st.namedFiles(st.dep, st.commands) {
		if !slices.ContainsFunc(writes, func(w observe.Write) bool { return w.Path == file }) {
			record.Answers = append(record.Answers, st.view.Ask(observe.Content, file))
		}
	}
	return record
}

// namedFiles returns the files outside a dependency that its commands name.
func (s *Session) namedFiles(dep *interp.Dependency, commands [][]string) (files []string) {
	for _, command := range commands {
		if len(command) == 0 {
			continue
		}
		for _, name := range s.Host.NamedPaths(proc.Spec{Args: command, Dir: dep.Dir, Env: s.Host.Environ()}) {
			if info, _ := s.Host.Peek(name, true); info.Mode.IsRegular() && !within(name, dep.Dir) && s.Host.Expose(name) == nil && observe.Stat(name).Kind.IsFile() {
				files = append(files, name)
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// done is what a build folder keeps of the last successful run of a dependency's commands.
type done struct {
	key      digest.Digest // of the commands, and of the tree that they started from
	identity string        // of the copy that they left
	result   digest.Digest // of what they changed; zero if that is not known
	inputs   *observe.Record
}

const doneFormat = "ortbuild dependency step 1"

// statePath names a file about the copy at dir. It lies outside, where no command of the dependency removes it.
func statePath(dir, ending string) string {
	return path.Dir(dir) + "/.ortbuild/" + path.Base(dir) + ending
}

func (d *done) save(file string) error {
	e := wire.NewFrame(doneFormat)
	e.Digest(d.key)
	e.String(d.identity)
	e.Digest(d.result)
	e.Bytes(d.inputs.Encode())
	return filetree.ReplaceAs(file, e.Seal(), 0o600)
}

// loadDone returns nil for a file that is missing or damaged.
func loadDone(file string) *done {
	data, _ := os.ReadFile(file)
	decoder := wire.OpenFrame(doneFormat, data)
	d := &done{decoder.Digest(), decoder.String(), decoder.Digest(), observe.DecodeRecord(decoder.Bytes())}
	if decoder.Err() != nil {
		return nil
	}
	return d
}

// holds reports whether running the commands of a key again would do the same.
func (s *Session) holds(d *done, key digest.Digest) bool {
	if d == nil || d.key != key {
		return false
	}
	s.exposeInputs(d.inputs)
	reason, _ := s.view.Check(d.inputs, observe.Tolerance{})
	return reason == ""
}

// exposeInputs puts on disk the inputs that configuring has so far only in memory.
func (s *Session) exposeInputs(r *observe.Record) {
	for _, a := range r.Answers {
		if a.Aspect == observe.Content && within(a.Name, s.BuildDir) {
			_ = s.Host.Expose(a.Name) // what is missing then does not hold
		}
	}
}

// folderNames pairs the folders that differ from one checkout to the next with marks that stand for them.
func (s *Session) folderNames(dep *interp.Dependency) (portable, local *strings.Replacer) {
	var forth, back []string
	for i, dir := range []string{dep.Dir, s.BuildDir, s.SourceDir} {
		if mark := "\x01" + string(rune('0'+i)); len(dir) > 1 {
			forth, back = append(forth, dir, mark), append(back, mark, dir)
		}
	}
	return strings.NewReplacer(forth...), strings.NewReplacer(back...)
}

// commandsKey digests commands in a way that is the same in every checkout.
func (s *Session) commandsKey(dep *interp.Dependency, start string, commands [][]string) digest.Digest {
	portable, _ := s.folderNames(dep)
	parts := []string{start}
	for _, command := range commands {
		for _, word := range command {
			parts = append(parts, portable.Replace(word))
		}
		parts = append(parts, "\n")
	}
	return digest.Strings(parts...)
}

const patchRecord = "patch inputs 1"

// storeKey adds to a patch's key the whole environment, since no tracer sees which variables are read.
func (s *Session) storeKey(dep *interp.Dependency, key digest.Digest) digest.Digest {
	portable, _ := s.folderNames(dep)
	parts := []string{key.String()}
	for _, f := range observe.NewView(observe.Options{Env: s.Host.Environ()}).Environment("") {
		parts = append(parts, f.Subject.Name, portable.Replace(proc.Getenv(s.Host.Environ(), f.Subject.Name)))
	}
	return digest.Strings(parts...)
}

// respell returns a record with other names for folders, and without the stamps, which vouch only here.
func respell(r *observe.Record, names *strings.Replacer) *observe.Record {
	other := &observe.Record{}
	for _, a := range r.Answers {
		other.Answers = append(other.Answers, observe.Answer{Aspect: a.Aspect, Name: names.Replace(a.Name), State: a.State})
	}
	return other
}

// findPatched returns the store's result of a patch, with its inputs, if those hold here.
func (s *Session) findPatched(dep *interp.Dependency, tree fetch.Tree, key digest.Digest) (fetch.Tree, *observe.Record, bool) {
	storeKey := s.storeKey(dep, key)
	stored, found := s.Store.GetRecord(patchRecord, storeKey)
	portable := observe.DecodeRecord(stored)
	if !found || portable.Void != "" {
		return fetch.Tree{}, nil, false
	}
	_, local := s.folderNames(dep)
	inputs := respell(portable, local)
	if !s.holds(&done{key: key, inputs: inputs}, key) {
		return fetch.Tree{}, nil, false
	}
	var files []string
	for _, a := range inputs.Answers {
		if a.Aspect == observe.Content {
			files = append(files, a.Name)
		}
	}
	inputs.Programs.Add(s.view, slices.Concat(dep.Patch...), files)
	patched, found := s.Fetcher.Derived(tree, digest.Strings(storeKey.String(), string(stored)).String())
	return patched, inputs, found
}

// share gives the store the copy at dep.Dir, in which a patch has just changed some files. A failure only costs time.
func (s *Session) share(dep *interp.Dependency, tree fetch.Tree, key digest.Digest, inputs *observe.Record, changed []string) {
	portable, _ := s.folderNames(dep)
	for _, name := range changed {
		data, _ := os.ReadFile(dep.Dir + "/" + name)
		link, _ := os.Readlink(dep.Dir + "/" + name)
		for _, dir := range []string{dep.Dir, s.BuildDir, s.SourceDir} {
			if dir != "" && bytes.Contains(append(data, link...), []byte(path.Base(path.Dir(dir))+"/"+path.Base(dir))) {
				return // the result is tied to this place
			}
		}
	}
	storeKey, stored := s.storeKey(dep, key), respell(inputs, portable).Encode()
	if _, err := s.Fetcher.DeriveFrom(s.ctx, tree, digest.Strings(storeKey.String(), string(stored)).String(), dep.Dir); err == nil {
		_ = s.Store.PutRecord(patchRecord, storeKey, stored)
	}
}
