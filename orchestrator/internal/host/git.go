package host

import (
	"os"
	"slices"
	"strings"

	"ortbuild/internal/proc"
)

// noteRepository records the state of the repository that a git command looked
// at. It follows the command, because git may rewrite the index as it reads it.
func (h *Host) noteRepository(spec proc.Spec) {
	runsGit := slices.ContainsFunc(spec.Args, func(arg string) bool {
		return isGit(arg) || slices.ContainsFunc(strings.FieldsFunc(arg, isShellSeparator), isGit)
	})
	if h.options.Dry || !runsGit || len(spec.Args) == 2 && strings.HasSuffix(spec.Args[1], "version") {
		return
	}
	dir, gitDir := spec.Dir, ""
	for i, arg := range spec.Args {
		switch given, isGitDir := strings.CutPrefix(arg, "--git-dir="); {
		case isGitDir:
			gitDir = h.against(dir, given)
		case i > 0 && spec.Args[i-1] == "--git-dir":
			gitDir = h.against(dir, arg)
		case i > 0 && spec.Args[i-1] == "-C":
			dir = h.against(dir, arg)
		}
	}
	for ; gitDir == ""; dir = parent(dir) {
		h.note(modeFact, join(dir, ".git"))
		if _, ok := diskMode(join(dir, ".git"), true); ok {
			gitDir = join(dir, ".git")
		} else if parent(dir) == dir {
			return
		}
	}
	// A worktree or a submodule has a file that points to its folder, and a worktree shares its refs.
	gitDir = h.followPointer(gitDir, "gitdir:", gitDir)
	common := h.followPointer(join(gitDir, "commondir"), "", gitDir)
	state := []string{join(gitDir, "HEAD"), join(gitDir, "index"), join(common, "packed-refs"), join(common, "config")}
	for _, folder := range []string{"refs", "reftable"} {
		refs := search{base: join(common, folder), parts: []string{"*"}, recurse: true}
		found := refs.run(h)
		h.noteSearch(refs, found)
		state = append(state, found...)
	}
	for _, name := range state {
		if strings.HasSuffix(name, "/index") {
			delete(h.ledger.facts, factKey{contentFact, name})
		}
		h.note(contentFact, name)
	}
}

func isShellSeparator(r rune) bool { return strings.ContainsRune(" \t\n;|&(`", r) }

func (h *Host) against(dir, name string) string {
	if isAbs(name) {
		return h.clean(name)
	}
	return h.clean(join(dir, name))
}

// followPointer returns the path that a file holds after prefix, or otherwise if there is no such file.
func (h *Host) followPointer(file, prefix, otherwise string) string {
	text, err := os.ReadFile(file)
	if err != nil {
		return otherwise
	}
	h.note(contentFact, file)
	return h.against(parent(file), strings.TrimSpace(strings.TrimPrefix(string(text), prefix)))
}
