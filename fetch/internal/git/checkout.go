package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/api/source"
)

// Checkout makes the empty folder dir a checkout of want.Commit, fetched from
// address, without its submodules. It returns the whole hash.
func (c *Client) Checkout(ctx context.Context, dir, address string, want *source.Git) (string, error) {
	remote := cmp.Or(want.Remote, "origin")
	if err := c.create(ctx, dir, remote, want); err != nil {
		return "", err
	}
	if err := c.fetch(ctx, dir, address, remote, want); err != nil {
		return "", err
	}
	if _, err := c.run(ctx, dir, "checkout", "--quiet", "--detach", want.Commit+"^{commit}", "--"); err != nil {
		if _, absent := c.run(ctx, dir, "cat-file", "-e", want.Commit+"^{commit}"); absent != nil && ctx.Err() == nil {
			err = &refusal{text: "it has no tag, branch or commit " + want.Commit}
		}
		return "", err
	}
	return c.run(ctx, dir, "rev-parse", "HEAD")
}

func (c *Client) create(ctx context.Context, dir, remote string, want *source.Git) error {
	args := []string{"init", "--quiet", "--template="}
	if len(want.Commit) == 64 {
		args = append(args, "--object-format=sha256")
	}
	if _, err := c.run(ctx, dir, args...); err != nil {
		return err
	}
	config, err := os.OpenFile(filepath.Join(dir, ".git", "config"), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	// The checkout will be copied. Judging files by size and time alone keeps its index valid there.
	_, err = fmt.Fprintf(config, "[core]\n\tcheckStat = minimal\n\ttrustctime = false\n[remote %s]\n\turl = %s\n\tfetch = %s\n",
		quote(remote), quote(c.Access.Show(want.Repository)), quote("+refs/heads/*:refs/remotes/"+remote+"/*"))
	if err := errors.Join(err, config.Close()); err != nil {
		return err
	}
	for _, setting := range want.Config {
		if !source.IsPlainSetting(setting) {
			c.Access.GitConfig = append(slices.Clip(c.Access.GitConfig), setting)
			continue
		}
		key, text, _ := strings.Cut(setting, "=")
		if _, err := c.run(ctx, dir, "config", "--add", "--", key, text); err != nil {
			return err
		}
	}
	return nil
}

func quote(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(text) + `"`
}

// fetch asks for the one commit and, of a server that will not give that, for everything.
func (c *Client) fetch(ctx context.Context, dir, address, remote string, want *source.Git) error {
	// --update-shallow accepts a mirror that is itself shallow. FETCH_HEAD would spell the address.
	command := []string{"fetch", "--progress", "--update-shallow", "--no-write-fetch-head", "--no-recurse-submodules"}
	if source.IsCommit(want.Commit) {
		args := slices.Clone(command)
		if want.Shallow {
			args = append(args, "--depth=1")
		}
		_, err := c.contact(ctx, dir, address, append(args, "--", address, "+"+want.Commit+":refs/pinned")...)
		if !says(err, "not our ref", "unadvertised object", "does not support shallow", "couldn't find remote ref", "Unable to find") {
			return err
		}
	}
	_, err := c.contact(ctx, dir, address,
		append(command, "--", address, "+refs/heads/*:refs/remotes/"+remote+"/*", "+refs/tags/*:refs/tags/*")...)
	return err
}

// Submodules lists and registers the submodules of the checkout in dir that want asks for.
func (c *Client) Submodules(ctx context.Context, dir string, want *source.Git) ([]source.Submodule, error) {
	if info, err := os.Lstat(filepath.Join(dir, ".gitmodules")); err != nil || !info.Mode().IsRegular() || want.NoSubmodules {
		return nil, nil
	}
	settings, err := c.run(ctx, dir, "config", "--null", "--list", "--file", ".gitmodules")
	if err != nil {
		return nil, err
	}
	values, sections := map[string]string{}, map[string]string{}
	for setting := range strings.SplitSeq(settings, "\x00") {
		key, text, _ := strings.Cut(setting, "\n")
		values[key] = text
		if section, isPath := strings.CutSuffix(key, ".path"); isPath {
			sections[text] = section
		}
	}
	index, err := c.run(ctx, dir, append([]string{"ls-files", "-z", "--stage", "--error-unmatch", "--"}, want.Submodules...)...)
	if err != nil {
		return nil, err
	}
	var found []source.Submodule
	for entry := range strings.SplitSeq(index, "\x00") {
		facts, path, _ := strings.Cut(entry, "\t")
		facts, isSubmodule := strings.CutPrefix(facts, "160000 ")
		section := sections[path]
		if !isSubmodule || section == "" || values[section+".update"] == "none" {
			continue
		}
		commit, _, _ := strings.Cut(facts, " ")
		address := values[section+".url"]
		if source.IsRelative(address) {
			address = source.ResolveRelative(want.Repository, address)
		}
		_, parentLocal := source.LocalPath(want.Repository)
		if _, local := source.LocalPath(address); local && !parentLocal {
			return nil, fmt.Errorf("submodule %s of a remote repository names the local path %q", path, address)
		}
		if _, err := c.run(ctx, dir, "config", "--", section+".url", c.Access.Show(address)); err != nil {
			return nil, err
		}
		found = append(found, source.Submodule{Path: path, Repository: address, Commit: commit})
	}
	return found, nil
}

// Export adds the commit checked out in dir, with its history and tags, to the
// bare repository at bare, so that both want.Ref and the commit can be fetched from there.
func (c *Client) Export(ctx context.Context, dir, bare string, want *source.Git) error {
	if err := os.MkdirAll(bare, 0o777); err != nil {
		return err
	}
	create := []string{"init", "--quiet", "--bare", "--template="}
	if len(want.Commit) == 64 {
		create = append(create, "--object-format=sha256")
	}
	steps := [][]string{create, {
		"--git-dir=.", "fetch", "--quiet", "--update-shallow", "--no-write-fetch-head", "--", dir,
		"+HEAD:refs/heads/pinned/" + want.Commit, "+refs/tags/*:refs/tags/*",
	}}
	name, _ := remoteName(want)
	switch _, notTag := c.run(ctx, dir, "show-ref", "--quiet", "--tags", "--", name); {
	case notTag == nil, strings.HasPrefix(want.Commit, strings.ToLower(name)):
	case name == "HEAD":
		steps = append(steps, []string{"--git-dir=.", "symbolic-ref", "HEAD", "refs/heads/pinned/" + want.Commit})
	case strings.HasPrefix(name, "refs/"):
		steps = append(steps, []string{"--git-dir=.", "update-ref", "--", name, want.Commit})
	default:
		steps = append(steps, []string{"--git-dir=.", "update-ref", "refs/heads/" + name, want.Commit})
	}
	for _, step := range append(steps, []string{"--git-dir=.", "update-server-info"}) {
		if _, err := c.run(ctx, bare, step...); err != nil {
			return err
		}
	}
	return nil
}

// IsRefusal reports whether err is git's answer, rather than a failure to run it.
func IsRefusal(err error) bool { return says(err, "") }

// IsFinal reports whether err is the answer of a repository that was reached.
func IsFinal(err error) bool {
	said, ok := errors.AsType[*refusal](err)
	return ok && said.final
}
