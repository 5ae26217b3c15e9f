package engine

import (
	"os"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/base/paths"
	"ortbuild/toolchain/inputs"
)

// A project's own commands read more than they declare: the libraries of a
// program, the files behind a stamp, a script that they only name. A tool that goes
// by times often reruns them all the same. Where content decides, those files must be watched.
//
// Whether a command reads or writes such a file is unknown. So they are in no key,
// and a record keeps only those that were there and that its commands left alone.

// watcher collects the undeclared files of one job.
type watcher struct {
	*survey
	nodes    []*node
	upstream map[*job]bool // nil until it is needed
}

// watched returns the facts of the files that a job's custom commands or steps may read undeclared.
func (s *survey) watched() []*fact {
	j, w := s.job, &watcher{survey: s}
	if j.AlwaysRun || j.Kind != action.Custom && !hasSteps(j.Action) {
		return nil
	}
	w.addNamed()
	if j.Kind == action.Custom {
		w.addBehindInputs()
	} else {
		w.nodes = append(w.nodes, j.output)
	}
	w.addLoaded()
	var facts []*fact
	for _, n := range distinct.InPlace(w.nodes) {
		if n.producer != j {
			facts = append(facts, s.build.files.observe(n))
		}
	}
	return facts
}

// unaltered returns those of the watched facts that a record is to keep.
func (b *build) unaltered(watched []*fact) []*fact {
	return slices.DeleteFunc(watched, func(f *fact) bool { return f.kind == absent || b.files.observe(f.node) != f })
}

// contradicts reports whether a record has another fact than today's about a watched file.
func (r *record) contradicts(watched []*fact) bool {
	if len(watched) == 0 {
		return false
	}
	today := make(map[*node]*fact, len(watched))
	for _, f := range watched {
		today[f.node] = f
	}
	return slices.ContainsFunc(r.facts, func(f *fact) bool { return today[f.node] != nil && today[f.node] != f })
}

// addNamed adds the files that the commands name. Of the build folder it takes only those
// whose maker is known and done, since any command may write or remove the others.
func (w *watcher) addNamed() {
	b := w.build
	files, trees := inputs.Named(w.job.Action)
	for _, file := range files {
		if n := b.files.resolve(file); w.isSettled(n, file) && b.files.observe(n).kind != folder {
			w.nodes = append(w.nodes, n)
		}
	}
	for _, dir := range trees {
		w.addSourceFolder(b.files.resolve(dir), true)
	}
}

func (w *watcher) isSettled(n *node, spelling string) bool {
	if n.producer != nil {
		return n.producer.Kind != action.Phony && w.comesAfter(n.producer)
	}
	if paths.Within(n.path, w.build.roots.build) {
		return stat(n.path).kind != absent && slices.Contains(w.build.Graph.Written, n.path)
	}
	return paths.Within(spelling, w.build.roots.source)
}

func (w *watcher) comesAfter(other *job) bool {
	if w.upstream == nil {
		w.upstream = map[*job]bool{}
		for queue := slices.Clone(w.job.upstream); len(queue) > 0; queue = queue[1:] {
			if next := queue[0]; !w.upstream[next] {
				w.upstream[next], queue = true, append(queue, next.upstream...)
			}
		}
	}
	return w.upstream[other]
}

// addSourceFolder adds a folder outside the build's, and its files; if deep, those below too.
func (w *watcher) addSourceFolder(dir *node, deep bool) {
	b := w.build
	if paths.Within(dir.path, b.roots.build) || b.files.observe(dir).kind != folder {
		return
	}
	w.nodes = append(w.nodes, dir)
	entries, _ := os.ReadDir(dir.path) // the command will say what is wrong
	for _, entry := range entries {
		switch n := b.files.node(path.Join(dir.path, entry.Name())); {
		case entry.IsDir() && deep && entry.Name() != ".git":
			w.addSourceFolder(n, deep)
		case !entry.IsDir() && (n.producer == nil || w.comesAfter(n.producer)):
			w.nodes = append(w.nodes, n)
		}
	}
}

// addBehindInputs adds what a custom command's inputs and its program stand for.
func (w *watcher) addBehindInputs() {
	files := w.build.files
	for _, f := range w.facts {
		switch n, maker := f.node, f.node.producer; {
		case n.isLinked():
			w.nodes = append(w.nodes, n)
		case f.kind == folder && maker == nil && slices.Contains(w.job.Inputs, n.path):
			w.addSourceFolder(n, false)
		case f.kind == folder && maker != nil: // others may write into it, so its files would say too much
			for _, file := range maker.Inputs {
				w.nodes = append(w.nodes, files.node(file))
			}
		case f.kind == regular && maker != nil && (strings.HasSuffix(n.path, "stamp") || strings.HasSuffix(n.path, ".done")):
			w.nodes = append(w.nodes, files.node(timeVariable+n.path))
		}
	}
}

// addLoaded adds what the programs and libraries so far load, and what else their links make, such as the .wasm of a .js.
func (w *watcher) addLoaded() {
	for _, n := range w.build.withLibraries(w.nodes) {
		if w.nodes = append(w.nodes, n); !n.isLinked() {
			continue
		}
		for _, file := range slices.Concat(n.producer.Outputs, n.producer.Byproducts) {
			w.nodes = append(w.nodes, w.build.files.node(file))
		}
		for _, f := range w.factsOf(n.producer) { // for the libraries that only flags name
			if f.kind.isFile() && inputs.IsSharedLibrary(f.node.path) {
				w.nodes = append(w.nodes, f.node)
			}
		}
	}
}

func (w *watcher) factsOf(link *job) []*fact {
	if link == w.job {
		return w.facts
	}
	if w.comesAfter(link) && link.output.record != nil {
		return link.output.record.facts
	}
	return nil
}
