package engine

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/paths"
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
		mine := j.Kind != action.Custom || owned && !j.AlwaysRun && paths.Within(file, b.roots.build) && stat(file).kind != folder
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
