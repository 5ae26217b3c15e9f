package inputs

import (
	"debug/elf"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/base/proc"
	"ortbuild/internal/observe"
)

// dynamicSection is what an ELF file says of the shared libraries that it needs.
type dynamicSection struct {
	class           elf.Class
	machine         elf.Machine
	name            string
	needed, runPath []string
}

// dynamicSectionOf returns nil for what is no ELF file.
func (t *tools) dynamicSectionOf(f *observe.Fact) *dynamicSection {
	if known, ok := t.dynamicSections.Load(f); ok {
		return known.(*dynamicSection)
	}
	var d *dynamicSection
	file, err := elf.Open(f.Subject.Name)
	if err == nil {
		defer file.Close()
		strings := func(tag elf.DynTag) []string {
			values, _ := file.DynString(tag) // the linker reports a damaged file
			return values
		}
		d = &dynamicSection{class: file.Class, machine: file.Machine, needed: strings(elf.DT_NEEDED)}
		if len(d.needed) > 0 {
			d.runPath = append(strings(elf.DT_RUNPATH), strings(elf.DT_RPATH)...)
		}
		if names := strings(elf.DT_SONAME); len(names) > 0 {
			d.name = names[0]
		}
	}
	t.dynamicSections.Store(f, d)
	return d
}

// loader finds the libraries that ELF files need, as GNU ld does and, for a program, the dynamic loader.
// It consults what it looks at, and leaves it to its user to make parts of a key.
type loader struct {
	*recorder
	first, last []string // folders to search before and after the loader's own
	sysroot     string

	found   []string
	missing bool
}

func (l *loader) load(files []string) {
	var queue []*observe.Fact
	loaded := map[string]bool{}
	for _, file := range files {
		f := l.View.Observe(l.View.Resolve(file))
		if d := l.dynamicSectionOf(f); d != nil {
			queue, loaded[d.name], loaded[path.Base(file)] = append(queue, f), true, true
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, name := range l.dynamicSectionOf(queue[0]).needed {
			if loaded[name] {
				continue
			}
			loaded[name] = true
			f := l.find(name, queue[0])
			if f == nil {
				l.missing = true
			} else {
				queue, l.found = append(queue, f), append(l.found, f.Subject.Name)
			}
		}
	}
}

func (l *loader) find(name string, needer *observe.Fact) (found *observe.Fact) {
	wanted := l.dynamicSectionOf(needer)
	isIn := func(dir string) bool {
		f := l.consult(l.View.Resolve(Absolute(dir, name)))
		if f.Kind.IsFile() {
			if d := l.dynamicSectionOf(f); d != nil && d.class == wanted.class && d.machine == wanted.machine {
				found = f
			}
		}
		return found != nil
	}
	dirs := slices.Clone(l.first)
	for _, variable := range []string{"LD_RUN_PATH", "LD_LIBRARY_PATH"} {
		l.consult(l.View.Subject(observe.Variable, variable))
		dirs = append(dirs, filepath.SplitList(proc.Getenv(l.View.Env(), variable))...)
	}
	origin := observe.FolderOf(needer.Subject.Name)
	for _, dir := range filepath.SplitList(strings.Join(wanted.runPath, ":")) {
		dirs = append(dirs, withOrigin(dir, origin))
	}
	dirs = slices.DeleteFunc(dirs, func(dir string) bool { return !path.IsAbs(dir) })
	if !slices.ContainsFunc(dirs, isIn) {
		dirs = append(l.configuredFolders(l.sysroot+"/usr/etc/ld.so.conf", 0), l.configuredFolders(l.sysroot+"/etc/ld.so.conf", 0)...)
		for _, dir := range []string{"/usr/local/lib64", "/lib64", "/usr/lib64", "/usr/local/lib", "/lib", "/usr/lib"} {
			dirs = append(dirs, l.sysroot+dir)
		}
		_ = slices.ContainsFunc(append(dirs, l.last...), isIn)
	}
	return found
}

func withOrigin(dir, origin string) string {
	return strings.ReplaceAll(strings.ReplaceAll(dir, "${ORIGIN}", origin), "$ORIGIN", origin)
}

// configuredFolders reads ld.so.conf and what that includes.
func (l *loader) configuredFolders(file string, depth int) (dirs []string) {
	const maxDepth = 8
	if !l.consult(l.View.Resolve(file)).Kind.IsFile() || depth == maxDepth {
		return nil
	}
	for line := range strings.Lines(string((&recorder{tools: l.tools}).Read(file, 1<<20))) {
		line, _, _ = strings.Cut(line, "#")
		switch words := strings.Fields(line); {
		case len(words) > 1 && words[0] == "include":
			for _, pattern := range words[1:] {
				if path.IsAbs(pattern) {
					pattern = l.sysroot + pattern
				}
				pattern = Absolute(path.Dir(file), pattern)
				l.consult(l.View.Resolve(path.Dir(pattern)))
				matches, _ := filepath.Glob(pattern) // a bad pattern matches nothing
				for _, match := range matches {
					dirs = append(dirs, l.configuredFolders(filepath.ToSlash(match), depth+1)...)
				}
			}
		case len(words) > 0 && path.IsAbs(words[0]):
			dirs = append(dirs, l.sysroot+words[0])
		}
	}
	return dirs
}
