package engine

import (
	"path"
	"slices"
	"strings"

	"ortbuild/internal/action"
	"ortbuild/internal/digest"
	"ortbuild/orchestrator/internal/inputs"
)

// A program usually comes out of the linker with the same bytes after a change
// to a shared library, and yet behaves differently. So whatever may run it
// depends on all that it loads. A link, for its part, needs less than the bytes
// of a shared library, but needs that of the indirect ones too.

// loaded adds the products of the build that a job's commands use without declaring them.
func (s *survey) loaded() {
	j := s.job
	switch {
	case j.AlwaysRun:
	case j.Kind == action.Custom:
		used := s.mentioned()
		for _, f := range s.facts {
			if f.node.isLinked() {
				used = append(used, f.node)
			}
		}
		for _, n := range s.build.withLibraries(used) {
			if n.producer != j {
				s.keyFile(s.consult(n))
			}
		}
	case j.Kind == action.Link:
		for _, n := range s.build.withLibraries([]*node{j.output})[1:] {
			if inputs.IsSharedObject(n.path) {
				s.keyFile(s.consult(n))
			}
		}
	}
	if hasSteps(j.Action) && j.Kind != action.Custom {
		for _, n := range s.build.withLibraries(append(s.mentioned(), j.output)) {
			if n.producer != j {
				s.stepFacts = append(s.stepFacts, s.consult(n))
			}
		}
	}
}

func (n *node) isLinked() bool { return n.producer != nil && n.producer.Kind == action.Link }

// mentioned returns the programs and libraries that a job only waits for, and that the project's own commands name.
func (s *survey) mentioned() (named []*node) {
	j := s.job
	for _, file := range j.OrderOnly {
		maker := s.build.files.node(file).producer
		if maker == nil || maker.Kind != action.Link && maker.Kind != action.Archive {
			continue
		}
		if slices.ContainsFunc(j.Commands, func(c action.Command) bool {
			return (j.Kind == action.Custom || c.Step != action.Main) && namesAny(c.Args, madeFiles(maker.Action))
		}) {
			named = append(named, maker.output)
		}
	}
	return named
}

// namesAny goes by the last part of a path, since a shell's text may spell the rest in any way.
func namesAny(args, files []string) bool {
	for _, arg := range args {
		for word := range strings.FieldsFuncSeq(arg, func(c rune) bool { return strings.ContainsRune(" \t\n\"';:,=&|<>()`", c) }) {
			start := strings.LastIndexAny(word, `/\`) + 1
			if start > 0 && slices.ContainsFunc(files, func(file string) bool { return path.Base(file) == word[start:] }) {
				return true
			}
		}
	}
	return false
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

// interfaceOf returns a digest of what a linker reads of a shared library. It
// is that of all the bytes for any other file, and for one that is changing.
func (f *files) interfaceOf(library *fact) digest.Digest {
	if known, ok := f.interfaces.Load(library); ok {
		return known.(digest.Digest)
	}
	_, before := f.reobserve(library.node)
	sum, ok := inputs.Interface(library.node.path)
	if now, after := f.reobserve(library.node); !ok || now != library || after != before {
		return library.bytes()
	}
	f.interfaces.Store(library, sum)
	return sum
}
