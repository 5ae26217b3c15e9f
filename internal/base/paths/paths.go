// Package paths answers questions about paths that are spelled with forward
// slashes, as all are inside ortbuild. It looks at no file.
package paths

import (
	"path/filepath"
	"strings"
)

// IsAbs is filepath.IsAbs, except that on Windows a path from the top of the current drive counts too.
func IsAbs(name string) bool { return strings.HasPrefix(name, "/") || filepath.IsAbs(name) }

// Within reports whether name is dir or lies below it. It resolves no "..". Nothing is within "".
func Within(name, dir string) bool {
	if dir == "" || !strings.HasPrefix(name, dir) {
		return false
	}
	return len(name) == len(dir) || name[len(dir)] == '/' || dir[len(dir)-1] == '/'
}
