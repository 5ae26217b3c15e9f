package engine

import (
	"os"
	"slices"
	"strings"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/filetree"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/observe"
	"ortbuild/orchestrator/internal/build/statefile"
)

// A command must find what it would find in a clean build. So before it runs again, the
// files that it made undeclared are removed, and those of others that it edited are put back.

// undoLastRun does that for a job, and notes it in the job's next record.
func (b *build) undoLastRun(j *job, next *record) {
	if j.Incremental || b.journal.readOnly || len(next.undeclared)+len(next.edited) == 0 {
		return
	}
	b.restoreOriginals(j.output, next.edited)
	undone := &observe.Report{}
	for _, f := range next.edited {
		undone.Writes = append(undone.Writes, observe.Write{Path: f.Subject.Name, Existed: true})
	}
	b.writes.add(j, undone, len(undone.Writes) > 0)
	next.edited = nil
	// What runs in every build is expected to leave alone what is up to date.
	if !j.AlwaysRun && !next.keepsState {
		b.removeUndeclared(next.undeclared)
		next.undeclared = slices.DeleteFunc(slices.Clone(next.undeclared), func(f *observe.Fact) bool {
			return b.view.Observe(f.Subject).Kind == observe.Absent
		})
	}
}

// removeUndeclared removes those of a command's undeclared outputs that lie in a build folder without sources and
// that nobody has changed or claimed since. It returns how many files that is.
func (b *build) removeUndeclared(outputs []*observe.Fact) (removed int) {
	outputs = slices.SortedFunc(slices.Values(outputs), func(x, y *observe.Fact) int { return strings.Compare(y.Subject.Name, x.Subject.Name) })
	for _, f := range outputs { // a folder after what is in it; one that is not empty stays
		name := f.Subject.Name
		if !b.ledger.Exclusive(name) || b.jobs.maker(b.view.File(name)) != nil || b.configured()[name] {
			continue
		}
		if now, _ := b.view.Reobserve(f.Subject); now.Same(f.State) && os.Remove(name) == nil && f.Kind != observe.Folder {
			removed++
		}
	}
	b.folders.Clear()
	b.view.EndEpoch()
	return removed
}

// hasOtherMaker reports whether a file is made by another job than j, or was put into the build folder by configuring.
func (b *build) hasOtherMaker(j *job, name string) bool {
	file := b.view.File(name)
	if maker := b.jobs.maker(file); maker != nil {
		return maker != j
	}
	if !b.ledger.Exclusive(name) {
		return false
	}
	if maker := b.writes.firstWriter(name); maker != nil && maker != j {
		return true
	}
	if maker := b.jobs.undeclared[file]; maker != nil {
		return maker != j
	}
	for at := name; at != b.roots.Build && paths.Within(at, b.roots.Build); at = observe.FolderOf(at) {
		if b.configured()[at] {
			return true
		}
	}
	return false
}

func (b *build) originalPath(editor *observe.Subject, file string) string {
	return statefile.Path(b.BuildDir, "originals/"+digest.Strings(editor.Name, file).String()[:32])
}

// keepOriginal is called before a job's commands change a file.
func (b *build) keepOriginal(j *job, file string) {
	if j.Incremental || !b.hasOtherMaker(j, file) {
		return
	}
	info, err := os.Lstat(file)
	if err != nil || !info.Mode().IsRegular() {
		return
	}
	// Without the copy, the next run edits the edited file, as it would under any other tool.
	_ = filetree.ReplaceWith(b.originalPath(j.output, file), func(temporary string) error {
		return filetree.CopyFile(file, temporary, info.Mode().Perm())
	})
}

// restoreOriginals puts back the files that are still as an action's edit left them.
func (b *build) restoreOriginals(editor *observe.Subject, edited []*observe.Fact) {
	for _, f := range edited {
		original := b.originalPath(editor, f.Subject.Name)
		if now, _ := b.view.Reobserve(f.Subject); now.Same(f.State) && os.Rename(original, f.Subject.Name) == nil {
			b.view.Reobserve(f.Subject)
		} else {
			os.Remove(original)
		}
	}
}
