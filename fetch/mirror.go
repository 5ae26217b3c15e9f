package fetch

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/digest"
	"ortbuild/internal/event"
	"ortbuild/internal/filetree"
	"ortbuild/internal/source"
)

// place is somewhere that content may be had.
type place struct {
	address string
	access  source.Access
	mirror  bool
}

// mirrorNames returns the names that a mirror may hold an address under. The
// first is HOST/PATH, with a mark for the query if there is one.
func mirrorNames(address string, repository bool) []string {
	if _, local := source.LocalPath(address); local {
		return nil
	}
	if !strings.Contains(address, "://") {
		address = "ssh://" + strings.Replace(address, ":", "/", 1)
	}
	parsed, err := url.Parse(source.Redact(address))
	if err != nil || !filepath.IsLocal(parsed.Hostname()) {
		return nil
	}
	paths := []string{path.Clean("/" + parsed.Path)}
	if bare, cut := strings.CutSuffix(paths[0], ".git"); repository && cut {
		paths = append(paths, bare)
	} else if repository {
		paths = append(paths, bare+".git")
	} else if parsed.RawQuery != "" {
		paths = []string{paths[0] + "@" + digest.Strings(parsed.RawQuery).String()[:12], paths[0]}
	}
	var found []string
	for _, host := range slices.Compact([]string{parsed.Hostname(), parsed.Host}) {
		for _, name := range paths {
			found = append(found, host+name)
		}
	}
	return found
}

// mirrorPlaces lists where the mirror may hold any of addresses, in order, and
// the places in a mirror folder that turn out to be empty.
func (f *Fetcher) mirrorPlaces(addresses []string, access source.Access, repository bool) (usable []place, absent []string) {
	if f.options.Mirror == "" {
		return nil, nil
	}
	mirrorDir, mirrorIsDir := source.LocalPath(f.options.Mirror)
	// The mirror gets none of the origin's credentials.
	mirrorAccess := access
	mirrorAccess.User, mirrorAccess.Password, mirrorAccess.Headers, mirrorAccess.GitConfig = "", "", nil, nil
	for _, address := range addresses {
		for i, name := range mirrorNames(address, repository) {
			candidate, available := strings.TrimRight(f.options.Mirror, "/")+"/"+(&url.URL{Path: "/" + name}).EscapedPath()[1:], !f.options.Offline
			if mirrorIsDir {
				candidate = filepath.Join(mirrorDir, name)
				_, err := os.Stat(candidate)
				available = err == nil
			}
			if available {
				usable = append(usable, place{candidate, mirrorAccess, true})
			} else if i == 0 && mirrorIsDir {
				absent = append(absent, candidate)
			}
		}
	}
	return usable, absent
}

// search calls get for the mirror and then for each of addresses, until one succeeds.
func (f *Fetcher) search(ctx context.Context, addresses []string, access source.Access, repository bool, get func(place) error) error {
	usable, absent := f.mirrorPlaces(addresses, access, repository)
	for _, address := range addresses {
		if _, local := source.LocalPath(address); local || !f.options.Offline {
			usable = append(usable, place{address, access, false})
		}
	}
	if len(usable) == 0 {
		looked := append([]string{"the store " + f.options.StoreDir}, absent...)
		return &source.OfflineError{URL: source.Redact(addresses[0]), Looked: looked}
	}
	var problems []error
	for _, missing := range absent {
		problems = append(problems, fmt.Errorf("%s: not in the mirror", missing))
	}
	for _, at := range usable {
		err := get(at)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err == nil {
			if _, local := source.LocalPath(at.address); f.options.Mirror != "" && !at.mirror && !local {
				f.say(event.Info, "%s was not to be had from the mirror, so it came from its origin", source.Redact(at.address))
			}
			return nil
		}
		problems = append(problems, err)
	}
	// The last failure is the origin's, so it goes first for errors.As to find.
	slices.Reverse(problems)
	return errors.Join(problems...)
}

// Vendor adds what spec names to the mirror in the folder dir, submodules
// included, and returns the paths it wrote. Content on this machine needs no mirror.
func (f *Fetcher) Vendor(ctx context.Context, name string, spec source.Spec, dir string) ([]string, error) {
	if spec.Git != nil {
		return f.vendorCheckout(ctx, name, spec, dir)
	}
	mirrored := mirrorNames(spec.Location(), false)
	if mirrored == nil {
		return nil, nil
	}
	file, err := f.file(ctx, name, spec, true)
	if err != nil {
		return nil, err
	}
	target := filepath.Join(dir, mirrored[0])
	return []string{target}, filetree.ReplaceWith(target, func(temporary string) error {
		return filetree.CopyFile(file.Path, temporary, 0o666)
	})
}

func (f *Fetcher) vendorCheckout(ctx context.Context, name string, spec source.Spec, dir string) (written []string, err error) {
	tree, err := f.Tree(ctx, name, spec)
	if err != nil {
		return nil, err
	}
	top := source.Submodule{Path: ".", Repository: spec.Git.Repository, Commit: tree.Commit}
	for _, part := range append([]source.Submodule{top}, tree.Submodules...) {
		mirrored := mirrorNames(part.Repository, true)
		if mirrored == nil {
			continue
		}
		want := &source.Git{Ref: part.Commit, Commit: part.Commit, Remote: spec.Git.Remote}
		if part == top {
			want.Ref = spec.Git.Ref
		}
		bare := filepath.Join(dir, mirrored[0])
		unlock, err := f.shelf.lock(ctx, key("vendor", bare))
		if err != nil {
			return nil, err
		}
		err = f.git(source.Access{}, nil).Export(ctx, filepath.Join(tree.Dir, part.Path), bare, want)
		unlock()
		if err != nil {
			return nil, fmt.Errorf("writing %s: %w", bare, err)
		}
		written = append(written, bare)
	}
	return written, nil
}
