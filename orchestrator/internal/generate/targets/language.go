package targets

import (
	"ortbuild/internal/cmake/value"
)

// Language is one language as one directory sees it.
type Language struct {
	*Directory
	Name string
	// Home is where the language was enabled if this directory does not see that, and else the directory itself.
	Home     *Directory
	naming   *objectNaming
	runtimes *[2]string // see Links.Runtime
}

// Lang returns a language as the directory sees it.
func (d *Directory) Lang(name string) *Language {
	l := d.languages[name]
	if l != nil {
		return l
	}
	l = &Language{Directory: d, Name: name, Home: d}
	d.languages[name] = l
	if rule := "CMAKE_" + name + "_COMPILE_OBJECT"; d.Get(rule) == "" {
		for _, other := range d.Project.Directories {
			if other.Get(rule) != "" {
				l.Home = d.p.Directory(other)
				break
			}
		}
	}
	return l
}

// Var returns CMAKE_<LANG>_<name>.
func (l *Language) Var(name string) string { return l.Get("CMAKE_" + l.Name + "_" + name) }

// LookupVar is Var that also reports whether the variable is defined.
func (l *Language) LookupVar(name string) (string, bool) {
	return l.Lookup("CMAKE_" + l.Name + "_" + name)
}

// VarOrGeneral returns CMAKE_<LANG>_<name> if it is defined, and else CMAKE_<name>.
func (l *Language) VarOrGeneral(name string) string {
	if text, ok := l.LookupVar(name); ok {
		return text
	}
	return l.Get("CMAKE_" + name)
}

// Options returns the list CMAKE_<LANG>_COMPILE_OPTIONS_<feature>.
func (l *Language) Options(feature string) []string {
	return value.Split(l.Var("COMPILE_OPTIONS_" + feature))
}

// ImplicitLinkDirs returns the folders in which the linker finds libraries unasked.
func (l *Language) ImplicitLinkDirs() map[string]bool {
	platform := l.List("CMAKE_PLATFORM_IMPLICIT_LINK_DIRECTORIES")
	dirs := value.Join(platform) + ";" + l.Var("IMPLICIT_LINK_DIRECTORIES")
	if arch := l.Get("CMAKE_LIBRARY_ARCHITECTURE"); arch != "" {
		for _, dir := range platform {
			dirs += ";" + dir + "/" + arch
		}
	}
	return l.p.dirSet(dirs)
}
