// Package statefile writes the files in which a build folder keeps what can be made again.
package statefile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/filetree"
)

// Dir returns the folder of a build folder's state.
func Dir(buildDir string) string { return buildDir + "/.ortbuild" }

// Path returns that of one file in it.
func Path(buildDir, name string) string { return Dir(buildDir) + "/" + name }

// Replace writes a state file so that a reader finds the old content, the new or none.
func Replace(path string, data []byte) error {
	temp := path + "." + strconv.Itoa(os.Getpid())
	err := os.WriteFile(temp, data, 0o666)
	if errors.Is(err, os.ErrNotExist) && os.MkdirAll(filepath.Dir(path), 0o777) == nil {
		err = os.WriteFile(temp, data, 0o666)
	}
	if err == nil {
		// Renaming over a file makes ext4 write the new one out first, which a checksummed file has no need of.
		os.Remove(path)
		err = filetree.Rename(temp, path)
	}
	if err != nil {
		os.Remove(temp)
		return WriteError(path, err)
	}
	return nil
}

// WriteError words a failure to write any file of a build, with a remedy for a full disk.
func WriteError(path string, err error) error {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		problem := diag.Errorf(nil, "cannot write %s: the disk is full", path)
		problem.Cause = err
		return problem.WithHint("free some space, for example with `ortbuild cache gc --max-size 1GB`, and build again")
	}
	if inner, ok := errors.AsType[*os.PathError](err); ok {
		err = inner.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
