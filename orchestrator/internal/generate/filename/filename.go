// Package filename works on paths as CMake files spell them: with forward slashes, and with a
// drive letter where the project is for Windows, whatever system this is.
package filename

import (
	"path"
	"strings"

	"ortbuild/internal/base/paths"
)

// FrameworkOf returns the framework folder that is or holds a file, or "".
func FrameworkOf(file string) string {
	const suffix = ".framework"
	if at := strings.LastIndex(file+"/", suffix+"/"); at >= 0 {
		return file[:at+len(suffix)]
	}
	return ""
}

// IsAbs reports whether name starts at a root or with a drive letter.
func IsAbs(name string) bool {
	return strings.HasPrefix(name, "/") || len(name) > 2 && name[1] == ':' && (name[2] == '/' || name[2] == '\\')
}

// Absolute returns name, taken against base if it is relative, cleaned.
func Absolute(base, name string) string {
	if !IsAbs(name) {
		return path.Clean(base + "/" + name)
	}
	if name[0] != '/' {
		name = strings.ReplaceAll(name, `\`, "/")
	}
	return path.Clean(name)
}

// TidyDir removes doubled and trailing slashes, and leaves "." and ".." alone.
func TidyDir(dir string) string {
	dir = strings.ReplaceAll(dir, `\`, "/")
	for len(dir) > 1 && strings.Contains(dir[1:], "//") {
		dir = dir[:1] + strings.ReplaceAll(dir[1:], "//", "/")
	}
	if len(dir) > 1 && !strings.HasSuffix(dir, ":/") {
		return strings.TrimSuffix(dir, "/")
	}
	return dir
}

// Relative returns the way from the folder base to name. Both are absolute and clean.
func Relative(base, name string) string {
	up := ""
	for !paths.Within(name, base) {
		if base == path.Dir(base) {
			return name // on another drive
		}
		base, up = path.Dir(base), up+"../"
	}
	return strings.TrimSuffix(up+strings.TrimPrefix(name[len(base):], "/"), "/")
}

// Extension returns what follows the last dot of a file's name.
func Extension(name string) string { return strings.TrimPrefix(path.Ext(name), ".") }
