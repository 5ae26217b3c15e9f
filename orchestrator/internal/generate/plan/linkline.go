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
	"ortbuild/orchestrator/internal/generate/filename"
	"ortbuild/orchestrator/internal/generate/targets"
)

// linkWord is one library or flag of a link line.
type linkWord struct {
	text   string // shell text, unless it is a path
	isPath bool
	target *targets.Target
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
	search, runtime, hidden targets.SearchPath
	frameworkDirs           []string
	start, current          linkage
	switchFlags             [3]string // by linkage
	feature                 linkFeature
	// hiddenUse is what the platform's linker must be told of the libraries that shared ones load.
	hiddenUse struct{ files, searchDirs, linkDirs bool }
}

func (t *target) linkLine() *linkLine {
	if t.line == nil {
		t.line = t.buildLinkLine(true)
	}
	return t.line
}

func (t *target) buildLinkLine(abridge bool) *linkLine {
	b := &lineBuilder{language: t.linker(), t: t, start: sharedLinkage}
	family := "CMAKE_" + t.flagFamily()
	b.switchFlags[sharedLinkage] = b.Get(family + "_LINK_DYNAMIC_" + b.Name + "_FLAGS")
	b.switchFlags[staticLinkage] = b.Get(family + "_LINK_STATIC_" + b.Name + "_FLAGS")
	if t.Props.Bool("LINK_SEARCH_START_STATIC") {
		b.start = staticLinkage
	}
	b.current = b.start
	b.hiddenUse.files, b.hiddenUse.searchDirs = b.On("CMAKE_LINK_DEPENDENT_LIBRARY_FILES"), b.On("CMAKE_LINK_DEPENDENT_LIBRARY_DIRS")
	b.hiddenUse.linkDirs = t.runPaths(b.language).flag("RPATH_LINK") != ""
	for _, dir := range t.Usage.LinkRequirement("LINK_DIRECTORIES") {
		if !filename.IsAbs(dir.Text) && t.Policies.IsNew(81) {
			t.p.Failf(dir.Origin, "target %q has the relative path %q among its link directories", dir.From.Name, dir.Text)
		}
		b.search.First = append(b.search.First, filename.TidyDir(dir.Text))
	}
	b.runtime.First = b.search.First
	b.words, b.inputs, t.p.lastLine = t.p.lastLine.words[:0], t.p.lastLine.inputs[:0], linkLine{}
	whole := t.Links.EachEntry(abridge && !b.Apple && !b.hiddenUse.files && !b.hiddenUse.searchDirs, b.addEntry)
	b.useFeature(targets.LinkItem{})
	if t.Props.Bool("LINK_SEARCH_END_STATIC") {
		b.switchTo(staticLinkage)
	} else {
		b.switchTo(b.start)
	}
	b.addLanguageLibraries()
	if !whole && len(b.runtime.Folders(t.p.Project, b.ImplicitLinkDirs())) > 1 {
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

func (b *lineBuilder) addEntry(entry *targets.LinkEntry) {
	switch entry.Kind {
	case targets.HiddenEntry:
		b.addHidden(entry.LinkItem)
	case targets.GroupEntry, targets.GroupEndEntry:
		b.useFeature(targets.LinkItem{})
		b.addGroupEdge(entry)
	case targets.ObjectEntry:
		b.addPath(entry.Text, nil)
	default:
		b.useFeature(entry.LinkItem)
		b.add(entry.LinkItem)
	}
}

func (b *lineBuilder) add(library targets.LinkItem) {
	switch {
	case library.Target != nil:
		b.addTarget(library)
	case filename.IsAbs(library.Text):
		b.addFile(library)
	default:
		b.addName(library.Text)
	}
}

func (b *lineBuilder) switchTo(wanted linkage) {
	if wanted != b.current && b.switchFlags[sharedLinkage] != "" && b.switchFlags[staticLinkage] != "" {
		b.words = append(b.words, linkWord{text: b.switchFlags[wanted]})
	}
	b.current = wanted
}

func (b *lineBuilder) addPath(file string, library *targets.Target) {
	spelled := b.p.spell(file)
	b.words = append(b.words, linkWord{text: spelled, isPath: true, target: library, words: b.feature.spell(true, spelled, spelled, spelled)})
	if filename.IsAbs(file) {
		if library == nil || library.Imported { // the paths of built files are clean
			file = b.p.Absolute("", file)
		}
		b.inputs = append(b.inputs, file)
	}
}

func (b *lineBuilder) addTarget(library targets.LinkItem) {
	linked := library.Target
	switch {
	case linked.Type == model.InterfaceLibrary && linked.Imported:
		if name := linked.ImportedProperty("IMPORTED_LIBNAME"); name != "" {
			b.addName(name)
		}
		return
	case linked.Type == model.Utility, linked.Type == model.ModuleLibrary && !linked.Imported:
		b.p.Fail(diag.Errorf(library.Origin, "target %q of type %s may not be linked into another target", linked.Name, linked.Type))
		return
	case !linked.HasArtifact():
		return
	case linked.Type == model.Executable && !linked.HasImportLibrary():
		if flag := b.Get("CMAKE_SHARED_MODULE_LOADER_" + b.Name + "_FLAG"); flag != "" && b.t.Type == model.ModuleLibrary {
			b.words = append(b.words, linkWord{words: attach(flag, b.p.spell(linked.Output.MainFile())), target: linked})
			b.inputs = append(b.inputs, linked.Output.MainFile())
		}
		return
	}
	file := linked.Output.LinkerFile()
	if linked.Type != model.StaticLibrary {
		b.switchTo(sharedLinkage)
	}
	switch bundle := linked.Output.FrameworkDir(); {
	case bundle != "" && (strings.HasSuffix(b.feature.name, "FRAMEWORK") || strings.HasSuffix(linked.ImportedProperty("IMPORTED_LOCATION"), ".framework")):
		b.addFramework(bundle)
		b.inputs = append(b.inputs, file)
	case bundle != "":
		b.frameworkDirs = append(b.frameworkDirs, path.Dir(bundle))
		b.addPath(file, linked)
	case linked.Imported && linked.Type == model.SharedLibrary && value.IsOn(linked.ImportedProperty("IMPORTED_NO_SONAME")) &&
		b.On("CMAKE_PLATFORM_USES_PATH_WHEN_NO_SONAME"):
		b.addSearched(file)
	default:
		b.addPath(file, linked)
	}
	b.load(file, linked)
}

func (b *lineBuilder) addFile(library targets.LinkItem) {
	file := library.Text
	if bundle := filename.FrameworkOf(file); bundle != "" && b.Apple {
		b.addFramework(bundle)
		return
	}
	_, kind, isLibrary := b.parseLibraryName(path.Base(file))
	generated := b.p.IsGenerated(b.p.Absolute("", file))
	if !isLibrary && !generated && !paths.Within(file, b.Project.BinaryDir) {
		if info, exists := b.p.Disk.Stat(file); exists && info.Mode.IsDir() {
			b.p.Warn(diag.Warningf(library.Origin, "target %q links to the folder %s, which is dropped", b.t.Name, file))
			return
		}
	}
	switch {
	case isLibrary && !b.t.Policies.IsNew(60) && b.ImplicitLinkDirs()[path.Dir(file)]:
		b.addName(path.Base(file))
		b.inputs = append(b.inputs, b.p.Absolute("", file))
	case kind == sharedLinkage && b.On("CMAKE_PLATFORM_USES_PATH_WHEN_NO_SONAME") && b.p.Soname(file) == "":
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
	b.search.Files = append(b.search.Files, targets.NewSoughtFile(file, "", false))
	b.inputs = append(b.inputs, b.p.Absolute("", file))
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
	flag := b.VarOrGeneral("LINK_LIBRARY_FLAG") + name + b.VarOrGeneral("LINK_LIBRARY_SUFFIX")
	b.words = append(b.words, linkWord{text: flag, words: b.feature.spell(false, name, flag, text)})
}

// parseLibraryName returns a library's file name without prefix and suffix, and what the suffix says of it.
func (l *language) parseLibraryName(file string) (name string, kind linkage, isLibrary bool) {
	if !strings.Contains(file, ".") || strings.ContainsAny(file, "/:") {
		return file, anyLinkage, false
	}
	unversioned := file
	for ext := filename.Extension(file); ext != "" && strings.Trim(ext, "0123456789") == ""; ext = filename.Extension(unversioned) {
		unversioned = strings.TrimSuffix(unversioned, "."+ext)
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
			for _, suffix := range l.List("CMAKE_" + variable) {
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
func (b *lineBuilder) sought(file string, library *targets.Target) (*targets.SoughtFile, bool) {
	if library != nil && library.Type != model.UnknownLibrary {
		if library.Type != model.SharedLibrary || b.DLLs || library.Output.Files().Stub || b.Apple && !library.Output.HasRPathInstallName() {
			return nil, false
		}
		return library.Output.SoughtAs(file), true
	}
	if _, kind, _ := b.parseLibraryName(path.Base(file)); kind != sharedLinkage || b.DLLs {
		return nil, false
	}
	soname, relocatable := strings.CutPrefix(b.p.Soname(file), "@rpath/")
	return targets.NewSoughtFile(file, soname, false), relocatable || !b.Apple
}

// load notes a library that the target may load when it runs.
func (b *lineBuilder) load(file string, library *targets.Target) {
	if sought, ok := b.sought(file, library); ok {
		b.runtime.Files = append(b.runtime.Files, sought)
	}
}

func (b *lineBuilder) addHidden(library targets.LinkItem) {
	file := library.Text
	if linked := library.Target; linked != nil && linked.Type == model.SharedLibrary && !b.DLLs {
		file = linked.Output.LinkerFile()
	} else if _, kind, _ := b.parseLibraryName(path.Base(file)); linked != nil || !filename.IsAbs(file) || kind != sharedLinkage {
		return
	}
	// The linker cannot find a stub by the name of the library that it stands for.
	if b.hiddenUse.files || library.Target != nil && library.Target.Output.Files().Stub {
		b.add(library)
		return
	}
	sought, ok := b.sought(file, library.Target)
	if !ok || !b.hiddenUse.searchDirs && !b.hiddenUse.linkDirs {
		return
	}
	b.runtime.Files = append(b.runtime.Files, sought)
	if b.hiddenUse.searchDirs {
		b.search.Files = append(b.search.Files, sought)
	} else {
		b.hidden.Files = append(b.hidden.Files, sought)
	}
}

// addLanguageLibraries adds the run-time libraries of languages other than the linker's own.
func (b *lineBuilder) addLanguageLibraries() {
	own := value.Split(b.Var("IMPLICIT_LINK_LIBRARIES"))
	for _, name := range b.t.Links.Languages() {
		for _, library := range b.t.Links.WithInterfaces(b.t.Links.Runtime(name)) {
			b.add(library)
		}
		var libraries []string
		if name == "CUDA" {
			libraries = b.t.cudaRuntime()
		}
		if other := b.Lang(name); name != b.Name {
			libraries = append(libraries, value.Split(other.Var("IMPLICIT_LINK_LIBRARIES"))...)
			b.search.Last = append(b.search.Last, value.Split(other.Var("IMPLICIT_LINK_DIRECTORIES"))...)
		}
		for _, library := range libraries {
			if isFlag := library[0] == '-' && !strings.HasPrefix(library, "-l"); isFlag || !slices.Contains(own, library) {
				b.add(targets.LinkItem{Text: library})
			}
		}
	}
}

func (b *lineBuilder) finish() {
	implicit := b.ImplicitLinkDirs()
	b.searchFlags = b.frameworkSearchFlags()
	terminator := b.VarOrGeneral("LIBRARY_PATH_TERMINATOR")
	for _, dir := range slices.Concat(b.search.Ordered(b.t.Target, implicit), value.Split(b.Var("STANDARD_LINK_DIRECTORIES"))) {
		b.searchFlags = append(b.searchFlags, attach(b.VarOrGeneral("LIBRARY_PATH_FLAG"), dir+terminator)...)
	}
	b.runDirs, b.hiddenDirs = b.runtime.Ordered(b.t.Target, implicit), b.hidden.Ordered(b.t.Target, implicit)
	b.inputs = distinct.InPlace(b.inputs)
}
