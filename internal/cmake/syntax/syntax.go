// Package syntax parses the CMake language into immutable trees.
package syntax

// File is a parsed CMake file.
type File struct{}

// Parse parses source. Errors are *diag.Diagnostic values that name path and line.
func Parse(path string, source []byte) (*File, error) { panic("pending") }
