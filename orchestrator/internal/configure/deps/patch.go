package deps

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"ortbuild/fetch"
	"ortbuild/internal/api/event"
	"ortbuild/internal/api/source"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/filetree"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/base/quickio"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/observe"
	"ortbuild/internal/observe/owned"
	"ortbuild/orchestrator/internal/configure/host"
)

// mount puts tree, with dep's patch applied, at dep.Dir.
func (s *Session) mount(dep *interp.Dependency, tree fetch.Tree) error {
	// A folder that was removed and made again must not pass for the copy that was there.
	if isHollow(dep.Dir) && !isHollow(tree.Dir) && !s.Dry {
		if err := discard(dep.Dir); err != nil {
			return err
		}
	}
	if dep.PatchLater != "" {
		return s.mountAfresh(dep, tree)
	}
	if len(dep.Patch) == 0 {
		return s.Host.Mount(dep.Dir, tree.Dir, tree.ID)
	}
	return s.mountPatched(dep, tree)
}

// mountPatched uses the copy that is there if its patch still holds, else the store's result, and else runs the patch.
func (s *Session) mountPatched(dep *interp.Dependency, tree fetch.Tree) error {
	key, file := s.commandsKey(dep, tree.ID, dep.Patch), statePath(dep.Dir, ".patched")
	last, present := loadDone(file), host.CopyIdentity(dep.Dir)
	isEdited := sync.OnceValue(func() bool { return present != "" && len(host.EditedFiles(dep.Dir)) > 0 })
	followsBranch := dep.Source.Git != nil && tree.Branch
	// What an external project's patch reads is seen only by the build, which runs this step again when that changes.
	isBuildsToJudge := dep.External && observe.Available() != nil && !followsBranch
	if last != nil && last.identity == present && !isBuildsToJudge && s.holds(last, key) {
		s.Host.Include(last.inputs)
		return s.Host.Mount(dep.Dir, tree.Dir, present)
	}
	if stamp, err := os.Stat(statePath(dep.Dir, ".patching")); err == nil && (!s.Dry || !changedAfter(dep.Dir, stamp)) {
		if err := errors.Join(s.dropHalfPatched(dep.Dir, stamp), os.Remove(statePath(dep.Dir, ".patching"))); err != nil {
			return err
		}
		present = ""
	}
	patched, inputs, found := s.findPatched(dep, tree, key)
	// A question must leave the copy alone, and one with edits is worth keeping if the patch turns out the same.
	if !found && present != "" && (s.Dry || isEdited()) && !mentions(dep.Patch, "../") {
		var err error
		if patched, inputs, err = s.patchAside(dep, tree); err != nil {
			return err
		}
		found = true
	}
	if !found {
		return s.patchInPlace(dep, tree, key, file)
	}
	next := &done{key: key, identity: patched.ID, inputs: inputs}
	if isEdited() {
		next.result = resultOf(tree.Dir, patched.Dir, slices.Collect(maps.Keys(filetree.List(patched.Dir))))
		// Of a copy that has no record, or whose result came from the store, only the files can tell.
		isUnknown := last == nil && present != tree.ID || last != nil && last.identity == present && last.result == digest.Digest{} && !patchesEdits(dep, tree, patched)
		if (isUnknown || last != nil && last.identity == present && last.result == next.result) && isCopyOf(dep.Dir, tree, patched) {
			next.identity = present
		}
	}
	s.Host.Include(inputs)
	if err := s.Host.Mount(dep.Dir, patched.Dir, next.identity); err != nil || s.Dry {
		return err
	}
	return next.save(file)
}

func mentions(commands [][]string, text string) bool {
	return slices.ContainsFunc(slices.Concat(commands...), func(word string) bool { return strings.Contains(word, text) })
}

// isCopyOf reports whether the copy at dir, but for its edits, is like a patched tree, and lacks what the patch removes.
func isCopyOf(dir string, pristine, patched fetch.Tree) bool {
	kept, copied := filetree.List(patched.Dir), filetree.List(dir)
	for name := range filetree.List(pristine.Dir) {
		_, isKept := kept[name]
		if _, isCopied := copied[name]; isCopied && !isKept && !strings.HasPrefix(name, ".git/") {
			return false
		}
	}
	return host.IsCopyOf(dir, patched.Dir)
}

// resultOf digests those of some files in which a patched tree differs from the pristine one.
func resultOf(pristine, patched string, files []string) digest.Digest {
	var parts []string
	for _, name := range slices.Sorted(slices.Values(files)) {
		if !strings.HasPrefix(name, ".git/") && !filetree.SameContent(pristine+"/"+name, patched+"/"+name) {
			sum, _ := owned.Content(patched + "/" + name)
			parts = append(parts, name, sum.String())
		}
	}
	return digest.Strings(parts...)
}

// patchesEdits reports whether a patch writes a file that the user has edited.
func patchesEdits(dep *interp.Dependency, pristine, patched fetch.Tree) bool {
	return slices.ContainsFunc(host.EditedFiles(dep.Dir), func(name string) bool {
		_, err := os.Lstat(patched.Dir + "/" + name)
		return err == nil && !filetree.SameContent(pristine.Dir+"/"+name, patched.Dir+"/"+name)
	})
}

// isHollow reports whether dir is a folder with no file at any depth.
func isHollow(dir string) bool {
	return filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			return fs.ErrExist
		}
		return err
	}) == nil
}

// mountAfresh replaces the copy at dep.Dir whatever its state. What changed there before the
// caller's one run of the patch ended is the build's doing. Anything later, or between
// two runs, may be the user's, and then the host keeps the old copy.
func (s *Session) mountAfresh(dep *interp.Dependency, tree fetch.Tree) error {
	if patched, err := os.Stat(dep.PatchLater); err == nil {
		runs, _ := os.ReadFile(dep.PatchLater) // if it cannot be read, the copy is kept
		if slices.Equal(strings.Fields(string(runs)), []string{interp.PatchBegun, interp.PatchEnded}) && !changedAfter(dep.Dir, patched) {
			err = discard(dep.Dir)
		}
		if err := errors.Join(err, os.Remove(dep.PatchLater)); err != nil {
			return err
		}
	}
	return s.Host.Mount(dep.Dir, tree.Dir, tree.ID+" "+rand.Text())
}

// changedAfter reports whether anything was written in a folder, or moved into it, later than a stamp.
func changedAfter(dir string, stamp fs.FileInfo) bool {
	return filepath.WalkDir(dir+"/", func(name string, _ fs.DirEntry, err error) error {
		name = filepath.ToSlash(name)
		if err != nil || name == dir+"/.git" || name == dir+"/.git/index" { // merely looking rewrites these
			return nil
		}
		if info, err := quickio.Stat(name); err == nil && max(info.Modified, info.Changed) > stamp.ModTime().UnixNano() {
			return fs.ErrExist
		}
		return nil
	}) != nil
}

// dropHalfPatched takes away a copy whose patch failed at the time of a stamp. Somebody may have worked in it since.
func (s *Session) dropHalfPatched(dir string, stamp fs.FileInfo) error {
	return s.dropUnlessChanged(dir, stamp, "is patched afresh, but has changed since its last patch failed")
}

// dropUnlessChanged removes a folder or, if it has changed since a stamp, moves it aside with a warning.
func (s *Session) dropUnlessChanged(dir string, stamp fs.FileInfo, why string) error {
	if !changedAfter(dir, stamp) {
		return discard(dir)
	}
	saved, err := owned.SetAside(dir)
	if err == nil {
		s.Events(event.Diagnostic{Diagnostic: diag.Warningf(nil, "%s %s; it was moved to %s", dir, why, saved)})
	}
	return err
}

// patch runs a dependency's patch commands in dir.
func (st *step) patch() error {
	st.Events(event.Message{Level: event.Info, Text: "Patching " + st.dep.Name})
	return st.run(st.dep, "patch", st.commands, st.dir, func(spec proc.Spec) (proc.Exit, error) {
		// Inside some other repository, git apply would pass over every file without a word.
		spec.Env = append(source.IsolateGit(st.Host.Environ()), "GIT_CEILING_DIRECTORIES="+path.Dir(st.dir))
		return st.Host.RunApart(st.observer, spec)
	})
}

// patchAside patches a pristine copy in the store, where nobody else will look for it.
func (s *Session) patchAside(dep *interp.Dependency, tree fetch.Tree) (patched fetch.Tree, inputs *observe.Record, err error) {
	patched, err = s.Fetcher.Derive(s.ctx, tree, rand.Text(), func(dir string) error {
		commands := make([][]string, len(dep.Patch))
		for i, command := range dep.Patch {
			for _, word := range command {
				commands[i] = append(commands[i], strings.ReplaceAll(word, dep.Dir, dir))
			}
		}
		st := s.newStep(dep, commands, dir)
		err := st.patch()
		inputs, _ = st.inputs()
		return err
	})
	return patched, inputs, err
}

// patchInPlace patches a pristine copy at dep.Dir itself, and keeps the record of that in file.
func (s *Session) patchInPlace(dep *interp.Dependency, tree fetch.Tree, key digest.Digest, file string) error {
	unfinished := statePath(dep.Dir, ".patching")
	identity := "patched " + digest.Strings(key.String(), host.CopyIdentity(dep.Dir)).String() // which the present copy cannot have
	if err := errors.Join(filetree.Remove(file), s.Host.Mount(dep.Dir, tree.Dir, identity)); err != nil {
		return err
	}
	if err := errors.Join(s.Host.Expose(dep.Dir), filetree.Replace(unfinished, nil)); err != nil {
		return err
	}
	pristine, st := filetree.List(dep.Dir), s.newStep(dep, dep.Patch, dep.Dir)
	stop := keepAhead(unfinished)
	err := st.patch()
	stop()
	if err != nil {
		return err
	}
	changed := filetree.List(dep.Dir).Since(pristine)
	// The patch's changes are ortbuild's own, not edits of the user's to be kept.
	if err := s.Host.AdoptInCopy(dep.Dir, changed); err != nil {
		return err
	}
	inputs, shareable := st.inputs()
	s.Host.Include(inputs)
	if shareable {
		s.share(dep, tree, key, inputs, changed)
	}
	return errors.Join((&done{key, identity, resultOf(tree.Dir, dep.Dir, changed), inputs}).save(file), os.Remove(unfinished))
}

// keepAhead keeps a stamp's time just ahead of the clock until stop sets it to the present.
// So even after a kill, what changed later than the stamp is not the work of the command in between.
func keepAhead(stamp string) (stop func()) {
	const beat = 500 * time.Millisecond
	set := func(lead time.Duration) { _ = os.Chtimes(stamp, time.Time{}, time.Now().Add(lead)) } // else a copy is kept needlessly
	set(2 * beat)
	done := make(chan struct{})
	go func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(beat):
				set(2 * beat)
			}
		}
	}()
	return func() {
		done <- struct{}{}
		set(0)
		observe.AwaitStampsAfter(time.Now())
	}
}

// discard removes a copy so that no part of it is ever taken for the whole.
func discard(dir string) error {
	aside := statePath(dir, ".unwanted")
	if err := errors.Join(filetree.Remove(aside), os.MkdirAll(path.Dir(aside), 0o777)); err != nil {
		return err
	}
	if err := filetree.Rename(dir, aside); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return filetree.Remove(aside)
}
