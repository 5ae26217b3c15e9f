package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"ortbuild/fetch/internal/git"
	"ortbuild/internal/api/event"
	"ortbuild/internal/api/source"
	"ortbuild/internal/base/exactjson"
)

// checkout returns the tree of a spec that names a repository.
func (f *Fetcher) checkout(ctx context.Context, name string, spec source.Spec) (Tree, error) {
	want := *spec.Git
	spec.Git = &want
	if want.Commit == "" && source.IsCommit(want.Ref) {
		want.Commit = strings.ToLower(want.Ref)
	}
	var resolved git.Resolution
	if want.Commit == "" || spec.Pinned == source.Doubtful && !source.IsCommit(want.Ref) {
		var err error
		if resolved, err = f.resolve(ctx, name, spec); err != nil {
			return Tree{}, err
		}
		want.Commit = cmp.Or(want.Commit, resolved.Commit)
		if !strings.HasPrefix(want.Commit, resolved.Commit) {
			return Tree{}, fmt.Errorf("%s of %s is commit %s, not %s", want.Ref, spec.Location(), resolved.Commit, want.Commit)
		}
	}
	id := checkoutKey(want, spec.Location())
	for _, spelling := range earlierSpellings(want.Repository) {
		if _, stored := f.shelf.readLabel(id); stored {
			break
		}
		if _, stored := f.shelf.readLabel(checkoutKey(want, spelling)); stored {
			id = checkoutKey(want, spelling)
		}
	}
	tree, err := f.shelf.ensureTree(ctx, id, func(dir string) (made Tree, err error) {
		made.Dir = dir
		made.Commit, made.Submodules, err = f.clone(ctx, name, dir, &want, spec.Access)
		return made, err
	})
	if err == nil && !strings.HasPrefix(tree.Commit, want.Commit) && spec.Git.Commit != strings.ToLower(want.Ref) {
		return Tree{}, fmt.Errorf("%s of %s is commit %s, not %s", want.Ref, spec.Location(), tree.Commit, want.Commit)
	}
	for i, module := range tree.Submodules {
		tree.Submodules[i].Repository = spec.Access.Show(module.Repository)
	}
	tree.Branch = resolved.Branch
	return tree, err
}

// checkoutKey names a checkout. Its commit fixes the content, so the repository may be given redacted.
func checkoutKey(want source.Git, repository string) string {
	want.Repository = repository
	if strings.HasPrefix(want.Commit, strings.ToLower(want.Ref)) {
		want.Commit = "" // an abbreviation is the same tree with and without a lock
	}
	description, _ := exactjson.Marshal(want)
	return key("git", string(description))
}

// resolve returns what a tag or branch stands for.
func (f *Fetcher) resolve(ctx context.Context, name string, spec source.Spec) (git.Resolution, error) {
	want := spec.Git
	fingerprint := ""
	dir, local := source.LocalPath(want.Repository)
	if local {
		fingerprint = git.Fingerprint(dir, want)
	}
	refKey := key("ref", want.Repository, want.Ref, fingerprint)
	var before git.Resolution
	known := (!local || fingerprint != "") && f.shelf.recall(refKey, &before)
	confirmed := want.Commit != "" && want.Commit == before.Commit
	if known && (local || confirmed || !source.IsCommit(before.Commit)) {
		return before, nil
	}
	lookUp := func(answer) (now answer, err error) {
		err = f.search(ctx, []string{want.Repository}, spec, func(at place) error {
			client := f.git(at.access, &reporter{fetcher: f, state: event.Download{Name: name}})
			client.Spare = known
			found, err := client.Resolve(ctx, at.address, want)
			now.Content, now.Branch = found.Commit, found.Branch
			return blame(at, err)
		})
		return now, err
	}
	var now answer
	var err error
	if local {
		now, err = lookUp(answer{})
	} else {
		now, err = f.ask(ctx, question{
			name: name, key: refKey, spec: spec, put: lookUp, stored: answer{Content: before.Commit, Branch: before.Branch},
			usable: func(string) bool { return true }, instead: fmt.Sprintf("%s could not be looked up, so commit %.12s", want.Ref, before.Commit),
		})
	}
	found := git.Resolution{Commit: now.Content, Branch: now.Branch}
	if err != nil || known && (found == before || spec.Asking == source.Peek) {
		return found, err
	}
	return found, f.shelf.remember(refKey, found)
}

// clone fills dir with a checkout and its submodules, each from the mirror if it is there.
func (f *Fetcher) clone(ctx context.Context, name, dir string, want *source.Git, access source.Access) (string, []source.Submodule, error) {
	var commit string
	err := f.search(ctx, []string{want.Repository}, source.Spec{Git: want, Access: access}, func(at place) error {
		if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o777)); err != nil {
			return err
		}
		report, err := f.begin(ctx, name, at)
		if err != nil {
			return err
		}
		commit, err = f.git(at.access, report).Checkout(ctx, dir, at.address, want)
		report.end(err)
		return blame(at, err)
	})
	if err != nil {
		return "", nil, err
	}
	direct, err := f.git(access, nil).Submodules(ctx, dir, want)
	if err != nil {
		return "", nil, err
	}
	var all []source.Submodule
	for _, module := range direct {
		inner := &source.Git{
			Repository: module.Repository, Ref: module.Commit, Commit: module.Commit,
			Shallow: want.Shallow, NoSubmodules: want.NoRecurse,
		}
		_, nested, err := f.clone(ctx, name+"/"+module.Path, filepath.Join(dir, module.Path), inner, access)
		if err != nil {
			return "", nil, fmt.Errorf("submodule %s: %w", module.Path, err)
		}
		module.Repository = access.Show(module.Repository)
		all = append(all, module)
		for _, deeper := range nested {
			deeper.Path = path.Join(module.Path, deeper.Path)
			all = append(all, deeper)
		}
	}
	return commit, all, nil
}

// git returns a client whose transfers report tells of; nil is for work that makes none.
func (f *Fetcher) git(access source.Access, report *reporter) *git.Client {
	client := &git.Client{Env: f.options.Env, Access: access, Patience: f.patience, Progress: func(int64, int64) {}}
	if report != nil {
		client.Progress, client.Retrying = report.progress, report.retrying
	}
	if f.options.Interactive {
		client.Terminal = &f.terminal
	}
	return client
}

// blame ties git's refusal to the place that gave it.
func blame(at place, err error) error {
	if !git.IsRefusal(err) {
		return err
	}
	return &source.TransferError{URL: at.shown(), Code: source.CodeReceive, Reason: err.Error(), Refused: git.IsFinal(err)}
}

// LocalInputs lists the files on this machine, present or not, that decide what
// spec stands for. A folder stands for all that is in it.
func LocalInputs(spec source.Spec) []string {
	local, ok := source.LocalPath(spec.Address())
	switch {
	case !ok || spec.IsZero():
		return nil
	case spec.Git == nil:
		return []string{local}
	case source.IsCommit(spec.Git.Ref):
		return nil
	}
	return git.RefFiles(local, spec.Git)
}
