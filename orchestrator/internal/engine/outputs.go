package engine

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"

	"ortbuild/internal/action"
)

func (b *build) makeFolder(dir string) error {
	if _, made := b.folders.Load(dir); made || dir == "" {
		return nil
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return writeError(dir, err)
	}
	b.folders.Store(dir, true)
	return nil
}

// makeFolders makes those that a job's commands run and write in.
func (b *build) makeFolders(j *job) error {
	dirs := []string{j.Dir}
	for _, file := range append(slices.Clip(madeFiles(j.Action)), j.Depfile) {
		if filepath.IsAbs(file) && (!j.AlwaysRun || file != j.output.path) {
			dirs = append(dirs, path.Dir(file))
		}
	}
	for _, dir := range dirs {
		if err := b.makeFolder(dir); err != nil {
			return err
		}
	}
	return nil
}

// removeOutputs clears the way for a run, so that nothing of an earlier one
// can reach its result. What a custom command found in place, or keeps outside
// the build folder, may be the user's and stays.
func (b *build) removeOutputs(j *job, owned bool) {
	files := j.Outputs
	if j.Kind == action.Compile || j.Kind != action.Custom && !hasSteps(j.Action) {
		files = slices.Concat(files, j.Byproducts)
	}
	for _, file := range files {
		mine := j.Kind != action.Custom || owned && !j.AlwaysRun && within(file, b.roots.build) && stat(file).kind != folder
		if mine && !slices.Contains(j.Inputs, file) {
			os.Remove(file)
		}
	}
	if j.Depfile != "" && j.Kind != action.Custom {
		os.Remove(j.Depfile)
	}
}

func (b *build) makeSymlinks(j *job) error {
	for _, link := range j.Symlinks {
		if text, err := os.Readlink(link.Path); err == nil && text == link.Target {
			continue
		}
		if err := b.makeFolder(path.Dir(link.Path)); err != nil {
			return err
		}
		os.Remove(link.Path)
		if err := os.Symlink(link.Target, link.Path); err != nil {
			return writeError(link.Path, errors.Unwrap(err))
		}
	}
	return nil
}

// observeOutputs returns the facts of all that a job made. An output that it left unmade makes the record unreliable.
func (b *build) observeOutputs(j *job, r *record) []*fact {
	var outputs []*fact
	main := b.files.observe(j.output)
	for _, link := range j.Symlinks {
		n := b.files.node(link.Path)
		j.output.mu.Lock()
		made, trusted := j.output.signature, j.output.trusted
		j.output.mu.Unlock()
		if trusted && stat(link.Path) == made {
			b.files.assume(n, main.content, made) // spares reading a large library once for each of its names
		} else {
			b.files.reobserve(n)
		}
	}
	for i, file := range madeFiles(j.Action) {
		f := b.files.observe(b.files.node(file))
		if f.kind == absent && i < len(j.Outputs) && j.Kind == action.Custom {
			r.status = unreliable
		}
		outputs = append(outputs, f)
	}
	return outputs
}

// prune removes what was made by actions that the graph no longer has, which a
// clean build would not have and a search might find. It reports whether there were any.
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
			stale := f.node.producer == nil && r.owned && !inUse[f.node.path] && within(f.node.path, b.roots.build)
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

// namedFiles returns the files that the graph reads or that configuring wrote.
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
			inBuild := within(file, b.roots.build) && !within(b.roots.source, b.roots.build)
			if (a.Kind != action.Custom || inBuild || r != nil && r.owned) && !slices.Contains(b.Graph.Written, file) {
				remove(file, os.Remove)
			}
		}
	}
	for _, file := range b.Graph.CleanFiles {
		if !within(b.roots.source, file) && !within(b.roots.build, file) {
			remove(file, os.RemoveAll)
		}
	}
	return removed, err
}
