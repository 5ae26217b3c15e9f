package targets

import (
	"path"
	"slices"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/genex"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
	"ortbuild/orchestrator/internal/generate/filename"
)

// Sources finds a target's files, and decides what each is compiled to.
type Sources struct {
	t   *Target
	set lazy[*SourceSet]
}

// Source is one file of a target.
type Source struct {
	Item                       // its text is the absolute path
	Props    *model.Properties // never nil
	Language string            // "" unless it is compiled
	Object   string
	includes []*Source // what a unity source stands for
	Creates  *PrecompiledHeader
	// ModuleSet is the set of C++ modules that it is in, or nil.
	ModuleSet *model.FileSet
	// takesNoPrefix says that its compiler refuses any text before its module's declaration.
	takesNoPrefix bool
}

// SourceSet is the files of a target, sorted by what becomes of them.
type SourceSet struct {
	All       []*Source // as the project listed them
	Compiled  []*Source
	External  []string // objects made elsewhere
	owners    []*Target
	DefFiles  []string
	Manifests []string
	Languages []string // of the sources and of the objects of other targets, sorted
	PCH       map[string]*PrecompiledHeader
	// Pending holds the unity sources and precompiled headers, which whoever plans the compiles must write.
	Pending []PendingFile
	// incomplete says that there was an error in listing them, which explains whatever is missing.
	incomplete bool
}

// PendingFile is a source that ortbuild composes itself.
type PendingFile struct{ Path, Content string }

// Objects returns the compiled files that go into a link.
func (s *SourceSet) Objects() []string {
	objects := make([]string, 0, len(s.Compiled))
	for _, src := range s.Compiled {
		if src.Creates == nil || src.Creates.Linked {
			objects = append(objects, src.Object)
		}
	}
	return objects
}

// Set returns the target's files, with those that its libraries add.
func (s *Sources) Set() *SourceSet {
	t := s.t
	return s.set.get(t, "sources", empty, func() *SourceSet {
		set := &SourceSet{}
		ctx := t.Context("")
		ctx.Usage = &genex.Usage{}
		errors := t.p.errors.count
		listed := s.listedSources(ctx)
		found := make([]Source, len(listed))
		set.All, set.Compiled = make([]*Source, len(listed)), make([]*Source, 0, len(listed))
		for i := range listed {
			found[i] = s.findSource(listed[i])
			set.All[i] = &found[i]
		}
		set.All = distinct.InPlaceBy(set.All, func(src *Source) string { return src.Text })
		t.Modules.classify(set.All)
		for _, src := range set.All {
			s.classify(set, src)
		}
		t.Modules.check(set)
		set.incomplete = t.p.errors.count > errors
		for _, owner := range distinct.InPlace(slices.Clone(set.owners)) {
			if !owner.Imported {
				set.Languages = append(set.Languages, owner.Sources.Languages()...)
			}
		}
		for _, owner := range ctx.Usage.Targets {
			set.owners = append(set.owners, t.p.Target(owner))
		}
		set.owners = distinct.InPlace(set.owners)
		if linked := slices.Concat(set.DefFiles, set.Manifests); t.Type == model.ObjectLibrary && len(linked) > 0 {
			t.p.Failf(t.Origin, "the object library %q has the source %s, which only a linker can use", t.Name, linked[0])
		}
		s.unify(set)
		s.precompile(set)
		for _, src := range set.Compiled {
			if src.Object == "" {
				src.Object = s.objectPath(src)
			}
		}
		slices.Sort(set.Languages)
		set.Languages = slices.Compact(set.Languages)
		return set
	})
}

// checkPresent refuses a target that is compiled from nothing, unless an earlier error explains that.
func (s *Sources) checkPresent() {
	if set := s.Set(); s.t.Compiles() && len(set.All) == 0 && !set.incomplete {
		s.t.p.Failf(s.t.Origin, "no SOURCES given to target %q", s.t.Name)
	}
}

// Languages returns the languages of a target's own sources and objects, sorted.
func (p *Project) Languages(m *model.Target) []string {
	return slices.Clone(p.Target(m).Sources.Languages())
}

// Languages returns the languages of the target's own sources and objects.
func (s *Sources) Languages() []string {
	if s.t.Imported {
		return value.Split(s.t.ImportedProperty("IMPORTED_LINK_INTERFACE_LANGUAGES"))
	}
	return s.Set().Languages
}

func (s *Sources) listedSources(ctx genex.Context) []Item {
	t := s.t
	if !t.Compiles() {
		return t.EvalEntries(s.fileSetItems(ctx), ctx, Rejoin(t.Props.Entries("SOURCES")))
	}
	listed := append(t.Usage.Gather(ctx, "SOURCES", Compiling), s.fileSetItems(ctx)...)
	if t.Type == model.ObjectLibrary {
		return listed
	}
	for _, library := range t.Links.Libraries(Compiling) {
		if library.Target != nil && library.Target.Type == model.ObjectLibrary {
			for _, object := range library.Target.Sources.Objects() {
				listed = append(listed, Item{object, library.Origin, t})
			}
		}
	}
	return listed
}

// fileSetItems returns the files of the sets that are among the target's own sources.
func (s *Sources) fileSetItems(ctx genex.Context) []Item {
	t := s.t
	var items []Item
	for _, set := range t.FileSets {
		for _, file := range s.FileSet(ctx, set).Files {
			if set.Visibility != "INTERFACE" {
				items = append(items, file.Item)
			}
		}
	}
	return items
}

// findSource settles which file a listed name means.
func (s *Sources) findSource(listed Item) Source {
	t := s.t
	name := listed.Text
	candidates := append(make([]string, 0, 2), t.p.Absolute(t.Dir.SourceDir, name))
	if !filename.IsAbs(name) {
		candidates = append(candidates, t.p.Absolute(t.Dir.BinaryDir, name))
	}
	if !filename.IsAbs(name) && listed.From != t {
		t.p.Fail(diag.Errorf(listed.Origin, "target %q has the relative path %q among its INTERFACE_SOURCES", listed.From.Name, name).
			WithHint("put ${CMAKE_CURRENT_SOURCE_DIR}/ before it"))
	}
	src := Source{Item: listed, Props: &t.p.noProperties}
	src.Text = s.chooseSource(candidates)
	if src.Text == "" {
		src.Text = candidates[0]
		t.p.Fail(diag.Errorf(listed.Origin, "cannot find the source file %s of target %q", name, t.Name).
			WithHint("if the build makes it, name it as the OUTPUT of a custom command or give it the GENERATED property"))
	}
	if !t.Scope.seesGenerated(src.Text) && !t.p.fileExists(src.Text) {
		t.p.Fail(diag.Errorf(t.Origin, "cannot find the source file %s of target %q: it is generated in another directory", name, t.Name).
			WithHint("set policy CMP0118 to NEW, or give it the GENERATED property in this directory too"))
	}
	for _, known := range []string{src.Text, candidates[0], strings.TrimSuffix(src.Text, path.Ext(src.Text))} {
		if described := t.Dir.Sources[known]; described != nil {
			src.Props = &described.Props
			break
		}
	}
	return src
}

func (s *Sources) chooseSource(candidates []string) string {
	t := s.t
	p := t.p
	for _, candidate := range slices.Backward(candidates) {
		// A bare name that was only marked GENERATED is expected in the binary folder.
		if p.IsGenerated(candidate) && len(candidates) > 1 && !t.Scope.makes(candidate) && !p.written[candidate] && !p.fileExists(candidates[0]) {
			return candidates[1]
		} else if p.IsGenerated(candidate) {
			return candidate
		}
	}
	for _, candidate := range candidates {
		if t.Scope.makes(candidate) || p.Disk.Exists(candidate) {
			return candidate
		}
		if t.Policies.IsNew(115) {
			continue
		}
		for _, ext := range model.OmittedExtensions() {
			if completed := candidate + "." + ext; p.IsGenerated(completed) || p.fileExists(completed) {
				return completed
			}
		}
	}
	return ""
}

func (s *Sources) classify(set *SourceSet, src *Source) {
	t := s.t
	ext := filename.Extension(src.Text)
	owner := t.p.objectOf[src.Text]
	language, given := src.Props.Lookup("LANGUAGE")
	if !given {
		language = t.p.Model.LanguageOf(ext)
	}
	if t.Compiles() && language != "" && !slices.Contains(set.Languages, language) {
		set.Languages = append(set.Languages, language) // a file that is not compiled has its say in the link too
	}
	switch {
	case owner != nil && t.Compiles():
		set.External, set.owners = append(set.External, src.Text), append(set.owners, owner)
	case !t.Compiles() || src.Props.Bool("HEADER_FILE_ONLY") || t.Scope.index().byMainDependency[src.Text] != nil || s.inFileSet(src):
	case src.Props.Bool("EXTERNAL_OBJECT") || ext == "o" || ext == "obj" || ext == "lo":
		set.External = append(set.External, src.Text)
	case language != "":
		src.Language = language
		set.Compiled = append(set.Compiled, src)
	case strings.EqualFold(ext, "def"):
		set.DefFiles = append(set.DefFiles, src.Text)
	case ext == "manifest":
		set.Manifests = append(set.Manifests, src.Text)
	}
}

// inFileSet reports whether a file that looks compilable was declared a header.
func (s *Sources) inFileSet(src *Source) bool {
	t := s.t
	if len(t.FileSets) == 0 || src.ModuleSet != nil || t.p.Model.LanguageOf(filename.Extension(src.Text)) == "" && !src.Props.Has("LANGUAGE") {
		return false
	}
	return slices.Contains(Texts(s.fileSetItems(t.Context(""))), src.Text)
}

// ObjectDepends returns the files that a source is said to need besides those it includes.
func (s *Sources) ObjectDepends(src *Source) []string {
	var files []string
	for _, file := range value.Split(src.Props.Get("OBJECT_DEPENDS")) {
		files = append(files, s.t.Scope.dependency(file))
	}
	for _, part := range src.includes {
		files = append(append(files, part.Text), s.ObjectDepends(part)...)
	}
	return files
}
