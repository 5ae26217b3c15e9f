package finders

import (
	"cmp"
	"path/filepath"
	"strings"

	"ortbuild/internal/cmake/interp"
)

// observedPC holds the .pc files, present or absent, that are inputs of this run already.
type observedPC map[string]bool

// observe makes inputs of the files that pkg-config may read for modules, which none of its arguments names.
// Words that are no module, such as a version, only add files that are absent.
func (p pkgConfig) observe(modules []string) {
	seen := interp.State[observedPC](p.Interp)
	if *seen == nil {
		*seen = observedPC{}
	}
	folders := p.searchPath()
	for ; len(modules) > 0; modules = modules[1:] {
		for _, folder := range folders {
			file := filepath.ToSlash(folder) + "/" + modules[0] + ".pc"
			if !(*seen)[file] {
				(*seen)[file] = true
				text, _ := p.Host.ReadFile(file) // which records an absence too
				modules = append(modules, requiredModules(string(text))...)
			}
		}
	}
}

func (p pkgConfig) searchPath() []string {
	standard := p.Env("PKG_CONFIG_LIBDIR")
	if standard == "" {
		standard = p.Describe(p.Get("PKG_CONFIG_EXECUTABLE"), "--variable=pc_path", "pkg-config").Stdout
	}
	return append(filepath.SplitList(cmp.Or(p.path, p.Env("PKG_CONFIG_PATH"))), filepath.SplitList(standard)...)
}

func requiredModules(text string) (modules []string) {
	for line := range strings.Lines(text) {
		if key, list, _ := strings.Cut(line, ":"); strings.HasPrefix(key, "Requires") {
			modules = append(modules, moduleWords(list)...)
		}
	}
	return modules
}

func moduleWords(list string) []string {
	return strings.FieldsFunc(list, func(c rune) bool { return strings.ContainsRune(" \t\r\n,<=>!", c) })
}
