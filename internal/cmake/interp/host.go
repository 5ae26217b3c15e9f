package interp

import (
	"io/fs"
	"time"

	"ortbuild/internal/cmake/syntax"
	"ortbuild/internal/proc"
)

// Host is the interpreter's only way to the world. It records what was read,
// absences included, so that a later build can tell that configuring again
// would give the same result. Paths are absolute, with forward slashes.
type Host interface {
	Files
	Environment
	Processes
	Prober
	Fetcher
}

// FileInfo is what the Host tells of a file without reading it.
type FileInfo struct {
	Mode fs.FileMode
}

// DirEntry is one name in a folder.
type DirEntry struct {
	Name string
	Type fs.FileMode // of the entry itself, not of what it links to
}

// Files reads and writes files. Writing makes the folders above a path.
type Files interface {
	ReadFile(path string) ([]byte, error)
	// Parse returns a CMake file's syntax tree, which is shared and immutable.
	Parse(path string) (*syntax.File, error)
	Stat(path string) (info FileInfo, exists bool)
	Lstat(path string) (info FileInfo, exists bool)
	ModTime(path string) (time.Time, error)
	ReadDir(path string) ([]DirEntry, error) // sorted by name
	Readlink(path string) (string, error)
	// RealPath resolves symbolic links; a path that does not exist comes back as it is.
	RealPath(path string) string

	// WriteFile replaces a file. Mode 0 keeps its permissions, or gives the default ones.
	WriteFile(path string, data []byte, mode fs.FileMode) error
	AppendFile(path string, data []byte) error
	MkdirAll(path string) error
	RemoveAll(path string) error
	Rename(from, to string) error
	Symlink(target, path string) error
	Chmod(path string, mode fs.FileMode) error
}

// Environment is one configuration's own copy of the environment.
type Environment interface {
	LookupEnv(name string) (string, bool)
	Setenv(name, value string)
	Unsetenv(name string)
}

// Processes runs programs.
type Processes interface {
	// Run runs commands as one pipeline, in the configuration's environment
	// plus each spec's own Env. A timeout of 0 means none.
	Run(pipeline []proc.Spec, timeout time.Duration) ([]proc.Exit, error)
}
