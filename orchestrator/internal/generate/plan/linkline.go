package plan

import (
	"path"
	"slices"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// linkWord is one library or flag of a link line.
type linkWord struct {
	text   string // shell text, unless it is a path
	isPath bool
	target *target
	words  []string // its spelling, where a link feature decides that
}

func (p *Planner) linkWords(word linkWord) []string {
	switch {
	case word.words != nil:
		return word.words
	case word.isPath:
		return []string{word.text}
	}
	return p.flags(word.text)
}

// linkLine is the libraries of a link, and where they are found then and at run time.
type linkLine struct {
	words       []linkWord
	inputs      []string
	searchFlags []string
	runDirs     []string // of the shared libraries that are loaded
	hiddenDirs  []string // of those that the linker must find although they are not linked
}

// linkage is which kind of library -l finds.
type linkage int

const (
	anyLinkage linkage = iota
	sharedLinkage
	staticLinkage
)

type lineBuilder struct {
	*language
	linkLine
	t                       *target
	search, runtime, hidden searchPath
	frameworkDirs           []string
	start, current          linkage
	switchFlags             [3]string // by linkage
	feature                 linkFeature
	// hiddenUse is what the platform's linker must be told of the libraries that shared ones load.
	hiddenUse struct{ files, searchDirs, linkDirs bool }
}

func (t *target) linkLine() *linkLine {
	return t.line.get(t, "libraries", empty, func() *linkLine { return t.buildLinkLine(true) })
}

func (t *target) buildLinkLine(abridge bool) *linkLine {
	b := &lineBuilder{language: t.linker(), t: t, start: sharedLinkage}
	family := "CMAKE_" + t.flagFamily()
	b.switchFlags[sharedLinkage] = b.Get(family + "_LINK_DYNAMIC_" + b.name + "_FLAGS")
	b.switchFlags[staticLinkage] = b.Get(family + "_LINK_STATIC_" + b.name + "_FLAGS")
	if t.Props.Bool("LINK_SEARCH_START_STATIC") {
		b.start = staticLinkage
	}
	b.current = b.start
	b.hiddenUse.files, b.hiddenUse.searchDirs = b.on("CMAKE_LINK_DEPENDENT_LIBRARY_FILES"), b.on("CMAKE_LINK_DEPENDENT_LIBRARY_DIRS")
	b.hiddenUse.linkDirs = t.runPathFlag(b.language, "RPATH_LINK") != ""
	for _, dir := range t.linkRequirement("LINK_DIRECTORIES") {
		if !isAbs(dir.text) && t.Policies.IsNew(81) {
			t.p.failf(dir.origin, "target %q has the relative path %q among its link directories", dir.from.Name, dir.text)
		}
		b.search.first = append(b.search.first, tidyDir(dir.text))
	}
	b.runtime.first = b.search.first
	b.words, b.inputs, t.p.lastLine = t.p.lastLine.words[:0], t.p.lastLine.inputs[:0], linkLine{}
	whole := t.eachLinkEntry(abridge && !b.apple && !b.hiddenUse.files && !b.hiddenUse.searchDirs, b.addEntry)
	b.useFeature(linkItem{})
	if t.Props.Bool("LINK_SEARCH_END_STATIC") {
		b.switchTo(staticLinkage)
	} else {
		b.switchTo(b.start)
	}
	b.addLanguageLibraries()
	if !whole && len(b.runtime.folders(t.p, b.implicitLinkDirs())) > 1 {
		return t.buildLinkLine(false) // every library has a say in the order of folders
	}
	b.finish()
	return new(b.linkLine) // a copy, which lets the rest of the builder go
}

// flagFamily returns the part of the platform's variable names that stands for the target's type.
func (t *target) flagFamily() string {
	switch t.Type {
	case model.Executable:
		return "EXE"
	case model.ModuleLibrary:
		return "SHARED_MODULE"
	}
	return string(t.Type)
}

func (b *lineBuilder) addEntry(entry *linkEntry) {
	switch entry.kind {
	case hiddenEntry:
		b.addHidden(entry.linkItem)
	case groupEntry, groupEndEntry:
		b.useFeature(linkItem{})
		b.addGroupEdge(entry)
	case objectEntry:
		b.addPath(entry.text, nil)
	default:
		b.useFeature(entry.linkItem)
		b.add(entry.linkItem)
	}
}

func (b *lineBuilder) add(library linkItem) {
	switch {
	case library.target != nil:
		b.addTarget(library)
	case isAbs(library.text):
		b.addFile(library)
	default:
		b.addName(library.text)
	}
}

func (b *lineBuilder) switchTo(wanted linkage) {
	if wanted != b.current && b.switchFlags[sharedLinkage] != "" && b.switchFlags[staticLinkage] != "" {
		b.words = append(b.words, linkWord{text: b.switchFlags[wanted]})
	}
	b.current = wanted
}

func (b *lineBuilder) addPath(file string, library *target) {
	spelled := b.p.spell(file)
	b.words = append(b.words, linkWord{text: spelled, isPath: true, target: library, words: b.feature.spell(true, spelled, spelled, spelled)})
	if isAbs(file) {
		if library == nil || library.Imported { // the paths of built files are clean
			file = absolute("", file)
		}
		b.inputs = append(b.inputs, file)
	}
}

func (b *lineBuilder) addTarget(library linkItem) {
	linked := library.target
	switch {
	case linked.Type == model.InterfaceLibrary && linked.Imported:
		if name := linked.importedProperty("IMPORTED_LIBNAME"); name != "" {
			b.addName(name)
		}
		return
	case linked.Type == model.Utility, linked.Type == model.ModuleLibrary && !linked.Imported:
		b.p.fail(diag.Errorf(library.origin, "target %q of type %s may not be linked into another target", linked.Name, linked.Type))
		return
	case !linked.HasArtifact():
		return
	case linked.Type == model.Executable && !linked.HasImportLibrary():
		if flag := b.Get("CMAKE_SHARED_MODULE_LOADER_" + b.name + "_FLAG"); flag != "" && b.t.Type == model.ModuleLibrary {
			b.words = append(b.words, linkWord{words: attach(flag, b.p.spell(linked.mainFile())), target: linked})
			b.inputs = append(b.inputs, linked.mainFile())
		}
		return
	}
	file := linked.linkerFile()
	if linked.Type != model.StaticLibrary {
		b.switchTo(sharedLinkage)
	}
	switch bundle := linked.frameworkDir(); {
	case bundle != "" && (strings.HasSuffix(b.feature.name, "FRAMEWORK") || strings.HasSuffix(linked.importedProperty("IMPORTED_LOCATION"), ".framework")):
		b.addFramework(bundle)
		b.inputs = append(b.inputs, file)
	case bundle != "":
		b.frameworkDirs = append(b.frameworkDirs, path.Dir(bundle))
		b.addPath(file, linked)
	case linked.Imported && linked.Type == model.SharedLibrary && value.IsOn(linked.importedProperty("IMPORTED_NO_SONAME")) &&
		b.on("CMAKE_PLATFORM_USES_PATH_WHEN_NO_SONAME"):
		b.addSearched(file)
	default:
		b.addPath(file, linked)
	}
	b.load(file, linked)
}

func (b *lineBuilder) addFile(library linkItem) {
	file := library.text
	if bundle := frameworkOf(file); bundle != "" && b.apple {
		b.addFramework(bundle)
		return
	}
	_, kind, isLibrary := b.parseLibraryName(path.Base(file))
	generated := b.p.isGenerated(absolute("", file))
	if !isLibrary && !generated && !paths.Within(file, b.Project.BinaryDir) {
		if info, exists := b.p.files.Stat(file); exists && info.Mode.IsDir() {
			b.p.warn(diag.Warningf(library.origin, "target %q links to the folder %s, which is dropped", b.t.Name, file))
			return
		}
	}
	switch {
	case isLibrary && !b.t.Policies.IsNew(60) && b.implicitLinkDirs()[path.Dir(file)]:
		b.addName(path.Base(file))
		b.inputs = append(b.inputs, absolute("", file))
	case kind == sharedLinkage && b.on("CMAKE_PLATFORM_USES_PATH_WHEN_NO_SONAME") && b.p.soname(file) == "":
		// Given such a library by its path, the linker would record the path.
		b.addSearched(file)
	default:
		if kind == sharedLinkage {
			b.switchTo(sharedLinkage)
		} else {
			b.switchTo(b.start)
		}
		b.addPath(file, nil)
	}
	b.load(file, nil)
}

// addSearched links a file by its name, and has the linker search its folder.
func (b *lineBuilder) addSearched(file string) {
	b.addName(path.Base(file))
	b.search.files = append(b.search.files, newSoughtFile(file, "", false))
	b.inputs = append(b.inputs, absolute("", file))
}

// addName adds a flag, or a library that the linker is to search for.
func (b *lineBuilder) addName(text string) {
	if strings.ContainsAny(text[:1], "-$`") {
		b.switchTo(b.start)
		b.words = append(b.words, linkWord{text: text})
		return
	}
	name, kind, _ := b.parseLibraryName(text)
	if kind == anyLinkage {
		kind = b.start
	}
	b.switchTo(kind)
	flag := b.shared("LINK_LIBRARY_FLAG") + name + b.shared("LINK_LIBRARY_SUFFIX")
	b.words = append(b.words, linkWord{text: flag, words: b.feature.spell(false, name, flag, text)})
}

// parseLibraryName returns a library's file name without prefix and suffix, and what the suffix says of it.
func (l *language) parseLibraryName(file string) (name string, kind linkage, isLibrary bool) {
	if !strings.Contains(file, ".") || strings.ContainsAny(file, "/:") {
		return file, anyLinkage, false
	}
	unversioned := file
	if ext := extension(file); ext != "" && strings.Trim(ext, "0123456789") == "" {
		unversioned = strings.TrimSuffix(file, "."+ext)
	}
	for _, family := range []struct {
		file      string
		kind      linkage
		variables []string
	}{
		{unversioned, sharedLinkage, []string{"IMPORT_LIBRARY_SUFFIX", "SHARED_LIBRARY_SUFFIX", "EXTRA_SHARED_LIBRARY_SUFFIXES"}},
		{file, staticLinkage, []string{"STATIC_LIBRARY_SUFFIX"}},
		{file, anyLinkage, []string{"LINK_LIBRARY_SUFFIX", "EXTRA_LINK_EXTENSIONS"}},
	} {
		for _, variable := range family.variables {
			for _, suffix := range l.list("CMAKE_" + variable) {
				if stem, ok := strings.CutSuffix(family.file, suffix); ok {
					return l.trimLibraryPrefix(stem), family.kind, true
				}
			}
		}
	}
	return file, anyLinkage, false
}

func (l *language) trimLibraryPrefix(stem string) string {
	for _, variable := range []string{"CMAKE_STATIC_LIBRARY_PREFIX", "CMAKE_SHARED_LIBRARY_PREFIX"} {
		if name := strings.TrimPrefix(stem, l.Get(variable)); name != stem {
			return name
		}
	}
	return stem
}

// sought returns how a shared library is looked for at run time, and false for any other file.
func (b *lineBuilder) sought(file string, library *target) (*soughtFile, bool) {
	if library != nil && library.Type != model.UnknownLibrary {
		if library.Type != model.SharedLibrary || b.dlls || b.apple && !library.hasRPathInstallName() {
			return nil, false
		}
		if library.sought == nil {
			library.sought = newSoughtFile(file, strings.TrimPrefix(library.files().Soname, "@rpath/"), !library.Imported)
		}
		return library.sought, true
	}
	if _, kind, _ := b.parseLibraryName(path.Base(file)); kind != sharedLinkage || b.dlls {
		return nil, false
	}
	soname, relocatable := strings.CutPrefix(b.p.soname(file), "@rpath/")
	return newSoughtFile(file, soname, false), relocatable || !b.apple
}

// load notes a library that the target may load when it runs.
func (b *lineBuilder) load(file string, library *target) {
	if sought, ok := b.sought(file, library); ok {
		b.runtime.files = append(b.runtime.files, sought)
	}
}

func (b *lineBuilder) addHidden(library linkItem) {
	file := library.text
	if linked := library.target; linked != nil && linked.Type == model.SharedLibrary && !b.dlls {
		file = linked.linkerFile()
	} else if _, kind, _ := b.parseLibraryName(path.Base(file)); linked != nil || !isAbs(file) || kind != sharedLinkage {
		return
	}
	if b.hiddenUse.files {
		b.add(library)
		return
	}
	sought, ok := b.sought(file, library.target)
	if !ok || !b.hiddenUse.searchDirs && !b.hiddenUse.linkDirs {
		return
	}
	b.runtime.files = append(b.runtime.files, sought)
	if b.hiddenUse.searchDirs {
		b.search.files = append(b.search.files, sought)
	} else {
		b.hidden.files = append(b.hidden.files, sought)
	}
}

// addLanguageLibraries adds the run-time libraries of languages other than the linker's own.
func (b *lineBuilder) addLanguageLibraries() {
	own := value.Split(b.get("IMPLICIT_LINK_LIBRARIES"))
	for _, name := range b.t.linkedLanguages() {
		var libraries []string
		if name == "CUDA" {
			libraries = b.t.cudaRuntime()
		}
		if other := b.lang(name); name != b.name {
			libraries = append(libraries, value.Split(other.get("IMPLICIT_LINK_LIBRARIES"))...)
			b.search.last = append(b.search.last, value.Split(other.get("IMPLICIT_LINK_DIRECTORIES"))...)
		}
		for _, library := range libraries {
			if isFlag := library[0] == '-' && !strings.HasPrefix(library, "-l"); isFlag || !slices.Contains(own, library) {
				b.add(linkItem{text: library})
			}
		}
	}
}

func (b *lineBuilder) finish() {
	implicit := b.implicitLinkDirs()
	b.searchFlags = b.frameworkSearchFlags()
	terminator := b.shared("LIBRARY_PATH_TERMINATOR")
	for _, dir := range slices.Concat(b.search.order(b.t, implicit), value.Split(b.get("STANDARD_LINK_DIRECTORIES"))) {
		b.searchFlags = append(b.searchFlags, attach(b.shared("LIBRARY_PATH_FLAG"), dir+terminator)...)
	}
	b.runDirs, b.hiddenDirs = b.runtime.order(b.t, implicit), b.hidden.order(b.t, implicit)
	b.inputs = distinct.InPlace(b.inputs)
}
