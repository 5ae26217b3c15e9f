package fetch_test

import (
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"ortbuild/fetch"
	"ortbuild/internal/api/source"
	"ortbuild/internal/test/testenv/upstream"
)

func wantTree(t *testing.T, fetcher *fetch.Fetcher, spec source.Spec, file, want string) fetch.Tree {
	t.Helper()
	tree, err := fetcher.Tree(t.Context(), "x", spec)
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile(filepath.Join(tree.Dir, file)); string(got) != want {
		t.Fatalf("%s holds %q, want %q", file, got, want)
	}
	return tree
}

func repository(address, ref string) source.Spec {
	return source.Spec{Git: &source.Git{Repository: address, Ref: ref}}
}

// history serves a repository whose file f holds 1 (tag light), 2 (untagged), 3 (tag v3) and 4 (main).
func history(t *testing.T) (server *upstream.Server, address string, commits []string) {
	server = upstream.Serve(t)
	dir := filepath.Join(server.Dir, "org", "lib.git")
	for _, text := range []string{"1", "2", "3", "4"} {
		commits = append(commits, upstream.Commit(t, dir, upstream.Files{"f": text}))
	}
	upstream.Git(t, dir, "tag", "light", commits[0])
	upstream.Git(t, dir, "tag", "-am", "release", "v3", commits[2])
	return server, server.URL + "/org/lib.git", commits
}

func TestRefs(t *testing.T) {
	t.Parallel()
	server, address, commits := history(t)
	store := t.TempDir()
	for _, c := range []struct {
		ref, want, depth string
		shallow, branch  bool
	}{
		{ref: "v3", want: "3", depth: "3"},
		{ref: "light", want: "1", depth: "1", shallow: true},
		{ref: commits[1], want: "2", depth: "1", shallow: true},
		{ref: commits[1][:8], want: "2", depth: "2"},
		{ref: "origin/main", want: "4", depth: "4", branch: true},
	} {
		spec := repository(address, c.ref)
		spec.Git.Shallow = c.shallow
		tree := wantTree(t, newFetcher(t, fetch.Options{StoreDir: store}), spec, "f", c.want)
		if tree.Branch != c.branch {
			t.Errorf("%s: Branch is %v", c.ref, tree.Branch)
		}
		if depth := upstream.Git(t, tree.Dir, "rev-list", "--count", "HEAD"); depth != c.depth {
			t.Errorf("%s: %s commits, want %s", c.ref, depth, c.depth)
		}
		if (c.ref == "v3" || c.ref == "light") && upstream.Git(t, tree.Dir, "describe", "--tags") != c.ref {
			t.Errorf("%s: the tag is not in the checkout", c.ref)
		}
		// With no PATH, running git would fail.
		server.Requests()
		if !strings.HasPrefix(tree.Commit, c.ref) {
			spec.Git.Commit = tree.Commit
		}
		wantTree(t, newFetcher(t, fetch.Options{StoreDir: store, Env: []string{"PATH=" + t.TempDir()}}), spec, "f", c.want)
		if requests := server.Requests(); requests != nil {
			t.Errorf("%s: a stored checkout cost %v", c.ref, requests)
		}
	}
	for _, ref := range []string{"nonesuch", "abcdef12", strings.Repeat("a", 40)} {
		if _, err := newFetcher(t, fetch.Options{}).Tree(t.Context(), "x", repository(address, ref)); err == nil || !strings.Contains(err.Error(), ref) {
			t.Errorf("%s: %v", ref, err)
		}
	}
}

func TestEachRunAsksAboutBranchesAndTags(t *testing.T) {
	t.Parallel()
	server, address, _ := history(t)
	dir, options := filepath.Join(server.Dir, "org", "lib.git"), fetch.Options{StoreDir: t.TempDir()}
	wantTree(t, newFetcher(t, options), repository(address, "main"), "f", "4")
	wantTree(t, newFetcher(t, options), repository(address, "light"), "f", "1")
	upstream.Commit(t, dir, upstream.Files{"f": "5"})
	upstream.Git(t, dir, "tag", "--force", "light")
	wantTree(t, newFetcher(t, options), repository(address, "main"), "f", "5")
	wantTree(t, newFetcher(t, options), repository(address, "light"), "f", "5")
	server.Meddle(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { w.WriteHeader(http.StatusBadGateway) })
	server.Requests()
	wantTree(t, newFetcher(t, options), repository(address, "main"), "f", "5")
	if requests := server.Requests(); len(requests) != 1 {
		t.Errorf("with a stored copy, the requests were %v", requests)
	}
	server.Meddle(func(w http.ResponseWriter, r *http.Request, honest http.Handler) { honest.ServeHTTP(w, r) })
	upstream.Git(t, dir, "tag", "--delete", "light")
	if _, err := newFetcher(t, options).Tree(t.Context(), "x", repository(address, "light")); err == nil {
		t.Error("a tag that is gone was served from the store")
	}
}

func TestGitRetriesAndKeepsNoCredentials(t *testing.T) {
	t.Parallel()
	server, address, _ := history(t)
	var requests atomic.Int32
	server.Meddle(func(w http.ResponseWriter, r *http.Request, honest http.Handler) {
		switch _, password, _ := r.BasicAuth(); {
		case requests.Add(1) <= 2:
			w.WriteHeader(http.StatusServiceUnavailable)
		case password != "hunter2":
			w.Header().Set("WWW-Authenticate", `Basic realm="x"`)
			w.WriteHeader(http.StatusUnauthorized)
		default:
			honest.ServeHTTP(w, r)
		}
	})
	store := t.TempDir()
	wantTree(t, newFetcher(t, fetch.Options{StoreDir: store}), repository(strings.Replace(address, "//", "//me:hunter2@", 1), "v3"), "f", "3")
	_ = filepath.WalkDir(store, func(path string, _ fs.DirEntry, _ error) error {
		if data, _ := os.ReadFile(path); strings.Contains(path+string(data), "hunter2") {
			t.Errorf("%s holds the password", path)
		}
		return nil
	})
	_, err := newFetcher(t, fetch.Options{}).Tree(t.Context(), "x", repository(strings.Replace(address, "//", "//me:hunter3@", 1), "v3"))
	if err == nil || strings.Contains(err.Error(), "hunter3") {
		t.Errorf("got %v", err)
	}
}

func TestSubmodulesAndVendoring(t *testing.T) {
	t.Parallel()
	server := upstream.Serve(t)
	link := func(parent, name, commit string) string {
		dir := filepath.Join(server.Dir, parent)
		upstream.Commit(t, dir, upstream.Files{"f": parent})
		upstream.Git(t, dir, "update-index", "--add", "--cacheinfo", "160000,"+commit+",third party/"+name)
		return upstream.Commit(t, dir, upstream.Files{".gitmodules": "[submodule \"m\"]\npath = third party/" + name + "\nurl = ../" + name + "\n"})
	}
	link("top", "middle", link("middle", "leaf", upstream.Commit(t, filepath.Join(server.Dir, "leaf"), upstream.Files{"f": "leaf"})))
	upstream.Git(t, filepath.Join(server.Dir, "top"), "tag", "-am", "release", "v1")
	const middle, leaf = "third party/middle/f", "third party/middle/third party/leaf/f"
	fetcher := newFetcher(t, fetch.Options{})
	with := func(git source.Git) source.Spec {
		git.Repository, git.Ref = server.URL+"/top", "v1"
		return source.Spec{Git: &git}
	}
	tree := wantTree(t, fetcher, with(source.Git{}), leaf, "leaf")
	if status := upstream.Git(t, tree.Dir, "status", "--porcelain"); status != "" {
		t.Errorf("the checkout is not clean: %s", status)
	}
	wantTree(t, fetcher, with(source.Git{NoRecurse: true}), leaf, "")
	wantTree(t, fetcher, with(source.Git{NoSubmodules: true}), middle, "")

	// The mirror is shallow, and must serve those who want all history too.
	mirror := upstream.Serve(t)
	for _, spec := range []source.Spec{with(source.Git{Shallow: true}), repository(server.URL+"/leaf", "main")} {
		if _, err := fetcher.Vendor(t.Context(), "x", spec, mirror.Dir); err != nil {
			t.Fatal(err)
		}
	}
	server.Requests()
	wantTree(t, newFetcher(t, fetch.Options{Mirror: mirror.Dir, Offline: true}), with(source.Git{}), leaf, "leaf")
	wantTree(t, newFetcher(t, fetch.Options{Mirror: mirror.URL}), with(source.Git{Shallow: true}), leaf, "leaf")
	wantTree(t, newFetcher(t, fetch.Options{Mirror: mirror.Dir, Offline: true}), repository(server.URL+"/leaf.git", "main"), "f", "leaf")
	if requests := server.Requests(); requests != nil {
		t.Errorf("the origin was asked for %v", requests)
	}
	_, err := newFetcher(t, fetch.Options{Mirror: mirror.Dir, Offline: true}).Tree(t.Context(), "x", repository(server.URL+"/other", "v1"))
	if offline, ok := errors.AsType[*source.OfflineError](err); !ok || offline.Looked[1] != filepath.Join(mirror.Dir, "127.0.0.1", "other") {
		t.Errorf("got %v", err)
	}
}

func TestAMirrorThatOnlyServesFiles(t *testing.T) {
	t.Parallel()
	origin, address, commits := history(t)
	mirror := upstream.Serve(t)
	if _, err := newFetcher(t, fetch.Options{}).Vendor(t.Context(), "x", repository(address, "v3"), mirror.Dir); err != nil {
		t.Fatal(err)
	}
	mirror.Meddle(func(w http.ResponseWriter, r *http.Request, honest http.Handler) {
		r.URL.RawQuery = ""
		honest.ServeHTTP(w, r)
	})
	origin.Requests()
	for ref, want := range map[string]string{"v3": "3", commits[1]: "2"} {
		spec := repository(address, ref)
		spec.Git.Shallow = true
		wantTree(t, newFetcher(t, fetch.Options{Mirror: mirror.URL}), spec, "f", want)
	}
	if requests := origin.Requests(); requests != nil {
		t.Errorf("the origin was asked for %v", requests)
	}
}
