package plan

import (
	"slices"
	"strings"

	"ortbuild/internal/base/paths"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// directory is a directory of the project with what the planner has learned of it.
type directory struct {
	*model.Directory
	p      *Planner
	config string
	// suffix is what per-configuration names end in: "_RELEASE", or "" with no build type.
	suffix string
	// These are asked for each library of each link line.
	apple, dlls bool

	languages map[string]*language
	byExt     map[string]string
	makers    *makers
}

func (p *Planner) dir(m *model.Directory) *directory {
	d := p.dirs[m]
	if d == nil {
		d = &directory{Directory: m, p: p, config: model.BuildType(m.Get), languages: map[string]*language{}}
		d.apple, d.dlls = d.on("APPLE"), d.Get("CMAKE_IMPORT_LIBRARY_SUFFIX") != ""
		if d.config != "" {
			d.suffix = "_" + strings.ToUpper(d.config)
		}
		p.dirs[m] = d
	}
	return d
}

func (d *directory) on(name string) bool       { return value.IsOn(d.Get(name)) }
func (d *directory) list(name string) []string { return value.Split(d.Get(name)) }

// configured returns a flags variable followed by its per-configuration form.
func (d *directory) configured(name string) string {
	if d.suffix == "" {
		return d.Get(name)
	}
	return d.Get(name) + " " + d.Get(name+d.suffix)
}

// languageOf returns the enabled language that compiles files with an extension, or "".
func (d *directory) languageOf(ext string) string {
	if d.byExt == nil {
		if d.Parent != nil && d.sameLanguages(d.Parent) {
			parent := d.p.dir(d.Parent)
			parent.languageOf("")
			d.byExt = parent.byExt
		} else {
			d.byExt = d.mapExtensions()
		}
	}
	return d.byExt[ext]
}

func (d *directory) sameLanguages(other *model.Directory) bool {
	return !slices.ContainsFunc(d.Project.Languages, func(language string) bool {
		name := "CMAKE_" + language + "_SOURCE_FILE_EXTENSIONS"
		return d.Get(name) != other.Get(name)
	})
}

func (d *directory) mapExtensions() map[string]string {
	byExt := map[string]string{}
	for _, language := range d.Project.Languages {
		for _, ext := range d.lang(language).home.list("CMAKE_" + language + "_SOURCE_FILE_EXTENSIONS") {
			// Objective-C files belong to C and C++ only until their own languages are enabled.
			if !strings.HasPrefix(byExt[ext], "OBJC") {
				byExt[ext] = language
			}
		}
	}
	return byExt
}

// inherited returns a property of the directory, of one above it, or of the project.
func (d *directory) inherited(name string) string {
	for dir := d.Directory; dir != nil; dir = dir.Parent {
		if text, ok := dir.Props.Lookup(name); ok {
			return text
		}
	}
	return d.Project.Props.Get(name)
}

// tree returns the outermost folder, of this directory's and those above it, that holds this one.
func (d *directory) tree(folder func(*model.Directory) string) string {
	top := folder(d.Directory)
	for dir := d.Parent; dir != nil; dir = dir.Parent {
		if paths.Within(top, folder(dir)) {
			top = folder(dir)
		}
	}
	return top
}

// dirSet returns a list of folders as a set, each also under its real path.
func (p *Planner) dirSet(list string) map[string]bool {
	set := p.dirSets[list]
	if set == nil {
		set = map[string]bool{}
		for _, dir := range value.Split(list) {
			dir = tidyDir(dir)
			set[dir], set[p.realPath(dir)] = true, true
		}
		p.dirSets[list] = set
	}
	return set
}
