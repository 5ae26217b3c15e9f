package plan

import (
	"path"
	"slices"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/genex"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// source is one file of a target.
type source struct {
	item                       // its text is the absolute path
	props    *model.Properties // never nil
	language string            // "" unless it is compiled
	object   string
	includes []*source // what a unity source stands for
	creates  *precompiled
}

// sourceSet is the files of a target, sorted by what becomes of them.
type sourceSet struct {
	all       []*source // as the project listed them
	compiled  []*source
	external  []string // objects made elsewhere
	owners    []*target
	defFiles  []string
	manifests []string
	languages []string // of the compiled sources and of the object libraries among the others, sorted
	headers   map[string]*precompiled
	// pending holds the sources that the planner makes up, until Graph writes them.
	pending [][2]string
}

// objects returns the compiled files that go into a link.
func (s *sourceSet) objects() []string {
	objects := make([]string, 0, len(s.compiled))
	for _, src := range s.compiled {
		if src.creates == nil || src.creates.linked {
			objects = append(objects, src.object)
		}
	}
	return objects
}

func (t *target) sourceSet() *sourceSet {
	return t.sources.get(t, "sources", empty, func() *sourceSet {
		set := &sourceSet{}
		ctx := t.context("")
		ctx.Usage = &genex.Usage{}
		listed := t.listedSources(ctx)
		found := make([]source, len(listed))
		set.all, set.compiled = make([]*source, len(listed)), make([]*source, 0, len(listed))
		for i := range listed {
			found[i] = t.findSource(listed[i])
			set.all[i] = &found[i]
		}
		set.all = distinct.InPlaceBy(set.all, func(src *source) string { return src.text })
		for _, src := range set.all {
			t.classify(set, src)
		}
		for _, owner := range ctx.Usage.Targets {
			set.owners = append(set.owners, t.p.target(owner))
		}
		set.owners = distinct.InPlace(set.owners)
		t.unify(set)
		t.precompile(set)
		for _, src := range set.compiled {
			if !slices.Contains(set.languages, src.language) {
				set.languages = append(set.languages, src.language)
			}
			if src.object == "" {
				src.object = t.objectPath(src)
			}
		}
		for _, owner := range set.owners {
			if owner.Type == model.ObjectLibrary {
				set.languages = append(set.languages, owner.ownLanguages()...)
			}
		}
		slices.Sort(set.languages)
		set.languages = slices.Compact(set.languages)
		return set
	})
}

// Languages returns the languages of a target's own sources and objects, sorted.
func (p *Planner) Languages(m *model.Target) []string {
	return slices.Clone(p.target(m).ownLanguages())
}

func (t *target) ownLanguages() []string {
	if t.Imported {
		return value.Split(t.importedProperty("IMPORTED_LINK_INTERFACE_LANGUAGES"))
	}
	return t.sourceSet().languages
}

func (t *target) listedSources(ctx genex.Context) []item {
	if !t.compiles() {
		return t.evalEntries(t.fileSetItems(ctx), ctx, rejoin(t.Props.Entries("SOURCES")))
	}
	listed := append(t.gather(ctx, "SOURCES", compiling), t.fileSetItems(ctx)...)
	if t.Type == model.ObjectLibrary {
		return listed
	}
	for _, library := range t.libraries(compiling) {
		if library.target != nil && library.target.Type == model.ObjectLibrary {
			for _, object := range library.target.objectFiles() {
				listed = append(listed, item{object, library.origin, t})
			}
		}
	}
	return listed
}

func (t *target) fileSetItems(ctx genex.Context) []item {
	var items []item
	for _, set := range t.FileSets {
		if set.Type == "CXX_MODULES" {
			t.p.fail(diag.Errorf(t.Origin, "target %q has C++ modules, which ortbuild cannot build", t.Name))
		}
		items = t.evalEntries(items, ctx, set.Files)
	}
	return items
}

// findSource settles which file a listed name means.
func (t *target) findSource(listed item) source {
	name := listed.text
	candidates := append(make([]string, 0, 2), absolute(t.Dir.SourceDir, name))
	if !isAbs(name) {
		candidates = append(candidates, absolute(t.Dir.BinaryDir, name))
	}
	src := source{item: listed, props: &t.p.noProperties}
	if src.text = t.chooseSource(candidates); src.text == "" {
		src.text = candidates[0]
		t.p.fail(diag.Errorf(listed.origin, "cannot find the source file %s of target %q", name, t.Name).
			WithHint("if the build makes it, name it as the OUTPUT of a custom command or give it the GENERATED property"))
	}
	for _, known := range []string{src.text, candidates[0], strings.TrimSuffix(src.text, path.Ext(src.text))} {
		if described := t.Dir.Sources[known]; described != nil {
			src.props = &described.Props
			break
		}
	}
	return src
}

func (t *target) chooseSource(candidates []string) string {
	p := t.p
	for _, candidate := range slices.Backward(candidates) {
		// A bare name that was only marked GENERATED is expected in the binary folder.
		if p.isGenerated(candidate) && len(candidates) > 1 && !t.dir.makes(candidate) && !p.written[candidate] && !p.fileExists(candidates[0]) {
			return candidates[1]
		} else if p.isGenerated(candidate) {
			return candidate
		}
	}
	for _, candidate := range candidates {
		if t.dir.makes(candidate) || p.files.Exists(candidate) {
			return candidate
		}
		if t.Policies.IsNew(115) {
			continue
		}
		for _, ext := range strings.Fields("c C c++ cc cpp cxx cu mpp m M mm ixx cppm h hh h++ hm hpp hxx in txx") {
			if completed := candidate + "." + ext; p.isGenerated(completed) || p.fileExists(completed) {
				return completed
			}
		}
	}
	return ""
}

func (t *target) classify(set *sourceSet, src *source) {
	ext := extension(src.text)
	owner := t.p.objectOf[src.text]
	switch {
	case owner != nil && t.compiles():
		set.external, set.owners = append(set.external, src.text), append(set.owners, owner)
	case !t.compiles() || src.props.Bool("HEADER_FILE_ONLY") || t.dir.index().byMainDependency[src.text] != nil || t.inFileSet(src):
	case src.props.Bool("EXTERNAL_OBJECT") || ext == "o" || ext == "obj" || ext == "lo":
		set.external = append(set.external, src.text)
	case src.props.Get("LANGUAGE") != "" || t.dir.languageOf(ext) != "":
		if src.language = src.props.Get("LANGUAGE"); src.language == "" {
			src.language = t.dir.languageOf(ext)
		}
		set.compiled = append(set.compiled, src)
	case strings.EqualFold(ext, "def"):
		set.defFiles = append(set.defFiles, src.text)
	case ext == "manifest":
		set.manifests = append(set.manifests, src.text)
	}
}

// inFileSet reports whether a file that looks compilable was declared a header.
func (t *target) inFileSet(src *source) bool {
	if len(t.FileSets) == 0 || t.dir.languageOf(extension(src.text)) == "" {
		return false
	}
	return slices.Contains(texts(t.fileSetItems(t.context(""))), src.text)
}
