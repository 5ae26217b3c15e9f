package quickio

import "io/fs"

// Stamp is what the file system tells of a file's content without reading it. Times are in Unix nanoseconds.
// Changed and Inode give away a replacement that kept the size and the modification time, as unpacking an archive does.
type Stamp struct {
	Size, Modified, Changed int64
	Inode                   uint64
}

// Info describes a file. Its Mode is the one that package os would give a regular file or a folder.
type Info struct {
	Stamp
	Mode fs.FileMode
}
