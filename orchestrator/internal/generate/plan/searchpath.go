package plan

import (
	"bytes"
	"cmp"
	"debug/elf"
	"debug/macho"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/cmake/model"
)

// searchPath is the makings of a list of folders in which each library must be found before any namesake.
type searchPath struct {
	first []string // folders that the project named
	files []*soughtFile
	last  []string // folders that other languages need
}

// soughtFile is a library that is looked for in dir under name.
type soughtFile struct {
	path, dir, name string
	built           bool
}

// newSoughtFile takes "" for the soname of a library that is sought by its file name.
func newSoughtFile(file, soname string, built bool) *soughtFile {
	dir := tidyDir(file[:strings.LastIndexByte(file, '/')+1])
	if bundle := frameworkOf(file); bundle != "" {
		dir = path.Dir(bundle)
	}
	return &soughtFile{file, dir, cmp.Or(soname, path.Base(file)), built}
}

// folders returns the folders as given, without the implicit ones.
func (s searchPath) folders(p *Planner, implicit map[string]bool) []string {
	dirs := slices.Clone(s.first)
	for _, file := range s.files {
		if len(dirs) == 0 || dirs[len(dirs)-1] != file.dir {
			dirs = append(dirs, file.dir)
		}
	}
	dirs = slices.DeleteFunc(append(dirs, s.last...), func(dir string) bool { return dir == "" || implicit[dir] || implicit[p.realPath(dir)] })
	return distinct.InPlace(dirs)
}

// order returns the folders as given, except where that would find the wrong file.
func (s searchPath) order(t *target, implicit map[string]bool) []string {
	p, dirs := t.p, s.folders(t.p, implicit)
	if len(dirs) < 2 {
		return dirs
	}
	before := p.precedence(dirs, s.files)
	const visiting, placed = 1, 2
	state, ordered := map[string]int{}, make([]string, 0, len(dirs))
	var visit func(dir string)
	visit = func(dir string) {
		if state[dir] == visiting {
			p.warn(diag.Warningf(t.Origin, "no order of folders lets target %q find each of its libraries: those in %s hide, and are hidden by, others", t.Name, dir))
		}
		if state[dir] != 0 {
			return
		}
		state[dir] = visiting
		for _, earlier := range before[dir] {
			visit(earlier)
		}
		state[dir], ordered = placed, append(ordered, dir)
	}
	for _, dir := range dirs {
		visit(dir)
	}
	return ordered
}

// precedence returns, for each folder that has a namesake of a wanted file, the folders that must come before it.
func (p *Planner) precedence(dirs []string, files []*soughtFile) map[string][]string {
	position := map[string]int{}
	var outside []string
	for i, dir := range dirs {
		if position[dir] = i + 1; isAbs(dir) && !paths.Within(dir, p.project.BinaryDir) {
			outside = append(outside, dir)
		}
	}
	before := map[string][]string{}
	for _, file := range files {
		home, name := file.dir, file.name
		if position[home] == 0 {
			continue
		}
		rivals := slices.Clone(p.buildersOf(name))
		for _, dir := range outside {
			if dir != home && !slices.Contains(rivals, dir) && p.fileExists(dir+"/"+name) &&
				(file.built || p.realPath(dir+"/"+name) != p.realPath(file.path)) {
				rivals = append(rivals, dir)
			}
		}
		for _, dir := range rivals {
			if dir != home && position[dir] != 0 {
				before[dir] = append(before[dir], home)
			}
		}
	}
	for _, earlier := range before {
		slices.SortFunc(earlier, func(a, b string) int { return position[a] - position[b] })
	}
	return before
}

// buildersOf returns the folders in which the build makes a shared library of that name.
func (p *Planner) buildersOf(name string) []string {
	if p.sharedDirs == nil {
		p.sharedDirs = map[string][]string{}
		for _, m := range p.project.Targets {
			if m.Type != model.SharedLibrary {
				continue
			}
			l := p.target(m).files()
			for _, file := range distinct.InPlace([]string{l.File, l.SonameFile, l.NameLink}) {
				p.sharedDirs[path.Base(file)] = append(p.sharedDirs[path.Base(file)], path.Dir(file))
			}
		}
	}
	return p.sharedDirs[name]
}

// soname returns the name that a shared library gives itself, or "" if it has none or is not there yet.
func (p *Planner) soname(file string) string {
	name, known := p.sonames[file]
	if !known {
		if !p.isGenerated(absolute("", file)) && !slices.Contains(p.buildersOf(path.Base(file)), path.Dir(file)) && p.fileExists(file) {
			name = p.readSoname(file)
		}
		p.sonames[file] = name
	}
	return name
}

// readSoname opens the library directly, because it may be gigabytes long. Asking
// for its time makes the plan depend on it all the same.
func (p *Planner) readSoname(file string) string {
	if _, err := p.files.ModTime(file); err != nil {
		return ""
	}
	var content io.ReaderAt
	if opened, err := os.Open(file); err == nil {
		defer opened.Close()
		content = opened
	} else {
		data, _ := p.files.ReadFile(file) // it may be in a dependency that is not on disk yet
		content = bytes.NewReader(data)
	}
	if library, err := elf.NewFile(content); err == nil {
		names, _ := library.DynString(elf.DT_SONAME)
		return strings.Join(names, "")
	}
	if library, err := macho.NewFile(content); err == nil {
		return installNameOf(library)
	}
	if universal, err := macho.NewFatFile(content); err == nil {
		return installNameOf(universal.Arches[0].File)
	}
	// What cannot be read is judged by its link: libx.so -> libx.so.1.
	if text, err := p.files.Readlink(file); err == nil && strings.HasPrefix(text, path.Base(file)+".") {
		return text
	}
	return ""
}

func installNameOf(library *macho.File) string {
	const idDylib, headerSize = 0xd, 12
	for _, load := range library.Loads {
		raw := load.Raw()
		if len(raw) < headerSize || library.ByteOrder.Uint32(raw) != idDylib {
			continue
		}
		if offset := library.ByteOrder.Uint32(raw[8:]); int64(offset) < int64(len(raw)) {
			return strings.TrimRight(string(raw[offset:]), "\x00")
		}
	}
	return ""
}
