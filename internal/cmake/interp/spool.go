package interp

import (
	"path/filepath"

	"ortbuild/internal/base/bounded"
)

// WriteSpool is WriteFile with a program's output, which need not fit in memory.
func WriteSpool(files Files, path string, output *bounded.Spool) error {
	data, temporary, err := output.Content()
	if err != nil {
		return err
	}
	if temporary == "" {
		return files.WriteFile(path, data, 0)
	}
	temporary = filepath.ToSlash(temporary)
	files.Adopt(temporary) // so that it is no input
	return files.CopyFile(temporary, path, 0)
}
