package inputs

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/actor"
	"ortbuild/internal/api/action"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/observe"
)

// headerCheck finds the files that exist, were not read, and matter nevertheless. A
// depfile lists no absence, so it repeats the searches that the files' own directives ask for.
type headerCheck struct {
	*recorder
	call    *call
	reading *actor.Reading
	search  *search
	read    map[*observe.Subject]bool // true once a directive accounts for the file
	names   map[string]bool
	seen    observe.Set
	// shadowing are the files that the compiler would take in place of one that it read.
	shadowing []*observe.Subject
	probed    []*observe.Subject
	// searched, unless nil, takes the folders of the search path that hold a match.
	searched map[*observe.Subject]bool
}

func newHeaderCheck(c *call, keys *recorder, r *actor.Reading, searched map[*observe.Subject]bool) *headerCheck {
	return &headerCheck{
		recorder: keys, call: c, reading: r, search: c.searchFor(&c.needs.Search),
		read: make(map[*observe.Subject]bool, len(r.Discovered)), seen: make(observe.Set, len(r.Discovered)), searched: searched,
	}
}

func (h *headerCheck) run(deps []*observe.Subject, sources []*Source) {
	needs := h.call.needs
	for i, n := range deps {
		h.read[n] = i == 0
	}
	workingFolder := []*observe.Subject{h.View.File(h.call.action.Dir)}
	for _, include := range needs.Search.Forced {
		h.include(h.consultAll(h.search.find(include, workingFolder)))
	}
	for _, include := range needs.Search.Unlisted {
		h.shadowing = append(h.shadowing, h.consultAll(h.search.find(include, nil))...)
	}
	h.noteTested(needs.Search.Probes)
	for _, include := range needs.Search.Probes {
		h.probed = append(h.probed, h.consultAll(h.search.find(include, workingFolder))...)
	}
	if source := h.call.action.Source; source != "" && h.call.action.Tool != nil && h.call.action.Tool.ID == "GNU" {
		h.consultAll(h.search.findIn(nil, source)) // it may be precompiled too
	}
	var computing []*observe.Subject // the folders of files that may include anything
	for i, source := range sources {
		if len(source.Includes)+len(source.Probes) > 0 {
			d := h.search.directivesOf(deps[i], source)
			h.in.Facts = h.seen.AppendNew(h.in.Facts, d.facts)
			h.probed, h.shadowing = append(h.probed, d.probes...), append(h.shadowing, d.precompiled...)
			h.noteFolders(d.folders)
			h.noteTested(source.Probes)
			for _, matches := range d.includes {
				h.include(matches)
			}
		}
		if source.ComputedInclude || needs.Search.AllIncluders {
			if home := h.View.File(observe.FolderOf(deps[i].Name)); !slices.Contains(computing, home) {
				computing = append(computing, home)
			}
		}
		h.reading.Unmodelled = cmp.Or(h.reading.Unmodelled, source.Unmodelled)
	}
	for _, n := range deps[min(1, len(deps)):] {
		if !h.read[n] || len(computing) > 0 && (h.searched != nil || h.Roots.Holding(n.Name) != 0) {
			h.guessIncludes(n, computing)
		}
		if !h.read[n] { // it may have been reached from any
			h.noteFolders(h.search.quoted)
		}
	}
	for _, n := range distinct.InPlace(h.shadowing) {
		// A header that is being precompiled finds its own output. Its users declare that, and may have listed the folder before it was there.
		if h.Maker(n) != h.call.action && !slices.Contains(h.call.action.Inputs, n.Name) {
			h.keyFile(h.consult(n))
			h.reading.Unread = append(h.reading.Unread, n)
		}
	}
	for _, n := range distinct.InPlace(h.probed) {
		h.in.Note(actor.Existence, h.Roots.Abstract(n.Name))
		h.reading.Unread = append(h.reading.Unread, n)
	}
}

func (h *headerCheck) noteTested(probes []Include) {
	for _, probe := range probes {
		h.reading.Tested = append(h.reading.Tested, probe.Name)
	}
}

// listSearchPath precedes a compile, so that a header which leaves those folders during it is missed afterwards.
func (c *call) listSearchPath() {
	if c.action.Kind == action.Compile {
		for _, folder := range c.searchFor(&c.needs.Search).quoted {
			c.View.List(folder)
		}
		c.View.List(c.View.File(observe.FolderOf(c.action.Source)))
	}
}

func (h *headerCheck) noteFolders(folders []*observe.Subject) {
	if h.searched != nil {
		for _, folder := range folders {
			h.searched[folder] = true
		}
	}
}

func (h *headerCheck) consultAll(l *lookup) []*observe.Subject {
	h.noteFolders(l.folders)
	h.in.Facts, h.shadowing = h.seen.AppendNew(h.in.Facts, l.facts), append(h.shadowing, l.precompiled...)
	return l.matches
}

// include judges the files that one directive may lead to. Those before the
// last one that was read would be found instead of it. If none was read, either
// the directive is inactive or the file was read from a folder unknown here.
func (h *headerCheck) include(matches []*observe.Subject) {
	found := false
	for _, n := range slices.Backward(matches) {
		if _, wasRead := h.read[n]; wasRead {
			h.read[n], found = true, true
		} else if found {
			h.shadowing = append(h.shadowing, n)
		}
	}
	if !found && len(matches) > 0 && h.readOneNamed(path.Base(matches[0].Name)) {
		h.shadowing = append(h.shadowing, matches...)
	}
}

func (h *headerCheck) readOneNamed(name string) bool {
	if h.names == nil {
		h.names = make(map[string]bool, len(h.read))
		for n := range h.read {
			h.names[observe.FoldCase(path.Base(n.Name))] = true
		}
	}
	return h.names[observe.FoldCase(name)]
}

// guessIncludes tries every name by which a computed directive may have reached a file.
func (h *headerCheck) guessIncludes(file *observe.Subject, homes []*observe.Subject) {
	for _, dir := range h.search.quoted {
		if paths.Within(file.Name, dir.Name) && file != dir {
			name := strings.TrimPrefix(file.Name[len(dir.Name):], "/")
			h.include(h.consultAll(h.search.find(Include{Name: name, Quoted: true}, homes)))
		}
	}
}
