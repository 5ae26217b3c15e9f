package engine

import (
	"errors"
	"os"
	"slices"

	"ortbuild/internal/api/action"
	"ortbuild/internal/api/event"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/filetree"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/observe/owned"
)

// prune removes what actions made that have left the project: a clean build would
// not have it, and a search might find it. It reports whether it dropped any record.
func (b *build) prune() (pruned bool) {
	var gone []*node
	for _, n := range b.files.all {
		if n.record != nil && (n.producer == nil || n.producer.output != n) {
			gone = append(gone, n)
		}
	}
	// Outside a separate build folder, a file that is no longer generated may have become a source.
	inUse := NamedFiles(b.Graph)
	abandoned := func(file string) bool { return !inUse[file] && paths.Within(file, b.roots.build) }
	for _, n := range gone {
		b.claimRecorded(n.record, abandoned)
	}
	for _, file := range slices.DeleteFunc(b.ledger.Files(owned.Build), func(file string) bool { return !abandoned(file) }) {
		if removed, _ := b.ledger.Remove(file); !removed { // one that cannot be removed is no worse than under Ninja
			b.setAsideIfRead(file)
		}
	}
	for _, n := range gone {
		n.record = nil
	}
	b.files.endEpoch()
	return len(gone) > 0
}

// setAsideIfRead deals with an abandoned output that was altered, and so is not ours to remove. It stays
// where it is, unless it lies in a separate build folder and the actions that read it might find it again.
func (b *build) setAsideIfRead(file string) {
	n := b.files.node(file)
	reads := func(reader *node) bool {
		r := reader.record
		return r != nil && reader.producer != nil && slices.ContainsFunc(r.facts, func(f *fact) bool { return f.node == n && f.kind.isFile() })
	}
	if b.ledger.AmongSources(file) || !stat(file).kind.isFile() || !slices.ContainsFunc(b.files.all, reads) {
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
		add(madeFiles(a)...)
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
// since, and those that the project lists for cleaning.
func Clean(sourceDir, buildDir string) (Cleaned, error) {
	var cleaned Cleaned
	var failures []error
	ledger, listed, configured := owned.Open(sourceDir, buildDir, nil), []string(nil), []string(nil)
	// The plan and the records of a folder that was copied speak of the original's files.
	if b, err := inspect(buildDir); err == nil && filetree.Same(b.Graph.BuildDir, buildDir) {
		ledger, listed, configured = b.ledger, b.listedForCleaning(), b.Graph.Written
		for _, n := range b.files.all {
			if n.producer != nil {
				b.claimRecorded(n.record, func(string) bool { return true })
			}
		}
	}
	for _, file := range ledger.Files(owned.Build) {
		if slices.Contains(configured, file) {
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

func (b *build) listedForCleaning() []string {
	return slices.DeleteFunc(slices.Clone(b.Graph.CleanFiles), func(file string) bool {
		return paths.Within(b.roots.source, file) || paths.Within(b.roots.build, file)
	})
}
