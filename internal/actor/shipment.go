package actor

import (
	"ortbuild/internal/api/action"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/store"
)

// Shipment is a compile and all that it reads.
type Shipment struct {
	Action              *action.Action
	SourceDir, BuildDir string
	Env                 map[string]string
	// Verbatim says that the command runs as it is, reads only the files below, and lists none.
	Verbatim bool

	Sent    []ShippedFile
	Folders []string // those of the search path that lie among the files sent
	// Installed are the compiler's programs and own headers, which the other machine must have alike.
	Installed []ShippedFile
	Absent    []string // programs that would be taken in place of those
}

// ShippedFile is a file that a compile reads or tests for.
type ShippedFile struct {
	Path string // absolute, with any ".." that the compiler's spelling has
	store.Blob
	Listed bool // the depfile names it
}

// InProject reports whether a path lies in the source folder or the build folder.
func (s *Shipment) InProject(file string) bool {
	return paths.Within(file, s.SourceDir) || paths.Within(file, s.BuildDir)
}
