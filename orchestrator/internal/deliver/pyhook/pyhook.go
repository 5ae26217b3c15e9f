// Package pyhook keeps ortbuild standing in for CMake under Python's build tools.
//
// For an isolated build, pip installs the cmake wheel that a project requires into a temporary folder, puts that first
// on PATH and replaces PYTHONPATH. A sitecustomize module, which Python runs as it starts, undoes that much for
// each process that Python starts, and a package named cmake answers those who ask the wheel where its programs are.
package pyhook

import (
	"bytes"
	"embed"
	"io/fs"
	"os"
	"path"

	"ortbuild/internal/base/filetree"
)

//go:embed all:python
var files embed.FS

// Install writes the modules below the folder that holds the stand-ins, and returns the entry for PYTHONPATH.
func Install(programs string) (string, error) {
	return path.Join(programs, "python"), fs.WalkDir(files, "python", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := files.ReadFile(name)
		if present, _ := os.ReadFile(path.Join(programs, name)); err != nil || bytes.Equal(present, text) {
			return err
		}
		return filetree.Replace(path.Join(programs, name), text)
	})
}
