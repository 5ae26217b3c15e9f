package plan

import (
	"cmp"
	"path"
	"runtime"
	"strings"

	"ortbuild/internal/api/action"
	"ortbuild/internal/cmake/genex"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// Layout names the files of a library or program. Paths are absolute, and ""
// for a file that the target does not have.
type Layout struct {
	File          string           // the real file: libx.so.1.2
	SonameFile    string           // libx.so.1; equal to File when there is no such link
	NameLink      string           // libx.so; equal to File when there is no such link
	Links         []action.Symlink // those of SonameFile and NameLink that are links
	Soname        string           // as recorded in the file
	ImportLibrary string
	PDB           string
	Bundle        string // the .app, .framework or .bundle folder that holds File
}

type layout struct {
	Layout
	name, importName genex.File // the parts of the names, without paths
}

// Layout returns the files of a built or imported target.
func (p *Planner) Layout(m *model.Target) (*Layout, error) {
	return &p.target(m).files().Layout, p.err
}

func (t *target) files() *layout {
	return t.layout.get(t, "file name", empty, func() *layout {
		switch {
		case !t.HasArtifact():
			return &layout{}
		case t.Imported:
			return t.importedLayout()
		}
		return t.builtLayout()
	})
}

func (t *target) builtLayout() *layout {
	l := &layout{name: t.fileName(false), importName: t.fileName(true)}
	dir := t.outputDir(t.outputKind(false))
	plain := l.name.Prefix + l.name.BaseName + l.name.Suffix
	real, soname := plain, plain
	version, soversion := t.Props.Get("VERSION"), t.Props.Get("SOVERSION")
	if bundle, inner := t.bundleLayout(l.name.BaseName); bundle != "" {
		l.Bundle = dir + "/" + bundle
		plain = path.Join(bundle, inner, plain)
		real, soname = plain, plain
	} else if t.hasSoname() && !t.dir.on("CMAKE_PLATFORM_NO_VERSIONED_SONAME") {
		real, soname = t.versioned(l.name, cmp.Or(version, soversion)), t.versioned(l.name, cmp.Or(soversion, version))
	} else if t.Type == model.Executable && version != "" && runtime.GOOS != "windows" {
		real += "-" + version
		soname = real
	}
	l.File, l.SonameFile, l.NameLink = absolute(dir, real), absolute(dir, soname), absolute(dir, plain)
	if t.hasSoname() {
		l.Soname = soname
	}
	if soname != real {
		l.Links = append(l.Links, action.Symlink{Path: l.SonameFile, Target: path.Base(real)})
	}
	if plain != soname && plain != real {
		l.Links = append(l.Links, action.Symlink{Path: l.NameLink, Target: path.Base(soname)})
	}
	if t.HasImportLibrary() {
		l.ImportLibrary = t.importLibraryPath(l)
	}
	if t.isLinked() && t.dir.dlls {
		l.PDB = t.pdbPath(l, dir)
	}
	return l
}

// importLibraryPath says where the linker is told to put an import library, whether or not it will make one.
func (t *target) importLibraryPath(l *layout) string {
	return absolute(t.outputDir("ARCHIVE"), l.importName.Prefix+l.importName.BaseName+l.importName.Suffix)
}

func (t *target) pdbPath(l *layout, dir string) string {
	if own := t.eval(t.specific("PDB_OUTPUT_DIRECTORY")); own != "" {
		dir = absolute(t.Dir.BinaryDir, own)
	}
	return absolute(dir, l.name.Prefix+cmp.Or(t.Props.Get(t.specific("PDB_NAME")), l.name.BaseName)+".pdb")
}

// compilePDB returns the value of the compiler's /Fd: a file, or a folder with its trailing slash.
func (t *target) compilePDB() string {
	dir := t.eval(t.specific("COMPILE_PDB_OUTPUT_DIRECTORY"))
	if name := t.Props.Get(t.specific("COMPILE_PDB_NAME")); name != "" {
		return t.p.spell(absolute(absolute(t.Dir.BinaryDir, dir), t.fileName(false).Prefix+name+".pdb"))
	}
	if dir == "" {
		dir = t.workDir()
	}
	if dir = t.p.spell(absolute(t.Dir.BinaryDir, dir)) + "/"; t.Type == model.StaticLibrary {
		return dir + t.Name + ".pdb"
	}
	return dir
}

func (t *target) versioned(name genex.File, version string) string {
	switch {
	case version == "":
		return name.Prefix + name.BaseName + name.Suffix
	case t.dir.apple:
		return name.Prefix + name.BaseName + "." + version + name.Suffix
	}
	return name.Prefix + name.BaseName + name.Suffix + "." + version
}

func (t *target) hasSoname() bool {
	if t.Type != model.SharedLibrary || t.Props.Bool("NO_SONAME") {
		return false
	}
	// Languages nearly always agree, and then the sources, which may name the target's file, need not be read.
	with := 0
	for _, language := range t.Dir.Project.Languages {
		if t.dir.sonameFlag(language) != "" {
			with++
		}
	}
	return with > 0 && (with == len(t.Dir.Project.Languages) || t.dir.sonameFlag(t.linkerLanguage()) != "")
}

func (d *directory) sonameFlag(language string) string {
	if flag, ok := d.Lookup("CMAKE_SHARED_LIBRARY_SONAME_" + language + "_FLAG"); ok {
		return flag
	}
	return d.Get("CMAKE_SHARED_LIBRARY_SONAME_C_FLAG")
}

// outputKind returns the family of properties that places a file: ARCHIVE, LIBRARY or RUNTIME.
func (t *target) outputKind(importLibrary bool) string {
	switch {
	case importLibrary || t.Type == model.StaticLibrary:
		return "ARCHIVE"
	case t.Type == model.Executable || t.Type == model.SharedLibrary && t.dir.dlls:
		return "RUNTIME"
	}
	return "LIBRARY"
}

func (t *target) outputDir(kind string) string {
	dir := t.eval(t.specific(kind + "_OUTPUT_DIRECTORY"))
	if dir == "" && t.Type == model.Executable {
		dir = t.Dir.Get("EXECUTABLE_OUTPUT_PATH")
	} else if dir == "" {
		dir = t.Dir.Get("LIBRARY_OUTPUT_PATH")
	}
	return absolute(t.Dir.BinaryDir, dir)
}

func (t *target) fileName(importLibrary bool) genex.File {
	kind, suffix := t.outputKind(importLibrary), t.dir.suffix
	name := genex.File{BaseName: t.Name}
	candidates := []string{kind + "_OUTPUT_NAME", "OUTPUT_NAME"}
	if suffix != "" {
		candidates = []string{kind + "_OUTPUT_NAME" + suffix, kind + "_OUTPUT_NAME", "OUTPUT_NAME" + suffix, suffix[1:] + "_OUTPUT_NAME", "OUTPUT_NAME"}
	}
	for _, property := range candidates {
		if t.Props.Has(property) {
			name.BaseName = cmp.Or(t.eval(property), t.Name)
			break
		}
	}
	if bundle, _ := t.bundleLayout(name.BaseName); bundle != "" {
		return name
	}
	if suffix != "" {
		name.BaseName += t.Props.Get(suffix[1:] + "_POSTFIX")
	}
	if soversion := t.Props.Get("SOVERSION"); soversion != "" && t.Type == model.SharedLibrary && !importLibrary && t.dir.dlls {
		if text, set := t.Props.Lookup("DLL_NAME_WITH_SOVERSION"); value.IsOn(text) || !set && t.dir.on("CMAKE_SHARED_LIBRARY_NAME_WITH_VERSION") {
			name.BaseName += "-" + soversion
		}
	}
	name.Prefix, name.Suffix = t.affix("PREFIX", importLibrary), t.affix("SUFFIX", importLibrary)
	return name
}

// affix returns the PREFIX or SUFFIX of one of the target's files.
func (t *target) affix(which string, importLibrary bool) string {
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
		if text, ok := t.Dir.Lookup(variable + "_" + language); ok && !t.Imported && t.linkerLanguage() == language {
			return text
		}
	}
	return t.Dir.Get(variable)
}

// linkerFile returns the file that others name on their link lines.
func (t *target) linkerFile() string {
	l := t.files()
	if l.ImportLibrary != "" || t.Imported && t.HasImportLibrary() {
		return t.located(l.ImportLibrary, "IMPORTED_IMPLIB")
	}
	return t.mainFile()
}

func (t *target) mainFile() string { return t.located(t.files().File, "IMPORTED_LOCATION") }

// versionParts returns the first three numbers of a version, 0 where it has none.
func versionParts(version string) [3]string {
	parts := [3]string{"0", "0", "0"}
	for i, part := range strings.SplitN(version, ".", len(parts)) {
		digits := part[:len(part)-len(strings.TrimLeft(part, "0123456789"))]
		parts[i] = cmp.Or(strings.TrimLeft(digits, "0"), "0")
		if digits != part {
			break
		}
	}
	return parts
}
