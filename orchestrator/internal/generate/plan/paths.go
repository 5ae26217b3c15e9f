package plan

import (
	"path"
	"strings"

	"ortbuild/internal/base/paths"
)

func isAbs(name string) bool {
	return strings.HasPrefix(name, "/") || len(name) > 2 && name[1] == ':' && (name[2] == '/' || name[2] == '\\')
}

// absolute returns name, taken against base if it is relative, cleaned.
func absolute(base, name string) string {
	if !isAbs(name) {
		return path.Clean(base + "/" + name)
	}
	if name[0] != '/' {
		name = strings.ReplaceAll(name, `\`, "/")
	}
	return path.Clean(name)
}

// tidyDir removes doubled and trailing slashes, and leaves "." and ".." alone.
func tidyDir(dir string) string {
	dir = strings.ReplaceAll(dir, `\`, "/")
	for len(dir) > 1 && strings.Contains(dir[1:], "//") {
		dir = dir[:1] + strings.ReplaceAll(dir[1:], "//", "/")
	}
	if len(dir) > 1 && !strings.HasSuffix(dir, ":/") {
		return strings.TrimSuffix(dir, "/")
	}
	return dir
}

// relative returns the way from the folder base to name. Both are absolute and clean.
func relative(base, name string) string {
	up := ""
	for !paths.Within(name, base) {
		if base == path.Dir(base) {
			return name // on another drive
		}
		base, up = path.Dir(base), up+"../"
	}
	return strings.TrimSuffix(up+strings.TrimPrefix(name[len(base):], "/"), "/")
}

func extension(name string) string { return strings.TrimPrefix(path.Ext(name), ".") }
