package orchestrator

import (
	"fmt"
	"os"
	"path/filepath"
)

// spareStore returns a folder of this user's for what a build cannot do without when the
// store cannot be written. It lies among the temporary files, where others can write too.
func spareStore() (string, error) {
	dir := filepath.Join(os.TempDir(), fmt.Sprintf("ortbuild-%d-spare", os.Getuid()))
	if err := os.Mkdir(dir, 0o700); err != nil && !os.IsExist(err) {
		return "", err
	}
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() || !isOwnedByUser(info) {
		return "", fmt.Errorf("%s is not a folder of this user's", dir)
	}
	return filepath.ToSlash(dir), nil
}
