package options

import (
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/api/request"
	"ortbuild/internal/base/digest"
)

// FolderName names a configuration after its flags: "token_api_only-cuda".
// -D values have no part in it, so changing one rebuilds in place; a
// matrix tells its cells apart by further parts.
func FolderName(c request.Configuration, further ...string) string {
	toolchain := strings.TrimSuffix(filepath.Base(c.Toolchain), filepath.Ext(c.Toolchain))
	if c.Toolchain == "" {
		toolchain = ""
	}
	parts := slices.Concat([]string{c.Preset, c.Platform, toolchain}, c.Features, []string{c.BuildType}, further)
	return safeName(slices.DeleteFunc(parts, func(part string) bool { return part == "" }))
}

// safeName joins parts into a name that any file system takes. Names that had
// to be changed stay distinct through a hash.
func safeName(parts []string) string {
	const longest = 80
	name := strings.Join(parts, "-")
	if name == "" {
		return "default"
	}
	safe := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || strings.ContainsRune("-_+.", r) {
			return r
		}
		return '_'
	}, strings.TrimLeft(name, "."))
	if safe == name && len(safe) <= longest {
		return safe
	}
	return safe[:min(len(safe), longest)] + "-" + digest.Strings(name).String()[:8]
}
