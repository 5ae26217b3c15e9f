package host

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/base/proc"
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
	switch index := join(gitDir, "index"); {
	case onlyReadsHistory(spec.Args):
	case looksAtWorkingTree(spec.Args):
		h.noteGitAnswer(spec)
	default:
		delete(h.ledger.facts, factKey{contentFact, index})
		h.note(contentFact, index)
	}
	state := []string{join(gitDir, "HEAD"), join(common, "packed-refs"), join(common, "config")}
	for _, folder := range []string{"refs", "reftable"} {
		refs := search{base: join(common, folder), parts: []string{"*"}, recurse: true}
		found := refs.run(h)
		h.noteSearch(refs, found)
		state = append(state, found...)
	}
	for _, name := range state {
		h.note(contentFact, name)
	}
}

// subcommand returns the arguments of a git command from its subcommand on, or nil.
func subcommand(args []string) []string {
	if !isGit(args[0]) {
		return nil
	}
	for args = args[1:]; len(args) > 0 && strings.HasPrefix(args[0], "-"); args = args[1:] {
		if len(args) > 1 && slices.Contains([]string{"-C", "-c", "--git-dir", "--work-tree"}, args[0]) {
			args = args[1:]
		}
	}
	return args
}

func hasOption(args []string, prefixes ...string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(arg, prefix) })
	})
}

// onlyReadsHistory recognises the git commands that ask for a version, and to which the index and the files mean nothing.
func onlyReadsHistory(args []string) bool {
	args = subcommand(args)
	return len(args) > 0 && slices.Contains([]string{"rev-parse", "rev-list", "log", "describe", "symbolic-ref"}, args[0]) &&
		!hasOption(args, "--dirty", "--broken", ":")
}

// looksAtWorkingTree recognises the git commands that tell of uncommitted changes, and change nothing.
func looksAtWorkingTree(args []string) bool {
	args = subcommand(args)
	return len(args) > 0 && !hasOption(args, "--output") &&
		slices.Contains([]string{"describe", "status", "diff", "diff-index", "diff-files", "ls-files"}, args[0])
}

// noteGitAnswer records a command whose inputs are all of a project's files:
// to run it again is far quicker than to record those.
func (h *Host) noteGitAnswer(spec proc.Spec) {
	program, err := proc.LookPath(spec.Args[0], spec.Dir, spec.Env)
	key := factKey{gitAnswerFact, strings.Join(append([]string{spec.Dir, program}, spec.Args[1:]...), "\x00")}
	if err == nil && h.ledger.facts[key] == nil {
		h.ledger.facts[key] = ask(key, 0)
	}
}

// askGit runs a command, given as its folder and its arguments divided by NUL, and sums up how it went.
func askGit(command string) string {
	const patience = time.Minute
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	words := strings.Split(command, "\x00")
	var output strings.Builder
	exit, err := proc.Run(ctx, proc.Spec{
		Dir: words[0], Args: words[1:], Env: append(os.Environ(), "GIT_OPTIONAL_LOCKS=0"), Stdout: &output,
	})
	return short(digest.Strings(output.String(), fmt.Sprint(exit.Code, err)))
}

func isGit(program string) bool {
	return strings.TrimSuffix(path.Base(filepath.ToSlash(program)), ".exe") == "git"
}

func isShellSeparator(r rune) bool { return strings.ContainsRune(" \t\n;|&(`", r) }

func (h *Host) against(dir, name string) string {
	if paths.IsAbs(name) {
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
