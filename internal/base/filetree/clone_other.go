//go:build !linux && !darwin

package filetree

import (
	"errors"
	"io/fs"
)

// Clone fails on this system.
func Clone(string, string, fs.FileMode) error { return errors.ErrUnsupported }
