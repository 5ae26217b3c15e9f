package engine

import (
	"ortbuild/internal/api/action"
	"ortbuild/internal/base/digest"
	"ortbuild/toolchain/inputs"
)

func (n *node) isLinked() bool { return n.producer != nil && n.producer.Kind == action.Link }

// indirectLibraries adds the libraries of a link's libraries, against which the linker checks those.
func (s *survey) indirectLibraries() {
	for _, n := range s.build.withLibraries([]*node{s.job.output})[1:] {
		if inputs.IsSharedObject(n.path) {
			s.keyFile(s.consult(n))
		}
	}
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
