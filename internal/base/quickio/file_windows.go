package quickio

import (
	"io/fs"
	"os"

	"ortbuild/internal/base/filetree"
)

// File is an open file.
type File struct{ *os.File }

// Open opens a file for reading.
func Open(path string) (File, error) {
	file, err := os.Open(path)
	return File{file}, err
}

// Create opens a file that must not exist for writing.
func Create(path string, mode fs.FileMode) (File, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	return File{file}, err
}

// Rename is filetree.Rename.
func Rename(from, to string) error { return filetree.Rename(from, to) }
