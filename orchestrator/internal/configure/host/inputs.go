package host

import (
	"maps"
	"slices"

	"ortbuild/internal/base/paths"
	"ortbuild/internal/observe"
)

// inputs collects what one configuration asked and what it wrote.
type inputs struct {
	*common
	mounts *mounts

	main *answers
	// queries are the processes that have answers of their own.
	queries []*query
	// included holds the inputs of work that keeps a record of its own, such as a patch.
	included []observe.Answer
	programs observe.Programs
	members  map[string]*members // by folder

	// changes counts the occasions on which any folder may have changed.
	changes int
	// own holds the paths that configuring wrote or removed, with all below them.
	own map[string]bool
	// made holds the folders that it made, or whose permissions it set.
	made map[string]bool
	// ensured holds the paths that it saw to before it had looked at them.
	ensured map[string]bool
	// supplied holds the paths that the project makes if they are missing, and upheld those that a command keeps
	// up to date. They are no leftovers, and to find them tells the project nothing that a clean build would not.
	supplied, upheld map[string]bool
	// writers is nil until a process runs.
	writers writers
	// copies maps each file that it copied to the original.
	copies map[string]string
	// read holds the files whose content it used.
	read map[string]bool
	// listfiles holds the files whose touch would have Ninja configure again, each with its text if it is CMake code.
	listfiles map[string][]byte
	// unobserved says that a process ran of which not all is known.
	unobserved bool
	// byChance says that configuring may have read the clock or random numbers.
	byChance bool
	// mayHaveWritten says that the command line of such a process named a path of the project or of the build.
	mayHaveWritten bool
	// reusedWork says that configuring relied on what an earlier one had left, in a way that no answer shows.
	reusedWork bool
	// deeds is nil until a process runs.
	deeds *deeds
	// void is why the next build must configure again, or "".
	void string
}

type question struct {
	aspect observe.Aspect
	name   string
}

// answers is what one asker, the project or a query, has learnt.
type answers struct {
	byQuestion map[question]*answer
	globs      map[string]*glob
}

type answer struct {
	observe.Answer
	// pending says that the file is configuring's own, so that the answer is taken when configuring ends.
	pending bool
	// ofProcess says that only a process asked. A name that it found absent may be a secret.
	ofProcess bool
}

// glob is a search and what it first found.
type glob struct {
	observe.Glob
	found []string
}

func newAnswers() *answers {
	return &answers{byQuestion: map[question]*answer{}, globs: map[string]*glob{}}
}

func newInputs(c *common, m *mounts) *inputs {
	return &inputs{
		common: c, mounts: m, main: newAnswers(), members: map[string]*members{}, listfiles: map[string][]byte{},
		own: map[string]bool{}, made: map[string]bool{}, ensured: map[string]bool{}, read: map[string]bool{},
		copies: map[string]string{}, supplied: map[string]bool{}, upheld: map[string]bool{},
	}
}

// adopt makes a path, with all below it, configuring's own.
func (in *inputs) adopt(name string) {
	in.changes++
	if !in.Dry {
		in.own[name] = true
	}
}

func (in *inputs) isOwn(name string) bool {
	for at := name; ; at = parent(at) {
		if in.own[at] {
			return true
		}
		if parent(at) == at {
			return false
		}
	}
}

// isScratch reports whether a path is in the build folder and is no part of a dependency's sources.
func (in *inputs) isScratch(name string) bool {
	return paths.Within(name, in.scratch) && in.mounts.at(name) == nil
}

// ensure notes that configuring sees to a folder, and so to those above it, whatever was there.
func (in *inputs) ensure(name string) {
	for ; paths.Within(name, in.scratch) && !in.ensured[name] && name != in.scratch; name = parent(name) {
		if in.main.byQuestion[question{observe.Mode, name}] == nil {
			in.ensured[name] = true
		}
	}
}

// wants reports whether the caller should add an answer from the disk now. That
// is not so for one that is known, or that will be taken when configuring ends.
func (in *inputs) wants(aspect observe.Aspect, name string) bool {
	q := question{aspect, name}
	if in.Dry || name == "" || in.main.byQuestion[q] != nil {
		return false
	}
	if in.mounts.pending(name) != nil || in.isOwn(name) {
		in.main.byQuestion[q] = &answer{Answer: observe.Answer{Aspect: aspect, Name: name}, pending: true}
		return false
	}
	return true
}

func (in *inputs) add(a observe.Answer) {
	in.main.byQuestion[question{a.Aspect, a.Name}] = &answer{Answer: a}
}

// note asks about a file.
func (in *inputs) note(aspect observe.Aspect, name string) {
	switch {
	case aspect == observe.Content && isKernelFile(name):
		in.noteSetting(observe.Machine, "")
	case in.wants(aspect, name):
		in.main.byQuestion[question{aspect, name}] = &answer{Answer: in.ask(aspect, name)}
	}
}

// noteRead is note for a file whose content configuring uses.
func (in *inputs) noteRead(name string) {
	in.read[name] = true
	in.note(observe.Content, name)
}

// noteSetting asks about the environment or the machine.
func (in *inputs) noteSetting(aspect observe.Aspect, name string) {
	if !in.Dry && in.main.byQuestion[question{aspect, name}] == nil {
		in.add(in.view.Ask(aspect, name))
	}
}

func (in *inputs) ask(aspect observe.Aspect, name string) observe.Answer {
	const large = 256 << 10
	if aspect == observe.Content {
		return in.view.AskCheaply(name, large)
	}
	return in.view.Ask(aspect, name)
}

// isKernelFile recognises files such as /proc/cpuinfo, which read differently every time.
func isKernelFile(name string) bool { return paths.Within(name, "/proc") || paths.Within(name, "/sys") }

// noteGlob records a search. In the build folder it matters only that what was
// found stays: what the build adds there, a clean build would not have seen.
func (in *inputs) noteGlob(g observe.Glob, found []string) {
	switch {
	case in.Dry:
	case in.isScratch(g.Base):
		for _, name := range found {
			in.note(observe.Presence, name)
		}
	default:
		in.main.addGlob(&glob{g, found})
	}
}

func (a *answers) addGlob(g *glob) {
	if key := g.Question(); a.globs[key] == nil {
		a.globs[key] = g
	}
}

// merge adds the answers to the questions that have not been asked yet.
func (a *answers) merge(more *answers) {
	for q, answer := range more.byQuestion {
		if a.byQuestion[q] == nil {
			a.byQuestion[q] = answer
		}
	}
	for _, g := range more.globs {
		a.addGlob(g)
	}
}

// sawEarlierWork reports whether configuring found anything in the build folder that it had not made itself.
func (in *inputs) sawEarlierWork() bool {
	isEarlierWork := func(a *answer) bool {
		name := a.Path()
		if a.pending || a.Kind == observe.Absent || a.Aspect == observe.RealPath || a.ofProcess && a.Kind == observe.Folder {
			return false
		}
		if in.upheld[name] || in.supplied[name] && (a.Aspect == observe.Mode || a.Aspect == observe.Presence) {
			return false
		}
		return name != in.scratch && in.isScratch(name) && !in.ensured[name]
	}
	all := slices.Collect(maps.Values(in.main.byQuestion))
	for _, q := range in.queries {
		all = slices.AppendSeq(all, maps.Values(q.answers.byQuestion))
	}
	return in.reusedWork || slices.ContainsFunc(all, isEarlierWork)
}
