package engine

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/filetree"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/observe"
	"ortbuild/orchestrator/internal/build/statefile"
)

// These are the means to take back what a run of a job did; again.go decides when.

// removeCreated removes those of a run's undeclared outputs that it created and that nobody has changed
// or claimed since. A folder goes if that leaves it empty. It returns how many files went.
func (b *build) removeCreated(outputs []*observe.Fact) (removed int) {
	outputs = slices.SortedFunc(slices.Values(outputs), func(x, y *observe.Fact) int { return strings.Compare(y.Subject.Name, x.Subject.Name) })
	for _, f := range outputs {
		if b.isRemovable(f) && os.Remove(f.Subject.Name) == nil && f.Kind != observe.Folder {
			removed++
		}
	}
	b.folders.Clear()
	b.view.EndEpoch()
	return removed
}

func (b *build) isRemovable(f *observe.Fact) bool {
	name := f.Subject.Name
	now, _ := b.view.Reobserve(f.Subject)
	return now.Same(f.State) && b.extent.holds(name) && b.jobs.maker(b.view.File(name)) == nil && !b.configured()[name]
}

// canRemoveAll reports whether removeAll would leave no trace by which a command could take its work for done.
func (b *build) canRemoveAll(j *job, r *record) bool {
	own := namesOf(slices.Concat(r.undeclared, r.logs))
	isForeign := func(name string, _ fs.DirEntry, _ error) error {
		name = filepath.ToSlash(name)
		if !own[name] && !observe.IsCache(name) && b.jobs.maker(b.view.File(name)) != j {
			return fs.ErrExist
		}
		return nil
	}
	for _, f := range r.undeclared {
		name := f.Subject.Name
		switch {
		case observe.Stat(name).Kind == observe.Absent && f.Kind != observe.Link:
		case !b.extent.holds(name):
			if f.Subject.Aspect == observe.Presence && f.Kind != observe.Folder { // it asked for that one first
				return false
			}
		case !b.isRemovable(f):
			return false
		case f.Kind == observe.Folder && !own[observe.FolderOf(name)] && filepath.WalkDir(name, isForeign) != nil:
			return false
		}
	}
	return true
}

// removeAll removes all that a run created undeclared in the project, with the caches and logs in its folders. canRemoveAll must allow it.
func (b *build) removeAll(r *record) (removed int) {
	for _, f := range r.undeclared {
		if f.Kind != observe.Folder && b.extent.holds(f.Subject.Name) {
			removed++
		}
	}
	for _, f := range r.undeclared {
		if b.extent.holds(f.Subject.Name) {
			_ = filetree.Remove(f.Subject.Name) // what stays is no worse than under any other tool
		}
	}
	b.folders.Clear()
	b.view.EndEpoch()
	return removed
}

// isProduct reports whether a file is made by another job than j, or was written into the build folder by configuring.
// Such a file has an original that its maker vouches for.
func (b *build) isProduct(j *job, name string) bool {
	file := b.view.File(name)
	if maker := b.jobs.maker(file); maker != nil {
		return maker != j
	}
	if b.ledger.AmongSources(name) {
		return false
	}
	maker := b.writes.firstWriter(name)
	if maker == nil {
		maker = b.jobs.undeclared[file]
	}
	return maker != nil && maker != j || b.configured()[name]
}

func (b *build) originalPath(editor *observe.Subject, file string) string {
	return statefile.Path(b.BuildDir, "originals/"+digest.Strings(editor.Name, file).String()[:32])
}

// keepOriginal is called before the commands change a file. The copy is dropped unless that proves to be an edit.
func (e *effects) keepOriginal(file string) {
	j := e.job
	if j.Incremental || e.own[file] || e.isDeclared(file) || !e.extent.holds(file) || observe.IsCache(file) || j.AlwaysRun && !e.isProduct(j, file) {
		return
	}
	info, err := os.Lstat(file)
	if err != nil || !info.Mode().IsRegular() {
		return
	}
	// Without the copy, the edit is not taken back.
	_ = filetree.ReplaceWith(e.originalPath(j.output, file), func(temporary string) error {
		return filetree.CopyFile(file, temporary, info.Mode().Perm())
	})
	e.copied = append(e.copied, file)
}

// dropIdleWrites makes inputs of the files that were opened for reading and writing and left as they were, as SQLite's are by a query.
func (e *effects) dropIdleWrites(report *observe.Report) {
	report.Writes = slices.DeleteFunc(report.Writes, func(w observe.Write) bool {
		if !w.Read || !w.InPlace || !slices.Contains(e.copied, w.Path) {
			return false
		}
		original, err := observe.HashFile(e.originalPath(e.job.output, w.Path))
		if err != nil || original != e.fresh(observe.Content, w.Path).Bytes() {
			return false
		}
		report.Reads = append(report.Reads, observe.Read{Path: w.Path, Aspect: observe.Content, Opened: true}.Again())
		return true
	})
}

func (e *effects) dropNeedlessCopies() {
	edited := namesOf(e.next.edited)
	for _, file := range e.copied {
		if !edited[file] {
			os.Remove(e.originalPath(e.job.output, file))
		}
	}
}

// canRestore reports whether an edited file is as the edit left it or as it found it, and its original is at hand.
func (b *build) canRestore(editor *observe.Subject, edit *observe.Fact) bool {
	original, err := observe.HashFile(b.originalPath(editor, edit.Subject.Name))
	now := b.view.Observe(edit.Subject)
	return err == nil && (now.Same(edit.State) || now.Bytes() == original)
}

// restoreOriginals puts back the files that are still as an action's edit left them.
func (b *build) restoreOriginals(editor *observe.Subject, edited []*observe.Fact) {
	for _, f := range edited {
		original := b.originalPath(editor, f.Subject.Name)
		if now, _ := b.view.Reobserve(f.Subject); now.Same(f.State) && filetree.Rename(original, f.Subject.Name) == nil {
			b.view.Reobserve(f.Subject)
		} else {
			os.Remove(original)
		}
	}
}

// inBuildFolder returns those of some facts that are about files of a build folder without sources.
func (b *build) inBuildFolder(facts []*observe.Fact) []*observe.Fact {
	return slices.DeleteFunc(slices.Clone(facts), func(f *observe.Fact) bool {
		return !paths.Within(f.Subject.Name, b.roots.Build) || b.ledger.AmongSources(f.Subject.Name)
	})
}
