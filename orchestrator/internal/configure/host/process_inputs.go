package host

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"ortbuild/internal/base/paths"
	"ortbuild/internal/base/proc"
)

// maxPathLength is beyond any real path; a longer argument is a script or a list.
const maxPathLength = 1024

// namedPaths returns the paths that a command's arguments may stand for: each
// whole, and the words of options (-DX=path, @path) and of shell lines.
func (h *Host) namedPaths(spec proc.Spec) []string {
	var named []string
	add := func(word string) {
		if word == "" || word[0] == '-' || len(word) > maxPathLength || strings.ContainsAny(word, "\n\x00") {
			return
		}
		if word = filepath.ToSlash(word); !paths.IsAbs(word) {
			word = join(spec.Dir, word)
		}
		if word = h.clean(word); !slices.Contains(named, word) {
			named = append(named, word)
		}
	}
	if strings.ContainsRune(filepath.ToSlash(spec.Args[0]), '/') {
		add(spec.Args[0])
	}
	for _, arg := range spec.Args[1:] {
		add(arg)
		if _, assigned, ok := strings.Cut(arg, "="); ok {
			add(assigned)
		}
		for word := range strings.FieldsFuncSeq(arg, func(r rune) bool { return strings.ContainsRune(" \t\n=;,@<>|&()'\"`", r) }) {
			if len(word) > 2 && word[0] == '-' && word[2] == '/' { // as in -I/usr/include
				word = word[2:]
			}
			if _, exists := h.mode(h.clean(join(spec.Dir, word)), true); exists || paths.IsAbs(word) {
				add(word)
			}
		}
	}
	return named
}

// noteProcess records a process's program, the files that it names, and the variables that it is likely to read.
func (h *Host) noteProcess(spec proc.Spec, named []string) error {
	for _, name := range named {
		h.note(contentFact, name)
		h.ledger.arguments[name] = true
	}
	h.noteCopiedFolders(spec)
	for _, name := range [...]string{
		"PATH", "LD_LIBRARY_PATH", "PYTHONPATH", "PYTHONHOME", "VIRTUAL_ENV", "JAVA_HOME", "GIT_DIR",
		"PKG_CONFIG_PATH", "PKG_CONFIG_LIBDIR", "PKG_CONFIG_SYSROOT_DIR", "SOURCE_DATE_EPOCH",
	} {
		h.noteEnv(name)
	}
	for _, arg := range spec.Args[1:] {
		os.Expand(strings.ReplaceAll(arg, "$ENV{", "${"), func(name string) string {
			if name != "PWD" && name != "_" {
				h.noteEnv(name)
			}
			return ""
		})
	}
	if strings.ContainsRune(filepath.ToSlash(spec.Args[0]), '/') {
		return nil
	}
	for _, program := range proc.Candidates(spec.Args[0], spec.Dir, spec.Env) {
		program = h.clean(program)
		h.note(contentFact, program)
		if mode, ok := h.mode(program, true); ok && mode.IsRegular() && (mode&0o111 != 0 || runtime.GOOS == "windows") {
			return h.expose(program)
		}
	}
	return &fs.PathError{Op: "run", Path: spec.Args[0], Err: fs.ErrNotExist}
}

// noteCopiedFolders records all that `cmake -E copy_directory` is about to read, short of what configuring made itself.
func (h *Host) noteCopiedFolders(spec proc.Spec) {
	args := spec.Args
	if h.options.Dry || len(args) < 5 || args[1] != "-E" || !strings.HasPrefix(args[2], "copy_directory") {
		return
	}
	for _, dir := range args[3 : len(args)-1] {
		if dir = filepath.ToSlash(dir); !paths.IsAbs(dir) {
			dir = join(spec.Dir, dir)
		}
		if s := (search{base: h.clean(dir), parts: []string{"*"}, recurse: true, follow: true}); !paths.Within(s.base, h.scratch) {
			found := s.run(h)
			h.noteSearch(s, found)
			for _, name := range found {
				if !paths.Within(name, h.scratch) {
					h.note(contentFact, name)
				}
			}
		}
	}
}

// exposeSparingly puts on disk what a process of a dry run shows that it needs:
// what it names, and what the held files that it names mention in turn.
func (h *Host) exposeSparingly(spec *proc.Spec, named []string) error {
	if m := h.pendingMount(spec.Dir); m != nil && onlyReadsHistory(spec.Args) && !hasOption(spec.Args, "-C", "--show-", "--git-", "--absolute-") {
		if _, isRepository := diskMode(join(m.tree, ".git"), false); isRepository {
			spec.Dir = m.tree + spec.Dir[len(m.dest):]
			return nil
		}
	}
	var needed []string
	for _, name := range append(named, spec.Dir) {
		at := h.locate(name, true)
		switch {
		case at.node != nil && at.node.mode.IsRegular():
			needed = append(needed, name)
			for _, m := range h.mounts {
				if bytes.Contains(at.node.data, []byte(m.dest)) {
					needed = append(needed, m.dest)
				}
			}
		case h.mountAt(at.name) != nil:
			needed = append(needed, h.mountAt(at.name).dest)
		}
		if paths.Within(name, h.scratch) {
			if err := h.flush(h.scratch); err != nil {
				return err
			}
		}
	}
	return h.expose(needed...)
}
