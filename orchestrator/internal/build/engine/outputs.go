package engine

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/observe"
	"ortbuild/orchestrator/internal/build/statefile"
)

func (b *build) makeFolder(dir string) error {
	if _, made := b.folders.Load(dir); made || dir == "" {
		return nil
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return statefile.WriteError(dir, err)
	}
	b.folders.Store(dir, true)
	return nil
}

// makeFolders makes those that a job's commands run and write in.
func (b *build) makeFolders(j *job) error {
	dirs := []string{j.Dir}
	for _, file := range append(slices.Clip(j.Made()), j.Depfile) {
		if filepath.IsAbs(file) && (!j.AlwaysRun || file != j.output.Name) {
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

// removeOutputs clears the way for a run, so that nothing of an earlier one can reach
// its result. What the project's own commands found in place, or keep outside the
// build folder, may be the user's and stays. owned is as in a record.
func (b *build) removeOutputs(j *job, owned bool) {
	remove := func(files []string, mine func(string) bool) {
		for _, file := range files {
			if mine(file) && !slices.Contains(j.Inputs, file) {
				os.Remove(file)
			}
		}
	}
	inBuildFolder := func(file string) bool {
		info, err := os.Lstat(file)
		return !j.AlwaysRun && err == nil && !info.IsDir() && paths.Within(file, b.roots.Build)
	}
	remove(j.Outputs, func(file string) bool { return j.Kind != action.Custom || owned && inBuildFolder(file) })
	if !j.isProjects() {
		remove(j.Byproducts, func(string) bool { return true })
	}
	if j.Depfile != "" && j.Kind != action.Custom {
		os.Remove(j.Depfile)
	}
}

// removeByproducts does the same for the byproducts of the project's own commands, if those were seen to append.
// Else they stay: to leave one alone that is up to date is what byproducts are for.
func (b *build) removeByproducts(j *job, next *record) {
	if !next.appends || j.AlwaysRun || j.Incremental {
		return
	}
	for _, file := range j.Byproducts {
		if b.ledger.Exclusive(file) && !b.configured()[file] && !slices.Contains(j.Inputs, file) && observe.Stat(file).Kind.IsFile() {
			os.Remove(file)
			b.view.Reobserve(b.view.File(file))
		}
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
			return statefile.WriteError(link.Path, errors.Unwrap(err))
		}
	}
	return nil
}

// observeOutputs returns the facts of all that a job declares.
func (b *build) observeOutputs(j *job) []*observe.Fact {
	main := b.view.Observe(j.output)
	for _, link := range j.Symlinks {
		file := b.view.File(link.Path)
		if made, trusted := j.output.Stamp(); trusted && observe.Stat(link.Path) == made {
			b.view.Assume(file, main.State, made) // spares reading a large library once for each of its names
		} else {
			b.view.Reobserve(file)
		}
	}
	var outputs []*observe.Fact
	for _, file := range j.Made() {
		outputs = append(outputs, b.view.Observe(b.view.File(file)))
	}
	return outputs
}
