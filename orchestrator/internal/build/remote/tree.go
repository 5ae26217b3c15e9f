package remote

import (
	"maps"
	"slices"
	"strings"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
)

// folder is part of an action's input tree, whose root stands for this machine's.
type folder struct {
	parent  *folder
	folders map[string]*folder
	files   map[string]*repb.FileNode
}

func newFolder(parent *folder) *folder {
	return &folder{parent, map[string]*folder{}, map[string]*repb.FileNode{}}
}

// makeFolder makes every folder that a path passes through, also those that ".." leaves again.
func (f *folder) makeFolder(path string) *folder {
	for part := range strings.SplitSeq(path, "/") {
		switch {
		case part == ".." && f.parent != nil:
			f = f.parent
		case part != "" && part != "." && part != "..":
			if f.folders[part] == nil {
				f.folders[part] = newFolder(f)
			}
			f = f.folders[part]
		}
	}
	return f
}

// addFile reports false if the place is taken by other content, which symbolic links can bring about.
func (f *folder) addFile(path string, content *repb.Digest) bool {
	slash := strings.LastIndexByte(path, '/')
	home, name := f.makeFolder(path[:slash]), path[slash+1:]
	if other := home.files[name]; other != nil {
		return other.Digest.Hash == content.Hash
	}
	home.files[name] = &repb.FileNode{Name: name, Digest: content}
	return true
}

// has reports whether a clean path leads to a file or a folder.
func (f *folder) has(path string) bool {
	first, rest, deeper := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	if deeper {
		return f.folders[first] != nil && f.folders[first].has(rest)
	}
	return f.folders[first] != nil || f.files[first] != nil
}

// addFolder adds a folder's listings, in the API's canonical order, and returns the digest of the topmost.
func (p *parcel) addFolder(f *folder) *repb.Digest {
	listing := &repb.Directory{}
	for _, name := range slices.Sorted(maps.Keys(f.files)) {
		listing.Files = append(listing.Files, f.files[name])
	}
	for _, name := range slices.Sorted(maps.Keys(f.folders)) {
		listing.Directories = append(listing.Directories, &repb.DirectoryNode{Name: name, Digest: p.addFolder(f.folders[name])})
	}
	return p.addMessage(listing)
}
