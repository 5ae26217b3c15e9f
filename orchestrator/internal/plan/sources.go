package plan

import (
	"crypto/md5"
	"encoding/hex"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"ortbuild/internal/cmake/genex"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
	"ortbuild/internal/diag"
	"ortbuild/internal/distinct"
	"ortbuild/internal/paths"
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
		for _, listed := range t.listedSources(ctx) {
			set.all = append(set.all, t.findSource(listed))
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
			set.languages = append(set.languages, src.language)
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
		set.languages = slices.Clone(slices.Compact(set.languages))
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
func (t *target) findSource(listed item) *source {
	name := listed.text
	candidates := []string{absolute(t.Dir.SourceDir, name)}
	if !isAbs(name) {
		candidates = append(candidates, absolute(t.Dir.BinaryDir, name))
	}
	src := &source{item: listed, props: &model.Properties{}}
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
		if t.dir.makes(candidate) || p.fileExists(candidate) {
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

// objectPath returns where a source's object goes: under the target's folder, at the source's shortest name.
func (t *target) objectPath(src *source) string {
	dir := t.workDir()
	name, own := strings.CutPrefix(src.text, dir+"/")
	if !own || src.includes == nil && src.creates == nil {
		name = t.dir.shortName(src.text)
	}
	l := t.dir.lang(src.language)
	ext := l.home.lang(l.name).get("OUTPUT_EXTENSION")
	if kind := t.cudaOutputKind(); kind != "" && l.name == "CUDA" {
		name, ext = strings.TrimSuffix(name, path.Ext(name)), "."+strings.Replace(strings.ToLower(kind), "optix", "optixir", 1)
	} else if value.IsOn(l.get("OUTPUT_EXTENSION_REPLACE")) {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	name = strings.TrimLeft(name, "/") + ext
	if strings.ContainsAny(name, ": ") || strings.Contains(name, "../") {
		name = strings.NewReplacer(":", "_", "../", "__/", " ", "_").Replace(name)
	}
	return dir + "/" + shorten(name, t.dir.objectPathLimit()-len(dir)-1)
}

func (d *directory) objectPathLimit() int {
	if limit, err := strconv.Atoi(d.Get("CMAKE_OBJECT_PATH_MAX")); err == nil && limit >= 128 {
		return limit
	} else if runtime.GOOS == "windows" {
		return 250
	}
	return 1000
}

// shorten replaces the leading folders of a name that is too long with their digest.
func shorten(name string, limit int) string {
	const digestLength = 2 * md5.Size
	from := len(name) - limit + digestLength
	if len(name) <= limit || from >= len(name) {
		return name
	}
	cut := strings.IndexByte(name[from:], '/')
	if cut < 0 {
		return name
	}
	digest := md5.Sum([]byte(name[:from+cut]))
	return hex.EncodeToString(digest[:]) + name[from+cut:]
}

// shortName returns a file's path from the directory's source or binary folder, whichever leads there more directly.
func (d *directory) shortName(file string) string {
	sourceTree := d.tree(func(dir *model.Directory) string { return dir.SourceDir })
	binaryTree := d.tree(func(dir *model.Directory) string { return dir.BinaryDir })
	// Where one tree lies in the other, its files belong to the inner one alone.
	treeOf := func(name string) string {
		inSource, inBinary := paths.Within(name, sourceTree), paths.Within(name, binaryTree)
		if inBinary && (!inSource || len(binaryTree) > len(sourceTree)) {
			return binaryTree
		} else if inSource {
			return sourceTree
		}
		return ""
	}
	from := func(base string) (name string, directness int) {
		if tree := treeOf(file); tree == "" || tree != treeOf(base) {
			return file, 0
		}
		if name = relative(base, file); strings.HasPrefix(name, ".") {
			return name, 1
		}
		return name, 2
	}
	fromSource, sourceScore := from(d.SourceDir)
	fromBinary, binaryScore := from(d.BinaryDir)
	if binaryScore > sourceScore || binaryScore == sourceScore && len(fromBinary) < len(fromSource) {
		return fromBinary
	}
	return fromSource
}
