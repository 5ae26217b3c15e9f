package engine

import (
	"path"
	"slices"
	"strings"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/base/paths"
	"ortbuild/toolchain/inputs"
)

// reading is the rest of an action's evidence, given the files that its
// commands say they read: the content of those, and whatever would make a
// compiler read others today. A depfile lists no absence, so the reading
// repeats the searches that the files' own directives ask for.
type reading struct {
	evidence
	deps    []*fact
	missing bool // one of deps is no file

	uncacheable, unreliable string
	// pins are the roots that the output may depend on without showing them.
	pins pins
	// hints are those that it depends on if it shows even a piece of one.
	hints pins
}

func (s *survey) read(deps []*node) *reading {
	b := s.build
	r := &reading{evidence: evidence{build: b, byInterface: s.byInterface}, deps: make([]*fact, len(deps)), uncacheable: s.needs.Uncacheable, unreliable: s.unreliable}
	r.items = make([]item, 0, len(deps)+2)
	if s.needs.HidesPaths || s.needs.NamesFolders {
		r.pins = pinBoth
	}
	sources := make([]*inputs.Source, len(deps))
	for i, n := range deps {
		if s.job.Kind == action.Compile {
			r.deps[i], sources[i] = b.files.scan(n)
		} else {
			r.deps[i] = b.files.observe(n)
		}
		r.keyFile(r.deps[i])
		r.missing = r.missing || !r.deps[i].kind.isFile()
	}
	r.facts = slices.Clone(r.deps)
	if s.job.Kind == action.Compile && !r.missing {
		h := &headerCheck{reading: r, survey: s, search: b.searchFor(&s.needs.Search), read: make(map[*node]bool, len(deps)), seen: factSet{}}
		h.run(deps, sources)
	}
	return r
}

// headerCheck finds the files that exist, were not read, and matter nevertheless.
type headerCheck struct {
	*reading
	survey *survey
	search *search
	read   map[*node]bool // true once a directive accounts for the file
	names  map[string]bool
	seen   factSet
	rivals []*node
	probed []*node
}

func (h *headerCheck) run(deps []*node, sources []*inputs.Source) {
	files, needs := h.build.files, h.survey.needs
	for i, n := range deps {
		h.read[n] = i == 0
	}
	workingFolder := []*node{files.node(h.survey.job.Dir)}
	for _, include := range needs.Search.Forced {
		h.include(h.consultAll(h.search.find(include, workingFolder)))
	}
	var computing []*node // the folders of files that may include anything
	computedProbe := false
	for i, source := range sources {
		if len(source.Includes)+len(source.Probes) > 0 {
			d := h.search.directivesOf(deps[i], source)
			h.facts = h.seen.appendNew(h.facts, d.facts)
			h.probed, h.rivals = append(h.probed, d.probes...), append(h.rivals, d.precompiled...)
			for _, matches := range d.includes {
				h.include(matches)
			}
		}
		if source.ComputedInclude || source.ComputedProbe || needs.Search.AllIncluders {
			if home := files.node(folderOf(deps[i].path)); !slices.Contains(computing, home) {
				computing = append(computing, home)
			}
		}
		computedProbe = computedProbe || source.ComputedProbe
		h.judge(deps[i], source)
	}
	for _, n := range deps[min(1, len(deps)):] {
		if !h.read[n] || len(computing) > 0 && h.build.roots.holding(n.path) != 0 {
			h.guessIncludes(n, computing)
		}
	}
	if computedProbe {
		named := slices.Clone(needs.Search.Named)
		for _, source := range sources {
			named = append(named, source.Named...)
		}
		for _, include := range named {
			h.probed = append(h.probed, h.consultAll(h.search.find(include, computing))...)
		}
	}
	for _, n := range distinct.InPlace(h.rivals) {
		if n.producer != h.survey.job { // a header that is being precompiled finds its own output
			h.keyFile(h.consult(n))
		}
	}
	for _, n := range distinct.InPlace(h.probed) {
		h.items = append(h.items, item{role: probeRole, name: h.build.roots.abstract(n.path)})
	}
	h.judgePaths(deps, sources)
}

func (h *headerCheck) consultAll(l *lookup) []*node {
	h.facts, h.rivals = h.seen.appendNew(h.facts, l.facts), append(h.rivals, l.precompiled...)
	return l.matches
}

// include judges the files that one directive may lead to. Those before the
// last one that was read would be found instead of it. If none was read, either
// the directive is inactive or the file was read from a folder unknown here.
func (h *headerCheck) include(matches []*node) {
	found := false
	for _, n := range slices.Backward(matches) {
		if _, wasRead := h.read[n]; wasRead {
			h.read[n], found = true, true
		} else if found {
			h.rivals = append(h.rivals, n)
		}
	}
	if !found && len(matches) > 0 && h.readOneNamed(path.Base(matches[0].path)) {
		h.rivals = append(h.rivals, matches...)
	}
}

func (h *headerCheck) readOneNamed(name string) bool {
	if h.names == nil {
		h.names = make(map[string]bool, len(h.read))
		for n := range h.read {
			h.names[foldCase(path.Base(n.path))] = true
		}
	}
	return h.names[foldCase(name)]
}

// guessIncludes tries every name by which a computed directive may have reached a file.
func (h *headerCheck) guessIncludes(file *node, homes []*node) {
	for _, dir := range h.search.quoted {
		if paths.Within(file.path, dir.path) && file != dir {
			name := strings.TrimPrefix(file.path[len(dir.path):], "/")
			h.include(h.consultAll(h.search.find(inputs.Include{Name: name, Quoted: true}, homes)))
		}
	}
}

// judge notes what a file uses that no depfile shows.
func (h *headerCheck) judge(file *node, source *inputs.Source) {
	needs := h.survey.needs
	if source.Timestamp || source.Clock && !needs.FixedClock {
		h.uncacheable = "uses the date or the time"
	}
	if source.ComputedEmbed {
		h.uncacheable = "embeds a file whose name is computed"
		h.unreliable = h.build.roots.display(file.path) + " embeds a file whose name is computed"
	}
	for _, name := range source.Embeds {
		h.embed(name, 0)
	}
}

// judgePaths notes how __FILE__ may reach the output. Mostly it arrives as text,
// or as pieces of text, and a search of the output settles the matter. A system
// header mentions it only for its own path or in assert, whose text stays whole.
func (h *headerCheck) judgePaths(deps []*node, sources []*inputs.Source) {
	needs := h.survey.needs
	if needs.MapsFileMacro {
		return
	}
	var all pins
	for _, n := range deps {
		all |= h.build.roots.holding(n.path)
	}
	for i, source := range sources {
		own := h.build.roots.holding(deps[i].path)
		asserts := source.Asserts && needs.DeviceCode && !needs.NoAsserts
		if own == 0 || !source.FileInMacro && !source.FileInCode && !asserts {
			continue
		}
		h.hints = all
		switch unsearchable := source.FileComputed || needs.DeviceCode; {
		case unsearchable && source.FileInMacro:
			h.pins |= all
		case unsearchable, i == 0 && source.FileInCode:
			h.pins |= own
		}
	}
}

// embed adds a file that the assembler reads, which it seeks in the working folder and then like a header.
func (h *headerCheck) embed(name string, depth int) {
	const maxDepth = 8
	files := h.build.files
	for _, n := range h.consultAll(h.search.find(inputs.Include{Name: name, Quoted: true}, []*node{files.node(h.survey.job.Dir)})) {
		h.rivals = append(h.rivals, n)
		if extension := strings.ToLower(path.Ext(name)); depth < maxDepth && (extension == ".s" || extension == ".inc") {
			if _, source := files.scan(n); source != nil {
				for _, inner := range source.Embeds {
					h.embed(inner, depth+1)
				}
			}
		}
	}
}
