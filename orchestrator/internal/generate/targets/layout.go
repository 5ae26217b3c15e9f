package targets

import (
	"cmp"
	"path"
	"runtime"

	"ortbuild/internal/api/action"
	"ortbuild/internal/cmake/genex"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// Output names the files that a target is built as or, if it is imported, lies in.
type Output struct {
	t      *Target
	layout lazy[*Layout]
	sought *SoughtFile
}

// Layout names the files of a library or program. Paths are absolute, and ""
// for a file that the target does not have.
type Layout struct {
	File          string           // the real file: libx.so.1.2
	SonameFile    string           // libx.so.1; equal to File when there is no such link
	NameLink      string           // libx.so; equal to File when there is no such link
	Links         []action.Symlink // those of SonameFile and NameLink that are links
	Soname        string           // as recorded in the file
	ImportLibrary string
	Stub          bool // File serves only for linking, and the library that is loaded lies elsewhere
	PDB           string
	Bundle        string // the .app, .framework or .bundle folder that holds File

	name, importName genex.File // the parts of the names, without paths
}

// Files returns the target's files. All are "" for a target that is not one file.
func (o *Output) Files() *Layout {
	t := o.t
	return o.layout.get(t, "file name", empty, func() *Layout {
		switch {
		case !t.HasArtifact():
			return &Layout{}
		case t.Imported:
			return o.importedLayout()
		}
		return o.builtLayout()
	})
}

func (o *Output) builtLayout() *Layout {
	t := o.t
	l := &Layout{name: o.FileName(false), importName: o.FileName(true)}
	dir := o.outputDir(o.outputKind(false))
	plain := l.name.Prefix + l.name.BaseName + l.name.Suffix
	real, soname := plain, plain
	version, soversion := t.Props.Get("VERSION"), t.Props.Get("SOVERSION")
	if bundle, inner := o.bundleLayout(l.name.BaseName); bundle != "" {
		l.Bundle = dir + "/" + bundle
		plain = path.Join(bundle, inner, plain)
		real, soname = plain, plain
	} else if o.HasSoname() && !t.Scope.On("CMAKE_PLATFORM_NO_VERSIONED_SONAME") {
		real, soname = o.versioned(l.name, cmp.Or(version, soversion)), o.versioned(l.name, cmp.Or(soversion, version))
	} else if t.Type == model.Executable && version != "" && runtime.GOOS != "windows" {
		real += "-" + version
		soname = real
	}
	l.File, l.SonameFile, l.NameLink = t.p.Absolute(dir, real), t.p.Absolute(dir, soname), t.p.Absolute(dir, plain)
	if o.HasSoname() {
		l.Soname = soname
	}
	if soname != real {
		l.Links = append(l.Links, action.Symlink{Path: l.SonameFile, Target: path.Base(real)})
	}
	if plain != soname && plain != real {
		l.Links = append(l.Links, action.Symlink{Path: l.NameLink, Target: path.Base(soname)})
	}
	if t.HasImportLibrary() {
		l.ImportLibrary = o.ImportLibraryPath(l)
	}
	if t.IsLinked() && t.Scope.DLLs {
		l.PDB = o.pdbPath(l, dir)
	}
	return l
}

// ImportLibraryPath says where the linker is told to put an import library, whether or not it will make one.
func (o *Output) ImportLibraryPath(l *Layout) string {
	return o.t.p.Absolute(o.outputDir("ARCHIVE"), l.importName.Prefix+l.importName.BaseName+l.importName.Suffix)
}

func (o *Output) pdbPath(l *Layout, dir string) string {
	t := o.t
	if own := t.Eval(t.Specific("PDB_OUTPUT_DIRECTORY")); own != "" {
		dir = o.PlaceBy("PDB_OUTPUT_DIRECTORY", own)
	}
	return t.p.Absolute(dir, l.name.Prefix+cmp.Or(t.Props.Get(t.Specific("PDB_NAME")), l.name.BaseName)+".pdb")
}

func (o *Output) versioned(name genex.File, version string) string {
	switch {
	case version == "":
		return name.Prefix + name.BaseName + name.Suffix
	case o.t.Scope.Apple:
		return name.Prefix + name.BaseName + "." + version + name.Suffix
	}
	return name.Prefix + name.BaseName + name.Suffix + "." + version
}

// HasSoname reports whether a built library records a name for the dynamic loader.
func (o *Output) HasSoname() bool {
	t := o.t
	if t.Type != model.SharedLibrary || t.Props.Bool("NO_SONAME") {
		return false
	}
	// Languages nearly always agree, and then the sources, which may name the target's file, need not be read.
	with := 0
	for _, language := range t.Dir.Project.Languages {
		if t.Scope.SonameFlag(language) != "" {
			with++
		}
	}
	return with > 0 && (with == len(t.Dir.Project.Languages) || t.Scope.SonameFlag(t.Links.LinkerLanguage()) != "")
}

// SonameFlag returns the flag that records a soname, or "" if a link in that language has none.
func (d *Directory) SonameFlag(language string) string {
	if flag, ok := d.Lookup("CMAKE_SHARED_LIBRARY_SONAME_" + language + "_FLAG"); ok {
		return flag
	}
	return d.Get("CMAKE_SHARED_LIBRARY_SONAME_C_FLAG")
}

// outputKind returns the family of properties that places a file: ARCHIVE, LIBRARY or RUNTIME.
func (o *Output) outputKind(importLibrary bool) string {
	t := o.t
	switch {
	case importLibrary || t.Type == model.StaticLibrary:
		return "ARCHIVE"
	case t.Type == model.Executable || t.Type == model.SharedLibrary && t.Scope.DLLs:
		return "RUNTIME"
	}
	return "LIBRARY"
}

func (o *Output) outputDir(kind string) string {
	t := o.t
	property := t.Specific(kind + "_OUTPUT_DIRECTORY")
	dir, given := t.Eval(property), t.Props.Has(property)
	if !given && t.Type == model.Executable {
		dir = t.Dir.Get("EXECUTABLE_OUTPUT_PATH")
	} else if !given {
		dir = t.Dir.Get("LIBRARY_OUTPUT_PATH")
	}
	return o.PlaceBy(kind+"_OUTPUT_DIRECTORY", dir)
}

// PlaceBy makes absolute a folder that an output property, or its default, names. Under a generator with several
// configurations each has a folder below that, unless the property is one configuration's own or has an expression.
func (o *Output) PlaceBy(property, dir string) string {
	t := o.t
	if t.p.Config != "" && t.Specific(property) == property && !genex.Has(t.Props.Get(property)) {
		dir = path.Join(dir, t.p.Config)
	}
	return t.p.Absolute(t.Dir.BinaryDir, dir)
}

// FileName returns the parts of the name of the main file or of the import library.
func (o *Output) FileName(importLibrary bool) genex.File {
	t := o.t
	kind, suffix := o.outputKind(importLibrary), t.Scope.Suffix
	name := genex.File{BaseName: t.Name}
	candidates := []string{kind + "_OUTPUT_NAME", "OUTPUT_NAME"}
	if suffix != "" {
		candidates = []string{kind + "_OUTPUT_NAME" + suffix, kind + "_OUTPUT_NAME", "OUTPUT_NAME" + suffix, suffix[1:] + "_OUTPUT_NAME", "OUTPUT_NAME"}
	}
	for _, property := range candidates {
		if t.Props.Has(property) {
			name.BaseName = cmp.Or(t.Eval(property), t.Name)
			break
		}
	}
	if bundle, _ := o.bundleLayout(name.BaseName); bundle != "" {
		return name
	}
	if suffix != "" {
		name.BaseName += t.Props.Get(suffix[1:] + "_POSTFIX")
	}
	if soversion := t.Props.Get("SOVERSION"); soversion != "" && t.Type == model.SharedLibrary && !importLibrary && t.Scope.DLLs {
		if text, set := t.Props.Lookup("DLL_NAME_WITH_SOVERSION"); value.IsOn(text) || !set && t.Scope.On("CMAKE_SHARED_LIBRARY_NAME_WITH_VERSION") {
			name.BaseName += "-" + soversion
		}
	}
	name.Prefix, name.Suffix = o.affix("PREFIX", importLibrary), o.affix("SUFFIX", importLibrary)
	return name
}

// affix returns the PREFIX or SUFFIX of one of the target's files.
func (o *Output) affix(which string, importLibrary bool) string {
	t := o.t
	property, family := which, string(t.Type)
	switch {
	case importLibrary:
		property, family = "IMPORT_"+which, "IMPORT_LIBRARY"
	case t.Type == model.ModuleLibrary:
		family = "SHARED_MODULE"
	}
	if text, ok := t.Props.Lookup(property); ok {
		return text
	}
	variable := "CMAKE_" + family + "_" + which
	for _, language := range t.Dir.Project.Languages {
		if text, ok := t.Dir.Lookup(variable + "_" + language); ok && !t.Imported && t.Links.LinkerLanguage() == language {
			return text
		}
	}
	return t.Dir.Get(variable)
}

// LinkerFile returns the file that others name on their link lines.
func (o *Output) LinkerFile() string {
	l := o.Files()
	if l.ImportLibrary != "" || o.t.Imported && o.t.HasImportLibrary() {
		return o.located(l.ImportLibrary, "IMPORTED_IMPLIB")
	}
	return o.MainFile()
}

// MainFile returns the program or the library itself.
func (o *Output) MainFile() string { return o.located(o.Files().File, "IMPORTED_LOCATION") }
