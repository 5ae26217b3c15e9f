package engine

import (
	"errors"
	"os"
	"slices"

	"ortbuild/internal/action"
	"ortbuild/internal/paths"
)

// What an action made must go when the action does: a clean build would not
// have it, and a search might find it. The old graph and the journal each
// know of such files, so that either may be lost.

// pruneByGraph removes the outputs that old has and its successor has not.
func pruneByGraph(old, graph *action.Graph, wanted map[string]bool) {
	for _, a := range old.Actions {
		for _, file := range madeFiles(a) {
			if a.Kind != action.Phony && !wanted[file] && disposable(graph, file, a.Kind != action.Custom) && stat(file).kind != folder {
				os.Remove(file)
			}
		}
	}
}

// disposable reports whether an output is surely not the user's, given whether a command is known to have created it.
func disposable(graph *action.Graph, file string, created bool) bool {
	return paths.Within(file, graph.BuildDir) && (created || !paths.Within(graph.SourceDir, graph.BuildDir))
}

// prune drops the records of actions that are gone, with their outputs, and reports whether there were any.
func (b *build) prune() (pruned bool) {
	var inUse map[string]bool
	for _, n := range b.files.all {
		r := n.record
		if r == nil || n.producer != nil && n.producer.output == n {
			continue
		}
		if inUse == nil {
			inUse = namedFiles(b.Graph)
		}
		// A link goes before the file that it leads to.
		for _, f := range slices.Backward(r.outputs) {
			stale := !inUse[f.node.path] && disposable(b.Graph, f.node.path, r.owned)
			if stale && f.kind.isFile() && b.files.observe(f.node) == f {
				os.Remove(f.node.path)
			}
		}
		n.record, pruned = nil, true
	}
	if pruned {
		b.files.endEpoch()
	}
	return pruned
}

// namedFiles returns the files that the graph reads or makes, or that configuring wrote.
func namedFiles(graph *action.Graph) map[string]bool {
	named := map[string]bool{}
	add := func(files []string) {
		for _, file := range files {
			named[file] = true
		}
	}
	add(graph.Written)
	for _, a := range graph.Actions {
		add(a.Inputs)
		add(a.OrderOnly)
		add(madeFiles(a))
	}
	return named
}

// Clean removes what builds made in a folder, and returns the number of files.
// A custom command's output outside the folder goes only if the command created it.
func Clean(buildDir string) (int, error) {
	b, err := inspect(buildDir)
	if err != nil {
		return 0, err
	}
	removed := 0
	remove := func(file string, remove func(string) error) {
		if _, missing := os.Lstat(file); missing != nil {
			return
		}
		if failure := remove(file); failure == nil {
			removed++
		} else if stat(file).kind != folder {
			err = errors.Join(err, failure)
		}
	}
	for _, a := range b.Graph.Actions {
		if a.Kind == action.Phony || len(a.Outputs) == 0 {
			continue
		}
		r := b.files.node(a.Outputs[0]).record
		for _, file := range append(slices.Clip(madeFiles(a)), a.Depfile) {
			if (a.Kind != action.Custom || disposable(b.Graph, file, false) || r != nil && r.owned) && !slices.Contains(b.Graph.Written, file) {
				remove(file, os.Remove)
			}
		}
	}
	for _, file := range b.Graph.CleanFiles {
		if !paths.Within(b.roots.source, file) && !paths.Within(b.roots.build, file) {
			remove(file, os.RemoveAll)
		}
	}
	return removed, err
}
