package source

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"
)

// LocalPath returns the path that an address names on this machine: a file URL or a plain path.
func LocalPath(address string) (path string, ok bool) {
	if rest, isFile := strings.CutPrefix(address, "file://"); isFile {
		if unescaped, err := url.PathUnescape(rest); err == nil {
			rest = unescaped
		}
		if strings.HasPrefix(rest, "localhost/") {
			rest = rest[len("localhost"):]
		}
		if strings.HasPrefix(rest, "/") && filepath.VolumeName(rest[1:]) != "" {
			rest = rest[1:]
		}
		return rest, true
	}
	before, _, hasColon := strings.Cut(address, ":")
	if hasColon && len(before) > 1 && !strings.ContainsAny(before, `/\`) {
		return "", false // scheme://... or git's host:path
	}
	return address, true
}

// IsRelative reports whether a repository's address is relative to another's.
func IsRelative(address string) bool {
	return strings.HasPrefix(address, "./") || strings.HasPrefix(address, "../")
}

// ResolveRelative joins a relative repository address to base, as git does for submodules.
func ResolveRelative(base, relative string) string {
	base, separator := strings.TrimRight(base, "/"), "/"
	for IsRelative(relative) {
		var step string
		step, relative, _ = strings.Cut(relative, "/")
		if cut := strings.LastIndexAny(base, "/:"); step == ".." && cut >= 0 {
			base, separator = base[:cut], base[cut:cut+1]
		}
	}
	return base + separator + relative
}

// IsCommit reports whether ref is a whole commit hash.
func IsCommit(ref string) bool {
	return (len(ref) == 40 || len(ref) == 64) && strings.Trim(ref, "0123456789abcdefABCDEF") == ""
}

// IsolateGit returns env without the variables that would turn git to another
// repository, as they do when a build runs from a hook.
func IsolateGit(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains([]string{
			"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_NAMESPACE",
		}, name)
	})
}
