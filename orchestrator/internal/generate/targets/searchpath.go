package targets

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
	"ortbuild/orchestrator/internal/generate/filename"
)

// SearchPath collects the folders to search, which must be ordered so that no library is shadowed by another of its name.
type SearchPath struct {
	First []string // folders that the project named
	Files []*SoughtFile
	Last  []string // folders that other languages need
}

// SoughtFile is a library that is looked for in dir under name.
type SoughtFile struct {
	path, dir, name string
	built           bool
}

// NewSoughtFile takes "" for the soname of a library that is sought by its file name.
func NewSoughtFile(file, soname string, built bool) *SoughtFile {
	dir := filename.TidyDir(file[:strings.LastIndexByte(file, '/')+1])
	if bundle := filename.FrameworkOf(file); bundle != "" {
		dir = path.Dir(bundle)
	}
	return &SoughtFile{file, dir, cmp.Or(soname, path.Base(file)), built}
}

// SoughtAs returns how the dynamic loader looks for a shared library that is linked by the name file.
func (o *Output) SoughtAs(file string) *SoughtFile {
	if o.sought == nil {
		o.sought = NewSoughtFile(file, strings.TrimPrefix(o.Files().Soname, "@rpath/"), !o.t.Imported)
	}
	return o.sought
}

// Folders returns the folders as given, without the implicit ones.
func (s SearchPath) Folders(p *Project, implicit map[string]bool) []string {
	dirs := slices.Clone(s.First)
	for _, file := range s.Files {
		if len(dirs) == 0 || dirs[len(dirs)-1] != file.dir {
			dirs = append(dirs, file.dir)
		}
	}
	dirs = slices.DeleteFunc(append(dirs, s.Last...), func(dir string) bool { return dir == "" || implicit[dir] || implicit[p.realPath(dir)] })
	return distinct.InPlace(dirs)
}

// Ordered returns the folders as given, except where that would find the wrong file.
func (s SearchPath) Ordered(t *Target, implicit map[string]bool) []string {
	p, dirs := t.p, s.Folders(t.p, implicit)
	if len(dirs) < 2 {
		return dirs
	}
	before := p.precedence(dirs, s.Files)
	const visiting, placed = 1, 2
	state, ordered := map[string]int{}, make([]string, 0, len(dirs))
	var visit func(dir string)
	visit = func(dir string) {
		if state[dir] == visiting {
			p.Warn(diag.Warningf(t.Origin, "no order of folders lets target %q find each of its libraries: those in %s hide, and are hidden by, others", t.Name, dir))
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
func (p *Project) precedence(dirs []string, files []*SoughtFile) map[string][]string {
	position := map[string]int{}
	var outside []string
	for i, dir := range dirs {
		position[dir] = i + 1
		if filename.IsAbs(dir) && !paths.Within(dir, p.Model.BinaryDir) {
			outside = append(outside, dir)
		}
	}
	before := map[string][]string{}
	for _, file := range files {
		home, name := file.dir, file.name
		if position[home] == 0 {
			continue
		}
		shadowing := slices.Clone(p.buildersOf(name))
		for _, dir := range outside {
			if dir != home && !slices.Contains(shadowing, dir) && p.fileExists(dir+"/"+name) &&
				(file.built || p.realPath(dir+"/"+name) != p.realPath(file.path)) {
				shadowing = append(shadowing, dir)
			}
		}
		for _, dir := range shadowing {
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
func (p *Project) buildersOf(name string) []string {
	if p.sharedDirs == nil {
		p.sharedDirs = map[string][]string{}
		for _, m := range p.Model.Targets {
			if m.Type != model.SharedLibrary {
				continue
			}
			l := p.Target(m).Output.Files()
			for _, file := range distinct.InPlace([]string{l.File, l.SonameFile, l.NameLink}) {
				p.sharedDirs[path.Base(file)] = append(p.sharedDirs[path.Base(file)], path.Dir(file))
			}
		}
	}
	return p.sharedDirs[name]
}

// Soname returns the name that a shared library gives itself, or "" if it has none or is not there yet.
func (p *Project) Soname(file string) string {
	name, known := p.sonames[file]
	if !known {
		if !p.IsGenerated(p.Absolute("", file)) && !slices.Contains(p.buildersOf(path.Base(file)), path.Dir(file)) && p.fileExists(file) {
			name = p.readSoname(file)
		}
		p.sonames[file] = name
	}
	return name
}

// readSoname opens the library directly, because it may be gigabytes long. Asking
// for its time makes the plan depend on it all the same.
func (p *Project) readSoname(file string) string {
	if _, err := p.Disk.ModTime(file); err != nil {
		return ""
	}
	var content io.ReaderAt
	if opened, err := os.Open(file); err == nil {
		defer opened.Close()
		content = opened
	} else {
		data, _ := p.Disk.ReadFile(file) // it may be in a dependency that is not on disk yet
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
	if text, err := p.Disk.Readlink(file); err == nil && strings.HasPrefix(text, path.Base(file)+".") {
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
