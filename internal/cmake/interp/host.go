package interp

import (
	"io"
	"io/fs"
	"time"

	"ortbuild/internal/base/proc"
	"ortbuild/internal/cmake/syntax"
	"ortbuild/internal/observe"
	"ortbuild/platforms"
)

// Host is the interpreter's only way to the world. It records what was read,
// absences included, so that a later build can tell that configuring again
// would give the same result. Paths are absolute, with forward slashes.
type Host interface {
	Files
	Environment
	Processes
	Machine
	Prober
	Fetcher
}

// FileInfo is what the Host tells of a file without reading it.
type FileInfo struct {
	Mode fs.FileMode
}

// DirEntry is one name in a folder.
type DirEntry = observe.Entry

// Files reads and writes files. Writing makes the folders above a path.
type Files interface {
	ReadFile(path string) ([]byte, error)
	// Parse returns a CMake file's syntax tree, which is shared and immutable.
	Parse(path string) (*syntax.File, error)
	Stat(path string) (info FileInfo, exists bool)
	Lstat(path string) (info FileInfo, exists bool)
	// Peek is Stat, or without follow Lstat, for a path that the caller is about to write. It records nothing.
	Peek(path string, follow bool) (info FileInfo, exists bool)
	// Open returns a file of any size, or a device, for reading.
	Open(path string) (io.ReadSeekCloser, error)
	ModTime(path string) (time.Time, error)
	ReadDir(path string) ([]DirEntry, error) // sorted by name
	Readlink(path string) (string, error)
	// RealPath resolves symbolic links; a path that does not exist comes back as it is.
	RealPath(path string) string
	FileSize(path string) (int64, error)
	// Glob returns the paths that match, sorted.
	Glob(glob Glob) []string

	// WriteFile replaces a file. Mode 0 keeps its permissions, or gives the default ones.
	WriteFile(path string, data []byte, mode fs.FileMode) error
	AppendFile(path string, data []byte) error
	MkdirAll(path string) error
	RemoveAll(path string) error
	Rename(from, to string) error
	Symlink(target, path string) error
	Chmod(path string, mode fs.FileMode) error
	SetModTime(path string, when time.Time) error
	// CopyModTime gives to the time of from, without making that time an input.
	CopyModTime(from, to string) error
	HardLink(existing, path string) error
	// CopyFile is WriteFile with another file's content, which need not fit in memory.
	CopyFile(from, to string, mode fs.FileMode) error
	// Lock takes an advisory lock on a file. With a negative timeout it waits
	// for ever; else it may fail with context.DeadlineExceeded.
	Lock(path string, timeout time.Duration) (release func(), err error)

	// Code that reaches files by itself, not through the methods above, calls
	// Expose and Protect before, and afterwards Observe for what it read and Adopt for what it wrote.

	// Expose puts on disk what is still only in memory or in the store, at and below paths.
	Expose(paths ...string) error
	// Protect saves a file that is about to be overwritten, if it holds somebody's work.
	Protect(path string) error
	// Observe adds files, present or absent, to the inputs of the configuration.
	Observe(paths ...string)
	// Adopt says that configuring changed paths, and anything below them.
	Adopt(paths ...string)
	// DependOn adds a file to those whose touch would have Ninja configure again. With
	// byTime, a touch always counts; else it does only where a process was not observed.
	DependOn(path string, byTime bool)
	// Invalidate says that the next build must configure again, whatever changes, and why.
	Invalidate(reason string)
}

// Glob is a search for file names.
type Glob struct {
	Pattern string // absolute; any component may hold *, ? and [set]
	// Recurse looks for the last component at any depth.
	Recurse bool
	// FollowSymlinks lets a recursive search enter links to folders.
	FollowSymlinks bool
	// Directories lists folders too; a recursive search then lists all that it enters.
	Directories bool
}

// Environment is one configuration's own copy of the environment.
type Environment interface {
	LookupEnv(name string) (string, bool)
	Setenv(name, value string)
	Unsetenv(name string)
	// Environ returns every variable as NAME=VALUE, sorted. It records nothing.
	Environ() []string
}

// Processes runs programs.
type Processes interface {
	// Run runs commands as one pipeline, in the configuration's environment
	// plus each spec's own Env. A timeout of 0 means none.
	Run(pipeline []proc.Spec, timeout time.Duration) ([]proc.Exit, error)
	// WorkDir is where a process with no Dir runs.
	WorkDir() string
}

// Machine is the computer that the project is configured on, with its clock.
type Machine interface {
	Now() time.Time
	// RandomSeed returns a number that nobody can foresee.
	RandomSeed() int32
	// Processors returns how many logical processors may be used.
	Processors() int
	// HostName returns the machine's name, or "" if it has none.
	HostName() string
	System() platforms.Machine
}
