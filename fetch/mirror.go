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

	"ortbuild/internal/api/event"
	"ortbuild/internal/api/source"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/base/filetree"
)

// place is somewhere that content may be had.
type place struct {
	address string
	access  source.Access
	mirror  bool
}

func (p place) shown() string { return p.access.Show(p.address) }

// mirrorNames returns the names that a mirror may hold one of spec's addresses
// under. The first, which Vendor writes, is HOST/PATH, with a mark if that is not all of the address.
func mirrorNames(address string, spec source.Spec) []string {
	if _, local := source.LocalPath(address); local {
		return nil
	}
	mark := source.Mark(address, spec.Access.Hidden...)
	if address == spec.Address() {
		mark = spec.Mark()
	}
	// A name that other addresses may share serves only what is checked against a pin.
	checked := (spec.Git != nil || !spec.Hash.IsZero()) && spec.Pinned <= source.Certain
	hosts, plain := hostsAndPath(spec.Access.Show(address))
	_, unhidden := hostsAndPath(source.Redact(address))
	var paths []string
	switch {
	case spec.Git != nil:
		paths = []string{plain}
		if mark != "" && strings.Contains(plain, source.Redacted) {
			paths = []string{plain + "@" + mark, plain, unhidden}
		}
		for _, name := range paths {
			if bare, cut := strings.CutSuffix(name, ".git"); cut {
				paths = append(paths, bare)
			} else {
				paths = append(paths, bare+".git")
			}
		}
	case mark == "":
		paths = []string{plain}
	default:
		if checked && spec.Pinned == source.Unpinned { // the project's own hash outlasts a token
			paths = []string{plain + "@" + source.QueryMark(spec.Hash.String())}
		}
		paths = append(paths, plain+"@"+mark)
		query := source.Split(address).Query
		if query != "" {
			paths = append(paths, unhidden+"@"+source.QueryMark(query))
		}
		if checked || query == "" {
			paths = append(paths, unhidden)
		}
		if checked {
			for _, masked := range maskings(query)[1:] {
				paths = append(paths, unhidden+"@"+source.QueryMark(masked))
			}
		}
	}
	var found []string
	for _, host := range hosts {
		for _, name := range distinct.Of(paths) {
			found = append(found, host+name)
		}
	}
	return found
}

// hostsAndPath returns the host of a redacted address, without its port and with it, and the path.
func hostsAndPath(address string) (hosts []string, name string) {
	if !strings.Contains(address, "://") {
		address = "ssh://" + strings.Replace(address, ":", "/", 1)
	}
	parsed, err := url.Parse(address)
	if err != nil || !filepath.IsLocal(parsed.Hostname()) {
		return nil, ""
	}
	return slices.Compact([]string{parsed.Hostname(), parsed.Host}), path.Clean("/" + parsed.Path)
}

// mirrorPlaces returns where the mirror may hold any of addresses, in order, and
// the places in a mirror folder that turn out to be empty.
func (f *Fetcher) mirrorPlaces(addresses []string, spec source.Spec) (usable []place, absent []string) {
	if f.options.Mirror == "" {
		return nil, nil
	}
	mirrorDir, mirrorIsDir := source.LocalPath(f.options.Mirror)
	// The mirror gets none of the origin's credentials.
	mirrorAccess := spec.Access
	mirrorAccess.User, mirrorAccess.Password, mirrorAccess.Headers, mirrorAccess.GitConfig = "", "", nil, nil
	for _, address := range addresses {
		for i, name := range mirrorNames(address, spec) {
			served := source.Split(f.options.Mirror)
			served.Path = strings.TrimRight(served.Path, "/") + (&url.URL{Path: "/" + name}).EscapedPath()
			candidate, available := served.String(), !f.options.Offline
			if mirrorIsDir {
				candidate = filepath.Join(mirrorDir, name)
				_, err := os.Stat(candidate)
				available = err == nil
			} else if len(spec.Access.Hidden) > 0 && !strings.Contains(name, source.Redacted) {
				continue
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
func (f *Fetcher) search(ctx context.Context, addresses []string, spec source.Spec, get func(place) error) error {
	usable, absent := f.mirrorPlaces(addresses, spec)
	for _, address := range addresses {
		if _, local := source.LocalPath(address); local || !f.options.Offline {
			usable = append(usable, place{address, spec.Access, false})
		}
	}
	if len(usable) == 0 {
		looked := append([]string{"the store " + f.options.StoreDir}, absent...)
		return &source.OfflineError{URL: spec.Access.Show(addresses[0]), Looked: looked}
	}
	var problems []error
	for _, missing := range absent {
		problems = append(problems, fmt.Errorf("%s: not in the mirror", missing))
	}
	mirrorDown := false
	for _, at := range usable {
		if at.mirror && mirrorDown {
			continue
		}
		err := get(at)
		if _, local := source.LocalPath(at.address); at.mirror && !local && spec.Git == nil {
			mirrorDown = isOutOfReach(err)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err == nil {
			if _, local := source.LocalPath(at.address); f.options.Mirror != "" && !at.mirror && !local {
				f.say(event.Info, "%s was not to be had from the mirror, so it came from its origin", at.shown())
			}
			return nil
		}
		// Of the names that a mirror lacks, the first says enough.
		if failed, ok := errors.AsType[*source.TransferError](err); !ok || !failed.Refused || !at.mirror || len(problems) == 0 {
			problems = append(problems, err)
		}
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
	mirrored := mirrorNames(spec.Address(), spec)
	if mirrored == nil {
		return nil, nil
	}
	file, err := f.File(ctx, name, spec)
	if err != nil {
		return nil, err
	}
	target := filepath.Join(dir, mirrored[0])
	if other, _ := f.vendored.LoadOrStore(target, file.SHA256); other != file.SHA256 {
		return nil, fmt.Errorf("a mirror has one place, %s, for two different files whose URLs differ only in scheme, port or credentials", target)
	}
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
		mirrored := mirrorNames(part.Repository, spec)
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
