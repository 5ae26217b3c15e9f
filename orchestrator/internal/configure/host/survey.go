package host

import (
	"io/fs"
	"slices"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/cmake/interp"
)

// surveyed is a glob's result, and the folders that decided it. While their
// stamps hold, nothing need be listed again.
type surveyed struct {
	search
	skip    string
	result  string // a digest of the paths found
	folders []stampedFolder
	shared  *Shared // only while it is being made
}

type stampedFolder struct {
	name  string
	stamp stamp
}

// missingStamp is the stamp of a folder that does not exist.
func missingStamp() stamp { return stamp{Size: -1} }

// survey runs a search on the disk, leaving out skip.
func survey(s search, skip string, shared *Shared) (*surveyed, []string) {
	result := &surveyed{search: s, skip: skip, shared: shared}
	found := slices.DeleteFunc(s.run(result), func(name string) bool { return paths.Within(name, skip) })
	result.result = short(digest.Strings(found...))
	return result, found
}

func (s *surveyed) listing(dir string) ([]interp.DirEntry, error) {
	if dir == s.skip {
		return nil, nil
	}
	entries, stamp, err := s.shared.listing(dir)
	s.folders = append(s.folders, stampedFolder{dir, stamp})
	return entries, err
}

// mode is asked about links only, whose targets may come and go without a trace in the link's folder.
func (s *surveyed) mode(name string, follow bool) (fs.FileMode, bool) {
	s.stampFolder(name)
	return diskMode(name, follow)
}

func (s *surveyed) realPath(name string) string { return diskRealPath(name) }

func (s *surveyed) stampFolder(name string) {
	s.folders = append(s.folders, stampedFolder{name, new(folderStamps).of(name)})
}

// undisturbed reports whether every folder still has its stamp.
func (s *surveyed) undisturbed(folders *folderStamps) bool {
	for _, folder := range s.folders {
		if now := folders.of(folder.name); now != folder.stamp || now == (stamp{}) {
			return false
		}
	}
	return true
}
