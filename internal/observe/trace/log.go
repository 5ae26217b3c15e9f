package trace

import "io/fs"

// Log is what a command and its descendants did.
type Log struct {
	// Files is sorted by Path. It leaves out /proc, /sys and /dev (but not /dev/shm),
	// and files that the command both created and removed.
	Files []File
	// Network lists the network addresses that the command tried to reach, loopback included.
	Network []string
	// Daemons lists the local sockets of others that it turned to: paths, or "@name".
	Daemons []string
	// Signed lists the folders, by their real paths, in which a process wrote a file named by its own number.
	Signed []string
	// Random is set if the command opened a device that gives random bytes.
	Random bool
	// Devices is set if it opened any device that has a state, such as a terminal or a GPU.
	Devices bool
	// Gaps says why the log may lack something. Without any, it is complete.
	Gaps []Gap

	// The last two say that being observed may have changed what the command did.

	// Unprivileged lists the programs that are setuid or setgid, or have capabilities,
	// and ran without that privilege because they were observed.
	Unprivileged []string
	// Interrupted is set if a signal may have made a call on a file fail with EINTR. That takes
	// a SIGALRM, SIGUSR1 or SIGUSR2 whose handler asked to interrupt calls, as Python's do.
	Interrupted bool
}

// Disturbed reports whether the command has to run again, unobserved, for a result to rely on.
func (l *Log) Disturbed() bool { return l.Interrupted || len(l.Unprivileged) > 0 }

// File is what a command did at one path. A symbolic link is a file of its own: reading
// through one gives ReadLink for the link, and Read for the file that it leads to.
type File struct {
	// Path is absolute and spelt as the command spelt it. It keeps a ".." only where
	// that follows a symbolic link or a missing folder.
	Path string
	// Real is Path without links in its folders. It is the same for all spellings of a
	// file, and only one of those has the Changes.
	Real string
	// Before is the file as the command first found it, or nil if there was none.
	Before fs.FileInfo
	// Uses is all that the command learnt of the file before it wrote or removed it.
	Uses Use
	// Changes is all that the command did to the file.
	Changes Change
	// InPlace is set if the first change kept what was there, or would have: an
	// append or an edit, and not a truncation, replacement or removal.
	InPlace bool
	// Probed is set if another process than the one that first changed it had asked about it, as make or a shell's test does.
	Probed bool
}

// Existed reports whether the file was there before the command changed it.
func (f File) Existed() bool { return f.Before != nil }

// ContentMattered reports whether the outcome depends on what the file held before the command.
func (f File) ContentMattered() bool { return f.InPlace || f.Uses&(Read|Executed) != 0 }

// Use is a set of ways to learn something of a file.
type Use uint8

const (
	Absent   Use = 1 << iota // found nothing there
	Looked                   // learnt that it exists, and perhaps its kind, size and times
	Read                     // opened it for reading, or gave its content another name
	Executed                 // ran it, also as the interpreter of a script or an ELF program
	Listed                   // read the names in the folder
	ReadLink                 // read or followed the symbolic link
)

// Change is a set of ways to change a file.
type Change uint8

const (
	Wrote   Change = 1 << iota // opened it for writing, or put a file, folder or link there
	Created                    // it was not there before, and is now
	Removed                    // it was there before, and is not now
	Renamed                    // moved a file from or to there, alone or with its folder
	Touched                    // set its mode, owner, times or attributes
)

// Gap is a reason why a log may lack something.
type Gap struct {
	Kind   GapKind
	Detail string // the program or the error, where one is known
}

func (g Gap) String() string {
	if g.Detail == "" {
		return string(g.Kind)
	}
	return string(g.Kind) + " (" + g.Detail + ")"
}

// GapKind is a clause for a message to the user.
type GapKind string

const (
	Unobserved   GapKind = "the command was not observed"
	ForeignCalls GapKind = "a process made 32-bit or unknown system calls"
	IOUring      GapKind = "a process used io_uring"
	OtherView    GapKind = "a process changed its root, its mounts or its namespace"
	StillRunning GapKind = "a process was still running when the command ended"
	Unreadable   GapKind = "a process could not be inspected"
)
