package fetch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"ortbuild/fetch/internal/git"
	"ortbuild/internal/diag"
	"ortbuild/internal/event"
	"ortbuild/internal/exactjson"
	"ortbuild/internal/source"
)

// checkout returns the tree of a spec that names a repository.
func (f *Fetcher) checkout(ctx context.Context, name string, spec source.Spec) (Tree, error) {
	want := *spec.Git
	spec.Git = &want
	if want.Commit == "" && source.IsCommit(want.Ref) {
		want.Commit = strings.ToLower(want.Ref)
	}
	if want.Commit == "" {
		resolved, err := f.resolve(ctx, name, spec)
		if err != nil {
			return Tree{}, err
		}
		want.Commit = resolved.Commit
	}
	identity := *spec.Public().Git
	if strings.HasPrefix(want.Commit, strings.ToLower(want.Ref)) {
		identity.Commit = "" // an abbreviation is the same tree with and without a lock
	}
	description, _ := exactjson.Marshal(identity)
	tree, err := f.shelf.ensureTree(ctx, key("git", string(description)), func(dir string) (made Tree, err error) {
		made.Dir = dir
		made.Commit, made.Submodules, err = f.clone(ctx, name, dir, &want, spec.Access)
		return made, err
	})
	if err == nil && !strings.HasPrefix(tree.Commit, want.Commit) && spec.Git.Commit != strings.ToLower(want.Ref) {
		return Tree{}, fmt.Errorf("%s of %s is commit %s, not %s", want.Ref, spec.Location(), tree.Commit, want.Commit)
	}
	return tree, err
}

// resolve returns what a tag or branch stands for. A tag is asked for once per
// machine. A branch is asked for in each run, and falls back on its last commit.
func (f *Fetcher) resolve(ctx context.Context, name string, spec source.Spec) (git.Resolution, error) {
	want := spec.Git
	fingerprint := ""
	dir, local := source.LocalPath(want.Repository)
	if local {
		fingerprint = git.Fingerprint(dir, want)
	}
	refKey := key("ref", spec.Location(), want.Ref, fingerprint)
	var before, now git.Resolution
	known := (!local || fingerprint != "") && f.shelf.recall(refKey, &before)
	if known && (local || !f.options.Refresh && (!before.Branch || want.NoUpdate)) {
		return before, nil
	}
	err := f.search(ctx, []string{want.Repository}, spec.Access, true, func(at place) (err error) {
		client := f.git(at.access, &reporter{fetcher: f, state: event.Download{Name: name}})
		if known {
			client.Attempts = 1
		}
		now, err = client.Resolve(ctx, at.address, want)
		return blame(at, err)
	})
	if err == nil {
		return now, f.shelf.remember(refKey, now)
	}
	if !known || ctx.Err() != nil {
		return now, err
	}
	if _, offline := errors.AsType[*source.OfflineError](err); !offline {
		warning := diag.Warningf(nil, "%s: %s could not be looked up, so commit %.12s from an earlier run is used", name, want.Ref, before.Commit)
		f.options.Events(event.Diagnostic{Diagnostic: warning.WithNote("%v", err)})
	}
	return before, nil
}

// clone fills dir with a checkout and its submodules, each from the mirror if it is there.
func (f *Fetcher) clone(ctx context.Context, name, dir string, want *source.Git, access source.Access) (string, []source.Submodule, error) {
	var commit string
	err := f.search(ctx, []string{want.Repository}, access, true, func(at place) error {
		if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o777)); err != nil {
			return err
		}
		report, err := f.begin(ctx, name, at.address)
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
		module.Repository = source.Redact(module.Repository)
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
	return &source.TransferError{URL: source.Redact(at.address), Code: source.CodeReceive, Reason: err.Error()}
}

// LocalInputs lists the files on this machine, present or not, that decide what
// spec stands for. A folder stands for all that is in it.
func LocalInputs(spec source.Spec) []string {
	local, ok := source.LocalPath(spec.Location())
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
