package engine

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"

	"ortbuild/internal/api/action"
	"ortbuild/internal/api/event"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/filetree"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/observe"
	"ortbuild/internal/observe/owned"
)

// prune removes what actions made that have left the project: a clean build would
// not have it, and a search might find it. It reports whether it dropped any record.
func (b *build) prune() (pruned bool) {
	gone := maps.Clone(b.journal.records)
	maps.DeleteFunc(gone, func(output *observe.Subject, _ *record) bool {
		maker := b.jobs.maker(output)
		return maker != nil && maker.output == output
	})
	// Outside a separate build folder, a file that is no longer generated may have become a source.
	inUse := NamedFiles(b.Graph)
	abandoned := func(file string) bool { return !inUse[file] && paths.Within(file, b.roots.Build) }
	for output, r := range gone {
		b.removeUnmade(r)
		b.claimRecorded(r, abandoned)
		b.restoreOriginals(output, slices.DeleteFunc(slices.Clone(r.edited), func(f *observe.Fact) bool { return !b.isProduct(nil, f.Subject.Name) }))
		if !r.keepsState {
			b.removeCreated(slices.DeleteFunc(b.inBuildFolder(r.undeclared), func(f *observe.Fact) bool {
				return inUse[f.Subject.Name] || b.jobs.undeclared[f.Subject] != nil
			}))
		}
		delete(b.journal.records, output)
	}
	for file := range b.jobs.undeclared {
		inUse[file.Name] = true
	}
	for _, file := range slices.DeleteFunc(b.ledger.Files(owned.Build), func(file string) bool { return !abandoned(file) }) {
		b.removeAbandoned(file)
	}
	b.view.EndEpoch()
	return len(gone) > 0
}

func (b *build) removeAbandoned(file string) {
	removed, _ := b.ledger.Remove(file) // one that cannot be removed is no worse than under Ninja
	if !removed {
		b.setAsideIfRead(file)
	}
}

// setAsideIfRead deals with an abandoned output that was altered, and so is not ours to remove. It stays
// where it is, unless it lies in a separate build folder and the actions that read it might find it again.
func (b *build) setAsideIfRead(file string) {
	isRead := func(f *observe.Fact) bool { return f.Subject.Name == file && f.Kind.IsFile() }
	read := false
	for _, r := range b.journal.records {
		read = read || slices.ContainsFunc(r.facts, isRead) || slices.ContainsFunc(r.observed, isRead)
	}
	if b.ledger.AmongSources(file) || !observe.Stat(file).Kind.IsFile() || !read {
		return
	}
	if saved, err := owned.SetAside(file); err == nil {
		b.ledger.Forget(file)
		b.Events(event.Diagnostic{Diagnostic: diag.Warningf(nil,
			"%s is no longer generated, but holds changes that ortbuild did not make; it was moved to %s", file, saved)})
	}
}

// NamedFiles returns the files that the graph reads or makes, or that configuring wrote.
func NamedFiles(graph *action.Graph) map[string]bool {
	named := make(map[string]bool, 3*len(graph.Actions))
	add := func(files ...string) {
		for _, file := range files {
			named[file] = true
		}
	}
	add(graph.Written...)
	for _, a := range graph.Actions {
		add(a.Inputs...)
		add(a.OrderOnly...)
		add(a.Made()...)
		if a.Kind == action.Custom {
			add(a.Depfile)
		}
	}
	return named
}

// Cleaned is the outcome of Clean.
type Cleaned struct {
	Removed int
	Kept    []string // outputs that were altered since a build wrote them
}

// Clean removes the files that a folder's builds created and nobody has changed
// since, and those that the project lists for cleaning. It leaves the spared files, and all else that their makers wrote.
func Clean(sourceDir, buildDir string, spared map[string]bool) (Cleaned, error) {
	var cleaned Cleaned
	var failures []error
	ledger, listed, configured := owned.Open(sourceDir, buildDir, nil), []string(nil), []string(nil)
	// The plan and the records of a folder that was copied speak of the original's files.
	if b, err := inspect(context.Background(), Request{BuildDir: buildDir}); err == nil && filetree.Same(b.Graph.BuildDir, buildDir) {
		ledger, listed, configured = b.ledger, b.listedForCleaning(), b.Graph.Written
		for i := range b.jobs.all {
			j := &b.jobs.all[i]
			if j.output != nil && spared[j.output.Name] {
				continue
			}
			b.claimRecorded(j.record, func(string) bool { return true })
			cleaned.Removed += b.cleanUndeclared(j)
		}
	}
	for _, file := range ledger.Files(owned.Build) {
		if spared[file] || slices.Contains(configured, file) {
			continue
		}
		removed, err := ledger.Remove(file)
		failures = append(failures, err)
		if claim, claimed := ledger.Lookup(file); removed {
			cleaned.Removed++
		} else if claimed && !claim.Inherited && err == nil && !slices.Contains(listed, file) {
			cleaned.Kept = append(cleaned.Kept, file)
		}
	}
	for _, file := range listed {
		if _, err := os.Lstat(file); err == nil {
			failures = append(failures, os.RemoveAll(file))
			cleaned.Removed++
		}
	}
	return cleaned, errors.Join(append(failures, ledger.Save())...)
}

// cleanUndeclared takes back what a job's commands did undeclared in the build folder, unless they are run for their effects or keep state there.
func (b *build) cleanUndeclared(j *job) (removed int) {
	r := j.record
	if r == nil || j.Incremental || j.AlwaysRun {
		return 0
	}
	b.restoreOriginals(j.output, slices.DeleteFunc(slices.Clone(r.edited), func(f *observe.Fact) bool { return !b.configured()[f.Subject.Name] }))
	if r.keepsState || len(b.inBuildFolder(r.undeclared)) < len(r.undeclared) || !b.canRemoveAll(j, r) {
		return 0
	}
	return b.removeAll(r)
}

func (b *build) listedForCleaning() []string {
	return slices.DeleteFunc(slices.Clone(b.Graph.CleanFiles), func(file string) bool {
		return paths.Within(b.roots.Source, file) || paths.Within(b.roots.Build, file)
	})
}
