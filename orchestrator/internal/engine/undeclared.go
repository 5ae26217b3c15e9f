package engine

import (
	"path"
	"slices"
	"strings"

	"ortbuild/internal/action"
	"ortbuild/orchestrator/internal/inputs"
)

// Under a tool that goes by times, a rewritten input reruns whatever declares it, and
// projects lean on that: they declare a program and not its libraries, or a stamp
// and not the files behind it. Where content decides, those files must be inputs.

// undeclared adds the products of the build that a job's commands use without declaring them.
func (s *survey) undeclared() {
	j, b := s.job, s.build
	switch {
	case j.AlwaysRun:
	case j.Kind == action.Custom:
		for _, n := range s.behindInputs() {
			s.keyFile(s.consult(n))
		}
	case j.Kind == action.Link: // a linker checks the libraries of its libraries
		for _, n := range b.withLibraries([]*node{j.output})[1:] {
			if inputs.IsSharedObject(n.path) {
				s.keyFile(s.consult(n))
			}
		}
	}
	if hasSteps(j.Action) && j.Kind != action.Custom {
		for _, n := range s.withCompanions(append(s.namedTargets(wordsOf(j.Action)), j.output)) {
			s.stepFacts = append(s.stepFacts, s.consult(n))
		}
	}
}

// behindInputs returns what a custom command's inputs and its program stand for.
func (s *survey) behindInputs() (behind []*node) {
	words, files := wordsOf(s.job.Action), s.build.files
	linked, makers := s.namedTargets(words), map[*job]bool{s.job: true}
	for _, f := range s.facts {
		switch maker := f.node.producer; {
		case f.node.isLinked():
			linked = append(linked, f.node)
		case maker != nil && maker.Kind == action.Custom && maker != s.job:
			if f.kind == regular && hasStampName(f.node.path) {
				behind = append(behind, files.node(timeVariable+f.node.path))
			}
			if makers[maker] {
				continue
			}
			makers[maker] = true
			for _, sibling := range madeFiles(maker.Action) {
				if _, named := words[path.Base(sibling)]; named {
					behind = append(behind, files.node(sibling))
				}
			}
		}
	}
	return append(behind, s.withCompanions(linked)...)
}

func hasStampName(file string) bool {
	return strings.HasSuffix(file, "stamp") || strings.HasSuffix(file, ".done")
}

func (n *node) isLinked() bool { return n.producer != nil && n.producer.Kind == action.Link }

// wordsOf returns the last part of each word in the project's own commands, since a shell's
// text may spell the rest of a path in any way. It is true for one that has come after a folder.
func wordsOf(a *action.Action) map[string]bool {
	words := map[string]bool{}
	for _, command := range a.Commands {
		if a.Kind != action.Custom && command.Step == action.Main {
			continue
		}
		for _, arg := range command.Args {
			for word := range strings.FieldsFuncSeq(arg, func(c rune) bool { return strings.ContainsRune(" \t\n\"';:,=&|<>()`", c) }) {
				start := strings.LastIndexAny(word, `/\`) + 1
				words[word[start:]] = words[word[start:]] || start > 0
			}
		}
	}
	return words
}

// namedTargets returns the programs and libraries that a job only waits for, and whose paths are among its words.
func (s *survey) namedTargets(words map[string]bool) (named []*node) {
	for _, file := range s.job.OrderOnly {
		maker := s.build.files.node(file).producer
		if maker != nil && (maker.Kind == action.Link || maker.Kind == action.Archive) &&
			slices.ContainsFunc(madeFiles(maker.Action), func(file string) bool { return words[path.Base(file)] }) {
			named = append(named, maker.output)
		}
	}
	return named
}

// withCompanions is withLibraries, and what else their links make, such as the .wasm of a .js. It leaves out the job's own files.
func (s *survey) withCompanions(files []*node) []*node {
	all := s.build.withLibraries(files)
	for _, n := range all {
		if n.isLinked() {
			for _, file := range slices.Concat(n.producer.Outputs[1:], n.producer.Byproducts) {
				all = append(all, s.build.files.node(file))
			}
		}
	}
	return slices.DeleteFunc(all, func(n *node) bool { return n.producer == s.job })
}

// withLibraries returns files, each once, and after them the shared libraries that they load, directly or not.
func (b *build) withLibraries(files []*node) (all []*node) {
	seen := map[*node]bool{}
	add := func(n *node) {
		if n.isLinked() {
			n = n.producer.output // from an import library or a symbolic link to the library itself
		}
		if !seen[n] {
			seen[n], all = true, append(all, n)
		}
	}
	for _, n := range files {
		add(n)
	}
	for i := 0; i < len(all); i++ {
		if !all[i].isLinked() {
			continue
		}
		for _, file := range all[i].producer.Inputs {
			if inputs.IsObject(file) {
				continue
			}
			if n := b.files.node(file); n.isLinked() || inputs.IsSharedLibrary(file) {
				add(n)
			}
		}
	}
	return all
}
