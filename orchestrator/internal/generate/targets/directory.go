package targets

import (
	"cmp"
	"strings"

	"ortbuild/internal/base/paths"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
	"ortbuild/orchestrator/internal/generate/filename"
)

// Directory is a finished directory, with its configuration and its languages.
type Directory struct {
	*model.Directory
	p      *Project
	Config string
	// Suffix is what per-configuration names end in: "_RELEASE", or "" with no build type.
	Suffix string
	// Apple and DLLs say what the platform is. They are kept because each library of each link asks.
	Apple, DLLs bool

	languages map[string]*Language
	makers    *makers
}

// Directory returns the resolved form of a directory.
func (p *Project) Directory(m *model.Directory) *Directory {
	d := p.dirs[m]
	if d == nil {
		d = &Directory{Directory: m, p: p, Config: cmp.Or(p.Config, model.BuildType(m.Get)), languages: map[string]*Language{}}
		d.Apple, d.DLLs = d.On("APPLE"), d.Get("CMAKE_IMPORT_LIBRARY_SUFFIX") != ""
		if d.Config != "" {
			d.Suffix = "_" + strings.ToUpper(d.Config)
		}
		p.dirs[m] = d
	}
	return d
}

// On reports whether a variable is a true constant.
func (d *Directory) On(name string) bool { return value.IsOn(d.Get(name)) }

// List returns the elements of a variable.
func (d *Directory) List(name string) []string { return value.Split(d.Get(name)) }

// Configured returns a flags variable followed by its per-configuration form.
func (d *Directory) Configured(name string) string {
	if d.Suffix == "" {
		return d.Get(name)
	}
	return d.Get(name) + " " + d.Get(name+d.Suffix)
}

// ForMakefiles reports whether the project was told that it is built by make.
func (d *Directory) ForMakefiles() bool {
	return strings.HasSuffix(d.Get("CMAKE_GENERATOR"), "Makefiles")
}

// Inherited returns a property of the directory, of one above it, or of the project.
func (d *Directory) Inherited(name string) string {
	for dir := d.Directory; dir != nil; dir = dir.Parent {
		if text, ok := dir.Props.Lookup(name); ok {
			return text
		}
	}
	return d.Project.Props.Get(name)
}

// tree returns the outermost folder, of this directory's and those above it, that holds this one.
func (d *Directory) tree(folder func(*model.Directory) string) string {
	top := folder(d.Directory)
	for dir := d.Parent; dir != nil; dir = dir.Parent {
		if paths.Within(top, folder(dir)) {
			top = folder(dir)
		}
	}
	return top
}

// dirSet returns a list of folders as a set, each also under its real path.
func (p *Project) dirSet(list string) map[string]bool {
	set := p.dirSets[list]
	if set == nil {
		set = map[string]bool{}
		for _, dir := range value.Split(list) {
			dir = filename.TidyDir(dir)
			set[dir], set[p.realPath(dir)] = true, true
		}
		p.dirSets[list] = set
	}
	return set
}

// OnTarget returns where a folder of the system root or the staging area lies on the machine that runs the program.
func (d *Directory) OnTarget(dir string) string {
	if root := cmp.Or(d.Get("CMAKE_SYSROOT_LINK"), d.Get("CMAKE_SYSROOT")); root != "" && root != "/" && paths.Within(dir, root) {
		return dir[len(root):]
	}
	if stage := d.Get("CMAKE_STAGING_PREFIX"); stage != "" && paths.Within(dir, stage) {
		return filename.TidyDir(d.Get("CMAKE_INSTALL_PREFIX") + "/" + dir[len(stage):])
	}
	return dir
}
