package interp

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/base/paths"
	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/cmake/model"
)

// directories knows which directories are running, and so what a relative path means.
type directories struct {
	workingDir string
	env        func(name string) (string, bool)
	running    []*openDirectory // the current directory and its parents, innermost last
}

// SourcePath makes path absolute against the current source folder, and clean.
func (d *directories) SourcePath(path string) string { return absolute(d.Dir().SourceDir, path) }

// InputPath is SourcePath for something that is only read, where ~ is the user's home folder.
func (d *directories) InputPath(path string) string { return d.SourcePath(d.ExpandTilde(path)) }

// BinaryPath makes path absolute against the current binary folder, and clean.
func (d *directories) BinaryPath(path string) string { return absolute(d.Dir().BinaryDir, path) }

// CommandLinePath makes path absolute against the folder that the user ran ortbuild in, and clean.
func (d *directories) CommandLinePath(path string) string {
	return absolute(d.workingDir, d.ExpandTilde(path))
}

// ExpandTilde replaces a leading ~, which no shell expands after -DNAME=, by the user's home folder.
func (d *directories) ExpandTilde(path string) string { return cmpath.ExpandTilde(path, d.env) }

func absolute(base, name string) string {
	name = filepath.ToSlash(name)
	if !strings.HasPrefix(name, "/") && filepath.VolumeName(name) == "" {
		return path.Join(base, name)
	}
	volume := filepath.ToSlash(filepath.VolumeName(name))
	return volume + path.Clean("/"+name[len(volume):])
}

// singleSlashes replaces each run of slashes by one.
func singleSlashes(name string) string {
	name = filepath.ToSlash(name)
	for strings.Contains(name, "//") {
		name = strings.ReplaceAll(name, "//", "/")
	}
	return name
}

// Dir returns the current directory.
func (d *directories) Dir() *model.Directory { return d.running[len(d.running)-1].Directory }

func (d *directories) openIndex(dir *model.Directory) int {
	return slices.IndexFunc(d.running, func(open *openDirectory) bool { return open.Directory == dir })
}

// AtDirectoryEnd has hook run when dir ends: after its deferred calls, in its
// scope, and before its variables are copied into the model. dir is the current
// directory or one above it, such as Project.Top().
func (d *directories) AtDirectoryEnd(dir *model.Directory, hook func() error) {
	open := d.running[d.openIndex(dir)]
	open.hooks = append(open.hooks, hook)
}

// workingPath resolves a path as the operating system would for CMake, which runs in the top binary folder.
func (d *directories) workingPath(path string) string {
	path = filepath.ToSlash(path)
	if paths.IsAbs(path) {
		return path
	}
	return d.running[0].BinaryDir + "/" + path
}
