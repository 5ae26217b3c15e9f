package git

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"ortbuild/internal/api/source"
	"ortbuild/internal/base/digest"
)

// Resolution is what a name stands for.
type Resolution struct {
	// Commit is abbreviated when the name itself was an abbreviated hash.
	Commit string `json:"commit"`
	Branch bool   `json:"branch,omitempty"`
}

// remoteName returns a ref as the remote knows it: "main" for "origin/main".
func remoteName(want *source.Git) (name string, branch bool) {
	return strings.CutPrefix(strings.TrimPrefix(want.Ref, "remotes/"), cmp.Or(want.Remote, "origin")+"/")
}

func isAbbreviation(ref string) bool {
	return len(ref) >= 4 && strings.Trim(ref, "0123456789abcdefABCDEF") == ""
}

// Resolve asks the repository at address what want.Ref stands for.
func (c *Client) Resolve(ctx context.Context, address string, want *source.Git) (Resolution, error) {
	name, branch := remoteName(want)
	listing, err := c.contact(ctx, "", address, "ls-remote", "--", address, name, name+"^{}")
	if err != nil {
		return Resolution{}, err
	}
	commits := map[string]string{}
	for line := range strings.SplitSeq(listing, "\n") {
		commit, ref, _ := strings.Cut(line, "\t")
		commits[ref] = commit
	}
	prefixes := []string{"refs/tags/", "refs/heads/", "refs/", ""}
	if branch {
		prefixes = prefixes[1:]
	}
	for _, prefix := range prefixes {
		if commit := cmp.Or(commits[prefix+name+"^{}"], commits[prefix+name]); commit != "" {
			return Resolution{Commit: commit, Branch: !strings.HasPrefix(prefix+name, "refs/tags/")}, nil
		}
	}
	if isAbbreviation(name) {
		return Resolution{Commit: strings.ToLower(name)}, nil
	}
	return Resolution{}, &refusal{text: fmt.Sprintf("it has no tag or branch named %q", name), final: true}
}

// RefFiles lists the files that decide what want.Ref stands for in the local
// repository at dir, or nothing when its layout is not the plain one.
func RefFiles(dir string, want *source.Git) []string {
	if info, err := os.Stat(filepath.Join(dir, ".git")); err == nil && info.IsDir() {
		dir = filepath.Join(dir, ".git")
	}
	if info, err := os.Stat(filepath.Join(dir, "refs", "heads")); err != nil || !info.IsDir() {
		return nil
	}
	name, _ := remoteName(want)
	files := []string{filepath.Join(dir, "packed-refs")}
	for _, prefix := range []string{"refs/tags", "refs/heads", "refs", ""} {
		files = append(files, filepath.Join(dir, prefix, name))
	}
	if head, err := os.ReadFile(filepath.Join(dir, "HEAD")); err == nil && name == "HEAD" {
		files = append(files, filepath.Join(dir, strings.TrimSpace(strings.TrimPrefix(string(head), "ref:"))))
	}
	return files
}

// Fingerprint returns a text that changes with any of RefFiles, or "" when there are none.
func Fingerprint(dir string, want *source.Git) string {
	var parts []string
	for _, file := range RefFiles(dir, want) {
		content, _ := os.ReadFile(file)
		parts = append(parts, string(content))
	}
	if parts == nil {
		return ""
	}
	return digest.Strings(parts...).String()
}
