package deps

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ortbuild/fetch"
	"ortbuild/internal/api/event"
	"ortbuild/internal/api/source"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/exactjson"
	"ortbuild/internal/base/filetree"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/base/quickio"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/observe/owned"
)

const habitsRecord = "patch habits 1"

// habits is what running a patch command has shown about it.
type habits struct {
	// Written maps the named files that it writes to their digests before it
	// first did; "" for one that did not exist.
	Written map[string]string
	// RecordsPlace says that it writes its folder's path into the files.
	RecordsPlace bool
}

var errRecordsPlace = errors.New("the patch depends on where it runs")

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
	commands, _ := exactjson.Marshal(dep.Patch)
	habitsKey := digest.Strings(tree.ID, string(commands))
	known := habits{Written: map[string]string{}}
	if data, ok := s.Store.GetRecord(habitsRecord, habitsKey); ok {
		_ = exactjson.Unmarshal(data, &known) // without it, the patch runs once more
	}
	r := s.recipe(dep, known.Written)
	for file := range r.contents {
		if _, written := known.Written[file]; !written {
			s.observe(file)
		}
	}
	learn := func() {
		for _, file := range s.namedFiles(dep) {
			if before := r.contents[file]; !isScript(file) && contentOf(file) != before {
				known.Written[file] = before
			}
		}
		if data, _ := exactjson.Marshal(known); len(known.Written) > 0 || known.RecordsPlace {
			_ = s.Store.PutRecord(habitsRecord, habitsKey, data)
		}
	}
	if !r.inPlace && !known.RecordsPlace {
		patched, err := s.Fetcher.Derive(s.ctx, tree, r.text, func(dir string) error {
			defer learn()
			err := s.patchInStore(dep, r, dir)
			known.RecordsPlace = errors.Is(err, errRecordsPlace)
			return err
		})
		if err == nil {
			return s.Host.Mount(dep.Dir, patched.Dir, patched.ID)
		}
		if !known.RecordsPlace {
			return err
		}
	}
	return s.patchInPlace(dep, tree, r, learn)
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
		if name = filepath.ToSlash(name); err != nil || name == dir+"/.git" || name == dir+"/.git/index" { // merely looking rewrites these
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
	if !changedAfter(dir, stamp) {
		return discard(dir)
	}
	saved, err := owned.SetAside(dir)
	if err == nil {
		s.Events(event.Diagnostic{Diagnostic: diag.Warningf(nil,
			"%s is patched afresh, but has changed since its last patch failed; it was moved to %s", dir, saved)})
	}
	return err
}

// patchInStore patches dir, a pristine copy on its way into the store.
func (s *Session) patchInStore(dep *interp.Dependency, r recipe, dir string) error {
	s.Events(event.Message{Level: event.Info, Text: "Patching " + dep.Name})
	pristine := filetree.List(dir)
	// Inside some other repository, git apply would pass over every file without a word.
	env := append(source.IsolateGit(s.Host.Environ()), "GIT_CEILING_DIRECTORIES="+path.Dir(dir))
	err := s.run(dep, "patch", dep.Patch, dir, func(spec proc.Spec) (proc.Exit, error) {
		spec.Env = env
		return proc.Run(s.ctx, spec)
	})
	if err != nil {
		return err
	}
	for file, before := range r.contents {
		if isScript(file) && contentOf(file) != before {
			return errors.New(file + " changed while it was applied to " + dep.Name + "; run again")
		}
	}
	// The workspace's name is unique, and is part of the path however links are resolved.
	workspace := []byte(path.Base(path.Dir(dir)))
	for _, name := range filetree.List(dir).Since(pristine) {
		data, _ := readSmall(filepath.Join(dir, name))
		link, _ := os.Readlink(filepath.Join(dir, name))
		if bytes.Contains(append(data, link...), workspace) {
			return errRecordsPlace
		}
	}
	return nil
}

// patchInPlace patches a pristine copy at dep.Dir itself. A marker inside the
// copy, which goes wherever the copy goes, tells how far that has come.
func (s *Session) patchInPlace(dep *interp.Dependency, tree fetch.Tree, r recipe, learn func()) error {
	identity, marker := tree.ID+" with "+r.text, dep.Dir+"/.ortbuild-patched"
	if tree.Commit != "" {
		marker = dep.Dir + "/.git/ortbuild-patched"
	}
	// This one lies outside, where the patch cannot remove it.
	unfinished := path.Dir(dep.Dir) + "/.ortbuild/" + path.Base(dep.Dir) + ".patching"
	if stamp, err := os.Stat(unfinished); err == nil {
		if err := errors.Join(s.dropHalfPatched(dep.Dir, stamp), os.Remove(unfinished)); err != nil {
			return err
		}
	}
	if err := s.Host.Mount(dep.Dir, tree.Dir, identity); err != nil {
		return err
	}
	if done, err := s.Host.ReadFile(marker); err == nil && string(done) == identity {
		return nil
	}
	s.Events(event.Message{Level: event.Info, Text: "Patching " + dep.Name})
	if err := errors.Join(s.Host.Expose(dep.Dir), filetree.Replace(unfinished, nil)); err != nil {
		return err
	}
	pristine := filetree.List(dep.Dir)
	stop := keepAhead(unfinished)
	err := s.run(dep, "patch", dep.Patch, dep.Dir, func(spec proc.Spec) (proc.Exit, error) {
		spec.Env = []string{"GIT_CEILING_DIRECTORIES=" + path.Dir(dep.Dir)}
		return s.inBuild(spec)
	})
	stop()
	if err != nil {
		return err
	}
	learn()
	if err := os.WriteFile(marker, []byte(identity), 0o666); err != nil {
		return err
	}
	// The patch's changes are ortbuild's own, not edits of the user's to be kept.
	for _, name := range filetree.List(dep.Dir).Since(pristine) {
		s.Host.Adopt(dep.Dir + "/" + name)
	}
	return errors.Join(s.Host.Materialize(), os.Remove(unfinished))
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
	}
}

// discard removes a copy so that no part of it is ever taken for the whole.
func discard(dir string) error {
	aside := path.Dir(dir) + "/.ortbuild/" + path.Base(dir) + ".unwanted"
	if err := errors.Join(filetree.Remove(aside), os.MkdirAll(path.Dir(aside), 0o777)); err != nil {
		return err
	}
	if err := filetree.Rename(dir, aside); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return filetree.Remove(aside)
}
