package interp

import (
	"path"
	"path/filepath"
	"strings"
)

// SourcePath makes path absolute against the current source folder, and clean.
func (in *Interp) SourcePath(path string) string { return absolute(in.Dir().SourceDir, path) }

// BinaryPath makes path absolute against the current binary folder, and clean.
func (in *Interp) BinaryPath(path string) string { return absolute(in.Dir().BinaryDir, path) }

// CommandLinePath makes path absolute against the folder that the user ran ortbuild in, and clean.
func (in *Interp) CommandLinePath(path string) string { return absolute(in.config.WorkingDir, path) }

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
