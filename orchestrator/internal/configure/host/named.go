package host

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/base/paths"
	"ortbuild/internal/base/proc"
)

// What a process will read is known only once it has run, and only if it was observed. The paths
// that its command line names serve a dry run, which must first put them on disk, and are
// the only inputs known of a process that cannot be observed.

// NamedPaths returns the program of a command and the existing paths among its arguments.
func (f *Files) NamedPaths(spec proc.Spec) []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.namedPaths(spec)
}

func (f *Files) namedPaths(spec proc.Spec) (named []string) {
	const longestPath = 1024
	add := func(word string) bool {
		if word == "" || len(word) > longestPath || strings.ContainsAny(word, "\n\x00") {
			return false
		}
		word = filepath.ToSlash(word)
		if !paths.IsAbs(word) {
			word = join(spec.Dir, word)
		}
		word = lexical(word)
		_, exists := f.layers.mode(word, true)
		if !exists && paths.Within(word, f.scratch) { // perhaps an output, whose folder it needs
			word, exists = parent(word), true
		}
		if exists && !slices.Contains(named, word) {
			named = append(named, word)
		}
		return exists
	}
	if strings.ContainsRune(filepath.ToSlash(spec.Args[0]), '/') {
		add(spec.Args[0])
	} else if program, err := proc.LookPath(spec.Args[0], spec.Dir, spec.Env); err == nil {
		add(program)
	}
	for _, arg := range spec.Args[1:] {
		_, assigned, _ := strings.Cut(arg, "=")
		add(arg)
		add(assigned)
		for word := range strings.FieldsFuncSeq(arg, func(r rune) bool { return strings.ContainsRune(" \t\n=;,@<>|&()'\"`", r) }) {
			add(word)
		}
	}
	return named
}

// exposeSparingly puts on disk what a process of a dry run names, and what the held files among that mention in turn.
func (f *Files) exposeSparingly(named []string) error {
	var needed []string
	for _, name := range named {
		at := f.layers.locate(name, true)
		switch {
		case at.node != nil && at.node.mode.IsRegular():
			needed = append(needed, name)
			for _, m := range f.mounts.list {
				if bytes.Contains(at.node.data, []byte(m.dest)) {
					needed = append(needed, m.dest)
				}
			}
		case f.mounts.at(at.name) != nil:
			needed = append(needed, f.mounts.at(at.name).dest)
		}
		if paths.Within(name, f.scratch) {
			if err := f.layers.flush(f.scratch); err != nil {
				return err
			}
		}
	}
	return f.layers.expose(needed...)
}
